/* The XML that S3 answers with: pages of a listing, and errors. */
#ifndef SERVER_S3_ANSWER_H
#define SERVER_S3_ANSWER_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "loader/base/error.h"

/* A version of an object, without its quotes. Empty for none. */
typedef struct {
    char text[128];
} s3_etag;

/* False if it is empty, too long, or could not go back in a header. */
bool s3_etag_parse(s3_etag *out, const char *text);

struct s3_object {
    char *key;
    s3_etag etag;
    uint64_t size;
    time_t modified;
};

/* Zeroed, it is empty. */
struct s3_listing {
    struct s3_object *objects;
    size_t count;
    char *continuation; /* What asks for the next page; NULL after the last. */
};

/* Appends one page of ListObjectsV2. Only a whole page is CLD_OK: a short one would hide keys. */
cld_status s3_listing_parse(struct s3_listing *listing, const char *xml, size_t size,
                            cld_error *err);
void s3_listing_clear(struct s3_listing *listing);

/* Both are empty if the answer is not an S3 error. */
struct s3_fault {
    char code[64];
    char message[256];
};

struct s3_fault s3_fault_parse(const char *xml, size_t size);

#endif
