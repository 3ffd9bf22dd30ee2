/* A namespace on a running server, as the commands reach it: through the public API. */
#ifndef SERVER_CLI_REMOTE_H
#define SERVER_CLI_REMOTE_H

#include <curl/curl.h>

#include "loader/base/json.h"

/* A zeroed remote may be closed. */
struct remote {
    char *server; /* Up to "/ns/", without any secret, so fit for messages. */
    char *ns;     /* As in the URL, with its "@selector". */
    char *loader; /* As in the URL, with its ";options"; NULL when the URL names none. */
    CURL *curl;
};

bool is_url(const char *word);

/* Takes http://host/ns/shop, and the URL of either view of a loader. */
cld_status remote_open(struct remote *out, const char *url, cld_error *err);
void remote_close(struct remote *remote);

/* `path` follows /api/v1/namespaces/{ns}. An error from the server becomes `err`. */
cld_status remote_get(json_t **out, struct remote *remote, const char *path, cld_error *err);

#endif
