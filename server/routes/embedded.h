/* Files that the build puts into the binary; cmake/embed.cmake generates their table. */
#ifndef SERVER_ROUTES_EMBEDDED_H
#define SERVER_ROUTES_EMBEDDED_H

#include <stddef.h>

struct embedded_file {
    const char *name;
    const char *etag;
    const unsigned char *data;
    size_t size;
};

/* Ends with a zeroed one. */
extern const struct embedded_file embedded_files[];

struct request;

/* A miss if there is no such file. */
void reply_embedded(struct request *request, const char *name, const char *content_type);

#endif
