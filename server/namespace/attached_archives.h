/* A snapshot's start-up archives, which are attachments. The server never looks inside one. */
#ifndef SERVER_NAMESPACE_ATTACHED_ARCHIVES_H
#define SERVER_NAMESPACE_ATTACHED_ARCHIVES_H

#include "loader/format/archive_list.h"
#include "server/namespace/change.h"

/* Newest first. It does not block. */
void archives_of(cld_archive_list *out, struct namespace *ns, const cld_digest *id);

/* Replaces the archive of that name, if there is one. The caller still discards the draft. */
cld_status change_attach_archive(struct change *change, const cld_digest *id, const char *name,
                                 cld_draft *draft, cld_error *err);

/* Takes all of a snapshot's archives out of the log, and counts them. */
cld_status change_remove_archives(size_t *count, struct change *change, const cld_digest *id,
                                  cld_error *err);

#endif
