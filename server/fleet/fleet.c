#include "server/fleet/fleet.h"

#include "loader/base/clock.h"
#include "loader/base/memory.h"
#include "server/fleet/journal.h"
#include "server/runtime/log.h"
#include "server/runtime/ticker.h"

/* docs/fleet.md states the delays that follow from these. */
enum {
    SAVE_MILLISECONDS = 2000,
    SAVES_PER_READ = 5,
    PATIENCE_SECONDS = 3,
};

struct fleet {
    struct catalog *catalog;
    struct table *table;
    struct ticker ticker;
    atomic_bool holds_purged; /* The storage may have starts of a namespace that was purged. */

    struct journal *journal; /* These three are the thread's. */
    unsigned rounds;
    bool is_failing;

    pthread_mutex_t lock; /* Guards the counts of calls to fleet_sync. Never held across I/O. */
    pthread_cond_t round_ended;
    uint64_t asked;
    uint64_t answered; /* So many were made before the last round began that has ended. */
    uint64_t fresh;    /* And so many before the last read that succeeded. */
};

static void purge(struct fleet *fleet, const char *ns, uint64_t until)
{
    table_purge(fleet->table, ns, until);
    fleet->holds_purged = true;
}

/* A replica goes on answering starts until it learns of a purge, so it purges those itself. */
static void forget_what_is_over(struct fleet *fleet)
{
    cld_list names = {0};
    table_namespaces(&names, fleet->table);
    for (size_t i = 0; i < names.count; i++) {
        const char *ns = names.items[i];
        uint64_t last_noted = table_last_noted(fleet->table, ns);
        if (last_noted && !namespace_has_history(catalog_find(fleet->catalog, ns)))
            purge(fleet, ns, last_noted);
        table_expire(fleet->table, ns);
    }
    cld_list_clear(&names);
}

static cld_status read_and_compact(struct fleet *fleet, uint64_t asked, cld_error *err)
{
    CLD_TRY(journal_read(fleet->journal, err));
    pthread_mutex_lock(&fleet->lock);
    fleet->fresh = asked;
    pthread_mutex_unlock(&fleet->lock);

    bool holds_purged = atomic_exchange(&fleet->holds_purged, false);
    if (!holds_purged && !journal_is_wasteful(fleet->journal))
        return CLD_OK;
    cld_status status = journal_compact(fleet->journal, err);
    if (status != CLD_OK && holds_purged)
        fleet->holds_purged = true;
    return status;
}

static void report(struct fleet *fleet, cld_status status, const cld_error *err)
{
    if (status != CLD_OK && !fleet->is_failing && !fleet->ticker.stopping)
        log_line("warning", "the fleet table is kept only in memory for now: %s", err->message);
    if (status == CLD_OK && fleet->is_failing)
        log_line("info", "the fleet table is stored again");
    fleet->is_failing = status != CLD_OK;
}

static void run_round(void *context)
{
    struct fleet *fleet = context;
    pthread_mutex_lock(&fleet->lock);
    uint64_t asked = fleet->asked;
    bool reads = fleet->rounds++ % SAVES_PER_READ == 0 || asked > fleet->answered;
    pthread_mutex_unlock(&fleet->lock);
    if (fleet->is_failing && !reads)
        return;

    forget_what_is_over(fleet);
    cld_error err;
    cld_status status = journal_save(fleet->journal, &err);
    /* A replica that may not write can still read. */
    if (reads && read_and_compact(fleet, asked, &err) != CLD_OK)
        status = err.status;
    report(fleet, status, &err);

    pthread_mutex_lock(&fleet->lock);
    fleet->answered = asked;
    pthread_cond_broadcast(&fleet->round_ended);
    pthread_mutex_unlock(&fleet->lock);
}

struct fleet *fleet_start(struct catalog *catalog, struct storage storage)
{
    struct fleet *fleet = cld_alloc(sizeof *fleet);
    *fleet =
        (struct fleet){.catalog = catalog, .table = table_new(), .lock = PTHREAD_MUTEX_INITIALIZER};
    fleet->journal = journal_new(fleet->table, storage);
    condition_init_monotonic(&fleet->round_ended);
    ticker_start(&fleet->ticker, "registrar", SAVE_MILLISECONDS, run_round, fleet);
    ticker_wake(&fleet->ticker);
    return fleet;
}

void fleet_save(struct fleet *fleet)
{
    if (table_edition(fleet->table) > 0)
        fleet_sync(fleet);
}

void fleet_stop(struct fleet *fleet)
{
    if (!fleet)
        return;
    ticker_stop(&fleet->ticker);
    cld_error err;
    if (journal_save(fleet->journal, &err) != CLD_OK)
        log_line("warning", "the fleet table loses its latest starts: %s", err.message);
    journal_free(fleet->journal);
    table_free(fleet->table);
    free(fleet);
}

void fleet_note(struct fleet *fleet, const char *ns, const struct start *start)
{
    table_note(fleet->table, ns, start);
}

struct extract fleet_extract(struct fleet *fleet, const char *ns)
{
    return table_extract(fleet->table, ns, 0);
}

bool fleet_sync(struct fleet *fleet)
{
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec += PATIENCE_SECONDS;
    pthread_mutex_lock(&fleet->lock);
    uint64_t turn = ++fleet->asked;
    ticker_wake(&fleet->ticker);
    while (fleet->answered < turn &&
           pthread_cond_timedwait(&fleet->round_ended, &fleet->lock, &deadline) == 0)
        continue;
    bool is_fresh = fleet->fresh >= turn;
    pthread_mutex_unlock(&fleet->lock);
    return is_fresh;
}

/* A clock that is ahead, or ours before it was set back, may have dated a start after the purge. */
void fleet_purge(struct fleet *fleet, const char *ns)
{
    uint64_t until = start_clock();
    fleet_sync(fleet);
    struct extract extract = fleet_extract(fleet, ns);
    for (size_t i = 0; i < extract.count; i++)
        until = CLD_MAX(until, extract.starts[i]->time);
    extract_clear(&extract);
    purge(fleet, ns, until);
    fleet_sync(fleet);
}
