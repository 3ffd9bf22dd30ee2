/* A snapshot's start-up archives, which are attachments. The server never looks inside one. */
#ifndef SERVER_NAMESPACE_ATTACHED_ARCHIVES_H
#define SERVER_NAMESPACE_ATTACHED_ARCHIVES_H

#include "loader/format/archive_list.h"
#include "server/namespace/change.h"

bool is_archive(const cld_attachment *attachment);

/* CLD_INVALID or CLD_TOO_LARGE if the file cannot be one. */
cld_status archive_check_file(int fd, uint64_t file_size, cld_error *err);

/* Newest first. Neither blocks. */
void archives_in(cld_archive_list *out, const cld_record *record, const cld_digest *id);
void archives_of(cld_archive_list *out, struct namespace *ns, const cld_digest *id);

/* Enters in `next` one whose blob is in the data folder. It replaces any other of that name. */
cld_status change_add_archive(struct change *change, const cld_digest *id,
                              const cld_listed_archive *archive, cld_error *err);

/* The same for an upload, and it commits. The caller still discards the draft. */
cld_status change_attach_archive(struct change *change, const cld_digest *id, const char *name,
                                 cld_draft *draft, cld_error *err);

/* Takes all of a snapshot's archives out of the log, with their signatures, and counts them. */
cld_status change_remove_archives(size_t *count, struct change *change, const cld_digest *id,
                                  cld_error *err);

#endif
