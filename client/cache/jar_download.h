/* Brings one jar into the cache, checked against its digest. */
#ifndef CLIENT_CACHE_JAR_DOWNLOAD_H
#define CLIENT_CACHE_JAR_DOWNLOAD_H

#include "client/cache/part.h"
#include "client/fetch/hosts.h"
#include "loader/store/description.h"

/* What the downloads of one start have in common. */
struct meter {
    const struct reporter *reporter;
    _Atomic uint64_t bytes;
    uint64_t total;
};

/* Fills an empty part. A try that breaks off is resumed by the next. */
cld_status jar_download(uint32_t *crc, struct part *part, const cld_source_spec *source,
                        struct hosts *hosts, struct meter *meter, cld_error *err);

#endif
