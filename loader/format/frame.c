#include "loader/format/frame.h"

#include <string.h>

#include "loader/base/memory.h"

/* The slots that each opcode takes and leaves, twenty to a line; 0 where its operand decides. */
static const char slots_taken[CLD_OP_COUNT + 1] = "00000000000000000000"
                                                  "00000000000000000000"
                                                  "00000022222222121211"
                                                  "11122221111222211113"
                                                  "43433331200000002424"
                                                  "24242424242424241212"
                                                  "23232324242401112221"
                                                  "11222111422441111112"
                                                  "22222220001112121000"
                                                  "00000000111111110011"
                                                  "00";
static const char slots_left[CLD_OP_COUNT + 1] = "01111111122111221111"
                                                 "21212111112222111122"
                                                 "22111112121111000000"
                                                 "00000000000000000000"
                                                 "00000000000000001212"
                                                 "12121212121212121212"
                                                 "12121212121202121121"
                                                 "22121111111110000000"
                                                 "00000000100000000000"
                                                 "00000001111011000100"
                                                 "01";

static const cld_value unknown;

size_t cld_read_type(cld_value *out, const char **descriptor)
{
    const char *start = *descriptor, *at = start;
    while (*at == '[')
        at++;
    *out = unknown;
    *descriptor = *at ? at + 1 : at;
    if (*at == 'L') {
        const char *end = strchrnul(at, ';');
        *descriptor = *end ? end + 1 : end;
        *out =
            (cld_value){at + 1, (uint16_t)(end - at - 1), (uint8_t)(at - start), CLD_VALUE_OBJECT};
    }
    return *start == 'V' ? 0 : *start == 'J' || *start == 'D' ? 2 : 1;
}

cld_value cld_object_named(const char *class_constant_text)
{
    cld_value value = {class_constant_text, (uint16_t)strlen(class_constant_text), 0,
                       CLD_VALUE_OBJECT};
    if (*class_constant_text == '[')
        cld_read_type(&value, &class_constant_text);
    return value;
}

bool cld_same_class(cld_value a, cld_value b)
{
    return a.length == b.length && (a.name == b.name || memcmp(a.name, b.name, a.length) == 0);
}

static void begin_operands(cld_operands *out, const char *receiver)
{
    out->has_receiver = receiver != NULL;
    out->count = out->result_slots = 0;
    out->result = unknown;
    if (receiver)
        out->wanted[out->count++] = cld_object_named(receiver);
}

static void add_operand(cld_operands *out, const char **descriptor)
{
    if (cld_read_type(&out->wanted[out->count++], descriptor) == 2)
        out->wanted[out->count++] = unknown;
}

void cld_signature_operands(cld_operands *out, const char *receiver, const char *descriptor)
{
    begin_operands(out, receiver);
    descriptor += *descriptor == '(';
    while (*descriptor && *descriptor != ')' && out->count < CLD_MAX_ARGUMENTS)
        add_operand(out, &descriptor);
    if (*descriptor++ == ')')
        out->result_slots = cld_read_type(&out->result, &descriptor);
}

bool cld_operands_of(cld_operands *out, const cld_class_file *file,
                     const cld_instruction *instruction)
{
    unsigned opcode = instruction->opcode;
    if (opcode < CLD_OP_GETSTATIC || opcode > CLD_OP_INVOKEDYNAMIC)
        return false;
    out->member = cld_constant_member(file, instruction->operand);
    bool is_static = opcode <= CLD_OP_PUTSTATIC || opcode == CLD_OP_INVOKESTATIC ||
                     opcode == CLD_OP_INVOKEDYNAMIC;
    const char *receiver = is_static ? NULL : out->member.owner;
    const char *descriptor = out->member.descriptor;
    if (opcode >= CLD_OP_INVOKEVIRTUAL) {
        cld_signature_operands(out, receiver, descriptor);
        return true;
    }
    begin_operands(out, receiver);
    if (opcode == CLD_OP_PUTSTATIC || opcode == CLD_OP_PUTFIELD)
        add_operand(out, &descriptor);
    else
        out->result_slots = cld_read_type(&out->result, &descriptor);
    return true;
}

cld_frame cld_frame_new(const cld_code *code)
{
    cld_value *slots = cld_alloc_zeroed((size_t)code->max_locals + code->max_stack, sizeof *slots);
    return (cld_frame){slots, slots + code->max_locals, code->max_locals, 0, code->max_stack};
}

void cld_frame_free(cld_frame *frame)
{
    free(frame->locals);
    *frame = (cld_frame){0};
}

void cld_frame_push(cld_frame *frame, cld_value value)
{
    if (frame->depth < frame->max_depth)
        frame->stack[frame->depth++] = value;
}

cld_value cld_frame_peek(const cld_frame *frame, size_t below)
{
    return below < frame->depth ? frame->stack[frame->depth - 1 - below] : unknown;
}

static void replace(cld_frame *frame, size_t taken, size_t left, cld_value result)
{
    frame->depth -= CLD_MIN(taken, frame->depth);
    for (size_t i = 0; i < left; i++)
        cld_frame_push(frame, i ? unknown : result);
}

/* For dup to dup2_x2, and swap: the slots that are left, each by how far below the top it was. */
static void shuffle(cld_frame *frame, unsigned opcode)
{
    static const char *const orders[] = {"00", "010", "0210", "1010", "10210", "103210", "01"};
    static const uint8_t taken[] = {1, 2, 3, 2, 3, 4, 2};
    cld_value old[4];
    for (size_t i = 0; i < CLD_COUNT_OF(old); i++)
        old[i] = cld_frame_peek(frame, i);
    replace(frame, taken[opcode - CLD_OP_DUP], 0, unknown);
    for (const char *slot = orders[opcode - CLD_OP_DUP]; *slot; slot++)
        cld_frame_push(frame, old[*slot - '0']);
}

static cld_value literal_at(const cld_class_file *file, size_t constant)
{
    if (file->constants[constant].tag != CLD_TAG_CLASS)
        return unknown;
    cld_value value = cld_object_named(cld_constant_text(file, constant));
    value.sort = CLD_VALUE_LITERAL;
    return value.name && !value.dimensions ? value : unknown;
}

static cld_value result_of(const cld_frame *frame, const cld_class_file *file,
                           const cld_instruction *instruction)
{
    cld_value value;
    switch (instruction->opcode) {
    case CLD_OP_ACONST_NULL:
    case CLD_OP_ICONST_0:
        return (cld_value){.sort = CLD_VALUE_ZERO};
    case CLD_OP_ICONST_1:
        return (cld_value){.sort = CLD_VALUE_ONE};
    case CLD_OP_LDC:
    case CLD_OP_LDC_W:
        return literal_at(file, instruction->operand);
    case CLD_OP_ILOAD:
    case CLD_OP_ALOAD:
        return instruction->operand < frame->local_count ? frame->locals[instruction->operand]
                                                         : unknown;
    case CLD_OP_AALOAD:
        value = cld_frame_peek(frame, 1);
        return value.dimensions-- > 0 ? value : unknown;
    case CLD_OP_NEW:
    case CLD_OP_ANEWARRAY:
    case CLD_OP_CHECKCAST:
    case CLD_OP_MULTIANEWARRAY:
        value = cld_object_named(cld_constant_text(file, instruction->operand));
        value.dimensions += value.name && instruction->opcode == CLD_OP_ANEWARRAY;
        return value;
    default:
        return unknown;
    }
}

void cld_frame_step(cld_frame *frame, const cld_class_file *file, const cld_code *code,
                    const cld_instruction *instruction, const cld_operands *operands)
{
    unsigned opcode = instruction->opcode;
    size_t taken = (size_t)(slots_taken[opcode] - '0'), local = instruction->operand;
    if (operands) {
        replace(frame, operands->count, operands->result_slots, operands->result);
        return;
    }
    if (opcode >= CLD_OP_DUP && opcode <= CLD_OP_SWAP) {
        shuffle(frame, opcode);
        return;
    }
    if (opcode >= CLD_OP_ISTORE && opcode <= CLD_OP_ASTORE)
        for (size_t i = 0; i < taken && local + i < frame->local_count; i++)
            frame->locals[local + i] = taken == 1 ? cld_frame_peek(frame, 0) : unknown;
    else if (opcode == CLD_OP_IINC && local < frame->local_count)
        frame->locals[local] = unknown;
    else if (opcode == CLD_OP_MULTIANEWARRAY)
        taken = code->bytes[instruction->offset + 3];
    replace(frame, taken, (size_t)(slots_left[opcode] - '0'), result_of(frame, file, instruction));
}
