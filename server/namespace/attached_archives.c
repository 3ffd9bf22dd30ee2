#include "server/namespace/attached_archives.h"

#include <stdio.h>
#include <string.h>

#include "loader/base/memory.h"

#define KIND "archive"

static void list_in(cld_archive_list *out, const cld_record *record, const cld_digest *id)
{
    const cld_attachment **attachments;
    size_t count;
    cld_record_attachments(&attachments, &count, record, id);
    out->count = 0;
    for (size_t i = 0; i < count && out->count < CLD_COUNT_OF(out->items); i++) {
        const cld_attachment *attachment = attachments[i];
        if (strcmp(attachment->kind, KIND) != 0 ||
            cld_check_archive_name(attachment->name, &(cld_error){0}) != CLD_OK)
            continue;
        cld_listed_archive *archive = &out->items[out->count++];
        snprintf(archive->name, sizeof archive->name, "%s", attachment->name);
        archive->digest = attachment->blob.digest;
        archive->size = attachment->blob.size;
    }
    free(attachments);
}

void archives_of(cld_archive_list *out, struct namespace *ns, const cld_digest *id)
{
    cld_record record = namespace_copy_record(ns);
    list_in(out, &record, id);
    cld_record_clear(&record);
}

static cld_status require_served(const struct change *change, const cld_digest *id, cld_error *err)
{
    CLD_TRY(change_check_history(change, err));
    CLD_TRY(change_check_conditions(change, err));
    const cld_record *record = &change->next;
    if (record->is_deleted || !cld_record_retains(record, id) || cld_record_withholds(record, id))
        return cld_fail(err, CLD_NOT_FOUND, "%s has no snapshot %s; see its history",
                        change->ns->name, id->hex);
    return CLD_OK;
}

cld_status change_attach_archive(struct change *change, const cld_digest *id, const char *name,
                                 cld_draft *draft, cld_error *err)
{
    struct namespace *ns = change->ns;
    CLD_TRY(require_served(change, id, err));
    cld_archive_list present;
    list_in(&present, &change->next, id);
    if (present.count == CLD_MAX_STARTUP_ARCHIVES && !cld_archive_list_find(&present, name))
        return cld_fail_archive_limit(err);

    cld_attachment attachment = {.kind = KIND, .name = name};
    uint64_t generation = namespace_record(ns)->generation;
    CLD_TRY(cld_store_keep(&attachment.blob, ns->store, draft, err));
    CLD_TRY(origin_put_one(ns->origin, &attachment.blob.digest, generation, generation, err));
    cld_author author = {.actor = change->actor, .time = change->now};
    CLD_TRY(cld_record_attach(&change->next, id, &attachment, &author, err));
    CLD_TRY(change_commit_in_place(change, err));
    change_audit(change, "attach", "snapshot=%s archive=%s sha256=%s", id->hex, name,
                 attachment.blob.digest.hex);
    return CLD_OK;
}

cld_status change_remove_archives(size_t *count, struct change *change, const cld_digest *id,
                                  cld_error *err)
{
    CLD_TRY(require_served(change, id, err));
    cld_archive_list present;
    list_in(&present, &change->next, id);
    *count = present.count;
    if (present.count == 0)
        return CLD_OK;

    cld_log *log = &change->next.log;
    bool *stays = cld_alloc_zeroed(log->count, sizeof *stays);
    cld_log_cursor cursor = cld_log_walk(log);
    for (size_t place = log->count; place-- > 0;) {
        const cld_log_entry *entry = cld_log_next(&cursor);
        stays[place] = !entry->attachment || strcmp(entry->attachment->kind, KIND) != 0 ||
                       !cld_digest_equal(&entry->snapshot, id);
    }
    cld_log_keep(log, stays);
    free(stays);
    CLD_TRY(change_commit_in_place(change, err));
    change_audit(change, "detach", "snapshot=%s archives=%zu", id->hex, present.count);
    return CLD_OK;
}
