/* A bucket's format marker and its records. docs/store.md describes the keys. Thread-safe. */
#ifndef SERVER_REPLICA_RECORDS_H
#define SERVER_REPLICA_RECORDS_H

#include "server/namespace/origin.h"
#include "server/s3/s3.h"

/*
 * Marks a new store, learns how the service wants If-Match, and refuses a newer format or a service
 * whose conditions do not work. Only when the service is out of reach, rather than refusing, is the
 * status CLD_UNAVAILABLE.
 */
cld_status bucket_claim(struct s3 *s3, cld_error *err);

/* Each object's key is a namespace's name. */
cld_status bucket_list_records(struct s3_listing *out, struct s3 *s3, cld_error *err);

/* The caller frees it. */
char *bucket_record_key(const char *ns);

/* What an origin's read_record does. A record's version is its ETag. */
cld_status bucket_read_record(cld_bytes **text, record_version *version, struct s3 *s3,
                              const char *ns, cld_error *err);

/* What its commit does, except that a failure with `is_in_doubt` may have been a success. */
cld_status bucket_swap_record(record_version *version, bool *is_in_doubt, struct s3 *s3,
                              const char *ns, const cld_bytes *text, cld_error *err);

#endif
