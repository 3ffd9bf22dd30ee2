/*
 * Which services a program asks ServiceLoader for: those whose literal it passes, also by helpers.
 */
#include <string.h>

#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/check/checker.h"

enum {
    MAX_HELPERS = 6
};

static bool is_load(cld_reference called)
{
    return cld_starts_with(called.name, "load") && !strcmp(called.type, "java/util/ServiceLoader");
}

static bool passes_literal(cld_found method, size_t reference)
{
    const cld_outline *file = &method.owner->file;
    for (size_t i = 0; i < file->demand_count; i++)
        if (file->demands[i].kind == CLD_FLOW_LITERAL && file->demands[i].target == reference &&
            cld_methods_of(method.owner) + file->demands[i].method == method.member)
            return true;
    return false;
}

static bool loads_argument(cld_class_table *table, cld_class *from, cld_reference called,
                           unsigned depth);

/* Whether it loads a service that it does not name itself. */
static bool loads_any(cld_class_table *table, cld_found method, unsigned depth)
{
    for (size_t i = 0; i < method.member->use_count; i++) {
        const cld_mention *mention = cld_mentions_of(method) + i;
        if (mention->kind >= CLD_USE_VIRTUAL && mention->kind <= CLD_USE_INTERFACE &&
            loads_argument(table, method.owner,
                           cld_reference_at(&method.owner->file, mention->reference), depth + 1) &&
            !passes_literal(method, mention->reference))
            return true;
    }
    return false;
}

static bool loads_argument(cld_class_table *table, cld_class *from, cld_reference called,
                           unsigned depth)
{
    const char *parameter = strstr(called.descriptor, "Ljava/lang/Class;");
    if (!parameter || !strchr(parameter, ')') || depth > MAX_HELPERS)
        return false;
    cld_class *holder = cld_class_table_target(table, from, called.type);
    if (!holder || holder->is_jdk)
        return is_load(called);
    cld_found helper = cld_resolve_method(
        holder, &(cld_member){.name = called.name, .descriptor = called.descriptor});
    if (!helper.member)
        return false;
    cld_member_notes *notes = cld_notes_of(helper);
    if (!notes->is_searched_for_loads) {
        notes->is_searched_for_loads = true;
        bool loads = loads_any(table, helper, depth);
        /* A constructor may keep the class for any of the object's methods. */
        for (size_t i = 0; *called.name == '<' && !loads && i < holder->file.method_count; i++)
            loads = !(cld_methods_of(holder)[i].access & CLD_ACC_STATIC) &&
                    loads_any(table, (cld_found){holder, cld_methods_of(holder) + i}, depth);
        notes->loads_argument = loads;
    }
    return notes->loads_argument;
}

/* How surely the method calls or reads it. */
static cld_reach reach_of_member(cld_found method, size_t reference)
{
    cld_reach level = CLD_UNREACHED;
    for (size_t i = 0; i < method.member->use_count; i++) {
        const cld_mention *mention = cld_mentions_of(method) + i;
        if (mention->kind <= CLD_USE_INTERFACE && mention->kind != CLD_USE_PUT_FIELD &&
            mention->kind != CLD_USE_PUT_STATIC && mention->reference == reference)
            level = CLD_MAX(level, cld_reach_of_mention(method, mention));
    }
    return level;
}

/* How surely a method of the class reads this field of its own, and loads a service. */
static cld_reach reach_of_loads_from(cld_class_table *table, cld_class *type, size_t field)
{
    cld_reach level = CLD_UNREACHED;
    for (size_t i = 0; i < type->file.method_count; i++) {
        cld_found method = {type, cld_methods_of(type) + i};
        cld_reach read = reach_of_member(method, field);
        if (read > level && loads_any(table, method, 0))
            level = read;
    }
    return level;
}

void cld_find_service_loads(cld_checker *checker, cld_class *type)
{
    cld_class_table *table = &checker->table;
    for (size_t i = 0; type->loaded && i < type->file.demand_count; i++) {
        const cld_demand *demand = &type->file.demands[i];
        if (demand->kind != CLD_FLOW_LITERAL)
            continue;
        cld_reference taker = cld_reference_at(&type->file, demand->target);
        cld_reach level = CLD_UNREACHED;
        if (strcmp(taker.descriptor, "Ljava/lang/Class;") == 0)
            level = reach_of_loads_from(table, type, demand->target);
        else if (loads_argument(table, type, taker, 0))
            level = reach_of_member((cld_found){type, cld_methods_of(type) + demand->method},
                                    demand->target);
        cld_class *service =
            level ? cld_class_table_target(table, type, type->file.texts + demand->value) : NULL;
        if (service && service->asked_as_service < level)
            service->asked_as_service = (uint8_t)level;
    }
}

void cld_check_service_loads(cld_checker *checker, cld_class *type)
{
    const cld_module *module = cld_module_of(type->source);
    for (size_t i = 0; module && !module->is_automatic && i < type->file.demand_count; i++) {
        const cld_demand *demand = &type->file.demands[i];
        const char *name = type->file.texts + demand->value;
        /* A helper may be in another module, and may add the use by itself. */
        if (demand->kind != CLD_FLOW_LITERAL ||
            !is_load(cld_reference_at(&type->file, demand->target)) ||
            cld_list_contains(&module->info.uses, name))
            continue;
        cld_found method = {type, cld_methods_of(type) + demand->method};
        const cld_site site = {type, method.member, reach_of_member(method, demand->target)};
        json_t *finding = cld_fault_at(checker, &site, CLD_MODULE_ACCESS, name, NULL);
        if (!finding)
            continue;
        cld_finding_set(finding, "error", "ServiceConfigurationError");
        cld_finding_set(finding, "message", "the module %s loads the service %s without \"uses\"",
                        module->info.name, cld_name_of(checker, name));
        cld_finding_set(finding, "cure", "add \"uses %s\" to its descriptor",
                        cld_name_of(checker, name));
    }
}
