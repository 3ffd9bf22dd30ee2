#include "loader/archive/handle.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <utlist.h>

#include "loader/archive/span_source.h"
#include "loader/base/memory.h"

enum {
    /* Between two trims: once to list it, once to read it, and then it is clearly in demand. */
    OPENINGS_BEFORE_KEEPING = 2,
};

struct cld_handle {
    cld_handle_pool *pool;
    char *path;
    cld_archive_span span;
    pthread_mutex_t lock; /* Guards the next three fields and all use of the archive. */
    zip_t *_Atomic zip;   /* Atomic only for cld_handle_is_open. */
    unsigned pins;
    bool used;

    /* Guarded by the pool's lock. */
    size_t weight;   /* While it is open: its entries, or 0 if it is in demand. */
    uint64_t period; /* The one in which it has been opened `openings` times. */
    unsigned openings;
    cld_handle *prev, *next;
};

/* A handle's lock comes before the pool's. The other way round, locks are only tried. */
struct cld_handle_pool {
    pthread_mutex_t lock; /* Guards the next four fields. */
    cld_handle *open;
    size_t count;
    size_t weight;
    uint64_t period; /* Trims so far. */
    size_t capacity;
    size_t max_weight;
};

cld_handle_pool *cld_handle_pool_new(size_t capacity, size_t entries)
{
    cld_handle_pool *pool = cld_alloc_zeroed(1, sizeof *pool);
    pthread_mutex_init(&pool->lock, NULL);
    struct rlimit files = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_NOFILE, &files);
    pool->capacity = CLD_MIN(capacity, files.rlim_cur / 8);
    pool->max_weight = entries;
    return pool;
}

size_t cld_handle_pool_capacity(const cld_handle_pool *pool)
{
    return pool->capacity;
}

void cld_handle_pool_free(cld_handle_pool *pool)
{
    free(pool);
}

/* These three are called with the pool's lock held. */

static void enter(cld_handle_pool *pool, cld_handle *handle)
{
    handle->openings = handle->period == pool->period ? handle->openings + 1 : 1;
    handle->period = pool->period;
    handle->weight = handle->openings > OPENINGS_BEFORE_KEEPING
                         ? 0
                         : (size_t)zip_get_num_entries(handle->zip, 0);
    DL_APPEND(pool->open, handle);
    pool->count++;
    pool->weight += handle->weight;
}

static void leave(cld_handle_pool *pool, cld_handle *handle)
{
    DL_DELETE(pool->open, handle);
    pool->count--;
    pool->weight -= handle->weight;
}

/*
 * Looks at the handle that has waited longest. Returns its archive, for the caller to discard,
 * if it is idle; otherwise it goes to the back with its use forgotten.
 */
static zip_t *take_if_idle(cld_handle_pool *pool, bool even_if_weightless)
{
    zip_t *taken = NULL;
    cld_handle *handle = pool->open;
    DL_DELETE(pool->open, handle);
    DL_APPEND(pool->open, handle);
    if ((handle->weight > 0 || even_if_weightless) && pthread_mutex_trylock(&handle->lock) == 0) {
        if (!handle->used && handle->pins == 0)
            taken = atomic_exchange(&handle->zip, NULL);
        handle->used = false;
        pthread_mutex_unlock(&handle->lock);
    }
    if (taken)
        leave(pool, handle);
    return taken;
}

static void shrink(cld_handle_pool *pool, size_t most, size_t passes)
{
    pthread_mutex_lock(&pool->lock);
    for (size_t turns = passes * pool->count;
         turns > 0 && (pool->count > most || pool->weight > pool->max_weight); turns--) {
        zip_t *idle = take_if_idle(pool, pool->count > most);
        if (idle) {
            pthread_mutex_unlock(&pool->lock);
            zip_discard(idle);
            pthread_mutex_lock(&pool->lock);
        }
    }
    pthread_mutex_unlock(&pool->lock);
}

void cld_handle_pool_trim(cld_handle_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->period++;
    pthread_mutex_unlock(&pool->lock);
    shrink(pool, 0, 1);
}

cld_handle *cld_handle_new(cld_handle_pool *pool, const char *path, cld_archive_span span)
{
    cld_handle *handle = cld_alloc_zeroed(1, sizeof *handle);
    handle->pool = pool;
    handle->path = cld_copy_text(path);
    handle->span = span;
    pthread_mutex_init(&handle->lock, NULL);
    return handle;
}

void cld_handle_free(cld_handle *handle)
{
    if (!handle)
        return;
    /* Nobody else has the handle now, except the pool while it holds its own lock. */
    pthread_mutex_lock(&handle->pool->lock);
    zip_t *zip = handle->zip;
    if (zip)
        leave(handle->pool, handle);
    pthread_mutex_unlock(&handle->pool->lock);
    if (zip)
        zip_discard(zip);
    pthread_mutex_destroy(&handle->lock);
    free(handle->path);
    free(handle);
}

cld_status cld_fail_zip(cld_error *err, zip_error_t *cause)
{
    int code = zip_error_code_system(cause);
    /* A seek fails only for an impossible offset, which is the archive's fault. */
    if (zip_error_system_type(cause) == ZIP_ET_SYS && code != 0 &&
        zip_error_code_zip(cause) != ZIP_ER_SEEK) {
        errno = code;
        return cld_fail_errno(err, "cannot use the archive");
    }
    return cld_fail(err, CLD_CORRUPT, "%s; build the jar again", zip_error_strerror(cause));
}

static cld_status open_archive(cld_handle *handle, cld_error *err)
{
    int fd = open(handle->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        /* Never CLD_NOT_FOUND, which a JVM would take for a missing class. */
        cld_fail_errno(err, "cannot open the jar's stored copy");
        return cld_fail_as(err, CLD_IO);
    }
    zip_error_t cause;
    zip_error_init(&cause);
    zip_source_t *window = cld_span_source_new(fd, handle->span);
    handle->zip = zip_open_from_source(window, ZIP_RDONLY, &cause);
    cld_status status = handle->zip ? CLD_OK : cld_fail_zip(err, &cause);
    zip_error_fini(&cause);
    if (status != CLD_OK) {
        zip_source_free(window);
        return status;
    }
    pthread_mutex_lock(&handle->pool->lock);
    enter(handle->pool, handle);
    pthread_mutex_unlock(&handle->pool->lock);
    return CLD_OK;
}

cld_status cld_handle_pin(cld_handle *handle, cld_error *err)
{
    pthread_mutex_lock(&handle->lock);
    bool opens = !handle->zip;
    cld_status status = opens ? open_archive(handle, err) : CLD_OK;
    if (status == CLD_OK) {
        handle->pins++;
        handle->used = true;
    }
    pthread_mutex_unlock(&handle->lock);
    if (opens)
        shrink(handle->pool, handle->pool->capacity, 2);
    return status;
}

void cld_handle_unpin(cld_handle *handle)
{
    pthread_mutex_lock(&handle->lock);
    handle->pins--;
    pthread_mutex_unlock(&handle->lock);
}

zip_t *cld_handle_lock(cld_handle *handle)
{
    pthread_mutex_lock(&handle->lock);
    return handle->zip;
}

void cld_handle_unlock(cld_handle *handle)
{
    pthread_mutex_unlock(&handle->lock);
}

bool cld_handle_is_open(const cld_handle *handle)
{
    return handle->zip != NULL;
}
