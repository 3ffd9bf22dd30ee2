#include "server/runtime/outlet.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "loader/base/buffer.h"
#include "loader/base/memory.h"
#include "server/runtime/jobs.h"
#include "server/runtime/log.h"

enum {
    MAX_WAITING_BYTES = 4 * 1024 * 1024, /* And as much again is being written. */
    RETRY_MILLISECONDS = 100,

    /* At the end: for a reader to take anything at all, and to take everything. */
    STALL_SECONDS = 2,
    DRAIN_SECONDS = 10,
};

struct outlet {
    const char *name;
    int fd;
    pthread_t thread;
    _Atomic uint64_t dropped;
    _Atomic uint64_t writes;

    pthread_mutex_t lock; /* Guards the rest. Never held across I/O. */
    pthread_cond_t changed;
    cld_buffer waiting;
    bool is_running;
    bool is_stopping;
};

/* Static, since a thread that is stuck in write() cannot be ended, and outlives outlets_stop. */
/* clang-format off */
#define OUTLET(title, descriptor) \
    {.name = (title), .fd = (descriptor), .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER}
/* clang-format on */
static struct outlet outlets[OUTLET_COUNT] = {
    [OUTLET_FILE] = OUTLET("the access log", -1),
    [OUTLET_STDOUT] = OUTLET("stdout", STDOUT_FILENO),
    [OUTLET_STDERR] = OUTLET("stderr", STDERR_FILENO),
};

/* Whole lines, and no more than a pipe takes at once, so that no other writer cuts into one. */
static size_t next_portion(const char *text, size_t size)
{
    const char *end = memrchr(text, '\n', CLD_MIN(size, (size_t)PIPE_BUF));
    return (size_t)((end ? end : (const char *)memchr(text, '\n', size)) - text) + 1;
}

/* Returns 0, or the errno for which the rest was dropped. */
static int write_lines(struct outlet *outlet, const char *text, const char *end)
{
    while (text < end) {
        ssize_t written = write(outlet->fd, text, next_portion(text, (size_t)(end - text)));
        if (written > 0) {
            text += written;
            outlet->writes++;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){outlet->fd, POLLOUT, 0}, 1, RETRY_MILLISECONDS);
        } else if (errno != EINTR) {
            for (; text < end; text++)
                outlet->dropped += *text == '\n';
            return errno;
        }
    }
    return 0;
}

/* Empty once the outlet has stopped. */
static cld_buffer take_waiting(struct outlet *outlet)
{
    pthread_mutex_lock(&outlet->lock);
    while (outlet->waiting.size == 0 && !outlet->is_stopping)
        pthread_cond_wait(&outlet->changed, &outlet->lock);
    cld_buffer lines = outlet->waiting;
    outlet->waiting = (cld_buffer){0};
    outlet->is_running = lines.size > 0;
    pthread_mutex_unlock(&outlet->lock);
    return lines;
}

static void *run(void *context)
{
    struct outlet *outlet = context;
    uint64_t reported = 0;
    int last_failure = 0;
    for (cld_buffer lines; (lines = take_waiting(outlet)).size > 0; cld_buffer_clear(&lines)) {
        int failure = write_lines(outlet, lines.data, lines.data + lines.size);
        uint64_t dropped = outlet->dropped;
        if (failure && !last_failure) {
            log_line("error", "cannot write to %s, so its lines are dropped: %s", outlet->name,
                     strerror(failure));
        } else if (!failure && dropped > reported) {
            log_line("warning", "%" PRIu64 " lines were dropped, since %s did not take them",
                     dropped - reported, outlet->name);
            reported = dropped;
        }
        last_failure = failure;
    }
    return NULL;
}

void outlet_start(enum outlet_id id)
{
    struct outlet *outlet = &outlets[id];
    pthread_mutex_lock(&outlet->lock);
    if (!outlet->is_running)
        outlet->thread = thread_start("logger", run, outlet);
    outlet->is_running = true;
    pthread_mutex_unlock(&outlet->lock);
}

bool outlet_open_file(const char *path)
{
    /* The descriptor is ours alone, so it need not block. */
    const int flags = O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK;
    /* As one of a FIFO's readers, we keep its lines while it has no other. */
    struct stat file;
    int fd =
        stat(path, &file) == 0 && S_ISFIFO(file.st_mode) ? open(path, O_RDWR | flags, 0640) : -1;
    if (fd < 0)
        fd = open(path, O_WRONLY | flags, 0640);
    if (fd < 0)
        return false;
    struct outlet *outlet = &outlets[OUTLET_FILE];
    if (outlet->fd < 0) {
        outlet->fd = fd;
        outlet_start(OUTLET_FILE);
    } else {
        dup3(fd, outlet->fd, O_CLOEXEC);
        close(fd);
    }
    return true;
}

bool outlet_put(enum outlet_id id, const char *line, size_t size)
{
    struct outlet *outlet = &outlets[id];
    pthread_mutex_lock(&outlet->lock);
    bool is_running = outlet->is_running;
    if (is_running && outlet->waiting.size + size > MAX_WAITING_BYTES) {
        outlet->dropped++;
    } else if (is_running) {
        cld_buffer_append(&outlet->waiting, line, size);
        pthread_cond_signal(&outlet->changed);
    }
    pthread_mutex_unlock(&outlet->lock);
    return is_running;
}

uint64_t outlet_dropped_lines(enum outlet_id id)
{
    return outlets[id].dropped;
}

static void stop(struct outlet *outlet)
{
    pthread_mutex_lock(&outlet->lock);
    bool is_running = outlet->is_running;
    outlet->is_stopping = true;
    pthread_cond_signal(&outlet->changed);
    pthread_mutex_unlock(&outlet->lock);
    if (!is_running)
        return;
    for (unsigned waited = 0; waited < DRAIN_SECONDS; waited += STALL_SECONDS) {
        uint64_t writes = outlet->writes;
        struct timespec deadline;
        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline.tv_sec += STALL_SECONDS;
        if (pthread_timedjoin_np(outlet->thread, NULL, &deadline) == 0)
            return;
        if (outlet->writes == writes)
            break;
    }
    pthread_detach(outlet->thread);
    log_line("warning", "the last lines are dropped, since %s does not take them", outlet->name);
}

void outlets_stop(void)
{
    /* stderr is the last, since the others report there. */
    for (size_t i = 0; i < OUTLET_COUNT; i++)
        stop(&outlets[i]);
}
