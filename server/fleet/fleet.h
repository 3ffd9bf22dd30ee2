/*
 * Which instances last started which snapshot: the table, and the thread that stores it and merges
 * it with other replicas'. Thread-safe.
 */
#ifndef SERVER_FLEET_FLEET_H
#define SERVER_FLEET_FLEET_H

#include "server/fleet/storage.h"
#include "server/fleet/table.h"
#include "server/namespace/catalog.h"

/* Its thread begins by reading what is stored. The catalog and the storage outlast it. */
struct fleet *fleet_start(struct catalog *catalog, struct storage storage);

/* For a replica that is about to cancel its calls to the bucket. It waits as fleet_sync does. */
void fleet_save(struct fleet *fleet);

/* Saves what is still new, and ends the thread. Accepts NULL. */
void fleet_stop(struct fleet *fleet);

/* These two never block. */
void fleet_note(struct fleet *fleet, const char *ns, const struct start *start);
struct extract fleet_extract(struct fleet *fleet, const char *ns);

/*
 * Has the thread save and read now, and waits a few seconds at most. True if the table then has all
 * that was stored before the call.
 */
bool fleet_sync(struct fleet *fleet);

/* Forgets the namespace's starts, and has them removed from the storage. It syncs twice. */
void fleet_purge(struct fleet *fleet, const char *ns);

#endif
