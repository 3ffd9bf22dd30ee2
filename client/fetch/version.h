/* Which snapshot a URL stands for. Every jar is checked against the answer's digest. */
#ifndef CLIENT_FETCH_VERSION_H
#define CLIENT_FETCH_VERSION_H

#include "client/fetch/identity.h"
#include "loader/format/archive_list.h"

/* A snapshot's id, and the description of which that is the digest. A zeroed one is none. */
struct version {
    cld_digest id;
    cld_bytes *text;
};

struct version_query {
    const char *selector;        /* What follows the URL's "@", or NULL. */
    const struct version *known; /* It spares the download if it is still the one. */
    bool has_fallback;           /* The caller can start that one during an outage. */
    const struct identity *identity;
};

/*
 * `archives` are those that the answer lists, which the id does not cover. Fails as hosts_fetch
 * does.
 */
cld_status version_fetch(struct version *out, cld_archive_list *archives, struct hosts *hosts,
                         const struct version_query *query, cld_error *err);

struct version version_copy(const struct version *version);
void version_clear(struct version *version);

#endif
