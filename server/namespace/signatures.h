/*
 * The signatures of a snapshot and of its archives, which are attachments. The server takes only
 * true ones, from any key. Whom to trust is for each client to say.
 */
#ifndef SERVER_NAMESPACE_SIGNATURES_H
#define SERVER_NAMESPACE_SIGNATURES_H

#include "loader/format/archive_list.h"
#include "server/namespace/change.h"

/* Here and below, `archive` is a name, or NULL for the snapshot itself. */

/* Adds the ids of the keys that have signed it. */
void signers_of(cld_list *out, const cld_record *record, const cld_digest *id, const char *archive);

/* A JSON array of all that the snapshot and its archives have. It blocks. */
cld_status signatures_of(json_t **out, struct namespace *ns, const cld_digest *id, cld_error *err);

/* Refuses at once a list that no snapshot has room for, since each takes time to check. */
cld_status signatures_check_count(const json_t *list, cld_error *err);

/* Whether the attachment is a signature of some archive. */
bool is_archive_signature(const cld_attachment *attachment);

/* Fails if the namespace takes only what certain keys have signed, and none of them has. */
cld_status change_check_signed(const struct change *change, const cld_digest *id,
                               const char *archive, cld_error *err);

/* These two only edit `next`. What a key has signed already stays as it is. */
cld_status change_add_signature(struct change *change, const cld_digest *id,
                                const json_t *signature, cld_error *err);

/* The change's own, if it has one. CLD_STALE if that is not a signature of this. */
cld_status change_add_own_signature(struct change *change, const cld_digest *id,
                                    const cld_listed_archive *archive, cld_error *err);

/* These two commit and audit. `signatures` is an array. */
cld_status change_sign(struct change *change, const cld_digest *id, const json_t *signatures,
                       cld_error *err);

/* Sets the keys for change_check_signed, by their sorted ids. */
cld_status change_trust(struct change *change, const cld_list *key_ids, cld_error *err);

#endif
