/* Which blobs a record stands on: what collection must leave, and verification must find. */
#ifndef CLD_STORE_CONTENTS_H
#define CLD_STORE_CONTENTS_H

#include "loader/store/description.h"
#include "loader/store/record.h"

/* All the blobs of one snapshot. Its names are borrowed from the record too. */
typedef struct {
    cld_description description;
    cld_blob_use *uses; /* Its description, what this names, and its attachments. */
    size_t count;
} cld_contents;

cld_status cld_contents_load(cld_contents *out, cld_store *store, const cld_record *record,
                             const cld_digest *id, cld_error *err);
void cld_contents_clear(cld_contents *contents);

/*
 * Adds the ids, and the digests that their descriptions name, and sorts. It stops at a description
 * that cannot be read.
 */
cld_status cld_list_described_blobs(cld_list *out, cld_store *store, const cld_list *ids,
                                    cld_error *err);

/* These add the digests that a log names itself; the second, in the entries after `number`. */
void cld_list_log_pages(cld_list *out, const cld_log *log);
void cld_list_attached_blobs(cld_list *out, const cld_log *log, uint64_t number);

#endif
