#include "server/s3/connections.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "loader/base/clock.h"
#include "loader/base/memory.h"

enum {
    MAX_IDLE_HANDLES = 16,
    LOOKUP_SECONDS = 30, /* A resolver waits 5 for each name server that does not answer. */
    CONNECT_SECONDS = 5, /* With the TLS handshake. */
    POLL_MILLISECONDS = 250,
    DESCRIPTORS_TO_CONNECT = 4,
};

struct connections {
    CURLSH *addresses; /* So that a slow look-up is not made again for each handle. */
    pthread_mutex_t shared[CURL_LOCK_DATA_LAST];

    pthread_mutex_t lock; /* Guards the rest. */
    struct connection idle[MAX_IDLE_HANDLES];
    size_t idle_count;
};

static void lock_shared(CURL *curl, curl_lock_data data, curl_lock_access access, void *context)
{
    (void)curl, (void)access;
    pthread_mutex_lock(&((struct connections *)context)->shared[data]);
}

static void unlock_shared(CURL *curl, curl_lock_data data, void *context)
{
    (void)curl;
    pthread_mutex_unlock(&((struct connections *)context)->shared[data]);
}

struct connections *connections_new(void)
{
    struct connections *connections = cld_alloc_zeroed(1, sizeof *connections);
    pthread_mutex_init(&connections->lock, NULL);
    for (size_t i = 0; i < CURL_LOCK_DATA_LAST; i++)
        pthread_mutex_init(&connections->shared[i], NULL);
    connections->addresses = cld_must(curl_share_init());
    curl_share_setopt(connections->addresses, CURLSHOPT_USERDATA, connections);
    curl_share_setopt(connections->addresses, CURLSHOPT_LOCKFUNC, lock_shared);
    curl_share_setopt(connections->addresses, CURLSHOPT_UNLOCKFUNC, unlock_shared);
    curl_share_setopt(connections->addresses, CURLSHOPT_SHARE, CURL_LOCK_DATA_DNS);
    return connections;
}

static void discard(struct connection *connection)
{
    curl_easy_cleanup(connection->curl);
    curl_multi_cleanup(connection->multi);
}

void connections_free(struct connections *connections)
{
    while (connections->idle_count > 0)
        discard(&connections->idle[--connections->idle_count]);
    curl_share_cleanup(connections->addresses);
    free(connections);
}

static bool is_out_of_descriptors(void)
{
    return errno == EMFILE || errno == ENFILE;
}

static curl_socket_t open_socket(void *context, curlsocktype purpose, struct curl_sockaddr *address)
{
    (void)purpose;
    struct connection *connection = context;
    if (!connection->dialled_at)
        connection->dialled_at = cld_milliseconds();
    int fd = socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
    connection->lacked_socket |= fd < 0 && is_out_of_descriptors();
    /* The kernel then gives up on a silent address after 3 seconds, and the next has its turn. */
    if (fd >= 0)
        setsockopt(fd, IPPROTO_TCP, TCP_SYNCNT, &(int){1}, sizeof(int));
    return fd;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is libcurl's. */
static int note_connected(void *context, char *peer, char *own, int peer_port, int own_port)
{
    (void)peer, (void)own, (void)peer_port, (void)own_port;
    ((struct connection *)context)->dialled_at = 0;
    return CURL_PREREQFUNC_OK;
}

void connection_borrow(struct connection *out, struct connections *connections)
{
    pthread_mutex_lock(&connections->lock);
    *out = connections->idle_count > 0 ? connections->idle[--connections->idle_count]
                                       : (struct connection){0};
    pthread_mutex_unlock(&connections->lock);
    if (!out->curl) {
        out->curl = cld_must(curl_easy_init());
        /* This one outlasts a reset. */
        curl_easy_setopt(out->curl, CURLOPT_SHARE, connections->addresses);
    }
    CURL *curl = out->curl;
    /* libcurl has one limit for both steps, so the shorter one is kept here. */
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)LOOKUP_SECONDS + CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_OPENSOCKETFUNCTION, open_socket);
    curl_easy_setopt(curl, CURLOPT_OPENSOCKETDATA, out);
    curl_easy_setopt(curl, CURLOPT_PREREQFUNCTION, note_connected);
    curl_easy_setopt(curl, CURLOPT_PREREQDATA, out);
}

void connection_give_back(struct connection *connection, struct connections *connections,
                          bool is_reusable)
{
    curl_easy_reset(connection->curl);
    pthread_mutex_lock(&connections->lock);
    bool is_kept = is_reusable && connections->idle_count < MAX_IDLE_HANDLES;
    if (is_kept)
        connections->idle[connections->idle_count++] =
            (struct connection){.curl = connection->curl, .multi = connection->multi};
    pthread_mutex_unlock(&connections->lock);
    if (!is_kept)
        discard(connection);
    *connection = (struct connection){0};
}

static bool is_overdue(const struct connection *connection)
{
    return connection->dialled_at &&
           cld_milliseconds() - connection->dialled_at >= UINT64_C(1000) * CONNECT_SECONDS;
}

/* A progress callback would not do: libcurl 8.23 makes no such call until it has connected. */
static CURLcode await_end(struct connection *connection, const atomic_bool *is_cancelled)
{
    for (int running, left; !*is_cancelled;) {
        if (curl_multi_perform(connection->multi, &running) != CURLM_OK)
            return CURLE_FAILED_INIT;
        const CURLMsg *done = curl_multi_info_read(connection->multi, &left);
        if (done)
            return done->data.result;
        if (is_overdue(connection))
            return CURLE_OPERATION_TIMEDOUT;
        if (curl_multi_poll(connection->multi, NULL, 0, POLL_MILLISECONDS, NULL) != CURLM_OK)
            return CURLE_FAILED_INIT;
    }
    return CURLE_ABORTED_BY_CALLBACK;
}

CURLcode connection_perform(struct connection *connection, const atomic_bool *is_cancelled)
{
    if (!connection->multi)
        connection->multi = curl_multi_init(); /* It needs a descriptor. */
    if (!connection->multi ||
        curl_multi_add_handle(connection->multi, connection->curl) != CURLM_OK)
        return CURLE_FAILED_INIT;
    CURLcode code = await_end(connection, is_cancelled);
    curl_multi_remove_handle(connection->multi, connection->curl);
    return code;
}

static bool has_descriptors_to_spare(void)
{
    int fds[DESCRIPTORS_TO_CONNECT];
    size_t count = 0;
    while (count < CLD_COUNT_OF(fds) && (fds[count] = eventfd(0, EFD_CLOEXEC)) >= 0)
        count++;
    bool has = count == CLD_COUNT_OF(fds) || !is_out_of_descriptors();
    while (count > 0)
        close(fds[--count]);
    return has;
}

bool connection_was_starved(const struct connection *connection, CURLcode code)
{
    if (code == CURLE_COULDNT_CONNECT)
        return connection->lacked_socket;
    /*
     * The resolver and the CA file need descriptors too, and libcurl does not pass their errno on.
     */
    return !has_descriptors_to_spare();
}
