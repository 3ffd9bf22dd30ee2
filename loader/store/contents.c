#include "loader/store/contents.h"

#include "loader/base/memory.h"

cld_status cld_contents_load(cld_contents *out, cld_store *store, const cld_record *record,
                             const cld_digest *id, cld_error *err)
{
    *out = (cld_contents){0};
    CLD_TRY(cld_description_load(&out->description, store, id, err));
    out->uses = cld_description_uses(&out->count, &out->description);
    *CLD_PUSH(out->uses, out->count) =
        (cld_blob_use){{*id, cld_store_size(store, id)}, CLD_BLOB_DESCRIPTION, "the description"};

    const cld_attachment **attachments;
    size_t count;
    cld_record_attachments(&attachments, &count, record, id);
    for (size_t i = 0; i < count; i++)
        *CLD_PUSH(out->uses, out->count) =
            (cld_blob_use){attachments[i]->blob, CLD_BLOB_ATTACHMENT, attachments[i]->name};
    free(attachments);
    return CLD_OK;
}

void cld_contents_clear(cld_contents *contents)
{
    cld_description_clear(&contents->description);
    free(contents->uses);
    *contents = (cld_contents){0};
}

cld_status cld_list_described_blobs(cld_list *out, cld_store *store, const cld_list *ids,
                                    cld_error *err)
{
    cld_status status = CLD_OK;
    for (size_t i = 0, distinct = out->count; status == CLD_OK && i < ids->count; i++) {
        cld_digest id;
        cld_digest_parse(&id, ids->items[i]);
        cld_description description = {0};
        status = cld_description_load(&description, store, &id, err);
        cld_list_add(out, id.hex);
        cld_description_blobs(out, &description);
        cld_description_clear(&description);

        /* Successive snapshots share nearly all their jars. */
        if (out->count > 2 * distinct) {
            cld_list_sort_unique(out);
            distinct = out->count;
        }
    }
    cld_list_sort_unique(out);
    return status;
}

void cld_list_log_pages(cld_list *out, const cld_log *log)
{
    for (size_t i = 0; i < log->page_count; i++)
        if (*log->pages[i]->digest.hex)
            cld_list_add(out, log->pages[i]->digest.hex);
}

void cld_list_attached_blobs(cld_list *out, const cld_log *log, uint64_t number)
{
    cld_log_cursor cursor = cld_log_walk(log);
    for (const cld_log_entry *entry; (entry = cld_log_next(&cursor)) && entry->number > number;)
        if (entry->attachment)
            cld_list_add(out, entry->attachment->blob.digest.hex);
}
