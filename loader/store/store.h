/* One namespace's blobs, named by their SHA-256. Thread-safe. */
#ifndef CLD_STORE_STORE_H
#define CLD_STORE_STORE_H

#include "loader/store/draft.h"
#include "loader/store/jar_writer.h"

typedef struct cld_store cld_store;

typedef struct {
    cld_digest digest;
    uint64_t size;
} cld_blob;

/* Touches the disk only when something is stored. */
cld_store *cld_store_new(const cld_folder *folder, const char *name);

/* After every jar from it has been released. */
void cld_store_free(cld_store *store);

const cld_folder *cld_store_folder(const cld_store *store);

/* Takes in a finished draft. The caller still discards it. */
cld_status cld_store_keep(cld_blob *out, cld_store *store, cld_draft *draft, cld_error *err);
cld_status cld_store_add_file(cld_blob *out, cld_store *store, const char *path, cld_error *err);
cld_status cld_store_add_jar(cld_blob *out, cld_store *store, cld_jar_writer *writer,
                             cld_error *err);
cld_status cld_store_add_entry(cld_blob *out, cld_store *store, const cld_jar *jar,
                               const cld_entry *entry, cld_error *err);

/* The caller closes the descriptor. */
cld_status cld_store_open_blob(int *fd, cld_store *store, const cld_digest *digest, cld_error *err);

/* Every caller gets the same jar for a digest, for as long as any of them holds it. */
cld_status cld_store_acquire_jar(const cld_jar **out, cld_store *store, const cld_digest *digest,
                                 cld_error *err);
void cld_store_release_jar(cld_store *store, const cld_digest *digest);

#endif
