/* Whether a store holds, whole, all that its record promises. */
#ifndef CLD_STORE_VERIFY_H
#define CLD_STORE_VERIFY_H

#include "loader/store/description.h"

/* Reads the record and hashes every blob. Reports ok, snapshots, blobs, bytes and problems. */
json_t *cld_verify(cld_store *store);

#endif
