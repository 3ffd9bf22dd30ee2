#include "server/namespace/attached_archives.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>

#include "loader/base/memory.h"
#include "server/namespace/signatures.h"

#define KIND "archive"

enum {
    MAX_FRAME_HEADER_BYTES = 18,
};

/* A client sets room aside by the size that the frame states. */
cld_status archive_check_file(int fd, uint64_t file_size, cld_error *err)
{
    char header[MAX_FRAME_HEADER_BYTES];
    ssize_t got = pread(fd, header, sizeof header, 0);
    unsigned long long size = ZSTD_getFrameContentSize(header, (size_t)CLD_MAX(got, 0));
    if (size == ZSTD_CONTENTSIZE_ERROR || size == ZSTD_CONTENTSIZE_UNKNOWN)
        return cld_fail(err, CLD_INVALID,
                        "an archive is one zstd frame that states its size; use classd train");
    if (CLD_MAX(size, file_size) > CLD_MAX_STARTUP_ARCHIVE_BYTES)
        return cld_fail(err, CLD_TOO_LARGE, "the archive is larger than the limit of %d MiB",
                        (int)(CLD_MAX_STARTUP_ARCHIVE_BYTES / CLD_MIB));
    return CLD_OK;
}

bool is_archive(const cld_attachment *attachment)
{
    return strcmp(attachment->kind, KIND) == 0;
}

void archives_in(cld_archive_list *out, const cld_record *record, const cld_digest *id)
{
    const cld_attachment **attachments;
    size_t count;
    cld_record_attachments(&attachments, &count, record, id);
    out->count = 0;
    for (size_t i = 0; i < count && out->count < CLD_COUNT_OF(out->items); i++) {
        const cld_attachment *attachment = attachments[i];
        if (!is_archive(attachment) ||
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
    archives_in(out, &record, id);
    cld_record_clear(&record);
}

cld_status change_add_archive(struct change *change, const cld_digest *id,
                              const cld_listed_archive *archive, cld_error *err)
{
    cld_archive_list present;
    archives_in(&present, &change->next, id);
    const cld_listed_archive *namesake = cld_archive_list_find(&present, archive->name);
    if (!namesake && present.count == CLD_MAX_STARTUP_ARCHIVES)
        return cld_fail_archive_limit(err);
    /* It keeps its entry, and so its signatures. Its blob may have been lost. */
    if (namesake && cld_digest_equal(&namesake->digest, &archive->digest))
        return origin_put_one(change->ns->origin, &archive->digest,
                              namespace_record(change->ns)->generation, 0, err);
    cld_attachment attachment = {KIND, archive->name, {archive->digest, archive->size}};
    return change_attach(change, id, &attachment, err);
}

cld_status change_attach_archive(struct change *change, const cld_digest *id, const char *name,
                                 cld_draft *draft, cld_error *err)
{
    CLD_TRY(change_check_served(change, id, err));
    cld_blob blob;
    CLD_TRY(cld_store_keep(&blob, change->ns->store, draft, err));
    cld_listed_archive archive = {.digest = blob.digest, .size = blob.size};
    snprintf(archive.name, sizeof archive.name, "%s", name);
    CLD_TRY(change_add_archive(change, id, &archive, err));
    CLD_TRY(change_add_own_signature(change, id, &archive, err));
    CLD_TRY(change_check_signed(change, id, name, err));
    CLD_TRY(change_commit_in_place(change, err));
    change_audit(change, "attach", "snapshot=%s archive=%s sha256=%s", id->hex, name,
                 blob.digest.hex);
    return CLD_OK;
}

cld_status change_remove_archives(size_t *count, struct change *change, const cld_digest *id,
                                  cld_error *err)
{
    CLD_TRY(change_check_served(change, id, err));
    cld_archive_list present;
    archives_in(&present, &change->next, id);
    *count = present.count;
    if (present.count == 0)
        return CLD_OK;

    cld_log *log = &change->next.log;
    bool *stays = cld_alloc_zeroed(log->count, sizeof *stays);
    cld_log_cursor cursor = cld_log_walk(log);
    for (size_t place = log->count; place-- > 0;) {
        const cld_log_entry *entry = cld_log_next(&cursor);
        const cld_attachment *attachment = entry->attachment;
        stays[place] = !attachment || !cld_digest_equal(&entry->snapshot, id) ||
                       !(is_archive(attachment) || is_archive_signature(attachment));
    }
    cld_log_keep(log, stays);
    free(stays);
    CLD_TRY(change_commit_in_place(change, err));
    change_audit(change, "detach", "snapshot=%s archives=%zu", id->hex, present.count);
    return CLD_OK;
}
