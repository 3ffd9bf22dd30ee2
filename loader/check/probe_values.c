/* What one instruction makes of the name of an absent class, or of the answer to a probe. */
#include <string.h>

#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/check/probe_parts.h"

static cld_outcome use_field(const cld_probe_moment *now, unsigned opcode,
                             const cld_member_reference *member)
{
    const cld_class *from = now->run->method.owner;
    cld_found field = cld_may_tell_of_probe(now->probes, from, member->descriptor)
                          ? cld_probes_resolve(now->probes, from, member)
                          : (cld_found){0};
    if (!field.member)
        return (cld_outcome){0};
    bool is_watched = field.member == now->run->field;
    if (opcode == CLD_OP_PUTSTATIC || opcode == CLD_OP_PUTFIELD) {
        if (is_watched)
            *now->field_value = cld_frame_peek(now->frame, 0).sort;
        return (cld_outcome){0};
    }
    if (is_watched && *now->run->method.member->name == '<')
        return (cld_outcome){.result = *now->field_value == CLD_NO_VALUE ? CLD_VALUE_UNKNOWN
                                                                         : *now->field_value};
    uint8_t value = cld_probes_field_value(now->probes, field);
    return (cld_outcome){.result = value, .is_answer = value != CLD_VALUE_UNKNOWN};
}

static cld_outcome load_constant(const cld_probe_moment *now, const cld_instruction *at)
{
    if (now->file->constants[at->operand].tag != CLD_TAG_STRING)
        return (cld_outcome){0};
    const char *text = cld_constant_text(now->file, at->operand);
    cld_probes_spend(now->probes, strlen(text));
    bool is_absent = cld_looks_like_class_name(text) &&
                     cld_probes_is_absent(now->probes, now->run->method.owner, text);
    return (cld_outcome){.result = is_absent ? CLD_ABSENT_NAME : CLD_VALUE_UNKNOWN};
}

/* An action for doPrivileged stands for its answer. It may capture the name that it looks for. */
static cld_outcome make_object(const cld_probe_moment *now, const cld_instruction *at)
{
    const cld_probe_run *run = now->run;
    cld_found action = cld_privileged_method(cld_class_table_find(
        now->probes->table, run->method.owner->loader, cld_constant_text(now->file, at->operand)));
    bool probes = action.member && cld_probes_affect(now->probes, action);
    for (size_t i = 0; action.member && i < run->argument_count; i++)
        probes |= run->arguments[i].sort == CLD_ABSENT_NAME;
    return (cld_outcome){.result = probes ? CLD_VAGUE_ANSWER : CLD_VALUE_UNKNOWN};
}

/* The sort of what is on top afterwards, for an instruction that names no member. */
static uint8_t compute(const cld_probe_moment *now, unsigned opcode)
{
    uint8_t top = cld_frame_peek(now->frame, 0).sort, below = cld_frame_peek(now->frame, 1).sort;
    switch (opcode) {
    case CLD_OP_CHECKCAST:
        return top;
    case CLD_OP_AALOAD:
        return below == CLD_ABSENT_NAME ? below : CLD_VALUE_UNKNOWN;
    case CLD_OP_AASTORE: /* A copy of the array stays on the stack while it is filled. */
        return top == CLD_ABSENT_NAME && cld_frame_peek(now->frame, 3).dimensions
                   ? top
                   : CLD_VALUE_UNKNOWN;
    case CLD_OP_IALOAD: /* A switch on an enum looks up the ordinal in a table. */
        return top == CLD_VAGUE_ANSWER ? top : CLD_VALUE_UNKNOWN;
    case CLD_OP_IAND:
    case CLD_OP_IOR:
        return now->follows_answer && (top == CLD_VALUE_ZERO || below == CLD_VALUE_ZERO ||
                                       CLD_MAX(top, below) == CLD_VAGUE_ANSWER)
                   ? CLD_VAGUE_ANSWER
                   : CLD_VALUE_UNKNOWN;
    default:
        return CLD_VALUE_UNKNOWN;
    }
}

/* A lambda that probes stands for its answer, whoever runs it. */
static bool makes_probing_lambda(const cld_probe_moment *now, const cld_instruction *at,
                                 const cld_operands *operands)
{
    if (at->opcode != CLD_OP_INVOKEDYNAMIC ||
        cld_ends_with(operands->member.descriptor, ")Ljava/lang/String;"))
        return false;
    size_t bootstrap = now->file->constants[at->operand].first;
    return cld_probes_affect(now->probes, cld_bootstrap_of(now->run->method.owner, bootstrap));
}

cld_outcome cld_outcome_of(const cld_probe_moment *now, const cld_instruction *at,
                           const cld_operands *operands)
{
    if (at->opcode == CLD_OP_LDC || at->opcode == CLD_OP_LDC_W)
        return load_constant(now, at);
    if (at->opcode == CLD_OP_NEW)
        return make_object(now, at);
    if (!operands)
        return (cld_outcome){.result = compute(now, at->opcode)};
    cld_outcome outcome = {0};
    if (at->opcode <= CLD_OP_PUTFIELD)
        outcome = use_field(now, at->opcode, &operands->member);
    else if (makes_probing_lambda(now, at, operands))
        outcome.result = CLD_VAGUE_ANSWER;
    else if (operands->count <= now->frame->depth)
        outcome = cld_outcome_of_call(now, operands);
    if (operands->result_slots != 1)
        outcome.result = CLD_VALUE_UNKNOWN;
    return outcome;
}
