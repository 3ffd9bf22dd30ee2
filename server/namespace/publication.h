/* A change that makes a snapshot from a description, and moves its ref there. */
#ifndef SERVER_NAMESPACE_PUBLICATION_H
#define SERVER_NAMESPACE_PUBLICATION_H

#include "loader/check/check.h"
#include "loader/import/import.h"
#include "server/namespace/promotion.h"

/* The caller sets `change` as change.h says, and perhaps `promotion`, and zeroes the rest. */
struct publication {
    struct change change;
    cld_description description; /* For the caller to edit. */
    cld_import import;
    cld_list missing; /* After CLD_CONFLICT: the digests of the blobs to upload first. */
    const cld_check_options *check;    /* If set, the snapshot must pass this check. */
    json_t *errors;                    /* After CLD_CONFLICT: the findings that it failed by. */
    const struct promotion *promotion; /* If set, the snapshot must be this one. */
    cld_snapshot *snapshot;            /* After success. */
};

/* These go with change_begin, and are used as change_attempt and change_end are. */
bool publication_attempt(struct publication *publication, cld_status *status, cld_error *err);
void publication_end(struct publication *publication);

/* What an edit applies to: the ref's snapshot, or for a new pin the current one. May be empty. */
cld_digest publication_base(const struct publication *publication);

/* Whether that is a pin's, and another snapshot has become current since the pin last moved. */
bool publication_base_is_behind(const struct publication *publication);

/* Fills `description` from that, if there is one. */
cld_status publication_start_from_base(struct publication *publication, cld_error *err);

/* `request` is a digest that is the same when the request is repeated with its blobs in place. */
cld_status publication_commit(struct publication *publication, const cld_digest *request,
                              cld_error *err);

/* Takes in an uploaded blob, for a publication to come. This begins and ends the change itself. */
cld_status receive_blob(struct change *change, cld_draft *draft, cld_error *err);

#endif
