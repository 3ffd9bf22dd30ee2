/*
 * A loader's table of names already resolved: its findLoadedClass. Bounded, and lock-free: each
 * memory is one atomic word that points into the frozen indexes. A forgotten name is simply
 * resolved again.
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
    _Atomic uint64_t *words;
    uint32_t mask;
} cld_resolved;

void cld_resolved_init(cld_resolved *table, size_t visible_names);
void cld_resolved_clear(cld_resolved *table);

/* One of the memories that may be this name's. The caller compares the names. */
bool cld_resolved_get(cld_memory *out, const cld_resolved *table, uint32_t hash, unsigned way);
/* For listing: the memory at a place from 0 to `mask`, if there is one; and how many there are. */
bool cld_resolved_at(cld_memory *out, const cld_resolved *table, uint32_t place);
size_t cld_resolved_count(const cld_resolved *table);

void cld_resolved_put(const cld_resolved *table, uint32_t hash, cld_memory memory);

#endif
