/* A method's code, and its instructions one at a time (JVM specification, 4.7.3 and chapter 6). */
#ifndef CLD_FORMAT_BYTECODE_H
#define CLD_FORMAT_BYTECODE_H

#include "loader/base/cursor.h"

enum {
    CLD_OP_ACONST_NULL = 1,
    CLD_OP_ICONST_0 = 3,
    CLD_OP_ICONST_1,
    CLD_OP_LDC = 18,
    CLD_OP_LDC_W,
    CLD_OP_LDC2_W,
    CLD_OP_ILOAD,
    CLD_OP_ALOAD = 25,
    CLD_OP_ILOAD_0,
    CLD_OP_ALOAD_3 = 45,
    CLD_OP_IALOAD,
    CLD_OP_AALOAD = 50,
    CLD_OP_ISTORE = 54,
    CLD_OP_ASTORE = 58,
    CLD_OP_ISTORE_0,
    CLD_OP_ASTORE_3 = 78,
    CLD_OP_AASTORE = 83,
    CLD_OP_DUP = 89,
    CLD_OP_DUP2_X2 = 94,
    CLD_OP_SWAP,
    CLD_OP_IAND = 126,
    CLD_OP_IOR = 128,
    CLD_OP_IINC = 132,
    CLD_OP_IFEQ = 153,
    CLD_OP_IFNE,
    CLD_OP_IF_ICMPEQ = 159,
    CLD_OP_GOTO = 167,
    CLD_OP_JSR,
    CLD_OP_RET,
    CLD_OP_TABLESWITCH,
    CLD_OP_LOOKUPSWITCH,
    CLD_OP_IRETURN,
    CLD_OP_ARETURN = 176,
    CLD_OP_RETURN,
    CLD_OP_GETSTATIC,
    CLD_OP_PUTSTATIC,
    CLD_OP_GETFIELD,
    CLD_OP_PUTFIELD,
    CLD_OP_INVOKEVIRTUAL,
    CLD_OP_INVOKESPECIAL,
    CLD_OP_INVOKESTATIC,
    CLD_OP_INVOKEINTERFACE,
    CLD_OP_INVOKEDYNAMIC,
    CLD_OP_NEW,
    CLD_OP_ANEWARRAY = 189,
    CLD_OP_ATHROW = 191,
    CLD_OP_CHECKCAST,
    CLD_OP_INSTANCEOF,
    CLD_OP_WIDE = 196,
    CLD_OP_MULTIANEWARRAY,
    CLD_OP_IFNULL,
    CLD_OP_IFNONNULL,
    CLD_OP_GOTO_W,
    CLD_OP_JSR_W,
    CLD_OP_COUNT,
};

/* It borrows the bytes of the class file. Zeroed for a member without code. */
typedef struct {
    const uint8_t *bytes;
    size_t size;
    uint16_t max_stack, max_locals;
    const uint8_t *handlers;
    size_t handler_count;
    cld_cursor stack_map; /* Empty if there is none. */
} cld_code;

typedef struct {
    uint16_t start, end, target;
    uint16_t type; /* A class constant; 0 for every exception. */
} cld_handler;

/* Forms such as aload_1 and wide aload are given as aload, with their operand. */
typedef struct {
    unsigned opcode;
    unsigned operand; /* A constant or a local variable, if it takes one. */
    size_t offset, next;
} cld_instruction;

/* False if the opcode is unknown, or the code ends too soon. */
bool cld_instruction_at(cld_instruction *out, const cld_code *code, size_t offset);

/* The places that it may jump to. They may lie outside the code. */
size_t cld_jump_count(const cld_code *code, const cld_instruction *instruction);
size_t cld_jump_target(const cld_code *code, const cld_instruction *instruction, size_t index);
bool cld_falls_through(const cld_instruction *instruction);

cld_handler cld_handler_at(const cld_code *code, size_t index);

#endif
