#include "server/routes/embedded.h"

#include <string.h>

#include "server/http/reply.h"

void reply_embedded(struct request *request, const char *name, const char *content_type)
{
    const struct embedded_file *file = embedded_files;
    while (file->name && strcmp(file->name, name) != 0)
        file++;
    if (!file->name) {
        reply_absent(request, "no such path");
        return;
    }
    if (!reply_if_not_modified(request, file->etag, file->size)) {
        reply_with(
            request, MHD_HTTP_OK,
            MHD_create_response_from_buffer(file->size, (void *)file->data, MHD_RESPMEM_PERSISTENT),
            file->size);
        reply_header(request, MHD_HTTP_HEADER_CONTENT_TYPE, content_type);
    }
    reply_validity(request, file->etag, false);
    reply_header(request, MHD_HTTP_HEADER_X_CONTENT_TYPE_OPTIONS, "nosniff");
}
