/*
 * One open jar for each digest in a folder, whose entries and cached bytes every namespace with
 * that jar borrows (cld_jar_open_twin). Thread-safe.
 */
#ifndef CLD_STORE_ORIGINALS_H
#define CLD_STORE_ORIGINALS_H

#include "loader/archive/jar.h"

typedef struct cld_originals cld_originals;
typedef struct cld_original cld_original;

cld_originals *cld_originals_new(cld_cache *cache);

/* After every original has been released. */
void cld_originals_free(cld_originals *originals);

/*
 * A jar that lists just what opening `path` would. So a file that is damaged in one namespace
 * never speaks for another's. It fails as cld_jar_open_blob does.
 */
cld_status cld_original_acquire(cld_original **out, cld_originals *originals, const char *path,
                                const cld_digest *digest, cld_error *err);
void cld_original_release(cld_original **reference);

/* Only for making twins of, since its own file may be gone. */
const cld_jar *cld_original_jar(const cld_original *original);

#endif
