/* What a start says of itself when it asks for its snapshot: for a canary, and for the fleet. */
#ifndef CLIENT_FETCH_IDENTITY_H
#define CLIENT_FETCH_IDENTITY_H

#include "client/fetch/hosts.h"
#include "loader/signing/keyring.h"

struct identity {
    const char *instance; /* NULL for a start that is no part of the fleet, and says nothing. */
    const char *java;     /* Its version, or "". */
    cld_digest archived;  /* The snapshot that it expects to start with an archive; or zeroed. */
    const cld_keyring *trusted;
};

void identity_add_headers(cld_list *out, const struct identity *identity);

/* Tells the server how the snapshot does start, if `said` led it to record otherwise. */
void identity_correct(const struct identity *said, struct hosts *hosts, const cld_digest *snapshot,
                      bool has_archive);

#endif
