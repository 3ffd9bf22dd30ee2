/*
 * What a check keeps of a class file: its declarations, and what its code needs of other classes.
 * It lies in an arena, and its texts are the arena's, so they may be compared by address.
 */
#ifndef CLD_CHECK_OUTLINE_H
#define CLD_CHECK_OUTLINE_H

#include "loader/check/arena.h"
#include "loader/format/type_flow.h"

/* All of a method's like uses of one constant. */
typedef struct {
    uint8_t kind;       /* A cld_use_kind. */
    uint8_t caught : 5; /* As a use's. Behind a probe that fails, CLD_ANY_FAILURE. */
    bool is_in_interface : 1;
    bool is_array : 1;  /* The reference has the class of the elements; "" for a primitive. */
    uint16_t reference; /* For CLD_USE_BOOTSTRAP, a position among the bootstrap methods. */
} cld_mention;

/*
 * A class has only the first, as has CLD_USE_NAME, and CLD_USE_DESCRIPTOR only the last; the others
 * are "". For a call site that makes a lambda, `type` is how the descriptor of its method begins.
 */
typedef struct {
    const char *type, *name, *descriptor;
} cld_reference;

/* A cld_flow. Texts are offsets into the arena. */
typedef struct {
    uint32_t value;
    uint32_t target; /* The wanted class, or the member's reference. */
    uint16_t method;
    uint8_t kind;
} cld_demand;

typedef struct {
    const char **items;
    size_t count;
} cld_names;

typedef struct {
    const char *texts; /* The arena's base. */
    const char *name, *super, *nest_host;
    cld_names interfaces, nest_members, permitted;
    cld_member *members; /* As in the file, except that they count mentions. */
    cld_mention *mentions;
    const uint32_t *references; /* Three offsets each. */
    const cld_demand *demands;  /* By rising method. */
    uint32_t member_count, demand_count;
    uint16_t field_count, method_count, reference_count;
    uint16_t major, minor, access;
} cld_outline;

void cld_outline_make(cld_outline *out, cld_arena *arena, const cld_class_file *file,
                      const cld_flow *flows, size_t flow_count);

/* By constant, the position of its reference in the file's outline. The caller frees it. */
uint16_t *cld_number_references(size_t *count, const cld_class_file *file);

cld_reference cld_reference_at(const cld_outline *outline, size_t position);

/* Both are in one arena. */
bool cld_names_contain(cld_names names, const char *name);

#endif
