/* A bucket's format marker and its records. docs/store.md describes the keys. Thread-safe. */
#ifndef SERVER_REPLICA_RECORDS_H
#define SERVER_REPLICA_RECORDS_H

#include "loader/store/record.h"
#include "server/s3/s3.h"

/*
 * Marks a new store, and refuses a newer format or a service that ignores conditions. Only when
 * the service is out of reach, rather than refusing, is the status CLD_UNAVAILABLE.
 */
cld_status bucket_claim(struct s3 *s3, cld_error *err);

/* Each object's key is a namespace's name. */
cld_status bucket_list_records(struct s3_listing *out, struct s3 *s3, cld_error *err);

/*
 * `etag` comes in as the version that the caller has, and goes out as the one that the bucket has.
 * Where the two are the same, or the bucket has none, `out` is zeroed.
 */
cld_status bucket_load_record(cld_record *out, s3_etag *etag, struct s3 *s3, const char *ns,
                              cld_error *err);

/* Replaces version `etag`, and updates it. CLD_STALE only if nothing was written. */
cld_status bucket_swap_record(s3_etag *etag, struct s3 *s3, const char *ns,
                              const cld_record *record, cld_error *err);

#endif
