#include "server/namespace/sync.h"

#include <string.h>

#include "server/runtime/log.h"

/* While the origin's record is unreadable or lost. It matches none that may come back. */
static const record_version no_version = {"none"};

/* A record as it came from an origin. */
struct reading {
    record_version version;
    cld_bytes *text; /* NULL where there is none. */
    cld_record record;
};

static void clear_reading(struct reading *reading)
{
    cld_bytes_release(&reading->text);
    cld_record_clear(&reading->record);
}

struct page_reading {
    struct origin *origin;
    bool has_failed;
};

static cld_status read_page(cld_bytes **out, void *context, const cld_digest *digest,
                            cld_error *err)
{
    struct page_reading *reading = context;
    cld_status status = reading->origin->kind->read(out, reading->origin, digest, err);
    reading->has_failed = status != CLD_OK;
    if (status != CLD_NOT_FOUND && status != CLD_CORRUPT)
        return status;
    return cld_fail(err, CLD_CORRUPT,
                    "blob %s, a page of the log that %s names, is %s; restore that blob from a "
                    "backup, or run verify on a server that has the log in memory",
                    digest->hex, reading->origin->record_name,
                    status == CLD_CORRUPT ? "damaged" : "missing");
}

static cld_status parse(struct reading *reading, struct namespace *ns, struct origin *origin,
                        cld_error *err)
{
    cld_list digests = {0};
    cld_record_peek(&digests, reading->text);
    origin_fetch(origin, &digests, err); /* Only for speed: it fetches several at a time. */
    cld_list_clear(&digests);
    struct page_reading pages = {.origin = origin};
    cld_status status = cld_record_parse(&reading->record, reading->text, namespace_record(ns),
                                         &(cld_page_reader){read_page, &pages}, err);
    if (status != CLD_OK && !pages.has_failed)
        return cld_fail_in(err, "%s is unreadable, and needs restoring from a backup",
                           origin->record_name);
    return status;
}

/* Another server may collect a record's pages while they are read. Then there is a newer record. */
static cld_status read_from(struct reading *out, struct namespace *ns, struct origin *origin,
                            cld_error *err)
{
    *out = (struct reading){.version = namespace_version(ns)};
    cld_status status = CLD_OK;
    do {
        record_version known = out->version;
        clear_reading(out);
        CLD_TRY(origin->kind->read_record(&out->text, &out->version, origin, err));
        if (strcmp(out->version.text, known.text) == 0)
            return status;
        status = out->text ? parse(out, ns, origin, err) : CLD_OK;
    } while (status == CLD_CORRUPT);
    return status;
}

cld_status sync_restore(struct namespace *ns, cld_error *err)
{
    struct reading reading;
    lock_take(&ns->writing);
    cld_status status = read_from(&reading, ns, ns->folder, err);
    if (status == CLD_OK)
        namespace_install(ns, &reading.record,
                          ns->origin->kind->is_shared ? &no_version : &reading.version, NULL);
    else
        namespace_note_import(ns, NULL, err->message);
    lock_release(&ns->writing);
    clear_reading(&reading);
    return status;
}

static void report(struct namespace *ns, const cld_error *err)
{
    if (namespace_note_import(ns, NULL, err->message))
        log_line("error", "%s: %s", ns->name, err->message);
}

static cld_status store_page(struct namespace *ns, const cld_log_page *page, cld_error *err)
{
    cld_bytes *text = cld_log_page_render(page);
    cld_blob blob;
    cld_status status = cld_store_add_bytes(&blob, ns->store, text, err);
    cld_bytes_release(&text);
    return status;
}

static cld_status write_copy(struct namespace *ns, const cld_log *log, const cld_bytes *text,
                             cld_error *err)
{
    for (size_t i = 0; i < log->page_count; i++)
        if (*log->pages[i]->digest.hex && !cld_store_holds(ns->store, &log->pages[i]->digest))
            CLD_TRY(store_page(ns, log->pages[i], err));
    return cld_store_write_record(ns->store, log->count ? text : NULL, err);
}

/* The origin has the record already, so a full disk costs only a start during an outage. */
static void keep_copy(struct namespace *ns, const cld_record *record, const cld_bytes *text)
{
    cld_error err;
    if (ns->origin->kind->is_shared && write_copy(ns, &record->log, text, &err) != CLD_OK)
        log_line("error", "%s: the data folder's copy is behind: %s", ns->name, err.message);
}

/* Replaces `*current` with the snapshot that the record makes current, or with NULL. */
static cld_status open_current(cld_snapshot **current, struct namespace *ns,
                               const cld_record *record, cld_error *err)
{
    const cld_digest *id = &record->current;
    if (*current && cld_digest_equal(&(*current)->id, id))
        return CLD_OK;
    cld_snapshot *opened = NULL;
    if (*id->hex) {
        CLD_TRY(origin_fetch_snapshot(ns->origin, id, err));
        CLD_TRY(cld_snapshot_load(&opened, ns->store, id, err));
    }
    if (opened && *current)
        log_line("info", "%s follows %s to snapshot %.12s", ns->name, ns->origin->kind->name,
                 id->hex);
    namespace_note_import(ns, &(cld_list){0}, NULL);
    cld_snapshot_release(current);
    *current = opened;
    return CLD_OK;
}

/* So that its instances can start even if the bucket then goes away. Damage shows when they ask. */
static cld_status fetch_canary(struct namespace *ns, const cld_record *record, cld_error *err)
{
    if (record->canary.percent == 0 || !ns->origin->kind->is_shared)
        return CLD_OK;
    cld_digest id = cld_record_ref(record, record->canary.pin);
    cld_status status = origin_fetch_snapshot(ns->origin, &id, err);
    return origin_may_recover(status) ? status : CLD_OK;
}

/*
 * A snapshot that is damaged, or has no room here, does not hold the record back, or nobody could
 * roll it back. The previous one is served until it opens.
 */
static cld_status take_up(struct namespace *ns, struct reading *reading, cld_error *err)
{
    CLD_TRY(fetch_canary(ns, &reading->record, err));
    cld_snapshot *current = namespace_current(ns);
    cld_status status = open_current(&current, ns, &reading->record, err);
    if (origin_may_recover(status)) {
        cld_snapshot_release(&current);
        return status;
    }
    if (status != CLD_OK)
        report(ns, err);
    else
        namespace_note_import(ns, NULL, NULL);
    keep_copy(ns, &reading->record, reading->text);
    namespace_install(ns, &reading->record, &reading->version, current);
    return CLD_OK;
}

static void forget_version(struct namespace *ns)
{
    cld_record record = cld_record_copy(namespace_record(ns));
    namespace_install(ns, &record, &no_version, namespace_current(ns));
}

cld_status sync_refresh(struct namespace *ns, cld_error *err)
{
    struct reading reading;
    cld_status status = read_from(&reading, ns, ns->origin, err);
    /* A shared origin keeps a record for ever, even that of a deleted namespace. */
    if (status == CLD_OK && !*reading.version.text && ns->origin->kind->is_shared &&
        namespace_has_history(ns))
        status = cld_fail(err, CLD_CORRUPT,
                          "%s has lost this namespace's record; restore it, or restart each "
                          "replica on an empty data folder",
                          ns->origin->kind->name);
    if (status == CLD_OK && !namespace_is_at(ns, reading.version.text))
        status = take_up(ns, &reading, err);
    if (status == CLD_CORRUPT) {
        report(ns, err);
        forget_version(ns);
    }
    clear_reading(&reading);
    return status;
}

cld_status sync_reopen(struct namespace *ns, cld_error *err)
{
    cld_snapshot *current = namespace_current(ns);
    cld_status status = open_current(&current, ns, namespace_record(ns), err);
    namespace_set_current(ns, current);
    return status;
}

static cld_status put_new_pages(struct namespace *ns, const cld_log *log, cld_error *err)
{
    const cld_record *record = namespace_record(ns);
    cld_list digests = {0};
    cld_status status = CLD_OK;
    for (size_t i = 0; status == CLD_OK && i < log->page_count; i++) {
        const cld_log_page *page = log->pages[i];
        if (*page->digest.hex && !cld_log_find_page(&record->log, &page->digest, i)) {
            status = store_page(ns, page, err);
            cld_list_add(&digests, page->digest.hex);
        }
    }
    if (status == CLD_OK)
        status = ns->origin->kind->put(ns->origin, &digests, record->generation, record->generation,
                                       err);
    cld_list_clear(&digests);
    return status;
}

cld_status sync_commit(struct namespace *ns, const record_version *base, const cld_record *next,
                       cld_snapshot *current, cld_error *err)
{
    CLD_TRY(put_new_pages(ns, &next->log, err));
    record_version version = *base;
    cld_bytes *text = cld_record_render(next);
    cld_status status = ns->origin->kind->commit(&version, ns->origin, next, text, err);
    if (status == CLD_OK) {
        cld_record committed = *version.text ? cld_record_copy(next) : (cld_record){0};
        keep_copy(ns, next, text);
        namespace_install(ns, &committed, &version, current ? cld_snapshot_acquire(current) : NULL);
    }
    cld_bytes_release(&text);
    return status;
}
