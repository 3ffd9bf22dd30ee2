/*
 * A loader's start-up pack, in the format of docs/packs.md. The digest of its index is part of the
 * snapshot's id and the pack is made anew when needed, so these bytes must never change.
 */
#ifndef CLD_PACK_PACK_H
#define CLD_PACK_PACK_H

#include "loader/model/snapshot.h"

/* Both take a loader that has a start-up list, and read every packed entry. */
cld_status cld_pack_index_digest(cld_digest *out, const cld_loader *loader, cld_error *err);

/* The gzip file, through the byte cache. Thread-safe; a crowd makes it once. */
cld_status cld_pack_read(cld_bytes **out, const cld_loader *loader, cld_error *err);

/* A new reference if the cache has the pack, else NULL. Never waits. */
cld_bytes *cld_pack_cached(const cld_loader *loader);

#endif
