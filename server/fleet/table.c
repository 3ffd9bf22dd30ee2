#include "server/fleet/table.h"

#include <search.h>

#include "loader/base/clock.h"
#include "loader/base/table.h"
#include "server/fleet/limits.h"
#include "server/runtime/lock.h"

#define MAX_AGE (CLD_NANOSECONDS_PER_SECOND * 24 * 60 * 60 * FLEET_MAX_AGE_DAYS)

/* Its start never changes, so extracts share it with the table. */
struct row {
    struct start start; /* First, so that a pointer to one is a pointer to the other. */
    atomic_uint references;
    uint32_t place;   /* In its roster's heap. */
    uint64_t edition; /* At which it was noted; 0 if it was merged. */
    char texts[];
};

/* One namespace's rows. It lasts as long as the table. */
struct roster {
    char *ns;
    void *by_instance;   /* A tsearch tree: clients choose the names, and could flood a hash. */
    struct row **by_age; /* A binary heap, with the oldest first. */
    size_t count;
    struct cutoffs cutoffs;
    uint64_t edition; /* Of its last change of our own. */
    uint64_t last_noted;
    UT_hash_handle hh;
};

struct table {
    struct lock lock; /* Guards all of it. Held for one row, or to copy one roster's pointers. */
    struct roster *rosters;
    size_t count;
    uint64_t edition;
};

static struct row *row_new(const struct start *start)
{
    struct row *row = cld_alloc(sizeof *row + strlen(start->instance) + strlen(start->java) +
                                strlen(start->client) + 3);
    *row = (struct row){.start = *start, .references = 1};
    char *java = stpcpy(row->texts, start->instance) + 1;
    char *client = stpcpy(java, start->java) + 1;
    stpcpy(client, start->client);
    row->start.instance = row->texts;
    row->start.java = java;
    row->start.client = client;
    return row;
}

static void row_release(void *reference)
{
    struct row *row = reference;
    if (row && --row->references == 0)
        free(row);
}

static int compare_instances(const void *a, const void *b)
{
    return strcmp(((const struct start *)a)->instance, ((const struct start *)b)->instance);
}

static void put_at(struct roster *roster, size_t place, struct row *row)
{
    roster->by_age[place] = row;
    row->place = (uint32_t)place;
}

/* Fills the heap's vacant `place`, moving others up or down until `row` fits. */
static void sift(struct roster *roster, size_t place, struct row *row)
{
    struct row **heap = roster->by_age;
    for (; place > 0 && heap[(place - 1) / 2]->start.time > row->start.time;
         place = (place - 1) / 2)
        put_at(roster, place, heap[(place - 1) / 2]);
    for (size_t child; (child = 2 * place + 1) < roster->count; place = child) {
        if (child + 1 < roster->count && heap[child + 1]->start.time < heap[child]->start.time)
            child++;
        if (heap[child]->start.time >= row->start.time)
            break;
        put_at(roster, place, heap[child]);
    }
    put_at(roster, place, row);
}

static struct roster *find_roster(struct table *table, const char *ns)
{
    lock_assert_held(&table->lock);
    struct roster *roster;
    HASH_FIND_STR(table->rosters, ns, roster);
    return roster;
}

static struct roster *enter_roster(struct table *table, const char *ns)
{
    struct roster *roster = find_roster(table, ns);
    if (!roster) {
        roster = cld_alloc_zeroed(1, sizeof *roster);
        roster->ns = cld_copy_text(ns);
        HASH_ADD_STR(table->rosters, ns, roster);
    }
    return roster;
}

/* Starts up to this time no longer count, even while their rows wait to be freed. */
static uint64_t horizon_of(const struct roster *roster, uint64_t now)
{
    uint64_t cutoff = CLD_MAX(roster->cutoffs.purged, roster->cutoffs.dropped);
    return CLD_MAX(cutoff, now > MAX_AGE ? now - MAX_AGE : 0);
}

static struct row *take_oldest(struct table *table, struct roster *roster)
{
    struct row *oldest = roster->by_age[0];
    tdelete(oldest, &roster->by_instance, compare_instances);
    table->count--;
    if (--roster->count > 0)
        sift(roster, 0, roster->by_age[roster->count]);
    return oldest;
}

/* A namespace makes room only among its own rows, so that its flood costs no other a row. */
static struct row *make_room(struct table *table, struct roster *roster)
{
    bool is_server_full = table->count > FLEET_MAX_SERVER_INSTANCES;
    if (roster->count <= (is_server_full ? FLEET_ASSURED_INSTANCES : FLEET_MAX_NAMESPACE_INSTANCES))
        return NULL;
    struct row *oldest = take_oldest(table, roster);
    roster->cutoffs.dropped = CLD_MAX(roster->cutoffs.dropped, oldest->start.time);
    roster->edition = ++table->edition;
    return oldest;
}

/* `node` is what tsearch gave for `row`. Returns the row that left for it, if any. */
static struct row *admit(struct table *table, struct roster *roster, void **node, struct row *row)
{
    struct row *earlier = *node;
    if (earlier != row) {
        *node = row;
        sift(roster, earlier->place, row);
        return earlier;
    }
    CLD_PUSH(roster->by_age, roster->count);
    table->count++;
    sift(roster, roster->count - 1, row);
    return make_room(table, roster);
}

struct table *table_new(void)
{
    struct table *table = cld_alloc(sizeof *table);
    *table = (struct table){.lock = LOCK_INITIALIZER};
    return table;
}

void table_free(struct table *table)
{
    for (struct roster *roster = table->rosters; roster; roster = roster->hh.next) {
        tdestroy(roster->by_instance, row_release);
        free(roster->by_age);
        free(roster->ns);
    }
    CLD_TABLE_FREE(table->rosters);
    free(table);
}

void table_note(struct table *table, const char *ns, const struct start *start)
{
    struct row *row = row_new(start);
    lock_take(&table->lock);
    struct roster *roster = enter_roster(table, ns);
    void **node = cld_must(tsearch(row, &roster->by_instance, compare_instances));
    const struct row *earlier = *node;
    uint64_t passed = horizon_of(roster, start->time);
    if (earlier != row)
        passed = CLD_MAX(passed, earlier->start.time);
    row->start.time = CLD_MAX(start->time, passed + 1);
    row->edition = roster->edition = ++table->edition;
    roster->last_noted = CLD_MAX(roster->last_noted, row->start.time);
    struct row *left = admit(table, roster, node, row);
    lock_release(&table->lock);
    row_release(left);
}

void table_merge_start(struct table *table, const char *ns, const struct start *start)
{
    struct row *row = row_new(start), *left = row;
    uint64_t now = start_clock();
    lock_take(&table->lock);
    struct roster *roster = enter_roster(table, ns);
    if (start->time > horizon_of(roster, now)) {
        void **node = cld_must(tsearch(row, &roster->by_instance, compare_instances));
        const struct row *held = *node;
        if (held == row || held->start.time < start->time)
            left = admit(table, roster, node, row);
    }
    lock_release(&table->lock);
    row_release(left);
}

/* One row at a time, so that no start waits for a whole namespace to be freed. */
void table_expire(struct table *table, const char *ns)
{
    uint64_t now = start_clock();
    for (bool is_done = false; !is_done;) {
        lock_take(&table->lock);
        struct roster *roster = enter_roster(table, ns);
        is_done = roster->count == 0 || roster->by_age[0]->start.time > horizon_of(roster, now);
        struct row *oldest = is_done ? NULL : take_oldest(table, roster);
        lock_release(&table->lock);
        row_release(oldest);
    }
}

void table_merge_cutoffs(struct table *table, const char *ns, struct cutoffs cutoffs)
{
    lock_take(&table->lock);
    struct cutoffs *held = &enter_roster(table, ns)->cutoffs;
    held->purged = CLD_MAX(held->purged, cutoffs.purged);
    held->dropped = CLD_MAX(held->dropped, cutoffs.dropped);
    lock_release(&table->lock);
    table_expire(table, ns);
}

void table_purge(struct table *table, const char *ns, uint64_t until)
{
    lock_take(&table->lock);
    struct roster *roster = enter_roster(table, ns);
    roster->cutoffs.purged = CLD_MAX(roster->cutoffs.purged, until);
    roster->edition = ++table->edition;
    if (roster->last_noted <= until)
        roster->last_noted = 0;
    lock_release(&table->lock);
    table_expire(table, ns);
}

uint64_t table_edition(struct table *table)
{
    lock_take(&table->lock);
    uint64_t edition = table->edition;
    lock_release(&table->lock);
    return edition;
}

size_t table_count(struct table *table)
{
    lock_take(&table->lock);
    size_t count = table->count;
    lock_release(&table->lock);
    return count;
}

uint64_t table_last_noted(struct table *table, const char *ns)
{
    lock_take(&table->lock);
    const struct roster *roster = find_roster(table, ns);
    uint64_t time = roster ? roster->last_noted : 0;
    lock_release(&table->lock);
    return time;
}

void table_namespaces(cld_list *out, struct table *table)
{
    lock_take(&table->lock);
    for (const struct roster *roster = table->rosters; roster; roster = roster->hh.next)
        cld_list_add(out, roster->ns);
    lock_release(&table->lock);
}

static struct extract extract_of(const struct roster *roster, uint64_t edition, uint64_t now)
{
    struct extract extract = {0};
    uint64_t horizon = horizon_of(roster, now);
    /* Only the cutoff that decides is worth telling. */
    if (roster->cutoffs.purged == horizon)
        extract.cutoffs.purged = horizon;
    else if (roster->cutoffs.dropped == horizon)
        extract.cutoffs.dropped = horizon;
    for (size_t i = 0; i < roster->count; i++) {
        struct row *row = roster->by_age[i];
        if (row->edition >= edition && row->start.time > horizon) {
            row->references++;
            *CLD_PUSH(extract.starts, extract.count) = &row->start;
        }
    }
    return extract;
}

struct extract table_extract(struct table *table, const char *ns, uint64_t edition)
{
    uint64_t now = start_clock();
    lock_take(&table->lock);
    const struct roster *roster = find_roster(table, ns);
    struct extract extract = roster && roster->edition >= edition ? extract_of(roster, edition, now)
                                                                  : (struct extract){0};
    lock_release(&table->lock);
    return extract;
}

void extract_clear(struct extract *extract)
{
    for (size_t i = 0; i < extract->count; i++)
        row_release((void *)extract->starts[i]);
    free((void *)extract->starts);
    *extract = (struct extract){0};
}
