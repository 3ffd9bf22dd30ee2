/*
 * What a class's code takes for granted about other classes, and a JVM's verifier therefore looks
 * up (JVM specification, 4.10.1). Whether the code is sound in itself is not judged.
 */
#ifndef CLD_FORMAT_TYPE_FLOW_H
#define CLD_FORMAT_TYPE_FLOW_H

#include "loader/format/frame.h"

typedef enum {
    CLD_FLOW_ASSIGNED, /* A `value` is used as a `wanted`; of arrays, these are the elements. */
    CLD_FLOW_RECEIVER, /* A member is used on a `value`, and not on the class itself. */
    CLD_FLOW_LITERAL,  /* The literal of `value` is passed to a method, or put in a field. */
} cld_flow_kind;

/* It borrows the file's texts. */
typedef struct {
    uint8_t kind;
    uint16_t method;   /* Among the methods. */
    uint16_t constant; /* The member; 0 for the first kind. */
    cld_value value, wanted;
} cld_flow;

/*
 * For a file that was parsed with its code. The caller frees the result. A flow may be repeated.
 * The work is bounded by the code's size: past that, or in a malformed method, flows are left out.
 */
cld_flow *cld_type_flows(size_t *count, const cld_class_file *file);

#endif
