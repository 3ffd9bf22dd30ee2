/*
 * What is known of a method's local variables and operand stack, and how an instruction changes it.
 * A long or a double takes two slots. Code that a JVM would refuse leaves unknown values, nothing
 * worse.
 */
#ifndef CLD_FORMAT_FRAME_H
#define CLD_FORMAT_FRAME_H

#include "loader/format/class_file.h"

typedef enum {
    CLD_VALUE_UNKNOWN, /* Also any other primitive, and an array of them. */
    CLD_VALUE_OBJECT,  /* Of the named class, or an array of it. */
    CLD_VALUE_LITERAL, /* The Class object of the named class. */
    CLD_VALUE_ZERO,    /* False, 0 or null. */
    CLD_VALUE_ONE,
    CLD_VALUE_MARKED, /* For the caller's use. Only copies of it keep the mark. */
} cld_value_sort;

typedef struct {
    const char *name; /* Not ended by a NUL. */
    uint16_t length;
    uint8_t dimensions;
    uint8_t sort;
} cld_value;

typedef struct {
    cld_value *locals, *stack;
    size_t local_count, depth, max_depth;
} cld_frame;

/* A method takes no more slots than this, with its receiver. */
#define CLD_MAX_ARGUMENTS 255

/* What an instruction on a field or a method takes from the stack, and what it leaves there. */
typedef struct {
    cld_member_reference member;
    bool has_receiver;
    size_t count;
    cld_value wanted[CLD_MAX_ARGUMENTS + 2]; /* The receiver is first. */
    cld_value result;
    size_t result_slots;
} cld_operands;

/* Reads one type of a descriptor, and returns how many slots it takes. */
size_t cld_read_type(cld_value *out, const char **descriptor);
cld_value cld_object_named(const char *class_constant_text);
bool cld_same_class(cld_value a, cld_value b);

/* Fills in all but the member. `receiver` is NULL for a static method. */
void cld_signature_operands(cld_operands *out, const char *receiver, const char *descriptor);

/* False if the instruction is not on a field or a method. */
bool cld_operands_of(cld_operands *out, const cld_class_file *file,
                     const cld_instruction *instruction);

/* All unknown, with an empty stack. */
cld_frame cld_frame_new(const cld_code *code);
void cld_frame_free(cld_frame *frame);

void cld_frame_push(cld_frame *frame, cld_value value);
/* 0 is the top. */
cld_value cld_frame_peek(const cld_frame *frame, size_t below);

/* `operands` is NULL unless cld_operands_of gave some. */
void cld_frame_step(cld_frame *frame, const cld_class_file *file, const cld_code *code,
                    const cld_instruction *instruction, const cld_operands *operands);

#endif
