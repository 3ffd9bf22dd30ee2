/* Whether an origin and its copy hold, whole, all that the record promises. */
#ifndef SERVER_NAMESPACE_VERIFICATION_H
#define SERVER_NAMESPACE_VERIFICATION_H

#include "server/namespace/namespace.h"

/*
 * Hashes every blob, in the origin and in the copy, and mends what is sound in one of them. Reports
 * name, ok, snapshots, blobs, bytes, mended and problems. It fails only for a cause that may pass,
 * such as an origin out of reach.
 */
cld_status verify_namespace(json_t **report, struct namespace *ns, cld_error *err);

#endif
