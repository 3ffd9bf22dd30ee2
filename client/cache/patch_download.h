/* Brings one jar into the cache as a patch to an earlier version, checked against its digest. */
#ifndef CLIENT_CACHE_PATCH_DOWNLOAD_H
#define CLIENT_CACHE_PATCH_DOWNLOAD_H

#include "client/cache/bases.h"
#include "client/cache/jar_download.h"

/*
 * Fills an empty part, in one try. Whatever goes wrong is only noted, and gives false. The part is
 * then to be discarded, and the jar to be fetched whole.
 */
bool patch_download(uint32_t *crc, struct part *part, const cld_source_spec *source,
                    const struct base *base, struct hosts *hosts, struct meter *meter);

#endif
