#include "server/http/body.h"

#include <inttypes.h>
#include <poll.h>
#include <sys/socket.h>

#include "loader/base/file.h"
#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "server/http/guard.h"
#include "server/http/reply.h"
#include "server/net/connection.h"

/*
 * Closing on a client that is still sending resets the connection, and it may never see our reply.
 * So this much of a refused body is read and dropped.
 */
#define MAX_DISCARDED_BYTES (64 * CLD_MIB)

/* A body goes to the disk in large blocks, or in small ones while all together hold too much. */
enum {
    LARGE_BLOCK_BYTES = 512 * 1024,
    SMALL_BLOCK_BYTES = 16 * 1024,
    CROWDED_BYTES = 32 * 1024 * 1024,
};

static void hold(struct request *request, const char *data, size_t size)
{
    request->service->body_bytes += size;
    cld_buffer_append(&request->body, data, size);
}

static void drop_held(struct request *request)
{
    if (!request->body.data)
        return;
    request->service->body_bytes -= request->body.size;
    cld_buffer_clear(&request->body);
}

/*
 * After a short read libmicrohttpd waits for a new edge from epoll, and so misses a hang-up that
 * came with those bytes. Shutting our own reading side makes one; what has arrived stays readable.
 */
static void notice_hang_up(const struct request *request)
{
    int fd = connection_socket(request->connection);
    if (poll(&(struct pollfd){fd, POLLRDHUP, 0}, 1, 0) > 0)
        shutdown(fd, SHUT_RD);
}

static cld_status check_size(const struct request *request, uint64_t size, cld_error *err)
{
    if (request->route->kind == ROUTE_UPLOAD)
        return cld_check_archive_size(size, err);
    if (size <= CLD_MAX_DOCUMENT_BYTES)
        return CLD_OK;
    return cld_fail(err, CLD_TOO_LARGE, "the body is larger than the limit of %" PRIu64 " MiB",
                    CLD_MAX_DOCUMENT_BYTES / CLD_MIB);
}

bool body_begin(struct request *request)
{
    if (!request->response && request->route->role != ROLE_PUBLISHER)
        return false;
    const char *header = request_header(request, MHD_HTTP_HEADER_CONTENT_LENGTH);
    uint64_t length = 0;
    if (header)
        cld_parse_number(&length, header, UINT64_MAX);

    cld_error err;
    if (!request->response && check_size(request, length, &err) != CLD_OK)
        reply_error(request, &err);
    if (length > 0)
        notice_hang_up(request);
    return request->response &&
           (length > MAX_DISCARDED_BYTES || request_header(request, MHD_HTTP_HEADER_EXPECT));
}

bool body_receive(struct request *request, const char *data, size_t size)
{
    notice_hang_up(request);
    request->received += size;
    cld_error err;
    if (!request->response && guard_admit(request) &&
        check_size(request, request->received, &err) != CLD_OK)
        reply_error(request, &err);
    if (request->response)
        drop_held(request);
    else if (request->route->kind == ROUTE_UPLOAD || request->route->kind == ROUTE_JSON)
        hold(request, data, size);
    /* No reply can be sent in the middle of a body, so an admitted upload is heard to its end. */
    bool is_wanted = request->route && request->route->role == ROLE_PUBLISHER;
    return request->received <= MAX_DISCARDED_BYTES + (is_wanted ? CLD_MAX_ARCHIVE_BYTES : 0);
}

bool body_needs_disk(const struct request *request)
{
    if (request->response)
        return request->upload.path != NULL; /* So that a refusal, once heard, has left nothing. */
    size_t held = request->body.size;
    /* An upload's first bytes go at once, and so find a store that cannot take it. */
    if (held > 0 && request->route->kind == ROUTE_UPLOAD && !request->upload.path)
        return true;
    return held >=
           (request->service->body_bytes > CROWDED_BYTES ? SMALL_BLOCK_BYTES : LARGE_BLOCK_BYTES);
}

static cld_status write_held(struct request *request, cld_error *err)
{
    if (!request->upload.path)
        CLD_TRY(cld_draft_open(&request->upload, request->service->folder, err));
    return cld_draft_write(&request->upload, request->body.data, request->body.size, err);
}

void body_store(struct request *request)
{
    cld_error err;
    if (!request->response && write_held(request, &err) != CLD_OK)
        reply_error(request, &err);
    drop_held(request);
    if (request->response)
        cld_draft_discard(&request->upload);
}

void body_finish(struct request *request)
{
    bool is_upload = request->route->kind == ROUTE_UPLOAD;
    if (is_upload || request->upload.path)
        body_store(request);
    if (is_upload || !request->upload.path)
        return;
    cld_bytes *json = NULL;
    cld_error err;
    if (cld_file_read(&json, request->upload.path, CLD_MAX_DOCUMENT_BYTES, &err) == CLD_OK)
        hold(request, json->data, json->size);
    else
        reply_error(request, &err);
    cld_bytes_release(&json);
    cld_draft_discard(&request->upload);
}

static void discard_draft(void *draft)
{
    cld_draft_discard(draft);
    free(draft);
}

void body_abandon(struct request *request)
{
    drop_held(request);
    if (!request->upload.path)
        return;
    cld_draft *draft = cld_alloc(sizeof *draft);
    *draft = request->upload;
    request->upload = (cld_draft){0};
    jobs_submit_errand(request->service->queues[QUEUE_SCRIBE], discard_draft, draft);
}
