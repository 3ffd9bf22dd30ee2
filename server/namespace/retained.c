#include "server/namespace/retained.h"

#include <string.h>

#include "loader/base/table.h"
#include "loader/store/contents.h"
#include "server/namespace/renewal.h"
#include "server/runtime/log.h"

struct retained_blob {
    uint64_t size;
    cld_blob_kind kind;
    UT_hash_handle hh;
    char key[]; /* The digest. A jar also stands under its digest followed by each of its names. */
};

struct retained {
    struct lock reading; /* Held to read descriptions, so that a crowd reads them once. */
    cld_list unread;     /* Under `reading`: the ids whose descriptions could not be read. */

    struct lock lock; /* Guards the rest. Never held across I/O. */
    struct retained_blob *blobs;
    struct log_mark mark; /* How far the table has come. */
    bool has_gaps;
};

struct retained *retained_new(void)
{
    struct retained *retained = cld_alloc(sizeof *retained);
    *retained = (struct retained){.reading = LOCK_INITIALIZER, .lock = LOCK_INITIALIZER};
    return retained;
}

void retained_free(struct retained *retained)
{
    CLD_TABLE_FREE(retained->blobs);
    cld_list_clear(&retained->unread);
    free(retained);
}

static char *key_of(const cld_digest *digest, const char *name)
{
    return cld_format("%s%s", digest->hex, name ? name : "");
}

static void add_blob(struct retained *retained, const cld_blob_use *use, const char *name)
{
    char *key = key_of(&use->blob.digest, name);
    struct retained_blob *blob;
    lock_take(&retained->lock);
    HASH_FIND_STR(retained->blobs, key, blob);
    if (!blob) {
        blob = cld_alloc_zeroed(1, sizeof *blob + strlen(key) + 1);
        blob->size = use->blob.size;
        blob->kind = use->kind;
        memcpy(blob->key, key, strlen(key));
        HASH_ADD_STR(retained->blobs, key, blob);
    }
    lock_release(&retained->lock);
    free(key);
}

static cld_status add_snapshot(struct namespace *ns, const cld_record *record, const char *id,
                               cld_error *err)
{
    cld_digest digest;
    cld_digest_parse(&digest, id);
    if (cld_record_withholds(record, &digest))
        return CLD_OK;
    cld_contents contents;
    cld_status fetched = origin_fetch_one(ns->origin, &digest, err);
    if (fetched != CLD_OK || cld_contents_load(&contents, ns->store, record, &digest, err)) {
        /* A collection may have taken it since the record was copied. */
        if (!namespace_retains(ns, &digest))
            return CLD_OK;
        if (fetched == CLD_OK)
            log_line("error", "%s: %s", ns->name, err->message);
        return err->status;
    }
    for (const cld_blob_use *use = contents.uses; use < contents.uses + contents.count; use++) {
        add_blob(ns->retained, use, NULL);
        if (use->kind == CLD_BLOB_JAR)
            add_blob(ns->retained, use, use->name);
    }
    cld_contents_clear(&contents);
    return CLD_OK;
}

static void start_over(struct retained *retained, uint64_t losses)
{
    lock_take(&retained->lock);
    struct retained_blob *blobs = retained->blobs;
    retained->blobs = NULL;
    retained->mark = (struct log_mark){.losses = losses};
    lock_release(&retained->lock);
    CLD_TABLE_FREE(blobs);
    cld_list_clear(&retained->unread);
}

/* Fails if a description stays unread. */
static cld_status catch_up(struct namespace *ns, cld_error *err)
{
    struct retained *retained = ns->retained;
    lock_assert_held(&retained->reading);
    cld_record record;
    struct log_mark mark = namespace_mark_and_record(&record, ns);
    if (mark.losses != retained->mark.losses)
        start_over(retained, mark.losses);
    cld_list ids = retained->unread;
    retained->unread = (cld_list){0};
    cld_log_list_snapshots_since(&ids, &record.log, retained->mark.number);
    cld_list_sort_unique(&ids);

    origin_fetch(ns->origin, &ids, err); /* Only for speed: what fails here fails again below. */
    for (size_t i = 0; i < ids.count; i++)
        if (add_snapshot(ns, &record, ids.items[i], err) != CLD_OK)
            cld_list_add(&retained->unread, ids.items[i]);
    cld_list_clear(&ids);
    cld_record_clear(&record);

    lock_take(&retained->lock);
    retained->mark = mark;
    retained->has_gaps = retained->unread.count > 0;
    lock_release(&retained->lock);
    return retained->unread.count == 0 ? CLD_OK : cld_failed(err->status);
}

/* As of the place `now` in the log. */
static enum retained_answer look_up(cld_blob_use *use, struct retained *retained,
                                    struct log_mark now)
{
    char *key = key_of(&use->blob.digest, use->name);
    struct retained_blob *blob = NULL;
    lock_take(&retained->lock);
    bool is_valid = retained->mark.losses >= now.losses;
    bool is_complete = is_valid && retained->mark.number >= now.number && !retained->has_gaps;
    if (is_valid)
        HASH_FIND_STR(retained->blobs, key, blob);
    if (blob) {
        use->blob.size = blob->size;
        use->kind = blob->kind;
    }
    lock_release(&retained->lock);
    free(key);
    if (blob)
        return RETAINED_YES;
    return is_complete ? RETAINED_NO : RETAINED_WOULD_BLOCK;
}

enum retained_answer retained_peek(cld_blob_use *use, struct namespace *ns, bool may_block,
                                   cld_error *err)
{
    if (namespace_is_deleted(ns))
        return RETAINED_NO;
    /* A publish after the request came cannot be what it is about. */
    struct log_mark now = namespace_mark(ns);
    enum retained_answer answer = look_up(use, ns->retained, now);
    if (answer != RETAINED_WOULD_BLOCK || !may_block)
        return answer;
    lock_take(&ns->retained->reading);
    bool is_whole = catch_up(ns, err) == CLD_OK;
    answer = look_up(use, ns->retained, now);
    lock_release(&ns->retained->reading);
    if (answer == RETAINED_YES)
        return answer;
    return is_whole ? RETAINED_NO : RETAINED_UNKNOWN;
}

enum retained_answer retained_find(cld_blob_use *use, struct namespace *ns, bool may_block,
                                   cld_error *err)
{
    enum retained_answer answer = retained_peek(use, ns, may_block, err);
    if (answer == RETAINED_YES)
        renewal_note(ns, &use->blob.digest);
    return answer;
}
