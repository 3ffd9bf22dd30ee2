/*
 * The blobs of all of a namespace's retained snapshots, for JVMs that started on an old one.
 * The table is read from the descriptions when first needed. Thread-safe.
 */
#ifndef SERVER_NAMESPACE_RETAINED_H
#define SERVER_NAMESPACE_RETAINED_H

#include "server/namespace/namespace.h"

enum retained_answer {
    RETAINED_YES,
    RETAINED_NO,
    RETAINED_WOULD_BLOCK,
    RETAINED_UNKNOWN, /* A description cannot be read just now, and the error says why. */
};

struct retained *retained_new(void);
void retained_free(struct retained *retained);

/*
 * The caller sets the digest, and either a jar's name or NULL for a blob of any kind. This sets
 * the size and the kind, and renews the snapshots that have it. What is deleted has none.
 */
typedef enum retained_answer retained_finder(cld_blob_use *use, struct namespace *ns,
                                             bool may_block, cld_error *err);
retained_finder retained_find;

/* The same, but it renews nothing. */
retained_finder retained_peek;

#endif
