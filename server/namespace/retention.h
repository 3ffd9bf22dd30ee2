/* Changing how long a namespace keeps its snapshots. */
#ifndef SERVER_NAMESPACE_RETENTION_H
#define SERVER_NAMESPACE_RETENTION_H

#include "server/namespace/change.h"

/*
 * Replaces `expiring` with the snapshots that the next collection would then take, and otherwise
 * would not. Unless `purges`, any shortening is refused with CLD_CONFLICT.
 */
cld_status change_retention(uint64_t *previous, cld_list *expiring, struct change *change,
                            uint64_t days, bool purges, cld_error *err);

#endif
