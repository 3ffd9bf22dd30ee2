/*
 * Where the server's lines leave it. A thread for each outlet does the writing, so that a reader
 * who stops costs lines, which are counted, and holds nobody up. Thread-safe.
 */
#ifndef SERVER_RUNTIME_OUTLET_H
#define SERVER_RUNTIME_OUTLET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum outlet_id {
    OUTLET_FILE, /* The access log's, unless that is stdout. */
    OUTLET_STDOUT,
    OUTLET_STDERR,
    OUTLET_COUNT,
};

/* For stdout and stderr. A second call does nothing. */
void outlet_start(enum outlet_id id);

/* Starts OUTLET_FILE, or points it at the path anew. False leaves the cause in errno. */
bool outlet_open_file(const char *path);

/* `line` ends in its newline. False if the outlet is not running. */
bool outlet_put(enum outlet_id id, const char *line, size_t size);

uint64_t outlet_dropped_lines(enum outlet_id id);

/* Before the process ends. Waits for the remaining lines, but not for a reader who has stopped. */
void outlets_stop(void);

#endif
