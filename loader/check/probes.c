/* Runs the methods that a failing probe affects, within a budget, and guards what they skip. */
#include <string.h>

#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/check/probe_parts.h"

/* In instructions, slots and bytes. Past either, code counts as executed. */
#define EFFORT_FOR_METHOD (8 * CLD_MIB)
#define EFFORT_FOR_CHECK (1024 * CLD_MIB)
#define OPEN_BYTES_KEPT CLD_MIB

struct cld_open_class {
    const cld_class *type;
    cld_bytes *bytes;
    cld_class_file file;
    struct cld_open_class *next;
};

bool cld_probes_spend(cld_probes *probes, size_t effort)
{
    probes->effort += effort;
    return probes->effort < probes->effort_limit;
}

const cld_class_file *cld_probes_open(cld_probes *probes, const cld_class *type)
{
    struct cld_open_class *open = probes->open;
    while (open && open->type != type)
        open = open->next;
    if (!open) {
        cld_error ignored;
        open = cld_alloc_zeroed(1, sizeof *open);
        *open = (struct cld_open_class){.type = type, .next = probes->open};
        probes->open = open;
        cld_class_table_read(&open->file, &open->bytes, probes->table, type, &ignored);
        size_t size = open->bytes ? open->bytes->size : 0;
        probes->open_bytes += size;
        cld_probes_spend(probes, size);
    }
    /* A file that was changed on disk meanwhile is of no use. */
    return open->file.codes && open->file.field_count == type->file.field_count &&
                   open->file.method_count == type->file.method_count &&
                   open->file.member_count == type->file.member_count
               ? &open->file
               : NULL;
}

void cld_probes_clear(cld_probes *probes)
{
    while (probes->open) {
        struct cld_open_class *open = probes->open;
        probes->open = open->next;
        cld_class_file_clear(&open->file);
        cld_bytes_release(&open->bytes);
        free(open);
    }
    probes->open_bytes = 0;
}

static uint8_t find_field_value(cld_probes *probes, cld_found field)
{
    uint8_t value = CLD_NO_VALUE;
    bool has_initializer = false;
    for (size_t i = 0; i < field.owner->file.method_count; i++) {
        cld_found method = {field.owner, cld_methods_of(field.owner) + i};
        if (!cld_writes_field(method, field.member))
            continue;
        bool is_initializer = !strcmp(
            method.member->name, field.member->access & CLD_ACC_STATIC ? "<clinit>" : "<init>");
        has_initializer |= is_initializer;
        cld_probe_run run = {.method = method,
                             .field = field.member,
                             .field_value = is_initializer ? CLD_VALUE_ZERO : CLD_NO_VALUE};
        if (!cld_probes_run(probes, &run))
            return CLD_VALUE_UNKNOWN;
        /* What is not a boolean, such as Boolean.FALSE or an exception, may stand for one. */
        bool is_vague = run.has_answer && run.field_value == CLD_VALUE_UNKNOWN &&
                        *field.member->descriptor != 'Z';
        value = cld_either_value(value, is_vague ? CLD_VAGUE_ANSWER : run.field_value);
    }
    value = has_initializer ? value : cld_either_value(value, CLD_VALUE_ZERO);
    return value == CLD_NO_VALUE ? CLD_VALUE_UNKNOWN : value;
}

uint8_t cld_probes_field_value(cld_probes *probes, cld_found field)
{
    cld_member_notes *notes = cld_notes_of(field);
    if (!notes->is_settled && cld_probes_affect(probes, field)) {
        notes->is_settled = true; /* Meanwhile it is unknown. */
        notes->value = find_field_value(probes, field);
    }
    return notes->value;
}

static void guard_what_is_not_executed(cld_found method, const cld_class_file *file,
                                       const uint8_t *steps)
{
    size_t count;
    uint16_t *numbers = cld_number_references(&count, file);
    size_t limit = CLD_MAX(count, file->member_count);
    /* By reference or bootstrap method, and by whether in a try block: the kinds that are executed.
     */
    uint32_t(*kinds)[2] = cld_alloc_zeroed(limit, sizeof *kinds);
    const cld_member *member = &file->members[method.member - method.owner->file.members];
    for (size_t i = 0; i < member->use_count; i++) {
        const cld_use *use = &file->uses[member->first_use + i];
        size_t reference = use->kind == CLD_USE_BOOTSTRAP ? use->constant : numbers[use->constant];
        /* The verifier loads the type of a handler, whatever is executed. */
        if (use->kind == CLD_USE_CATCH || steps[use->offset])
            kinds[reference][use->caught != 0] |= 1U << use->kind;
    }
    for (size_t i = 0; i < method.member->use_count; i++) {
        cld_mention *mention = cld_mentions_of(method) + i;
        if (mention->reference >= limit ||
            !(kinds[mention->reference][mention->caught != 0] & 1U << mention->kind))
            mention->caught = CLD_ANY_FAILURE;
    }
    free(kinds);
    free(numbers);
}

void cld_probes_guard(cld_probes *probes, cld_found method)
{
    size_t position = (size_t)(method.member - method.owner->file.members);
    cld_member_notes *notes = cld_notes_of(method);
    probes->effort_limit = CLD_MIN(probes->effort + EFFORT_FOR_METHOD, EFFORT_FOR_CHECK);
    if (notes->is_settled || cld_is_bootstrap(method))
        return;
    notes->is_settled = true;
    if (!cld_probes_affect(probes, method) || !cld_probes_spend(probes, 1))
        return;
    if (probes->open_bytes > OPEN_BYTES_KEPT)
        cld_probes_clear(probes);
    const cld_class_file *file = cld_probes_open(probes, method.owner);
    if (!file)
        return;
    const cld_code *code = &file->codes[position];
    cld_probe_run run = {.method = method, .steps = cld_alloc_zeroed(code->size + 1, 1)};
    if (cld_probes_run(probes, &run) &&
        cld_probes_spend(probes, file->use_count + file->member_count)) {
        cld_drop_one_sided_steps(probes, code, run.steps);
        guard_what_is_not_executed(method, file, run.steps);
    }
    free(run.steps);
}
