/* Bytes that are named by their SHA-256. What names a blob also says of what kind it is. */
#ifndef CLD_STORE_BLOB_H
#define CLD_STORE_BLOB_H

#include "loader/base/digest.h"

typedef struct {
    cld_digest digest;
    uint64_t size;
} cld_blob;

typedef enum {
    CLD_BLOB_JAR,
    CLD_BLOB_STARTUP_LIST,
    CLD_BLOB_DESCRIPTION,
    CLD_BLOB_ATTACHMENT,
} cld_blob_kind;

/* A blob, as one snapshot has it. */
typedef struct {
    cld_blob blob;
    cld_blob_kind kind;
    const char *name; /* Borrowed. A jar's or an attachment's; else some words for a message. */
} cld_blob_use;

#endif
