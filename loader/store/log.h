/*
 * All that has happened to a namespace's refs, attachments and canary, in order.
 *
 * The entries lie in pages, which never change. A page that is full is sealed: it becomes a blob,
 * and the record holds only its digest. Copies of a log share their pages, in memory as in the
 * store, so neither a copy nor an addition costs more as the log grows.
 *
 * A log is for one thread at a time; its copies may go to others.
 */
#ifndef CLD_STORE_LOG_H
#define CLD_STORE_LOG_H

#include <stdatomic.h>
#include <string.h>
#include <time.h>

#include "loader/base/json.h"
#include "loader/store/blob.h"

#define CLD_LOG_PAGE_ENTRIES 256

/* A blob that belongs to a snapshot without being a part of its id. */
typedef struct {
    const char *kind; /* A label. Only those who use a kind need to know it. */
    const char *name; /* A later attachment of this kind and name replaces it. */
    cld_blob blob;
} cld_attachment;

/*
 * A ref has moved, something was attached, or the canary was set. A page owns what its entries
 * point to.
 */
typedef struct {
    uint64_t number; /* The revision of the record that added it. */
    time_t time;
    const char *action;
    const char *actor;
    const char *message; /* May be NULL. */
    cld_digest snapshot; /* Empty where a ref was removed. */

    const cld_attachment *attachment; /* Or NULL. An entry with one has nothing below. */
    const char *pin;                  /* NULL for the current ref. */
    bool is_canary;                   /* The pin stays where it is, and gets `percent`. */
    unsigned percent;

    /* Only a move has these. */
    cld_digest from;   /* Empty for a new ref, and where format 1 did not say. */
    uint64_t restores; /* For a rollback, the number of the entry that it went back to; else 0. */
    time_t until;      /* When format 1 says that it ended; else 0, and the next move tells. */
} cld_log_entry;

typedef struct {
    atomic_size_t references;
    cld_digest digest; /* Empty unless it is sealed. */
    cld_log_entry *entries;
    size_t count;
    size_t history_count;
    const cld_log_entry **by_snapshot;
} cld_log_page;

/* Zeroed, it is empty. The pages are oldest first, and all but the last are sealed. */
typedef struct {
    cld_log_page **pages;
    size_t page_count;
    size_t count;
    size_t history_count;
} cld_log;

static inline bool cld_is_move(const cld_log_entry *entry)
{
    return !entry->attachment && !entry->is_canary;
}

/* `pin` is NULL for the current ref. */
static inline bool cld_is_move_of(const cld_log_entry *entry, const char *pin)
{
    return cld_is_move(entry) &&
           (pin && entry->pin ? strcmp(entry->pin, pin) == 0 : pin == entry->pin);
}

/* The history is the entries at which a snapshot became current. */
static inline bool cld_is_history(const cld_log_entry *entry)
{
    return cld_is_move_of(entry, NULL) && *entry->snapshot.hex;
}

/* log.c */

cld_log cld_log_copy(const cld_log *log);
void cld_log_clear(cld_log *log);

/* Each of these two ends every borrowing from the log. The second has a flag for each entry. */
void cld_log_append(cld_log *log, const cld_log_entry *entry);
void cld_log_keep(cld_log *log, const bool *stays);

/* NULL if it is empty. */
const cld_log_entry *cld_log_last(const cld_log *log);

/* The number of the latest entry, or 0. */
uint64_t cld_log_last_number(const cld_log *log);

/* Adds the snapshots that the entries after `number` are about: each once, the newest first. */
void cld_log_list_snapshots_since(cld_list *out, const cld_log *log, uint64_t number);

/* Whether `log` is `earlier`, whole, and perhaps more. */
bool cld_log_extends(const cld_log *log, const cld_log *earlier);

/* The sealed page with that digest, or NULL. It is looked for from the place `hint` on. */
cld_log_page *cld_log_find_page(const cld_log *log, const cld_digest *digest, size_t hint);

/*
 * Lends entries, newest first:
 *
 *     cld_log_cursor cursor = cld_log_walk(log);
 *     for (const cld_log_entry *entry; (entry = cld_log_next(&cursor));)
 */
typedef struct {
    const cld_log *log;
    const char *prefix;
    size_t page;
    size_t low, high;
} cld_log_cursor;

cld_log_cursor cld_log_walk(const cld_log *log);

/* Only the entries whose snapshot begins so, by an index. Each snapshot's are newest first. */
cld_log_cursor cld_log_search(const cld_log *log, const char *prefix);

const cld_log_entry *cld_log_next(cld_log_cursor *cursor);

/* For reading a stored log: a page of copies of the entries, and one more reference to a page. */
cld_log_page *cld_log_page_new(const cld_log_entry *entries, size_t count);
void cld_log_page_release(cld_log_page **reference);
void cld_log_add_page(cld_log *log, cld_log_page *page);

/* log_json.c */

json_t *cld_log_entries_to_json(const cld_log_page *page);
cld_status cld_log_entries_read(cld_log_page **out, const json_t *list, cld_error *err);

/* A sealed page, as its blob. */
cld_bytes *cld_log_page_render(const cld_log_page *page);
cld_status cld_log_page_parse(cld_log_page **out, const char *text, size_t size, cld_error *err);

#endif
