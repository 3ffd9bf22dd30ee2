/*
 * A frozen hierarchy of loaders, with its jars open. Any thread may read it while holding a
 * reference; the loaders and sources in it are borrowed until that reference is released.
 */
#ifndef CLD_MODEL_SNAPSHOT_H
#define CLD_MODEL_SNAPSHOT_H

#include <pthread.h>

#include "loader/model/index.h"
#include "loader/model/resolved.h"
#include "loader/store/description.h"

typedef struct cld_snapshot cld_snapshot;
typedef struct cld_loader cld_loader;
typedef struct cld_module cld_module;
typedef struct cld_module_graph cld_module_graph;

typedef struct {
    const cld_source_spec *spec;
    const cld_loader *loader;
    const cld_jar *jar;
    char *escaped_name; /* Percent-encoded, for URLs and headers. */
    char *label;        /* Like "util.jar #2" if its loader has several of its name; else NULL. */
    bool has_namesake_elsewhere; /* In another loader. */
    bool is_boot;                /* An agent's Boot-Class-Path names it. */
} cld_source;

/* What tells it from the other sources of its loader, for people. */
static inline const char *cld_source_label(const cld_source *source)
{
    return source->label ? source->label : source->spec->name;
}

/* A loader's own part of a module path; see module.h. */
typedef struct {
    cld_module *modules;
    size_t count;
    size_t lineage_count;                /* With those of its ancestors. */
    struct cld_module_package *packages; /* Sorted. */
    size_t package_count;
} cld_module_path;

/* The order of sources that gives a single stock loader the same winners as the hierarchy. */
typedef struct {
    const cld_source **sources;
    size_t count;
    char *conflict; /* Why there is no such order; NULL when there is one. */
} cld_flat_order;

/* Where pack.c keeps a start-up pack. */
typedef struct {
    pthread_mutex_t making;
    cld_cache_slot slot;
} cld_pack_place;

struct cld_loader {
    const cld_loader_spec *spec;
    const cld_snapshot *snapshot;
    const cld_loader *parent;
    cld_source *sources;
    size_t source_count;
    size_t jdk_count;        /* So many of the first sources are a JDK's. */
    size_t class_path_start; /* The module path lies between those and this position. */
    size_t class_path_end;   /* From here on are the agents. */
    bool lineage_has_agents;
    cld_module_path module_path;
    cld_module_graph *module_graph; /* NULL unless its lineage has a module path. */
    cld_index index;
    cld_resolved resolved;
    cld_flat_order flat;
    cld_pack_place *pack; /* NULL without a start-up list. */
};

/* Positions in every snapshot. */
enum {
    CLD_BOOTSTRAP,
    CLD_EXT,
    CLD_APP
};

struct cld_snapshot {
    atomic_size_t references;
    cld_digest id;
    cld_bytes *text; /* The canonical description, whose digest is the id. */
    cld_description description;
    cld_loader *loaders; /* Parents before children, bootstrap first. */
    size_t loader_count;
    cld_store *store; /* Where its jars come from; or NULL, and they are these: */
    const cld_jar *const *lent_jars;
    const cld_source **by_digest;
    size_t source_count;
};

/*
 * The two halves of cld_snapshot_build. Opening takes over the description, whether or not it
 * succeeds. The snapshot is then the caller's alone, and has no text or id until it is frozen.
 */
cld_status cld_snapshot_open(cld_snapshot **out, cld_description *description, cld_store *store,
                             cld_error *err);
void cld_snapshot_freeze(cld_snapshot *snapshot);

/*
 * The same over jars that are in no store: one for each source, loader by loader, and the same one
 * for the same digest. They must outlive the snapshot, which can have no start-up list.
 */
cld_status cld_snapshot_open_jars(cld_snapshot **out, cld_description *description,
                                  const cld_jar *const *jars, cld_error *err);

/* Opens a snapshot that the store has. Any failure but CLD_STARVED is CLD_CORRUPT. */
cld_status cld_snapshot_load(cld_snapshot **out, cld_store *store, const cld_digest *id,
                             cld_error *err);

cld_snapshot *cld_snapshot_acquire(cld_snapshot *snapshot);
void cld_snapshot_release(cld_snapshot **reference);

static inline bool cld_is_on_class_path(const cld_loader *loader, size_t position)
{
    return position >= loader->class_path_start && position < loader->class_path_end;
}

/* NULL when there is none. */
const cld_loader *cld_snapshot_loader(const cld_snapshot *snapshot, const char *name);
const cld_source *cld_snapshot_source(const cld_snapshot *snapshot, const cld_digest *digest,
                                      const char *name);

/* CLD_NOT_FOUND names the loaders that there are. */
cld_status cld_snapshot_require_loader(const cld_loader **out, const cld_snapshot *snapshot,
                                       const char *name, cld_error *err);

#endif
