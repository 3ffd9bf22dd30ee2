/* The types that a method declares where its paths join (JVM specification, 4.7.4). */
#ifndef CLD_FORMAT_STACK_MAP_H
#define CLD_FORMAT_STACK_MAP_H

#include "loader/format/frame.h"

typedef struct {
    size_t offset;
    size_t first_local, local_count; /* Among the map's values, as is the stack. */
    size_t first_on_stack, depth;
} cld_join;

typedef struct {
    cld_join *joins; /* By rising offset. */
    size_t join_count;
    cld_value *values;
    size_t value_count;
} cld_stack_map;

/*
 * Code from before Java 6 declares nothing. Its joins know only the parameters that it never
 * changes. False if the table is malformed, or too large to keep. The caller clears it in any case.
 */
bool cld_stack_map_read(cld_stack_map *out, const cld_class_file *file, size_t method);
void cld_stack_map_clear(cld_stack_map *map);

/* NULL if there is none. */
const cld_join *cld_stack_map_find(const cld_stack_map *map, size_t offset);

#endif
