#include "server/http/body.h"

#include <inttypes.h>
#include <poll.h>
#include <sys/socket.h>

#include "loader/base/limits.h"
#include "loader/base/text.h"
#include "server/http/reply.h"
#include "server/net/connection.h"

/*
 * Closing on a client that is still sending resets the connection, and it may never see our reply.
 * So this much of a refused body is read and dropped.
 */
#define MAX_DISCARDED_BYTES (64 * CLD_MIB)

static void refuse(struct request *request, const cld_error *err)
{
    cld_draft_discard(&request->upload);
    cld_buffer_clear(&request->body);
    reply_error(request, err);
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
    if (!request->response &&
        (check_size(request, length, &err) != CLD_OK ||
         (request->route->kind == ROUTE_UPLOAD &&
          cld_draft_open(&request->upload, request->service->folder, &err) != CLD_OK)))
        refuse(request, &err);
    if (length > 0)
        notice_hang_up(request);
    return request->response &&
           (length > MAX_DISCARDED_BYTES || request_header(request, MHD_HTTP_HEADER_EXPECT));
}

static cld_status keep(struct request *request, const char *data, size_t size, cld_error *err)
{
    CLD_TRY(check_size(request, request->received, err));
    if (request->route->kind == ROUTE_UPLOAD)
        return cld_draft_write(&request->upload, data, size, err);
    if (request->route->kind == ROUTE_JSON)
        cld_buffer_append(&request->body, data, size);
    return CLD_OK;
}

bool body_receive(struct request *request, const char *data, size_t size)
{
    notice_hang_up(request);
    request->received += size;
    cld_error err;
    if (!request->response && keep(request, data, size, &err) != CLD_OK)
        refuse(request, &err);
    /* No reply can be sent in the middle of a body, so an admitted upload is heard to its end. */
    bool is_wanted = request->route && request->route->role == ROLE_PUBLISHER;
    return request->received <= MAX_DISCARDED_BYTES + (is_wanted ? CLD_MAX_ARCHIVE_BYTES : 0);
}
