#include "loader/format/bytecode.h"

/* The bytes of operands behind each opcode, twenty opcodes to a line. Switches and wide vary. */
static const char operand_bytes[CLD_OP_COUNT + 1] = "00000000000000001212"
                                                    "21111100000000000000"
                                                    "00000000000000111110"
                                                    "00000000000000000000"
                                                    "00000000000000000000"
                                                    "00000000000000000000"
                                                    "00000000000020000000"
                                                    "00000000000002222222"
                                                    "22222222210000000022"
                                                    "22222442120022000322"
                                                    "44";

static uint16_t u2_at(const uint8_t *bytes)
{
    return (uint16_t)(bytes[0] << 8 | bytes[1]);
}

static uint32_t u4_at(const uint8_t *bytes)
{
    return (uint32_t)u2_at(bytes) << 16 | u2_at(bytes + 2);
}

static bool is_switch(unsigned opcode)
{
    return opcode == CLD_OP_TABLESWITCH || opcode == CLD_OP_LOOKUPSWITCH;
}

/* A switch's operands begin at a multiple of four, with its default. */
static size_t switch_start(size_t offset)
{
    return (offset + 4) & ~(size_t)3;
}

static bool read_switch(cld_instruction *out, const cld_code *code)
{
    cld_cursor cursor = cld_cursor_at(code->bytes, code->size, switch_start(out->offset) + 4);
    uint32_t first = (uint32_t)cld_cursor_big_endian(&cursor, 4);
    if (out->opcode == CLD_OP_LOOKUPSWITCH)
        cld_cursor_take(&cursor, UINT64_C(8) * first);
    else
        cld_cursor_take(&cursor,
                        UINT64_C(4) * ((uint32_t)cld_cursor_big_endian(&cursor, 4) - first) + 4);
    out->next = cursor.offset;
    return !cursor.overrun;
}

static bool read_wide(cld_instruction *out, const cld_code *code)
{
    cld_cursor cursor = cld_cursor_at(code->bytes, code->size, out->next);
    unsigned opcode = out->opcode = (unsigned)cld_cursor_big_endian(&cursor, 1);
    out->operand = (unsigned)cld_cursor_big_endian(&cursor, 2);
    cld_cursor_take(&cursor, opcode == CLD_OP_IINC ? 2 : 0);
    out->next = cursor.offset;
    return !cursor.overrun && ((opcode >= CLD_OP_ILOAD && opcode <= CLD_OP_ALOAD) ||
                               (opcode >= CLD_OP_ISTORE && opcode <= CLD_OP_ASTORE) ||
                               opcode == CLD_OP_IINC || opcode == CLD_OP_RET);
}

bool cld_instruction_at(cld_instruction *out, const cld_code *code, size_t offset)
{
    if (offset >= code->size || code->bytes[offset] >= CLD_OP_COUNT)
        return false;
    unsigned opcode = code->bytes[offset], size = (unsigned)(operand_bytes[opcode] - '0');
    *out = (cld_instruction){opcode, 0, offset, offset + 1 + size};
    if (out->next > code->size)
        return false;
    if (size > 0) {
        const uint8_t *operands = code->bytes + offset + 1;
        out->operand = size == 1 || opcode == CLD_OP_IINC ? operands[0] : u2_at(operands);
    } else if (opcode >= CLD_OP_ILOAD_0 && opcode <= CLD_OP_ALOAD_3) {
        out->opcode = CLD_OP_ILOAD + (opcode - CLD_OP_ILOAD_0) / 4;
        out->operand = (opcode - CLD_OP_ILOAD_0) % 4;
    } else if (opcode >= CLD_OP_ISTORE_0 && opcode <= CLD_OP_ASTORE_3) {
        out->opcode = CLD_OP_ISTORE + (opcode - CLD_OP_ISTORE_0) / 4;
        out->operand = (opcode - CLD_OP_ISTORE_0) % 4;
    } else if (is_switch(opcode)) {
        return read_switch(out, code);
    } else if (opcode == CLD_OP_WIDE) {
        return read_wide(out, code);
    }
    return true;
}

size_t cld_jump_count(const cld_code *code, const cld_instruction *instruction)
{
    unsigned opcode = instruction->opcode;
    size_t start = switch_start(instruction->offset);
    if (opcode == CLD_OP_LOOKUPSWITCH)
        return 1 + u4_at(code->bytes + start + 4);
    if (opcode == CLD_OP_TABLESWITCH)
        return 1 + (instruction->next - start - 12) / 4;
    return (opcode >= CLD_OP_IFEQ && opcode <= CLD_OP_JSR) || opcode >= CLD_OP_IFNULL;
}

size_t cld_jump_target(const cld_code *code, const cld_instruction *instruction, size_t index)
{
    size_t at = instruction->offset + 1;
    if (is_switch(instruction->opcode)) {
        size_t stride = instruction->opcode == CLD_OP_TABLESWITCH ? 4 : 8;
        at = switch_start(instruction->offset) + (index ? 12 + (index - 1) * stride : 0);
    } else if (instruction->opcode < CLD_OP_GOTO_W) {
        return instruction->offset + (size_t)(int16_t)instruction->operand;
    }
    return instruction->offset + (size_t)(int32_t)u4_at(code->bytes + at);
}

bool cld_falls_through(const cld_instruction *instruction)
{
    unsigned opcode = instruction->opcode;
    return opcode != CLD_OP_GOTO && opcode != CLD_OP_GOTO_W && opcode != CLD_OP_ATHROW &&
           (opcode < CLD_OP_RET || opcode > CLD_OP_RETURN);
}

cld_handler cld_handler_at(const cld_code *code, size_t index)
{
    const uint8_t *bytes = code->handlers + 8 * index;
    return (cld_handler){u2_at(bytes), u2_at(bytes + 2), u2_at(bytes + 4), u2_at(bytes + 6)};
}
