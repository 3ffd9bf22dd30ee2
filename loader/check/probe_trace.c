/* Which methods and fields a failing probe may affect. Only those are looked at closely. */
#include <string.h>

#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/check/probe_parts.h"
#include "loader/format/descriptor.h"

enum {
    MAX_DEPTH = 16
};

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

bool cld_may_tell_of_probe(cld_probes *probes, const cld_class *from, const char *descriptor)
{
    static const char *const tellers[] = {"lang/Class;",    "lang/Boolean;",  "lang/reflect/",
                                          "lang/invoke/",   "util/Optional;", "net/URL;",
                                          "lang/Throwable;"};
    const char *end = strrchr(descriptor, ')'), *type = end ? end + 1 : descriptor;
    if (*type != 'L')
        return *type == 'Z';
    if (cld_starts_with(type, "Ljava/")) {
        for (size_t i = 0; i < CLD_COUNT_OF(tellers); i++)
            if (cld_starts_with(type + strlen("Ljava/"), tellers[i]))
                return true;
        return cld_ends_with(type, "Exception;") || cld_ends_with(type, "Error;");
    }
    char *name = cld_descriptor_next_class(&type);
    const cld_class *found = name ? cld_class_table_find(probes->table, from->loader, name) : NULL;
    free(name);
    return found && found->file.access & CLD_ACC_ENUM;
}

bool cld_has_failing_probe(cld_probes *probes, cld_found method, unsigned caught_by_caller)
{
    for (size_t i = 0; i < method.member->use_count; i++) {
        const cld_mention *mention = cld_mentions_of(method) + i;
        unsigned caught = mention->caught | caught_by_caller;
        if (mention->kind != CLD_USE_NAME && (!caught || mention->is_array))
            continue;
        cld_reference reference = cld_reference_at(&method.owner->file, mention->reference);
        if (mention->kind == CLD_USE_NAME
                ? cld_probes_is_absent(probes, method.owner, reference.type)
                : (caught &
                   cld_what_is_missing(probes->table, method.owner, mention->kind, reference)) != 0)
            return true;
    }
    return false;
}

cld_found cld_privileged_method(cld_class *type)
{
    if (!type || type->file.interfaces.count != 1 ||
        !cld_starts_with(type->file.interfaces.items[0], "java/security/Privileged"))
        return (cld_found){0};
    for (const cld_member *method = cld_methods_of(type);
         method < cld_methods_of(type) + type->file.method_count; method++)
        if (!strcmp(method->name, "run") && !(method->access & CLD_ACC_SYNTHETIC))
            return (cld_found){type, method};
    return (cld_found){0};
}

static bool is_affected(cld_probes *probes, cld_class *from, const cld_mention *mention,
                        bool catches)
{
    if (mention->kind == CLD_USE_BOOTSTRAP)
        return cld_probes_affect(probes, cld_bootstrap_of(from, mention->reference));
    cld_reference reference = cld_reference_at(&from->file, mention->reference);
    if (mention->kind == CLD_USE_NEW) {
        cld_found action = cld_privileged_method(cld_holder_of(probes->table, from, mention));
        return action.member && cld_probes_affect(probes, action);
    }
    if (mention->kind > CLD_USE_INTERFACE || mention->kind == CLD_USE_PUT_FIELD ||
        mention->kind == CLD_USE_PUT_STATIC)
        return false;
    bool may_tell = cld_may_tell_of_probe(probes, from, reference.descriptor);
    bool may_throw = catches && mention->kind >= CLD_USE_VIRTUAL;
    if (!may_tell && !may_throw)
        return false;
    cld_found found = cld_resolve_outside_jdk(probes->table, from, mention);
    return found.member && ((may_tell && cld_probes_affect(probes, found)) ||
                            (may_throw && cld_has_failing_probe(probes, found, mention->caught)));
}

static bool reads_what_is_affected(cld_probes *probes, cld_found method)
{
    bool catches = false; /* The mentions of its handlers come first. */
    for (size_t i = 0; i < method.member->use_count; i++) {
        const cld_mention *mention = cld_mentions_of(method) + i;
        catches |= mention->kind == CLD_USE_CATCH;
        if (is_affected(probes, method.owner, mention, catches))
            return true;
    }
    return false;
}

bool cld_writes_field(cld_found method, const cld_member *field)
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
        if (cld_writes_field(method, field.member) && cld_probes_affect(probes, method))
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
                 : cld_has_failing_probe(probes, found, 0) || reads_what_is_affected(probes, found);
    probes->depth--;
    notes->is_being_traced = false;
    /* A method that reads and writes a flag may yet turn out to be affected, and the flag too. */
    notes->is_traced = notes->is_affected || !is_field || !probes->met_cycle;
    probes->met_cycle |= met_cycle;
    return notes->is_affected;
}
