/* What the API and the metrics tell of a namespace. Thread-safe. */
#ifndef SERVER_NAMESPACE_STATUS_H
#define SERVER_NAMESPACE_STATUS_H

#include "server/namespace/namespace.h"

/* Its name, retention_days and, if it is so, how it was retired. This one needs `writing`. */
json_t *namespace_retention(struct namespace *ns);

/* The same, and warnings, reload_error and the refs: revision, pins, configured and the like. */
json_t *namespace_status(struct namespace *ns);

struct history_scope {
    const char *pin;    /* NULL for the current ref, or with `is_whole` for every ref. */
    bool is_whole;      /* Every kind of entry, and not just where the ref went. */
    bool with_withheld; /* They are marked. */
    size_t offset, limit;
};

/* The same as the first, the refs, and a page of the log, newest first. An unknown pin fails. */
cld_status namespace_history(json_t **out, struct namespace *ns, const struct history_scope *scope,
                             cld_error *err);

/* The description of a retained snapshot, which this neither opens nor renews. It may block. */
cld_status namespace_describe(json_t **out, struct namespace *ns, const cld_digest *id,
                              bool with_withheld, cld_error *err);

struct namespace_figures {
    uint64_t revision;
    uint64_t history_length;
    uint64_t pins;
    uint64_t canary_percent;
    uint64_t current_since; /* 0 without a current snapshot, as are the next two. */
    uint64_t sources;
    uint64_t source_bytes;
    uint64_t open_snapshots;
    uint64_t is_behind; /* It does not serve what its configuration or its record says. */
};

struct namespace_figures namespace_figures(struct namespace *ns);

#endif
