/* The JVM's delegation. Serving, explaining and the jar view all get their answers here. */
#ifndef CLD_MODEL_RESOLVE_H
#define CLD_MODEL_RESOLVE_H

#include "loader/model/snapshot.h"

typedef struct {
    const char *name;     /* Like com/acme/Cart.class. */
    unsigned java;        /* For multi-release jars, up to CLD_MAX_JAVA; 0 picks base entries. */
    bool own;             /* Search this loader's sources, and no other's. */
    bool peek;            /* Leave the tables of resolved names alone, as a trace does. */
    bool class_path_only; /* Leave out modules and agents, as a stock loader does. */
} cld_query;

typedef struct {
    const cld_source *source;
    const cld_entry *entry;
} cld_copy;

typedef struct {
    cld_copy winner; /* Zeroed on a miss. */
    bool varies;     /* Another Java version could get another answer. */
} cld_hit;

typedef enum {
    CLD_STEP_TABLE,        /* Looked among the names already resolved. */
    CLD_STEP_PARENT,       /* Asked the parent, being parent-first. */
    CLD_STEP_PARENT_FIRST, /* Asked the parent first, for the package in `reason`. */
    CLD_STEP_PARENT_LAST,  /* Asked the parent after its own sources. */
    CLD_STEP_PLATFORM,     /* Child-first, but looked in bootstrap and the JDK before itself. */
    CLD_STEP_SOURCES,      /* Searched `count` sources, from `source` on, in vain. */
    CLD_STEP_SOURCE,       /* Found the name in `source`. */
    CLD_STEP_PROHIBITED,   /* Did not search, since the class is in java.*. */
    CLD_STEP_MODULE,       /* Looked only in `source`, the module that has the class's package. */
    CLD_STEP_OUTSIDE,      /* Searched the loader's modules or agents, as `reason` says, in vain. */
} cld_step_kind;

typedef struct {
    cld_step_kind kind;
    const cld_loader *loader;
    bool hit;
    size_t count;
    const cld_source *source;
    const char *reason;
} cld_step;

/* A zeroed trace is empty. */
typedef struct {
    cld_step *steps; /* Up to the winner. */
    size_t step_count;
    cld_copy *copies; /* All that the loader can see, in search order: the winner first. */
    size_t copy_count;
} cld_trace;

/*
 * Thread-safe, and takes no lock. Without a trace it stops at the winner, allocates nothing and
 * fills the tables of resolved names. With one it reads those tables, never fills them, and walks
 * the whole way even for a name that is in one. The tables hold what class paths give, so a search
 * that also has modules or agents to consider leaves them alone.
 */
bool cld_resolve(cld_hit *hit, const cld_loader *loader, const cld_query *query, cld_trace *trace);
void cld_trace_clear(cld_trace *trace);

/* Fills the snapshot's tables with the names that the earlier one's loaders have resolved. */
void cld_resolve_again(const cld_snapshot *snapshot, const cld_snapshot *earlier);

/* Leaves only the copies that are not a JDK's. */
void cld_trace_drop_jdk(cld_trace *trace);

/* Whether only bootstrap and the JDK may supply this name. */
bool cld_is_prohibited(const char *name);

/* The entry of the loader's `parent_first` that covers the name, or NULL. */
const char *cld_parent_first_package(const cld_loader *loader, const char *name);

#endif
