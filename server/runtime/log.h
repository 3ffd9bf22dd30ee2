/* Lines for people. Control characters are escaped, so no name can forge a line. Thread-safe. */
#ifndef SERVER_RUNTIME_LOG_H
#define SERVER_RUNTIME_LOG_H

#include <stdio.h>
#include <time.h>

#include "loader/base/error.h"

/* "2026-01-31T09:30:00Z" */
typedef struct {
    char text[32];
} timestamp;

timestamp timestamp_of(time_t time);

/* For a server. From here on its lines go through outlets, so it must call outlets_stop. */
void log_stop_waiting_for_readers(void);

/* A running server dates its lines; a command does not. */
void log_start_timestamps(void);

/* To stderr, as "level: text". */
void log_line(const char *level, const char *format, ...) CLD_PRINTF(2, 3);

/* One line of a report, to stdout or stderr. */
void print_line(FILE *stream, const char *format, ...) CLD_PRINTF(2, 3);

#endif
