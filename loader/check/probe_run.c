/* Runs a method on the answers to its probes, and takes every branch that they do not decide. */
#include <string.h>

#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/check/probe_parts.h"

enum {
    MAX_CALL_DEPTH = 8
};

/* What holds on every path so far to one place in the code. */
struct state {
    size_t offset, depth;
    uint8_t field_value;
    bool follows_answer; /* On some path, a probe has failed or its answer was read. */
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
    struct place {
        bool is_start;   /* Of an instruction. */
        uint8_t caught;  /* The failures to link that are expected there. */
        uint8_t missing; /* The one of them that happens; or 0. */
    } * places;          /* Likewise. */
    struct state *pending;
    bool is_lost;

    cld_frame frame;
    uint8_t field_value;
    bool follows_answer;
};

uint8_t cld_either_value(uint8_t a, uint8_t b)
{
    if (a == CLD_NO_VALUE || b == CLD_NO_VALUE)
        return CLD_MIN(a, b);
    return a == b || CLD_MAX(a, b) >= CLD_ABSENT_NAME ? CLD_MAX(a, b) : CLD_VALUE_UNKNOWN;
}

/* Behind an answer, a value that may be true or false is taken to depend on it. */
static bool merge(uint8_t *known, uint8_t other, bool follows_answer)
{
    uint8_t before = *known;
    other = other < CLD_VALUE_ZERO ? CLD_VALUE_UNKNOWN : other;
    bool is_either =
        CLD_MIN(before, other) == CLD_VALUE_ZERO && CLD_MAX(before, other) == CLD_VALUE_ONE;
    *known = is_either && follows_answer ? CLD_VAGUE_ANSWER : cld_either_value(before, other);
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
    has_changed |= machine->follows_answer && !state->follows_answer;
    state->follows_answer |= machine->follows_answer;
    for (size_t i = 0; i < frame->local_count + depth; i++) {
        uint8_t sort = is_handler && i >= frame->local_count ? 0 : frame->locals[i].sort;
        has_changed |= merge(&state->sorts[i], sort, state->follows_answer);
    }
    has_changed |= merge(&state->field_value, machine->field_value, state->follows_answer);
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
        return !strcmp(name, "LinkageError") || !strcmp(name, "Error") ||
               (cld_starts_with(thrown, "NoSuch") && !strcmp(name, "IncompatibleClassChangeError"));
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
    return machine->run->is_caught || (!*thrown && machine->run->caught);
}

/* Returns whether one of them is known to catch it. */
static bool go_to_handlers(struct machine *machine, size_t offset, const char *thrown)
{
    cld_probes_spend(machine->probes, machine->code->handler_count);
    for (size_t i = 0; i < machine->code->handler_count; i++) {
        cld_handler handler = cld_handler_at(machine->code, i);
        if (offset < handler.start || offset >= handler.end ||
            (*thrown && handler.type && !catches(machine, handler, thrown)))
            continue;
        go_to(machine, handler.target, true);
        if (*thrown && handler.type)
            return true;
        if (*thrown)
            break;
    }
    return false;
}

/* Names are searched and hashed, and may be long. */
static size_t text_effort(const cld_member_reference *member)
{
    return (strlen(member->owner) + strlen(member->name) + strlen(member->descriptor)) / 8;
}

/* `operands` is NULL unless it names a member. */
static cld_outcome outcome_of(struct machine *machine, const cld_instruction *at,
                              const cld_operands *operands)
{
    unsigned missing = machine->places[at->offset].missing;
    if (missing)
        return (cld_outcome){.thrown = missing == CLD_NO_CLASS    ? "NoClassDefFoundError"
                                       : missing == CLD_NO_METHOD ? "NoSuchMethodError"
                                                                  : "NoSuchFieldError"};
    if (operands)
        cld_probes_spend(machine->probes, text_effort(&operands->member));
    bool is_call = operands && at->opcode >= CLD_OP_INVOKEVIRTUAL;
    const cld_probe_moment moment = {
        .probes = machine->probes,
        .run = machine->run,
        .file = machine->file,
        .frame = &machine->frame,
        .field_value = &machine->field_value,
        .follows_answer = machine->follows_answer,
        .is_in_try = is_call && is_caught(machine, at->offset, ""),
        .is_caught = is_call && is_caught(machine, at->offset, "ClassNotFoundException"),
        .caught = machine->places[at->offset].caught,
    };
    return cld_outcome_of(&moment, at, operands);
}

static void note_return(struct machine *machine, const cld_instruction *at)
{
    cld_probe_run *run = machine->run;
    merge(&run->result, at->opcode == CLD_OP_RETURN ? 0 : cld_frame_peek(&machine->frame, 0).sort,
          run->has_answer);
    merge(&run->field_value, machine->field_value, run->has_answer);
}

/* Returns whether the next instruction may follow. `tested` and `other` were on top before it. */
static bool branch(struct machine *machine, const cld_instruction *at, uint8_t tested,
                   uint8_t other)
{
    bool jumps_on_zero = at->opcode == CLD_OP_IFEQ || at->opcode == CLD_OP_IFNULL;
    bool is_decided =
        tested >= CLD_VALUE_ZERO && tested < CLD_VAGUE_ANSWER &&
        (jumps_on_zero || at->opcode == CLD_OP_IFNE || at->opcode == CLD_OP_IFNONNULL);
    if (is_decided && (tested == CLD_VALUE_ZERO) != jumps_on_zero)
        return true;
    size_t jump_count = cld_jump_count(machine->code, at);
    bool compares = at->opcode >= CLD_OP_IF_ICMPEQ && at->opcode < CLD_OP_GOTO;
    if (jump_count + cld_falls_through(at) > 1 &&
        (tested == CLD_VAGUE_ANSWER || (compares && other == CLD_VAGUE_ANSWER))) {
        machine->run->has_answer = machine->follows_answer = true;
        if (machine->run->steps)
            machine->run->steps[at->offset] = CLD_VAGUE_BRANCH;
    }
    for (size_t i = 0; i < jump_count; i++)
        go_to(machine, cld_jump_target(machine->code, at, i), false);
    /* Old code's subroutines are not followed. */
    machine->is_lost |= at->opcode == CLD_OP_JSR || at->opcode == CLD_OP_JSR_W;
    return !is_decided && cld_falls_through(at);
}

/* Likewise. */
static bool execute(struct machine *machine, const cld_instruction *at)
{
    cld_probe_run *run = machine->run;
    cld_frame *frame = &machine->frame;
    cld_operands storage;
    const cld_operands *operands = cld_operands_of(&storage, machine->file, at) ? &storage : NULL;
    cld_outcome outcome = outcome_of(machine, at, operands);
    /* A probe that nobody catches guards nothing: the program ends there. */
    bool fails = outcome.thrown && (machine->places[at->offset].missing ||
                                    is_caught(machine, at->offset, outcome.thrown));
    if (fails || outcome.is_answer)
        run->has_answer = machine->follows_answer = true;
    if (fails) {
        run->throws_answer |= !go_to_handlers(machine, at->offset, outcome.thrown);
        return false;
    }
    run->throws_answer |= at->opcode == CLD_OP_ATHROW && machine->follows_answer;
    /* Pushing a number, a string or a local cannot throw. */
    bool is_constant = at->opcode == CLD_OP_LDC || at->opcode == CLD_OP_LDC_W;
    if (at->opcode > CLD_OP_ALOAD ||
        (is_constant && machine->file->constants[at->operand].tag != CLD_TAG_STRING))
        go_to_handlers(machine, at->offset, "");
    if (at->opcode >= CLD_OP_IRETURN && at->opcode <= CLD_OP_RETURN)
        note_return(machine, at);
    uint8_t top = cld_frame_peek(frame, 0).sort, below = cld_frame_peek(frame, 1).sort;
    cld_frame_step(frame, machine->file, machine->code, at, operands);
    if (outcome.result >= CLD_VALUE_ZERO && frame->depth > 0)
        frame->stack[frame->depth - 1] = (cld_value){.sort = outcome.result};
    return branch(machine, at, top, below);
}

static void run_from(struct machine *machine, struct state *state)
{
    cld_frame *frame = &machine->frame;
    state->is_pending = false;
    frame->depth = state->depth;
    for (size_t i = 0; i < frame->local_count + frame->depth; i++)
        frame->locals[i] = (cld_value){.sort = state->sorts[i]};
    machine->field_value = state->field_value;
    machine->follows_answer = state->follows_answer;
    for (cld_instruction at = {.next = state->offset}; !machine->is_lost;) {
        /* A jump into the middle of an instruction would meet constants that nobody has checked. */
        machine->is_lost = !cld_probes_spend(machine->probes, 1) ||
                           !cld_instruction_at(&at, machine->code, at.next) ||
                           !machine->places[at.offset].is_start;
        if (machine->is_lost)
            return;
        if (machine->run->steps && !machine->run->steps[at.offset])
            machine->run->steps[at.offset] = CLD_EXECUTED;
        if (!execute(machine, &at))
            return;
        if (machine->states[at.next]) {
            go_to(machine, at.next, false);
            return;
        }
    }
}

static void survey_code(struct machine *machine)
{
    const cld_class_file *file = machine->file;
    cld_found method = machine->run->method;
    for (cld_instruction at = {0}; cld_instruction_at(&at, machine->code, at.next);)
        machine->places[at.offset].is_start = true;
    const cld_member *member = &file->members[method.member - method.owner->file.members];
    for (size_t i = 0; i < member->use_count; i++) {
        const cld_use *use = &file->uses[member->first_use + i];
        uint8_t caught = use->caught | machine->run->caught;
        if (!caught || use->kind >= CLD_USE_CATCH || use->offset >= machine->code->size)
            continue;
        cld_member_reference used =
            use->kind <= CLD_USE_INTERFACE
                ? cld_constant_member(file, use->constant)
                : (cld_member_reference){cld_constant_text(file, use->constant), "", "", false};
        if (!cld_probes_spend(machine->probes, text_effort(&used)))
            return;
        machine->places[use->offset].caught = caught;
        machine->places[use->offset].missing =
            caught & cld_what_is_missing(machine->probes->table, method.owner, use->kind,
                                         (cld_reference){used.owner, used.name, used.descriptor});
    }
}

/* For a method that is run for itself, and not for one caller. */
static void take_flags_as_answers(struct machine *machine)
{
    const cld_member *method = machine->run->method.member;
    size_t slot = !(method->access & CLD_ACC_STATIC);
    for (const char *rest = method->descriptor + 1;
         *rest && *rest != ')' && slot < machine->frame.local_count;) {
        if (*rest == 'Z')
            machine->frame.locals[slot].sort = CLD_VAGUE_ANSWER;
        cld_value ignored;
        slot += cld_read_type(&ignored, &rest);
    }
}

static void run_method(struct machine *machine)
{
    cld_probe_run *run = machine->run;
    survey_code(machine);
    for (size_t i = 0; i < run->argument_count && i < machine->frame.local_count; i++)
        machine->frame.locals[i] = run->arguments[i];
    if (!run->arguments && cld_notes_of(run->method)->is_given_answer)
        take_flags_as_answers(machine);
    machine->field_value = run->field_value;
    run->result = run->field_value = CLD_NO_VALUE;
    go_to(machine, 0, false);
    while (machine->pending && !machine->is_lost) {
        struct state *state = machine->pending;
        machine->pending = state->next_pending;
        run_from(machine, state);
    }
    if (run->has_answer && run->result == CLD_VALUE_UNKNOWN)
        run->result = CLD_VAGUE_ANSWER;
}

bool cld_probes_run(cld_probes *probes, cld_probe_run *run)
{
    cld_member_notes *notes = cld_notes_of(run->method);
    /* A method that is run for a field may be the one that reads it. */
    bool was_running = notes->is_running;
    if ((was_running && !run->field) || probes->call_depth >= MAX_CALL_DEPTH ||
        !cld_probes_spend(probes, 1))
        return false;
    const cld_class_file *file = cld_probes_open(probes, run->method.owner);
    if (!file)
        return false;
    const cld_code *code = &file->codes[run->method.member - run->method.owner->file.members];
    cld_probes_spend(probes, code->size);
    struct machine machine = {.probes = probes,
                              .run = run,
                              .file = file,
                              .code = code,
                              .states = cld_alloc_zeroed(code->size + 1, sizeof(struct state *)),
                              .places = cld_alloc_zeroed(code->size + 1, sizeof(struct place)),
                              .frame = cld_frame_new(code)};
    probes->call_depth++;
    notes->is_running = true;
    run_method(&machine);
    notes->is_running = was_running;
    probes->call_depth--;
    for (size_t i = 0; i < code->size; i++)
        free(machine.states[i]);
    free(machine.states);
    free(machine.places);
    cld_frame_free(&machine.frame);
    return !machine.is_lost;
}
