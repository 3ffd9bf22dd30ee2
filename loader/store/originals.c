#include "loader/store/originals.h"

#include <assert.h>
#include <pthread.h>

#include "loader/base/table.h"
#include "loader/store/stamp.h"

struct cld_original {
    cld_originals *owner;
    cld_jar *jar;
    cld_stamp file; /* The last that was seen to have this listing. */
    size_t references;
    bool is_in_table; /* Until a file with another listing takes its place. */
    UT_hash_handle hh;
};

struct cld_originals {
    cld_cache *cache;
    pthread_mutex_t lock; /* Guards the table, and all but the jar of each. Not held across I/O. */
    cld_original *by_digest;
};

cld_originals *cld_originals_new(cld_cache *cache)
{
    cld_originals *originals = cld_alloc(sizeof *originals);
    *originals = (cld_originals){.cache = cache};
    pthread_mutex_init(&originals->lock, NULL);
    return originals;
}

void cld_originals_free(cld_originals *originals)
{
    assert(!originals->by_digest);
    pthread_mutex_destroy(&originals->lock);
    free(originals);
}

/* A new reference, or NULL. Another file of the same digest costs a read of its directory. */
static cld_original *find(cld_originals *originals, const char *path, const cld_digest *digest,
                          cld_stamp file)
{
    cld_original *found;
    pthread_mutex_lock(&originals->lock);
    HASH_FIND_STR(originals->by_digest, digest->hex, found);
    if (found)
        found->references++;
    bool needs_reading = found && !cld_stamp_equal(found->file, file);
    pthread_mutex_unlock(&originals->lock);
    if (!needs_reading)
        return found;
    if (!cld_jar_lists_file(found->jar, path)) {
        cld_original_release(&found);
        return NULL;
    }
    pthread_mutex_lock(&originals->lock);
    found->file = file;
    pthread_mutex_unlock(&originals->lock);
    return found;
}

/* Takes over the jar, unless another thread has just opened the same file. */
static cld_original *add(cld_originals *originals, cld_jar *jar, cld_stamp file)
{
    cld_original *original;
    pthread_mutex_lock(&originals->lock);
    HASH_FIND_STR(originals->by_digest, jar->digest.hex, original);
    if (original && !cld_stamp_equal(original->file, file)) {
        HASH_DEL(originals->by_digest, original);
        original->is_in_table = false;
        original = NULL;
    }
    if (!original) {
        original = cld_alloc(sizeof *original);
        *original =
            (cld_original){.owner = originals, .jar = jar, .file = file, .is_in_table = true};
        HASH_ADD_KEYPTR(hh, originals->by_digest, jar->digest.hex, CLD_DIGEST_LENGTH, original);
    }
    original->references++;
    pthread_mutex_unlock(&originals->lock);
    return original;
}

cld_status cld_original_acquire(cld_original **out, cld_originals *originals, const char *path,
                                const cld_digest *digest, cld_error *err)
{
    cld_stamp file = cld_stamp_at(path);
    cld_original *original = find(originals, path, digest, file);
    if (!original) {
        cld_jar *jar = NULL;
        CLD_TRY(cld_jar_open_blob(&jar, path, digest, originals->cache, err));
        original = add(originals, jar, file);
        if (original->jar != jar)
            cld_jar_close(jar);
    }
    *out = original;
    return CLD_OK;
}

void cld_original_release(cld_original **reference)
{
    cld_original *original = *reference;
    *reference = NULL;
    if (!original)
        return;
    cld_originals *originals = original->owner;
    pthread_mutex_lock(&originals->lock);
    bool is_last = --original->references == 0;
    if (is_last && original->is_in_table)
        HASH_DEL(originals->by_digest, original);
    pthread_mutex_unlock(&originals->lock);
    if (is_last) {
        cld_jar_close(original->jar);
        free(original);
    }
}

const cld_jar *cld_original_jar(const cld_original *original)
{
    return original->jar;
}
