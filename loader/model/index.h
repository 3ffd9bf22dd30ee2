/*
 * Every name in one loader's own sources, so that a lookup costs the same for a thousand jars as
 * for one. It takes about 30 bytes per entry; a general hash table's handle alone takes 56.
 * Immutable once built.
 */
#ifndef CLD_MODEL_INDEX_H
#define CLD_MODEL_INDEX_H

#include "loader/archive/jar.h"

/* The highest Java version that a query or a versioned entry can name. */
#define CLD_MAX_JAVA 1022

/* One way that a source answers a name. A versioned entry has two: its own name and its base. */
typedef struct {
    const cld_entry *entry;
    uint32_t next;    /* Number of the next candidate for this name, in source order; 0 ends. */
    uint16_t source;  /* Position in the loader. */
    uint16_t version; /* N for the base name of META-INF/versions/N/, else 0. */
} cld_candidate;

typedef struct {
    cld_candidate *candidates; /* Numbered from 1. */
    uint32_t candidate_count;
    unsigned newest_version;
    struct cld_index_slot *slots;
    uint32_t slot_mask;
} cld_index;

/* A name, hashed once for all loaders. "d" and "d/" share a key, since "d" can find "d/". */
typedef struct {
    const char *text;
    size_t length;
    uint32_t hash;
    bool names_directory;
} cld_key;

cld_key cld_key_of(const char *name);

void cld_index_build(cld_index *out, const cld_jar *const *jars, size_t jar_count);
void cld_index_clear(cld_index *index);

/* The first candidate under the key, or NULL. */
const cld_candidate *cld_index_find(const cld_index *index, const cld_key *key);

/* The next under the same key, or NULL. */
const cld_candidate *cld_index_next(const cld_index *index, const cld_candidate *candidate);

/*
 * What the source of `*cursor` gives a JVM of version `java`, or NULL; then moves the cursor to
 * the next source that has the name. Sets `*varies` if another version could get something else.
 */
const cld_candidate *cld_index_choose(const cld_index *index, const cld_candidate **cursor,
                                      const cld_key *key, unsigned java, bool *varies);

/* The name under which the candidate is found. */
const char *cld_candidate_name(const cld_candidate *candidate);

#endif
