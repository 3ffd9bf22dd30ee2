/* Prometheus' text format, version 0.0.4. Label values are ours, and need no escaping. */
#ifndef SERVER_METRICS_PROMETHEUS_H
#define SERVER_METRICS_PROMETHEUS_H

#include <stdint.h>
#include <time.h>

#include "loader/base/buffer.h"

/* Begins a family, whose samples must follow. A name that ends in "_total" is a counter's. */
void expose_family(cld_buffer *out, const char *name, const char *help);
void expose_histogram(cld_buffer *out, const char *name, const char *help);

/* A family that has one sample, without labels. */
void expose_count(cld_buffer *out, const char *name, const char *help, uint64_t value);

/* A sample with one label. */
void expose_labelled(cld_buffer *out, const char *name, const char *label, const char *text,
                     uint64_t value);

/* The process_* families that every Prometheus client has. */
void expose_process(cld_buffer *out, time_t started);

#endif
