/*
 * A loader's table of names already resolved: its findLoadedClass. Bounded, and lock-free: each
 * memory is one atomic word that points into the frozen indexes. A forgotten name is simply
 * resolved again. The table grows with the names that are asked for, since a server may have a
 * thousand loaders over the same large jars, and little traffic to each.
 */
#ifndef CLD_MODEL_RESOLVED_H
#define CLD_MODEL_RESOLVED_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "loader/model/index.h"

/* For `java`: the answer holds for every version. */
#define CLD_ANY_JAVA (CLD_MAX_JAVA + 1)

/* How many memories can share a hash's place. */
#define CLD_RESOLVED_WAYS 4

typedef struct {
    unsigned loader;    /* The defining loader's position in the snapshot. */
    uint32_t candidate; /* Its number in that loader's index. */
    unsigned java;
} cld_memory;

typedef struct {
    struct cld_resolved_words *_Atomic *newest;
} cld_resolved;

void cld_resolved_init(cld_resolved *table);
void cld_resolved_clear(cld_resolved *table);

/* One of the memories that may be this name's. The caller compares the names. */
bool cld_resolved_get(cld_memory *out, const cld_resolved *table, uint32_t hash, unsigned way);

/* Every memory, in an array that the caller frees; and just how many there are. */
cld_memory *cld_resolved_list(size_t *count, const cld_resolved *table);
size_t cld_resolved_count(const cld_resolved *table);

void cld_resolved_put(const cld_resolved *table, uint32_t hash, cld_memory memory);

#endif
