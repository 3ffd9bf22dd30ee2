/* What store.c and store_record.c share. */
#ifndef CLD_STORE_STORE_PRIVATE_H
#define CLD_STORE_STORE_PRIVATE_H

#include <pthread.h>

#include "loader/store/store.h"

struct cld_store {
    const cld_folder *folder;
    char *directory;
    char *blobs;
    char *record;
    char *no_record;      /* A file that says that the record's absence is no loss. */
    pthread_mutex_t lock; /* Guards the rest. Never held across I/O. */
    struct open_jar *jars;
    cld_list added; /* Digests. */
};

/* Makes the namespace's folders, before a blob is put. */
cld_status cld_store_prepare(cld_store *store, cld_error *err);

#endif
