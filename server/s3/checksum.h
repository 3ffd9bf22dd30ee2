/* The checksum that a bucket under Object Lock wants with every upload. */
#ifndef SERVER_S3_CHECKSUM_H
#define SERVER_S3_CHECKSUM_H

#include <stdio.h>

#include "loader/base/error.h"

/* The value of Content-MD5, which every service knows, unlike x-amz-checksum-sha256. */
typedef struct {
    char text[25];
} s3_checksum;

/* Reads the file from its start. Empty where OpenSSL has no MD5, as with FIPS alone. */
cld_status s3_checksum_of(s3_checksum *out, FILE *file, cld_error *err);

#endif
