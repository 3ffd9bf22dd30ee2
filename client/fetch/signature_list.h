/* The signatures that a server has for a snapshot and its archives. */
#ifndef CLIENT_FETCH_SIGNATURE_LIST_H
#define CLIENT_FETCH_SIGNATURE_LIST_H

#include "client/fetch/hosts.h"

/* An array, of which nothing has been checked. Fails as hosts_fetch does. */
cld_status signature_list_fetch(json_t **out, struct hosts *hosts, const cld_digest *snapshot,
                                bool is_optional, cld_error *err);

#endif
