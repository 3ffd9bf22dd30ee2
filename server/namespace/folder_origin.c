/* The data folder as an origin. A record's version is the digest of its text. */
#include "server/namespace/origin.h"

#include <string.h>

#include "loader/base/memory.h"

static record_version version_of(const cld_bytes *text)
{
    record_version version = {0};
    if (text)
        memcpy(version.text, cld_digest_of(text->data, text->size).hex, CLD_DIGEST_LENGTH);
    return version;
}

static cld_status read_record(cld_bytes **text, record_version *version, struct origin *origin,
                              cld_error *err)
{
    CLD_TRY(cld_store_read_record(text, origin->copy, err));
    record_version stored = version_of(*text);
    if (strcmp(stored.text, version->text) == 0)
        cld_bytes_release(text);
    *version = stored;
    return CLD_OK;
}

static cld_status commit(record_version *version, struct origin *origin, const cld_record *record,
                         const cld_bytes *text, cld_error *err)
{
    cld_bytes *restored = NULL;
    record_version stored = *version;
    CLD_TRY(read_record(&restored, &stored, origin, err));
    cld_bytes_release(&restored);
    if (strcmp(stored.text, version->text) != 0)
        return cld_fail(err, CLD_STALE, "the namespace changed meanwhile");
    if (record->log.count == 0)
        text = NULL;
    CLD_TRY(cld_store_write_record(origin->copy, text, err));
    *version = version_of(text);
    return CLD_OK;
}

static cld_status fetch(struct origin *origin, const cld_list *digests, cld_error *err)
{
    (void)origin, (void)digests, (void)err;
    return CLD_OK;
}

static cld_status read_blob(cld_bytes **out, struct origin *origin, const cld_digest *digest,
                            cld_error *err)
{
    return cld_store_read(out, origin->copy, digest, err);
}

static cld_status put(struct origin *origin, const cld_list *digests, uint64_t generation,
                      uint64_t oldest_usable, cld_error *err)
{
    (void)origin, (void)digests, (void)generation, (void)oldest_usable, (void)err;
    return CLD_OK;
}

static cld_status verify(cld_list *mended, struct origin *origin, const struct inventory *listed,
                         cld_error *err)
{
    (void)mended;
    return cld_store_check(origin->copy, &listed->items[0].blob.digest, err);
}

static cld_status list(struct inventory *out, struct origin *origin, cld_error *err)
{
    cld_blob *blobs = NULL;
    size_t count = 0;
    cld_status status = cld_store_list(&blobs, &count, origin->copy, err);
    *out = (struct inventory){cld_alloc_zeroed(count, sizeof *out->items), count};
    for (size_t i = 0; i < count; i++)
        out->items[i].blob = blobs[i];
    free(blobs);
    return status;
}

/* On a full disk the stored record may be an older one, which must still open. */
static cld_status list_pages_on_disk(cld_list *out, cld_store *store, cld_error *err)
{
    cld_bytes *text = NULL;
    cld_status status = cld_store_read_record(&text, store, err);
    if (text)
        cld_record_peek(out, text);
    cld_list_sort_unique(out);
    cld_bytes_release(&text);
    return status == CLD_CORRUPT ? CLD_OK : status;
}

static cld_status remove_blobs(struct tally *freed, struct origin *origin,
                               const struct inventory *garbage, cld_error *err)
{
    cld_list pages = {0};
    cld_status status = list_pages_on_disk(&pages, origin->copy, err);
    for (size_t i = 0; status == CLD_OK && i < garbage->count; i++) {
        const cld_digest *digest = &garbage->items[i].blob.digest;
        /* A request may still be reading from a snapshot that has just expired. */
        if (cld_store_has_jar_open(origin->copy, digest) ||
            cld_sorted_list_contains(&pages, digest->hex) || !cld_store_holds(origin->copy, digest))
            continue;
        if ((status = cld_store_remove(origin->copy, digest, err)) == CLD_OK)
            tally_add(freed, &garbage->items[i]);
    }
    cld_list_clear(&pages);
    cld_store_tidy(origin->copy);
    return status;
}

static const struct origin_kind folder_kind = {
    .name = "the data folder",
    .read_record = read_record,
    .commit = commit,
    .fetch = fetch,
    .read = read_blob,
    .put = put,
    .verify = verify,
    .list = list,
    .remove = remove_blobs,
};

struct origin *folder_origin_new(cld_store *store)
{
    struct origin *origin = cld_alloc(sizeof *origin);
    *origin = (struct origin){&folder_kind, store, cld_copy_text(cld_store_record_path(store))};
    return origin;
}
