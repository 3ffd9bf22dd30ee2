/* Signed calls to one bucket, with retries, and what they say of its health. Thread-safe. */
#ifndef SERVER_S3_S3_H
#define SERVER_S3_S3_H

#include <stdio.h>

#include "loader/base/buffer.h"
#include "loader/store/draft.h"
#include "server/s3/answer.h"

struct s3;

/* Makes no call. Before any other thread starts, for libcurl's sake. */
cld_status s3_open(struct s3 **out, const char *url, cld_error *err);
void s3_close(struct s3 *s3);

/* The bucket's s3:// URL, spelt one way. */
const char *s3_name(const struct s3 *s3);

/* Where it is looked for. That is for the operator to see, and not for clients. */
const char *s3_address(const struct s3 *s3);

/* Ends the calls under way, and fails those to come. */
void s3_cancel(struct s3 *s3);

/* How the service wants the ETag in If-Match. Some releases of Ceph match only the bare one. */
enum s3_spelling {
    S3_UNTRIED, /* Sent with quotes. */
    S3_QUOTED,
    S3_BARE,
};

enum s3_spelling s3_spelling(const struct s3 *s3);
void s3_note_spelling(struct s3 *s3, enum s3_spelling spelling);

/* The caller sets what it needs of the first group, zeroes the rest, and clears `body` after. */
struct s3_call {
    const char *method;
    const char *key;           /* Below the prefix. */
    const char *query;         /* In place of a key. Escaped and sorted: libcurl signs it as is. */
    const char *if_match;      /* An ETag's text. */
    const char *if_none_match; /* The same, or "*". */
    enum s3_spelling spelling; /* Of `if_match`. */
    FILE *upload;
    uint64_t upload_size;
    const cld_digest *upload_digest; /* The service checks the bytes against it. */
    cld_draft *download;             /* In place of `body`. */
    cld_digest *hashed;              /* In place of either: the bytes are not kept. */
    bool is_listed; /* A listing has shown the key, so a refusal is about this object. */

    long status; /* Of the last answer; 0 if there was none. */
    cld_buffer body;
    s3_etag etag;
    bool is_transient; /* The last failure is of a kind that may pass. */
    bool is_in_doubt;  /* An attempt that seemed to fail may have taken effect. */
};

/*
 * CLD_OK for 2xx and 304, CLD_NOT_FOUND for a missing key, CLD_STALE for a condition that failed,
 * CLD_CORRUPT for a listed object that is forbidden or unreadable, CLD_STARVED without a descriptor
 * to connect with, and otherwise CLD_UNAVAILABLE, or the failure to write the download.
 */
cld_status s3_perform(struct s3 *s3, struct s3_call *call, cld_error *err);

/* Every page of the keys that begin with `start`. Each key comes without the bucket's prefix. */
cld_status s3_list(struct s3_listing *out, struct s3 *s3, const char *start, cld_error *err);

struct s3_figures {
    bool is_up;         /* The last read had a proper answer. */
    time_t last_answer; /* 0 if there has been none. */
    uint64_t requests;  /* Each attempt counts. */
    uint64_t failures;
    uint64_t sent_bytes;
    uint64_t received_bytes;
};

struct s3_figures s3_figures(const struct s3 *s3);

/* Fails at once if the last read did, so that no request waits on a bucket that is away. */
cld_status s3_require_up(const struct s3 *s3, cld_error *err);

#endif
