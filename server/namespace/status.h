/* What the API and the metrics tell of a namespace. Thread-safe. */
#ifndef SERVER_NAMESPACE_STATUS_H
#define SERVER_NAMESPACE_STATUS_H

#include "server/namespace/namespace.h"

/* Its name, retention_days and, if it is so, how it was retired. This one needs `writing`. */
json_t *namespace_retention(struct namespace *ns);

/* The same, and configured, pins, warnings and reload_error. */
json_t *namespace_status(struct namespace *ns);

/* The same as the first, and pins and the history, newest first. What is withheld is marked. */
json_t *namespace_history(struct namespace *ns, bool with_withheld);

struct namespace_figures {
    uint64_t revision;
    uint64_t history_length;
    uint64_t pins;
    uint64_t current_since; /* 0 without a current snapshot, as are the next two. */
    uint64_t sources;
    uint64_t source_bytes;
    uint64_t open_snapshots;
    uint64_t is_behind; /* It does not serve what its configuration or its record says. */
};

struct namespace_figures namespace_figures(struct namespace *ns);

#endif
