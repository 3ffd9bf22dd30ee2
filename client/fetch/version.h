/* Which snapshot a URL stands for. The answer's digest is the root of all trust. */
#ifndef CLIENT_FETCH_VERSION_H
#define CLIENT_FETCH_VERSION_H

#include "client/fetch/hosts.h"
#include "loader/format/archive_list.h"

/* A snapshot's id, and the description of which that is the digest. A zeroed one is none. */
struct version {
    cld_digest id;
    cld_bytes *text;
};

/*
 * `selector` is what follows the URL's "@", or NULL. `known` spares the download if it is still the
 * one; with `has_fallback`, the caller can start that during an outage.
 * `archives` are those that the answer lists, which the id does not cover. Fails as hosts_fetch
 * does.
 */
cld_status version_fetch(struct version *out, cld_archive_list *archives, struct hosts *hosts,
                         const char *selector, const struct version *known, bool has_fallback,
                         cld_error *err);

struct version version_copy(const struct version *version);
void version_clear(struct version *version);

#endif
