#include "loader/format/type_flow.h"

#include <string.h>

#include "loader/base/memory.h"
#include "loader/format/stack_map.h"

enum {
    RECENT_FLOWS = 128,
    MAX_FLOWS = 256 * 1024,
    /* In slots that are compared or copied, for a class. */
    BASIC_EFFORT = 64 * 1024,
    EFFORT_PER_BYTE = 256,
};

#define CLASS_NAMED(text) ((cld_value){text, sizeof(text) - 1, 0, CLD_VALUE_OBJECT})

struct pass {
    const cld_class_file *file;
    cld_value self;
    bool extends_object;
    cld_flow *flows;
    size_t count;
    uint32_t recent[RECENT_FLOWS]; /* Positions in `flows`, plus one. */
    int64_t effort_left;

    /* Of the method at hand. */
    uint16_t method;
    const cld_code *code;
    cld_stack_map map;
    cld_frame frame;
    cld_value result;
};

static void add_flow(struct pass *pass, cld_flow_kind kind, unsigned constant, cld_value value,
                     cld_value wanted)
{
    uint32_t *recent =
        &pass->recent[((uintptr_t)value.name * 31 + (uintptr_t)wanted.name + constant) %
                      RECENT_FLOWS];
    const cld_flow *known = *recent ? &pass->flows[*recent - 1] : NULL;
    /* Which method has a receiver makes no difference, since a class is verified whole. */
    if (pass->count == MAX_FLOWS ||
        (known && known->kind == kind && known->constant == constant &&
         known->value.name == value.name && known->wanted.name == wanted.name &&
         (known->method == pass->method || kind == CLD_FLOW_RECEIVER)))
        return;
    *CLD_PUSH(pass->flows, pass->count) =
        (cld_flow){(uint8_t)kind, pass->method, (uint16_t)constant, value, wanted};
    *recent = (uint32_t)pass->count;
}

static bool is_in_java(cld_value value)
{
    return value.length > strlen("java/") && memcmp(value.name, "java/", strlen("java/")) == 0;
}

/* What the JDK's classes are to each other does not change with a class path. */
static void assign(struct pass *pass, cld_value value, cld_value wanted)
{
    if (value.sort == CLD_VALUE_OBJECT && wanted.sort == CLD_VALUE_OBJECT &&
        value.dimensions == wanted.dimensions && !cld_same_class(value, wanted) &&
        !cld_same_class(wanted, CLASS_NAMED("java/lang/Object")) &&
        !(is_in_java(value) && is_in_java(wanted)))
        add_flow(pass, CLD_FLOW_ASSIGNED, 0, value, wanted);
}

static void assign_locals(struct pass *pass, const cld_join *join)
{
    size_t count = CLD_MIN(join->local_count, pass->frame.local_count);
    for (size_t i = 0; i < count; i++)
        assign(pass, pass->frame.locals[i], pass->map.values[join->first_local + i]);
    pass->effort_left -= (int64_t)(count + join->depth);
}

static void go_to(struct pass *pass, const cld_join *join)
{
    if (!join)
        return;
    assign_locals(pass, join);
    for (size_t i = 0; i < join->depth; i++)
        assign(pass, cld_frame_peek(&pass->frame, join->depth - 1 - i),
               pass->map.values[join->first_on_stack + i]);
}

/* A literal that waits in a slot, as in load(Job.class, a ? b : c), is taken to stay there. */
static void declare(cld_value *slot, cld_value declared)
{
    if (slot->sort != CLD_VALUE_LITERAL ||
        !cld_same_class(declared, CLASS_NAMED("java/lang/Class")))
        *slot = declared;
}

static void take_up(struct pass *pass, const cld_join *join)
{
    cld_frame *frame = &pass->frame;
    for (size_t i = 0; i < frame->local_count; i++)
        declare(&frame->locals[i],
                i < join->local_count ? pass->map.values[join->first_local + i] : (cld_value){0});
    for (size_t i = 0; i < join->depth; i++) {
        if (i >= frame->depth)
            frame->stack[i] = (cld_value){0};
        declare(&frame->stack[i], pass->map.values[join->first_on_stack + i]);
    }
    frame->depth = join->depth;
    pass->effort_left -= (int64_t)(frame->local_count + join->depth);
}

/* A handler gets the locals of every instruction that it covers, so it is told of each change. */
static void go_to_handlers(struct pass *pass, size_t offset, bool have_locals_changed)
{
    for (size_t i = 0; i < pass->code->handler_count && pass->effort_left-- > 0; i++) {
        cld_handler handler = cld_handler_at(pass->code, i);
        if (offset < handler.start || offset >= handler.end ||
            (offset > handler.start && !have_locals_changed))
            continue;
        const cld_join *join = cld_stack_map_find(&pass->map, handler.target);
        if (join)
            assign_locals(pass, join);
        if (offset > handler.start || !handler.type)
            continue;
        cld_value caught = cld_object_named(cld_constant_text(pass->file, handler.type));
        assign(pass, caught, CLASS_NAMED("java/lang/Throwable"));
        if (join && join->depth == 1)
            assign(pass, caught, pass->map.values[join->first_on_stack]);
    }
}

/* Whether the member could be a protected one of a superclass (4.10.1.8). */
static bool may_be_protected(const struct pass *pass, const cld_operands *operands)
{
    cld_value owner = operands->wanted[0];
    if (cld_same_class(owner, CLASS_NAMED("java/lang/Object")))
        return !strcmp(operands->member.name, "clone") ||
               !strcmp(operands->member.name, "finalize");
    return !pass->extends_object && !operands->member.is_in_interface &&
           !cld_same_class(owner, pass->self);
}

static void use_member(struct pass *pass, const cld_instruction *at, const cld_operands *operands)
{
    bool is_super_call = at->opcode == CLD_OP_INVOKESPECIAL && *operands->member.name != '<';
    for (size_t i = 0; i < operands->count; i++) {
        cld_value value = cld_frame_peek(&pass->frame, operands->count - 1 - i);
        bool is_receiver = i == 0 && operands->has_receiver;
        if (value.sort == CLD_VALUE_LITERAL && !is_receiver && at->opcode != CLD_OP_INVOKEDYNAMIC)
            add_flow(pass, CLD_FLOW_LITERAL, at->operand, value, (cld_value){0});
        if (value.sort != CLD_VALUE_OBJECT)
            continue;
        /* A constructor is the new object's own, or that of the direct superclass. */
        if (!is_receiver || at->opcode != CLD_OP_INVOKESPECIAL || is_super_call)
            assign(pass, value, operands->wanted[i]);
        if (is_receiver && !is_super_call && !value.dimensions &&
            !cld_same_class(value, pass->self) && may_be_protected(pass, operands))
            add_flow(pass, CLD_FLOW_RECEIVER, at->operand, value, (cld_value){0});
    }
}

static void execute(struct pass *pass, const cld_instruction *at)
{
    cld_operands operands;
    bool has_operands = cld_operands_of(&operands, pass->file, at);
    if (has_operands)
        use_member(pass, at, &operands);
    else if (at->opcode == CLD_OP_ARETURN)
        assign(pass, cld_frame_peek(&pass->frame, 0), pass->result);
    else if (at->opcode == CLD_OP_ATHROW)
        assign(pass, cld_frame_peek(&pass->frame, 0), CLASS_NAMED("java/lang/Throwable"));
    cld_frame_step(&pass->frame, pass->file, pass->code, at, has_operands ? &operands : NULL);
    if (at->opcode >= CLD_OP_IFEQ && !has_operands)
        for (size_t i = cld_jump_count(pass->code, at); i-- > 0 && pass->effort_left > 0;)
            go_to(pass, cld_stack_map_find(&pass->map, cld_jump_target(pass->code, at, i)));
}

/* One pass in the order of the code is enough, since every join declares its types. */
static void follow_code(struct pass *pass)
{
    size_t next_join = 0;
    bool is_entered = true, have_locals_changed = false;
    for (cld_instruction at = {0};
         pass->effort_left > 0 && cld_instruction_at(&at, pass->code, at.next);) {
        if (next_join < pass->map.join_count && pass->map.joins[next_join].offset <= at.offset) {
            if (is_entered)
                go_to(pass, &pass->map.joins[next_join]);
            take_up(pass, &pass->map.joins[next_join++]);
            have_locals_changed = true;
        } else if (!is_entered) {
            return; /* The table lacks a join, so nothing is known from here on. */
        }
        go_to_handlers(pass, at.offset, have_locals_changed);
        execute(pass, &at);
        is_entered = cld_falls_through(&at);
        have_locals_changed = at.opcode == CLD_OP_ASTORE;
    }
}

static void follow_method(struct pass *pass, size_t position)
{
    const cld_member *method = &pass->file->members[position];
    pass->method = (uint16_t)(position - pass->file->field_count);
    pass->code = &pass->file->codes[position];
    pass->effort_left += (int64_t)(EFFORT_PER_BYTE * pass->code->size);
    if (pass->code->size == 0 || pass->effort_left <= 0)
        return;
    if (cld_stack_map_read(&pass->map, pass->file, position)) {
        cld_operands parameters;
        cld_signature_operands(&parameters,
                               method->access & CLD_ACC_STATIC ? NULL : pass->file->name,
                               method->descriptor);
        pass->result = parameters.result;
        pass->frame = cld_frame_new(pass->code);
        memcpy(pass->frame.locals, parameters.wanted,
               CLD_MIN(parameters.count, pass->frame.local_count) * sizeof(cld_value));
        follow_code(pass);
        cld_frame_free(&pass->frame);
    }
    pass->effort_left -=
        (int64_t)(pass->map.value_count + pass->code->max_locals + pass->code->max_stack);
    cld_stack_map_clear(&pass->map);
}

cld_flow *cld_type_flows(size_t *count, const cld_class_file *file)
{
    struct pass pass = {.file = file,
                        .self = cld_object_named(file->name),
                        .extends_object = !file->super || !strcmp(file->super, "java/lang/Object"),
                        .effort_left = BASIC_EFFORT};
    for (size_t i = 0; file->codes && i < file->method_count; i++)
        follow_method(&pass, file->field_count + i);
    *count = pass.count;
    return pass.flows;
}
