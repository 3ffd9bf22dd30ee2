/* What became of a change whose answer was lost. Thread-safe. */
#ifndef SERVER_REPLICA_OUTCOME_H
#define SERVER_REPLICA_OUTCOME_H

#include "server/namespace/origin.h"

/*
 * `text` is `record`, which may have been written. Ends as an origin's commit does: CLD_OK if it
 * was, CLD_STALE if a rival was first, and CLD_UNAVAILABLE if the origin cannot tell.
 */
cld_status find_outcome(record_version *version, struct origin *origin, const cld_record *record,
                        const cld_bytes *text, cld_error *err);

#endif
