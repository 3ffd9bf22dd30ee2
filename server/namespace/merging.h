/* Makes one file of the copies that an older release, a restore or a mending has left. */
#ifndef SERVER_NAMESPACE_MERGING_H
#define SERVER_NAMESPACE_MERGING_H

#include <stdatomic.h>

#include "server/namespace/catalog.h"

/* Blocks, but keeps no change waiting for more than one blob. It gives up once `*stopping`. */
void merge_copies(struct catalog *catalog, const cld_folder *folder, const atomic_bool *stopping);

#endif
