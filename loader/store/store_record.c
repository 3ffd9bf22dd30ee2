/* A store's record on the disk. */
#include <fcntl.h>
#include <unistd.h>

#include "loader/base/file.h"
#include "loader/base/limits.h"
#include "loader/store/store_private.h"

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

static cld_status mark_recordless(cld_store *store, cld_error *err)
{
    int fd = open(store->no_record, O_WRONLY | O_CREAT | O_CLOEXEC, 0640);
    if (fd < 0)
        return cld_fail_errno(err, "cannot write to the store");
    close(fd);
    return CLD_OK;
}

cld_status cld_store_prepare(cld_store *store, cld_error *err)
{
    if (exists(store->blobs))
        return CLD_OK;
    CLD_TRY(cld_folder_make(store->folder, store->directory, err));
    if (!exists(store->record))
        CLD_TRY(mark_recordless(store, err));
    return cld_folder_make(store->folder, store->blobs, err);
}

const char *cld_store_record_path(const cld_store *store)
{
    return store->record;
}

cld_status cld_store_read_record(cld_bytes **out, cld_store *store, cld_error *err)
{
    *out = NULL;
    cld_status status = cld_file_read(out, store->record, CLD_MAX_RECORD_BYTES, err);
    /* Taking a lost record for none would make garbage of every blob. */
    if (status == CLD_NOT_FOUND && exists(store->blobs) && !exists(store->no_record))
        return cld_fail(err, CLD_CORRUPT,
                        "%s is missing; restore it from a backup, or remove its whole folder",
                        store->record);
    return status == CLD_NOT_FOUND ? CLD_OK : status;
}

static cld_status sync_if_durable(const cld_store *store, const char *directory, cld_error *err)
{
    return store->folder->durable ? cld_file_sync(directory, err) : CLD_OK;
}

static cld_status remove_record(cld_store *store, cld_error *err)
{
    if (!exists(store->record))
        return CLD_OK;
    CLD_TRY(mark_recordless(store, err));
    CLD_TRY(sync_if_durable(store, store->directory, err));
    if (unlink(store->record) != 0)
        return cld_fail_errno(err, "cannot remove %s", store->record);
    return sync_if_durable(store, store->directory, err);
}

cld_status cld_store_write_record(cld_store *store, const cld_bytes *text, cld_error *err)
{
    if (!text)
        return remove_record(store, err);
    CLD_TRY(cld_store_prepare(store, err));
    /* The blobs' names must be on the disk before a record that counts on them is. */
    CLD_TRY(sync_if_durable(store, store->blobs, err));
    cld_draft draft = {0};
    CLD_TRY(cld_draft_open(&draft, store->folder, err));
    cld_status status = cld_draft_write(&draft, text->data, text->size, err);
    if (status == CLD_OK)
        status = cld_draft_install(&draft, store->record, store->folder->durable, err);
    cld_draft_discard(&draft);
    if (status == CLD_OK && (status = sync_if_durable(store, store->directory, err)) == CLD_OK)
        unlink(store->no_record);
    return status;
}

void cld_store_tidy(cld_store *store)
{
    if (!exists(store->record) && (rmdir(store->blobs) == 0 || !exists(store->blobs))) {
        unlink(store->no_record);
        rmdir(store->directory);
    }
}
