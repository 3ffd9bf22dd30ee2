/*
 * Keeps a table in a storage, which other servers may share. For one thread, and it blocks.
 *
 * A server writes its changes as new segments, and merges those that it has not seen. Any server
 * may compact: it writes its whole table, and then removes only the segments that it had merged.
 * So no segment has an owner, and servers need no lock and no condition.
 */
#ifndef SERVER_FLEET_JOURNAL_H
#define SERVER_FLEET_JOURNAL_H

#include "server/fleet/storage.h"
#include "server/fleet/table.h"

/* The table outlasts it. */
struct journal *journal_new(struct table *table, struct storage storage);
void journal_free(struct journal *journal);

/* Writes the table's own changes since the last save that succeeded, if there are any. */
cld_status journal_save(struct journal *journal, cld_error *err);

/* Merges the new segments. One that is damaged, or in a newer format, is logged and passed over. */
cld_status journal_read(struct journal *journal, cld_error *err);

/* Whether the segments are many, are mostly out of date, or include a damaged one. */
bool journal_is_wasteful(struct journal *journal);

/* Call it just after a read, so that it does not repeat another server's work. */
cld_status journal_compact(struct journal *journal, cld_error *err);

#endif
