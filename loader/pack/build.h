/* Making a new snapshot, whose id also covers its start-up packs. */
#ifndef CLD_PACK_BUILD_H
#define CLD_PACK_BUILD_H

#include "loader/model/snapshot.h"

/*
 * Takes over the description, which must be settled, whether or not it succeeds. The digests of
 * start-up packs are computed anew, whatever the description says.
 */
cld_status cld_snapshot_build(cld_snapshot **out, cld_description *description, cld_store *store,
                              cld_error *err);

#endif
