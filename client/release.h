/* A version as a server holds it, but for the bytes of its jars and archives. */
#ifndef CLIENT_RELEASE_H
#define CLIENT_RELEASE_H

#include "client/remote.h"
#include "loader/format/archive_list.h"
#include "loader/store/description.h"

/* A zeroed one may be cleared. */
struct release {
    const char *ns; /* Borrowed from the remote. */
    cld_digest id;  /* It is that of the description, whatever the server says. */
    cld_description description;
    cld_archive_list archives;
    json_t *signatures;     /* Unchecked. */
    size_t signatures_made; /* More than those, if the server has lost some. */
    uint64_t revision;      /* Of the namespace, when the URL stood for this. */
};

/* What the URL stands for now, even on a replica that has not yet heard of the last change. */
cld_status release_fetch(struct release *out, struct remote *remote, cld_error *err);
void release_clear(struct release *release);

#endif
