#include "loader/store/verify.h"

#include "loader/base/memory.h"

struct inspection {
    cld_store *store;
    cld_list problems;
    json_t *damage; /* By digest: null for a whole blob, true once its fault is reported. */
    uint64_t bytes;
};

static size_t hash_blobs(struct inspection *inspection)
{
    cld_blob *blobs = NULL;
    size_t count = 0;
    cld_error err;
    if (cld_store_list(&blobs, &count, inspection->store, &err) != CLD_OK)
        cld_list_add(&inspection->problems, err.message);
    for (size_t i = 0; i < count; i++) {
        bool whole = cld_store_check(inspection->store, &blobs[i].digest, &err) == CLD_OK;
        json_object_set_new(inspection->damage, blobs[i].digest.hex,
                            whole ? json_null() : cld_json_from_text(err.message));
        inspection->bytes += blobs[i].size;
    }
    free(blobs);
    return count;
}

/* Each blob is reported once, under the first name that it is known by. */
static void report_if_faulty(struct inspection *inspection, const char *digest, const char *use)
{
    const json_t *damage = json_object_get(inspection->damage, digest);
    if (damage && !json_is_string(damage))
        return;
    cld_list_adopt(&inspection->problems,
                   cld_format("blob %s (%s): %s", digest, use,
                              damage ? json_string_value(damage) : "missing"));
    json_object_set_new(inspection->damage, digest, json_true());
}

static void check_snapshot(struct inspection *inspection, const char *id)
{
    cld_digest digest;
    cld_digest_parse(&digest, id);
    cld_description description = {0};
    cld_error err;
    if (cld_description_load(&description, inspection->store, &digest, &err) != CLD_OK) {
        cld_list_add(&inspection->problems, err.message);
        json_object_set_new(inspection->damage, id, json_true());
    }
    size_t count;
    cld_blob_use *uses = cld_description_uses(&count, &description);
    for (size_t i = 0; i < count; i++) {
        char *use = cld_format("%s in snapshot %.12s", uses[i].name, id);
        report_if_faulty(inspection, uses[i].blob.digest.hex, use);
        free(use);
    }
    free(uses);
    cld_description_clear(&description);
}

json_t *cld_verify(cld_store *store)
{
    struct inspection inspection = {.store = store, .damage = json_object()};
    cld_record record = {0};
    cld_error err;
    if (cld_store_load_record(&record, store, &err) != CLD_OK)
        cld_list_add(&inspection.problems, err.message);
    cld_list ids = {0};
    cld_record_snapshots(&ids, &record);

    size_t blobs = hash_blobs(&inspection);
    for (size_t i = 0; i < ids.count; i++)
        check_snapshot(&inspection, ids.items[i]);
    /* A later publish would trust these by their names. */
    const char *digest;
    json_t *damage;
    json_object_foreach (inspection.damage, digest, damage)
        report_if_faulty(&inspection, digest, "in no snapshot");

    json_t *report = json_pack("{s:b, s:I, s:I, s:I, s:o}", "ok", inspection.problems.count == 0,
                               "snapshots", (json_int_t)ids.count, "blobs", (json_int_t)blobs,
                               "bytes", (json_int_t)inspection.bytes, "problems",
                               cld_json_from_list(&inspection.problems));
    cld_list_clear(&ids);
    cld_record_clear(&record);
    cld_list_clear(&inspection.problems);
    json_decref(inspection.damage);
    return report;
}
