#include "server/fleet/journal.h"

#include "loader/base/table.h"
#include "server/fleet/segment.h"
#include "server/namespace/origin.h"
#include "server/runtime/log.h"

enum {
    STARTS_PER_SEGMENT = 4096, /* So that neither a writer nor a reader needs much memory. */
    SPARE_SEGMENTS = 64,       /* Beyond those that the table would fill. */
    STORED_PER_HELD_START = 4,
    MAX_LISTINGS = 3,
};

enum state {
    MERGED,
    DAMAGED,
    TOO_NEW,    /* It is left for the servers that can read it. */
    SUPERSEDED, /* By a compaction of ours, and still to be removed. */
};

/* A segment that needs no reading. */
struct known {
    UT_hash_handle hh;
    enum state state;
    size_t starts;
    char name[];
};

struct journal {
    struct table *table;
    struct storage storage;
    struct known *known;
    uint64_t saved_edition;
};

struct journal *journal_new(struct table *table, struct storage storage)
{
    struct journal *journal = cld_alloc(sizeof *journal);
    *journal = (struct journal){.table = table, .storage = storage};
    return journal;
}

void journal_free(struct journal *journal)
{
    CLD_TABLE_FREE(journal->known);
    free(journal);
}

static void remember(struct journal *journal, const char *name, enum state state, size_t starts)
{
    struct known *known = cld_alloc(sizeof *known + strlen(name) + 1);
    *known = (struct known){.state = state, .starts = starts};
    stpcpy(known->name, name);
    HASH_ADD_STR(journal->known, name, known);
}

static void forget(struct journal *journal, struct known *known)
{
    /* For the analyzer. */
    assert(journal->known && (known == journal->known) == !known->hh.prev);
    HASH_DEL(journal->known, known);
    free(known);
}

/* Leaves the segment empty. */
static cld_status flush(struct journal *journal, struct segment *segment, cld_error *err)
{
    char *name = segment_name(segment);
    cld_status status = journal->storage.write(journal->storage.context, name, &segment->text, err);
    if (status == CLD_OK)
        remember(journal, name, MERGED, segment->starts);
    free(name);
    cld_buffer_clear(&segment->text);
    segment->starts = 0;
    return status;
}

static cld_status add_extract(struct journal *journal, struct segment *segment, const char *ns,
                              const struct extract *extract, cld_error *err)
{
    if (extract->count > 0 || extract->cutoffs.purged || extract->cutoffs.dropped)
        segment_add_namespace(segment, ns, extract->cutoffs);
    for (size_t i = 0; i < extract->count; i++) {
        if (segment->starts == STARTS_PER_SEGMENT) {
            CLD_TRY(flush(journal, segment, err));
            segment_add_namespace(segment, ns, extract->cutoffs);
        }
        segment_add_start(segment, extract->starts[i]);
    }
    return CLD_OK;
}

/* `edition` is as for table_extract. All namespaces share the segments, and so the requests. */
static cld_status write_from(struct journal *journal, uint64_t edition, cld_error *err)
{
    uint64_t reached = table_edition(journal->table);
    cld_list names = {0};
    table_namespaces(&names, journal->table);
    struct segment segment = {0};
    cld_status status = CLD_OK;
    for (size_t i = 0; status == CLD_OK && i < names.count; i++) {
        struct extract extract = table_extract(journal->table, names.items[i], edition);
        status = add_extract(journal, &segment, names.items[i], &extract, err);
        extract_clear(&extract);
    }
    if (segment.text.size > 0)
        status = flush(journal, &segment, err);
    if (status == CLD_OK)
        journal->saved_edition = reached;
    cld_list_clear(&names);
    return status;
}

cld_status journal_save(struct journal *journal, cld_error *err)
{
    if (table_edition(journal->table) == journal->saved_edition)
        return CLD_OK;
    return write_from(journal, journal->saved_edition + 1, err);
}

static cld_status read_segment(struct journal *journal, const char *name, cld_error *err)
{
    cld_bytes *text = NULL;
    cld_status status = journal->storage.read(journal->storage.context, &text, name, err);
    if (status == CLD_NOT_FOUND || origin_may_recover(status))
        return status;
    size_t starts = 0;
    enum state state = DAMAGED;
    if (status == CLD_OK && segment_check(name, text, err) == CLD_OK) {
        status = segment_merge(&starts, journal->table, text, err);
        state = status == CLD_OK ? MERGED : status == CLD_INVALID ? TOO_NEW : DAMAGED;
    }
    cld_bytes_release(&text);
    if (state != MERGED)
        log_line("error", "the fleet table lacks the starts in " FLEET_DIRECTORY "%s: %s", name,
                 err->message);
    remember(journal, name, state, starts);
    return CLD_OK;
}

static cld_status read_listed(struct journal *journal, const cld_list *names, cld_error *err)
{
    struct known *known, *next;
    HASH_ITER (hh, journal->known, known, next)
        if (!cld_sorted_list_contains(names, known->name))
            forget(journal, known);
    for (size_t i = 0; i < names->count; i++) {
        HASH_FIND_STR(journal->known, names->items[i], known);
        if (!known && is_segment_name(names->items[i]))
            CLD_TRY(read_segment(journal, names->items[i], err));
    }
    return CLD_OK;
}

/* A segment that goes while we read has been compacted into others, which a new listing shows. */
cld_status journal_read(struct journal *journal, cld_error *err)
{
    cld_status status = CLD_NOT_FOUND;
    for (unsigned listings = 0; status == CLD_NOT_FOUND && listings < MAX_LISTINGS; listings++) {
        cld_list names = {0};
        status = journal->storage.list(journal->storage.context, &names, err);
        cld_list_sort_unique(&names);
        if (status == CLD_OK)
            status = read_listed(journal, &names, err);
        cld_list_clear(&names);
    }
    return status;
}

bool journal_is_wasteful(struct journal *journal)
{
    size_t segments = 0, stored = 0, held = table_count(journal->table);
    for (const struct known *known = journal->known; known; known = known->hh.next) {
        if (known->state == DAMAGED || known->state == SUPERSEDED)
            return true;
        segments += known->state == MERGED;
        stored += known->starts;
    }
    return segments > held / STARTS_PER_SEGMENT + SPARE_SEGMENTS ||
           stored > held * STORED_PER_HELD_START;
}

static cld_status remove_superseded(struct journal *journal, cld_error *err)
{
    struct known *known, *next;
    HASH_ITER (hh, journal->known, known, next) {
        if (known->state == SUPERSEDED) {
            CLD_TRY(journal->storage.remove(journal->storage.context, known->name, err));
            forget(journal, known);
        }
    }
    return CLD_OK;
}

cld_status journal_compact(struct journal *journal, cld_error *err)
{
    /* Or a server that may write but not remove would add a whole table at each try. */
    CLD_TRY(remove_superseded(journal, err));
    size_t earlier = HASH_COUNT(journal->known);
    CLD_TRY(write_from(journal, 0, err));
    /* uthash keeps the order of addition. */
    for (struct known *known = journal->known; earlier-- > 0; known = known->hh.next)
        if (known->state != TOO_NEW)
            known->state = SUPERSEDED;
    return remove_superseded(journal, err);
}
