/*
 * Whether a trusted key signed what is about to start. Without trusted keys, everything passes and
 * nothing is read or fetched.
 *
 * A server's list is kept in the snapshot's tree once it has vouched for the snapshot. It is
 * verified again at each start, as the trusted keys may be other ones by then.
 */
#ifndef CLIENT_START_SIGNATURES_H
#define CLIENT_START_SIGNATURES_H

#include "client/fetch/hosts.h"
#include "loader/signing/keyring.h"

/* For one thread at a time. */
struct signatures {
    /* Given. */
    const cld_keyring *trusted;
    const char *ns; /* That of the user's URL, whatever a mirror calls it. */

    /* Found. */
    cld_digest snapshot;
    json_t *list;    /* It vouches for that snapshot; or NULL. */
    bool is_current; /* A server has been asked during this start. */
    bool is_unkept;
};

/* Looks in each of the trees that the snapshot may have. CLD_CONFLICT says why none vouches. */
cld_status signatures_recall(struct signatures *signatures, const cld_digest *snapshot,
                             const cld_list *trees, cld_error *err);

/* Asks a server, for the snapshot that could not be recalled. */
cld_status signatures_fetch(struct signatures *signatures, struct hosts *hosts, cld_error *err);

/* An archive may be newer than the kept list, so this asks `hosts` once more, unless it is NULL. */
cld_status signatures_check_archive(struct signatures *signatures, const char *name,
                                    const cld_digest *digest, struct hosts *hosts, cld_error *err);

cld_status signatures_keep(const struct signatures *signatures, const char *tree, cld_error *err);

/* Forgets what was found. */
void signatures_clear(struct signatures *signatures);

#endif
