/* Which methods and fields a failing probe may affect. Only those are looked at closely. */
#include "loader/check/probes.h"

#include <string.h>

#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/format/descriptor.h"

/* In instructions, slots and bytes. Past either, code counts as executed. */
#define EFFORT_FOR_METHOD (8 * CLD_MIB)
#define EFFORT_FOR_CHECK (1024 * CLD_MIB)
#define OPEN_BYTES_KEPT CLD_MIB

enum {
    MAX_DEPTH = 16
};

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
                   open->file.method_count == type->file.method_count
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

bool cld_probes_is_absent(cld_probes *probes, const cld_class *from, const char *text)
{
    char *name = cld_internal_name(text + (*text == '/'));
    if (cld_ends_with(name, "/class"))
        name[strlen(name) - strlen("/class")] = '\0';
    /* A bare "Cart.class" is relative to some class's package. */
    bool is_absent = strchr(name, '/') && !cld_class_table_find(probes->table, from->loader, name);
    free(name);
    return is_absent;
}

bool cld_has_failing_probe(cld_probes *probes, cld_found method)
{
    for (size_t i = 0; i < method.member->use_count; i++) {
        const cld_mention *mention = cld_mentions_of(method) + i;
        if (mention->kind != CLD_USE_NAME &&
            !(mention->guarded && mention->kind == CLD_USE_LITERAL))
            continue;
        const char *name = cld_reference_at(&method.owner->file, mention->reference).type;
        if (cld_probes_is_absent(probes, method.owner, name))
            return true;
    }
    return false;
}

static bool reads_what_is_affected(cld_probes *probes, cld_found method)
{
    bool catches = false; /* The mentions of its handlers come first. */
    for (size_t i = 0; i < method.member->use_count; i++) {
        const cld_mention *mention = cld_mentions_of(method) + i;
        catches |= mention->kind == CLD_USE_CATCH;
        bool may_throw =
            catches && mention->kind >= CLD_USE_VIRTUAL && mention->kind <= CLD_USE_INTERFACE;
        if (!mention->may_tell && !may_throw)
            continue;
        cld_found found = cld_resolve_outside_jdk(probes->table, method.owner, mention);
        if (found.member && (mention->may_tell ? cld_probes_affect(probes, found)
                                               : cld_has_failing_probe(probes, found)))
            return true;
    }
    return false;
}

/* Only a field's own class is taken to write it. */
static bool writes(cld_found method, const cld_member *field)
{
    for (size_t i = 0; i < method.member->use_count; i++) {
        const cld_mention *mention = cld_mentions_of(method) + i;
        if (mention->kind != CLD_USE_PUT_FIELD && mention->kind != CLD_USE_PUT_STATIC)
            continue;
        cld_reference written = cld_reference_at(&method.owner->file, mention->reference);
        if (written.name == field->name && written.descriptor == field->descriptor &&
            written.type == method.owner->name)
            return true;
    }
    return false;
}

static bool has_affected_writer(cld_probes *probes, cld_found field)
{
    for (size_t i = 0; i < field.owner->file.method_count; i++) {
        cld_found method = {field.owner, cld_methods_of(field.owner) + i};
        if (!cld_probes_spend(probes, 1 + (size_t)method.member->use_count))
            return false;
        if (writes(method, field.member) && cld_probes_affect(probes, method))
            return true;
    }
    return false;
}

bool cld_probes_affect(cld_probes *probes, cld_found found)
{
    cld_member_notes *notes = cld_notes_of(found);
    bool is_cut_short = notes->is_being_traced || probes->depth >= MAX_DEPTH;
    if (notes->is_traced || is_cut_short) {
        probes->met_cycle |= !notes->is_traced;
        return notes->is_affected;
    }
    bool is_field = found.member < cld_methods_of(found.owner), met_cycle = probes->met_cycle;
    notes->is_being_traced = true;
    probes->met_cycle = false;
    probes->depth++;
    notes->is_affected =
        is_field ? has_affected_writer(probes, found)
                 : cld_has_failing_probe(probes, found) || reads_what_is_affected(probes, found);
    probes->depth--;
    notes->is_being_traced = false;
    /* A method that reads and writes a flag may yet turn out to be affected, and the flag too. */
    notes->is_traced = notes->is_affected || !is_field || !probes->met_cycle;
    probes->met_cycle |= met_cycle;
    return notes->is_affected;
}

static uint8_t find_field_value(cld_probes *probes, cld_found field)
{
    uint8_t value = CLD_NO_VALUE;
    bool has_initializer = false;
    for (size_t i = 0; i < field.owner->file.method_count; i++) {
        cld_found method = {field.owner, cld_methods_of(field.owner) + i};
        if (!writes(method, field.member))
            continue;
        bool is_initializer = !strcmp(
            method.member->name, field.member->access & CLD_ACC_STATIC ? "<clinit>" : "<init>");
        has_initializer |= is_initializer;
        cld_probe_run run = {.method = method,
                             .field = field.member,
                             .field_value = is_initializer ? CLD_VALUE_ZERO : CLD_NO_VALUE};
        if (!cld_probes_run(probes, &run))
            return CLD_VALUE_UNKNOWN;
        value = cld_either_value(value, run.field_value);
    }
    value = has_initializer ? value : cld_either_value(value, CLD_VALUE_ZERO);
    return value == CLD_VALUE_ZERO || value == CLD_VALUE_ONE ? value : CLD_VALUE_UNKNOWN;
}

cld_value_sort cld_probes_field_value(cld_probes *probes, cld_found field)
{
    cld_member_notes *notes = cld_notes_of(field);
    if (!notes->is_settled && cld_probes_affect(probes, field)) {
        notes->is_settled = true; /* Meanwhile it is unknown. */
        notes->value = find_field_value(probes, field);
    }
    return notes->value;
}

static void guard_what_is_not_executed(cld_found method, const cld_class_file *file,
                                       const bool *is_executed)
{
    size_t count;
    uint16_t *numbers = cld_number_references(&count, file);
    /* By reference, or by bootstrap method: the kinds of use that are executed without a guard. */
    uint32_t *kinds = cld_alloc_zeroed(UINT16_MAX + 1, sizeof *kinds);
    const cld_member *member = &file->members[method.member - method.owner->file.members];
    for (size_t i = 0; i < member->use_count; i++) {
        const cld_use *use = &file->uses[member->first_use + i];
        /* The verifier loads the type of a handler, whatever is executed. */
        if (use->kind == CLD_USE_CATCH || (is_executed[use->offset] && !use->guarded))
            kinds[use->kind == CLD_USE_BOOTSTRAP ? use->constant : numbers[use->constant]] |=
                1U << use->kind;
    }
    for (size_t i = 0; i < method.member->use_count; i++) {
        cld_mention *mention = cld_mentions_of(method) + i;
        mention->guarded |= !(kinds[mention->reference] & 1U << mention->kind);
    }
    free(kinds);
    free(numbers);
}

void cld_probes_guard(cld_probes *probes, cld_found method)
{
    size_t position = (size_t)(method.member - method.owner->file.members);
    cld_member_notes *notes = cld_notes_of(method);
    probes->effort_limit = CLD_MIN(probes->effort + EFFORT_FOR_METHOD, EFFORT_FOR_CHECK);
    if (notes->is_settled ||
        position >= (size_t)method.owner->file.field_count + method.owner->file.method_count)
        return;
    notes->is_settled = true;
    if (!cld_probes_affect(probes, method) || !cld_probes_spend(probes, 1))
        return;
    if (probes->open_bytes > OPEN_BYTES_KEPT)
        cld_probes_clear(probes);
    const cld_class_file *file = cld_probes_open(probes, method.owner);
    if (!file)
        return;
    size_t size = file->codes[position].size;
    cld_probe_run run = {.method = method, .is_executed = cld_alloc_zeroed(size + 1, sizeof(bool))};
    if (cld_probes_run(probes, &run) && cld_probes_spend(probes, file->use_count))
        guard_what_is_not_executed(method, file, run.is_executed);
    free(run.is_executed);
}
