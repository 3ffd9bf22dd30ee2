/*
 * Every name in one loader's own sources, so that a lookup costs the same for a thousand jars as
 * for one. The names and entries are the jars' own, which all namespaces share. What each loader
 * adds is five bytes for a name: a number that leads to the entry, and some bits of its hash.
 * Immutable once built.
 */
#ifndef CLD_MODEL_INDEX_H
#define CLD_MODEL_INDEX_H

#include "loader/archive/jar.h"

/* The highest Java version that a query or a versioned entry can name. */
#define CLD_MAX_JAVA 1022

/*
 * One way that a source answers a name. A versioned entry has two: its own name and its base.
 * A zeroed one stands for none.
 */
typedef struct {
    const cld_entry *entry;
    uint32_t number;  /* Rises in search order: by source, and from a jar's last entry back. */
    uint32_t row;     /* Where a lookup found it, for the lookup to go on from. */
    uint16_t source;  /* Position in the loader. */
    uint16_t version; /* N for the base name of META-INF/versions/N/, else 0. */
} cld_candidate;

typedef struct {
    uint32_t candidate_count;
    uint32_t number_limit; /* Every candidate's number is above 0, and below this. */
    unsigned newest_version;

    /* The rest is for index.c. */
    struct cld_index_source *sources;
    size_t source_count;
    uint32_t *rows;    /* By bucket, and then by number. Bits of the hash lie above the number. */
    uint32_t *buckets; /* Where the rows of each begin, and where those of the last end. */
    uint32_t bucket_count;
    unsigned number_bits;
} cld_index;

/* A name, hashed once for all loaders. "d" and "d/" share a key, since "d" can find "d/". */
typedef struct {
    const char *text;
    size_t length;
    uint32_t hash;
    bool names_directory;
} cld_index_key;

cld_index_key cld_index_key_of(const char *name);

/* The jars outlive the index. */
void cld_index_build(cld_index *out, const cld_jar *const *jars, size_t jar_count);
void cld_index_clear(cld_index *index);

/* Moves to the candidate with the next number, or from none to the first. False at the end. */
bool cld_index_walk(const cld_index *index, cld_candidate *cursor);

/* `number` is that of one of its candidates. */
cld_candidate cld_index_at(const cld_index *index, uint32_t number);

/* The first candidate under the key, or none. */
cld_candidate cld_index_find(const cld_index *index, const cld_index_key *key);

/* The next after one that was found under the key, or none. */
cld_candidate cld_index_next(const cld_index *index, const cld_candidate *found,
                             const cld_index_key *key);

/* Whether no other follows it under its key. So a walk can meet each name once. */
bool cld_index_is_last(const cld_index *index, const cld_candidate *candidate);

/*
 * What the source of `*cursor` gives a JVM of version `java`, or none; then moves the cursor to
 * the next source that has the name. Sets `*varies` if another version could get something else.
 */
cld_candidate cld_index_choose(const cld_index *index, cld_candidate *cursor,
                               const cld_index_key *key, unsigned java, bool *varies);

/* The name under which the candidate is found. */
const char *cld_candidate_name(const cld_candidate *candidate);

#endif
