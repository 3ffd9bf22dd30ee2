/* Runs a method on the answers to its probes, and takes every branch that they do not decide. */
#include <string.h>

#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/check/probes.h"

enum {
    MAX_CALL_DEPTH = 8
};

/* What holds on every path so far to one place in the code. */
struct state {
    size_t offset, depth;
    uint8_t field_value;
    bool follows_failure; /* On some path, a probe has failed. */
    bool is_pending;
    struct state *next_pending;
    uint8_t sorts[]; /* The locals, and then the stack. */
};

struct machine {
    cld_probes *probes;
    cld_probe_run *run;
    const cld_class_file *file;
    const cld_code *code;
    struct state **states; /* By offset. */
    bool *is_start;        /* Likewise: whether an instruction begins there. */
    struct state *pending;
    bool is_lost;

    cld_frame frame;
    uint8_t field_value;
    bool follows_failure;

    uint8_t result_after_failure;
};

/* What an instruction does, where a probe decides it. */
struct outcome {
    uint8_t result;     /* CLD_VALUE_UNKNOWN to leave it as it is. */
    const char *thrown; /* Like "ClassNotFoundException"; "" if it is not known which. Or NULL. */
};

uint8_t cld_either_value(uint8_t a, uint8_t b)
{
    return a == CLD_NO_VALUE ? b : b == CLD_NO_VALUE || a == b ? a : CLD_VALUE_UNKNOWN;
}

static bool merge(uint8_t *known, uint8_t other)
{
    uint8_t before = *known;
    *known = cld_either_value(before, other);
    return *known != before;
}

/* A handler begins with the exception alone on its stack. */
static void go_to(struct machine *machine, size_t offset, bool is_handler)
{
    const cld_frame *frame = &machine->frame;
    size_t slots = frame->local_count + frame->max_depth;
    machine->is_lost |= offset >= machine->code->size ||
                        !cld_probes_spend(machine->probes, sizeof(struct state) + slots);
    if (machine->is_lost)
        return;
    struct state *state = machine->states[offset];
    size_t depth = is_handler ? CLD_MIN(frame->max_depth, (size_t)1) : frame->depth;
    bool has_changed = !state;
    if (!state) {
        state = machine->states[offset] = cld_alloc(sizeof *state + slots);
        *state = (struct state){.offset = offset, .depth = depth, .field_value = CLD_NO_VALUE};
        memset(state->sorts, CLD_NO_VALUE, slots);
    }
    machine->is_lost |= state->depth != depth;
    for (size_t i = 0; i < frame->local_count + depth; i++) {
        uint8_t sort = is_handler && i >= frame->local_count ? 0 : frame->locals[i].sort;
        has_changed |= merge(&state->sorts[i], sort < CLD_VALUE_ZERO ? CLD_VALUE_UNKNOWN : sort);
    }
    has_changed |= merge(&state->field_value, machine->field_value);
    has_changed |= machine->follows_failure && !state->follows_failure;
    state->follows_failure |= machine->follows_failure;
    if (has_changed && !state->is_pending) {
        state->is_pending = true;
        state->next_pending = machine->pending;
        machine->pending = state;
    }
}

static bool catches(const struct machine *machine, cld_handler handler, const char *thrown)
{
    const char *name = handler.type ? cld_constant_text(machine->file, handler.type) : "";
    if (!cld_starts_with(name, "java/lang/"))
        return false;
    name += strlen("java/lang/");
    if (!strcmp(name, thrown) || !strcmp(name, "Throwable"))
        return true;
    if (cld_ends_with(thrown, "Error"))
        return !strcmp(name, "LinkageError") || !strcmp(name, "Error");
    return !strcmp(name, "ReflectiveOperationException") || !strcmp(name, "Exception");
}

/* `thrown` is "" for any exception. A finally block catches nothing for good. */
static bool is_caught(struct machine *machine, size_t offset, const char *thrown)
{
    cld_probes_spend(machine->probes, machine->code->handler_count);
    for (size_t i = 0; i < machine->code->handler_count; i++) {
        cld_handler handler = cld_handler_at(machine->code, i);
        if (offset >= handler.start && offset < handler.end &&
            (*thrown ? catches(machine, handler, thrown) : handler.type != 0))
            return true;
    }
    return machine->run->is_caught;
}

static void go_to_handlers(struct machine *machine, size_t offset, const char *thrown)
{
    cld_probes_spend(machine->probes, machine->code->handler_count);
    for (size_t i = 0; i < machine->code->handler_count; i++) {
        cld_handler handler = cld_handler_at(machine->code, i);
        if (offset < handler.start || offset >= handler.end ||
            (*thrown && handler.type && !catches(machine, handler, thrown)))
            continue;
        go_to(machine, handler.target, true);
        if (*thrown)
            return;
    }
}

static cld_found resolve(struct machine *machine, const cld_member_reference *member)
{
    cld_class_table *table = machine->probes->table;
    cld_class *holder =
        cld_class_table_find(table, machine->run->method.owner->loader, member->owner);
    if (!holder || holder->is_jdk)
        return (cld_found){0};
    cld_member key = cld_member_key(table, member->name, member->descriptor);
    cld_found found =
        *key.descriptor == '(' ? cld_resolve_method(holder, &key) : cld_resolve_field(holder, &key);
    return found.member && !found.owner->is_jdk ? found : (cld_found){0};
}

static struct outcome use_field(struct machine *machine, unsigned opcode,
                                const cld_member_reference *member)
{
    cld_found field =
        cld_may_tell_of_probe(member->descriptor) ? resolve(machine, member) : (cld_found){0};
    bool is_watched = field.member && field.member == machine->run->field;
    if (opcode == CLD_OP_PUTSTATIC || opcode == CLD_OP_PUTFIELD) {
        if (is_watched)
            machine->field_value = cld_frame_peek(&machine->frame, 0).sort;
        return (struct outcome){0};
    }
    if (is_watched && *machine->run->method.member->name == '<')
        return (struct outcome){.result = machine->field_value};
    return (struct outcome){.result = field.member ? cld_probes_field_value(machine->probes, field)
                                                   : CLD_VALUE_UNKNOWN};
}

static bool is_one_of(const char *name, const char *const *names)
{
    while (*names && strcmp(name, *names) != 0)
        names++;
    return *names != NULL;
}

/* For a call that is given the name of an absent class. Any loader's methods count, by name. */
static struct outcome look_up(const cld_member_reference *member)
{
    static const char *const finders[] = {"getResource", "getResourceAsStream", "getSystemResource",
                                          "getSystemResourceAsStream", NULL};
    static const char *const joiners[] = {
        "replace", "concat", "append", "toString", "valueOf", "trim", "makeConcatWithConstants",
        NULL};
    bool is_for_name =
        !strcmp(member->owner, "java/lang/Class") && !strcmp(member->name, "forName");
    if (is_for_name && cld_starts_with(member->descriptor, "(Ljava/lang/Module;"))
        return (struct outcome){.result = CLD_VALUE_ZERO};
    if (is_for_name || !strcmp(member->name, "loadClass"))
        return (struct outcome){.thrown = "ClassNotFoundException"};
    if (is_one_of(member->name, finders))
        return (struct outcome){.result = CLD_VALUE_ZERO};
    bool makes_text = !*member->owner || cld_starts_with(member->owner, "java/lang/String");
    return (struct outcome){.result = makes_text && is_one_of(member->name, joiners)
                                          ? CLD_VALUE_MARKED
                                          : CLD_VALUE_UNKNOWN};
}

static struct outcome call(struct machine *machine, const cld_instruction *at,
                           const cld_operands *operands)
{
    const cld_frame *frame = &machine->frame;
    const cld_member_reference *member = &operands->member;
    bool names_absent = false, may_tell = cld_may_tell_of_probe(member->descriptor);
    for (size_t i = 0; i < operands->count; i++)
        names_absent |= cld_frame_peek(frame, i).sort == CLD_VALUE_MARKED;
    bool is_in_try = is_caught(machine, at->offset, "");
    if ((!names_absent && !may_tell && !is_in_try) || operands->count > frame->depth)
        return (struct outcome){0};
    cld_probe_run run = {.method = resolve(machine, member),
                         .arguments = frame->stack + frame->depth - operands->count,
                         .argument_count = operands->count};
    if (!run.method.member || run.method.member->access & (CLD_ACC_ABSTRACT | CLD_ACC_NATIVE))
        return names_absent ? look_up(member) : (struct outcome){0};
    run.is_caught = is_caught(machine, at->offset, "ClassNotFoundException");
    bool is_wanted =
        names_absent || (may_tell ? cld_probes_affect(machine->probes, run.method)
                                  : cld_has_failing_probe(machine->probes, run.method));
    is_wanted &= may_tell || is_in_try;
    if (!is_wanted || !cld_probes_run(machine->probes, &run))
        return (struct outcome){0};
    if (run.result != CLD_NO_VALUE)
        return (struct outcome){.result = run.result};
    return (struct outcome){.thrown = run.has_failed_probe ? "" : NULL};
}

static struct outcome load_constant(struct machine *machine, const cld_instruction *at)
{
    unsigned tag = machine->file->constants[at->operand].tag;
    if (tag != CLD_TAG_STRING && tag != CLD_TAG_CLASS)
        return (struct outcome){0};
    const char *text = cld_constant_text(machine->file, at->operand);
    cld_probes_spend(machine->probes, strlen(text));
    if ((tag == CLD_TAG_STRING ? !cld_looks_like_class_name(text) : *text == '[') ||
        !cld_probes_is_absent(machine->probes, machine->run->method.owner, text))
        return (struct outcome){0};
    return tag == CLD_TAG_STRING ? (struct outcome){.result = CLD_VALUE_MARKED}
                                 : (struct outcome){.thrown = "NoClassDefFoundError"};
}

static void note_return(struct machine *machine, const cld_instruction *at)
{
    uint8_t sort = at->opcode == CLD_OP_RETURN ? 0 : cld_frame_peek(&machine->frame, 0).sort;
    sort = sort < CLD_VALUE_ZERO ? CLD_VALUE_UNKNOWN : sort;
    merge(&machine->run->result, sort);
    merge(&machine->run->field_value, machine->field_value);
    if (machine->follows_failure)
        merge(&machine->result_after_failure, sort);
}

/* Returns whether the next instruction may follow. */
static bool branch(struct machine *machine, const cld_instruction *at, uint8_t tested)
{
    bool jumps_on_zero = at->opcode == CLD_OP_IFEQ || at->opcode == CLD_OP_IFNULL;
    bool is_decided = tested >= CLD_VALUE_ZERO && (jumps_on_zero || at->opcode == CLD_OP_IFNE ||
                                                   at->opcode == CLD_OP_IFNONNULL);
    if (is_decided && (tested == CLD_VALUE_ZERO) != jumps_on_zero)
        return true;
    for (size_t i = cld_jump_count(machine->code, at); i-- > 0;)
        go_to(machine, cld_jump_target(machine->code, at, i), false);
    /* Old code's subroutines are not followed. */
    machine->is_lost |= at->opcode == CLD_OP_JSR || at->opcode == CLD_OP_JSR_W;
    return !is_decided && cld_falls_through(at);
}

/* Likewise. */
static bool execute(struct machine *machine, const cld_instruction *at)
{
    cld_frame *frame = &machine->frame;
    cld_operands operands;
    bool has_operands = cld_operands_of(&operands, machine->file, at);
    bool is_constant = at->opcode == CLD_OP_LDC || at->opcode == CLD_OP_LDC_W;
    struct outcome outcome = {0};
    if (is_constant)
        outcome = load_constant(machine, at);
    else if (has_operands && at->opcode <= CLD_OP_PUTFIELD)
        outcome = use_field(machine, at->opcode, &operands.member);
    else if (has_operands)
        outcome = call(machine, at, &operands);

    /* A probe that nobody catches guards nothing: the program ends there. */
    if (outcome.thrown && is_caught(machine, at->offset, outcome.thrown)) {
        machine->run->has_failed_probe = machine->follows_failure = true;
        go_to_handlers(machine, at->offset, outcome.thrown);
        return false;
    }
    /* Pushing a number, a string or a local cannot throw. */
    if (at->opcode > CLD_OP_ALOAD ||
        (is_constant && machine->file->constants[at->operand].tag != CLD_TAG_STRING))
        go_to_handlers(machine, at->offset, "");
    if (at->opcode >= CLD_OP_IRETURN && at->opcode <= CLD_OP_RETURN)
        note_return(machine, at);
    uint8_t tested = cld_frame_peek(frame, 0).sort;
    cld_frame_step(frame, machine->file, machine->code, at, has_operands ? &operands : NULL);
    if (outcome.result >= CLD_VALUE_ZERO && frame->depth > 0 &&
        (is_constant || (has_operands && operands.result_slots == 1)))
        frame->stack[frame->depth - 1] = (cld_value){.sort = outcome.result};
    return branch(machine, at, tested);
}

static void run_from(struct machine *machine, struct state *state)
{
    cld_frame *frame = &machine->frame;
    state->is_pending = false;
    frame->depth = state->depth;
    for (size_t i = 0; i < frame->local_count + frame->depth; i++)
        frame->locals[i] = (cld_value){.sort = state->sorts[i]};
    machine->field_value = state->field_value;
    machine->follows_failure = state->follows_failure;
    for (cld_instruction at = {.next = state->offset}; !machine->is_lost;) {
        /* A jump into the middle of an instruction would meet constants that nobody has checked. */
        machine->is_lost = !cld_probes_spend(machine->probes, 1) ||
                           !cld_instruction_at(&at, machine->code, at.next) ||
                           !machine->is_start[at.offset];
        if (machine->is_lost)
            return;
        if (machine->run->is_executed)
            machine->run->is_executed[at.offset] = true;
        if (!execute(machine, &at))
            return;
        if (machine->states[at.next]) {
            go_to(machine, at.next, false);
            return;
        }
    }
}

static void run_method(struct machine *machine)
{
    cld_probe_run *run = machine->run;
    for (cld_instruction at = {0}; cld_instruction_at(&at, machine->code, at.next);)
        machine->is_start[at.offset] = true;
    bool names_absent = false;
    for (size_t i = 0; i < run->argument_count && i < machine->frame.local_count; i++) {
        machine->frame.locals[i] = run->arguments[i];
        names_absent |= run->arguments[i].sort == CLD_VALUE_MARKED;
    }
    machine->field_value = run->field_value;
    run->result = run->field_value = machine->result_after_failure = CLD_NO_VALUE;
    go_to(machine, 0, false);
    while (machine->pending && !machine->is_lost) {
        struct state *state = machine->pending;
        machine->pending = state->next_pending;
        run_from(machine, state);
    }
    /* A helper that looks for an absent class does not find it in a cache either. */
    if (names_absent && run->has_failed_probe &&
        cld_ends_with(run->method.member->descriptor, ")Ljava/lang/Class;"))
        run->result = machine->result_after_failure;
}

bool cld_probes_run(cld_probes *probes, cld_probe_run *run)
{
    const cld_class_file *file = probes->call_depth < MAX_CALL_DEPTH && cld_probes_spend(probes, 1)
                                     ? cld_probes_open(probes, run->method.owner)
                                     : NULL;
    if (!file)
        return false;
    const cld_code *code = &file->codes[run->method.member - run->method.owner->file.members];
    cld_probes_spend(probes, code->size);
    struct machine machine = {.probes = probes,
                              .run = run,
                              .file = file,
                              .code = code,
                              .states = cld_alloc_zeroed(code->size + 1, sizeof(struct state *)),
                              .is_start = cld_alloc_zeroed(code->size, sizeof(bool)),
                              .frame = cld_frame_new(code)};
    probes->call_depth++;
    run_method(&machine);
    probes->call_depth--;
    for (size_t i = 0; i < code->size; i++)
        free(machine.states[i]);
    free(machine.states);
    free(machine.is_start);
    cld_frame_free(&machine.frame);
    return !machine.is_lost;
}
