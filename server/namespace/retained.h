/*
 * The sources of all of a namespace's retained snapshots, for JVMs that started on an old one.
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

/* Completes `blob`, whose digest is set. */
enum retained_answer retained_find(cld_blob *blob, struct namespace *ns, const char *name,
                                   bool may_block, cld_error *err);

/* After snapshots have left the record. */
void retained_forget(struct namespace *ns);

#endif
