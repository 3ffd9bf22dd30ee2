/*
 * Whether what a class's code takes for granted about other classes still holds (JVM specification,
 * 4.10.1). A JVM verifies all of a class's methods when it links the class, whichever of them run.
 */
#include "loader/base/memory.h"
#include "loader/check/checker.h"

static void report_missing(cld_checker *checker, const cld_site *site, const char *name)
{
    json_t *finding = cld_report_missing_class(checker, site, name);
    if (finding)
        cld_finding_set(finding, "message",
                        "the class %s is missing, which keeps %s from being verified",
                        cld_name_of(checker, name), cld_name_of(checker, site->from->name));
}

json_t *cld_report_lost_supertype(cld_checker *checker, const cld_site *site,
                                  const cld_class *value, const cld_class *wanted)
{
    const char *target = cld_name_of(checker, value->name);
    const char *group = cld_scratch_text(checker, cld_format("%s %s", value->name, wanted->name));
    json_t *finding = cld_findings_add(
        &checker->findings, (cld_fault){CLD_SUPERTYPE_CHANGE, site->reach, target, group,
                                        site->from->source, site->from, site->method, NULL});
    if (!finding)
        return NULL;
    if (cld_is_interface(wanted))
        cld_finding_set(finding, "error", "IncompatibleClassChangeError");
    cld_finding_set(finding, "message", "%s in %s does not %s %s, but is used as one", target,
                    value->origin,
                    cld_is_interface(wanted) && !cld_is_interface(value) ? "implement" : "extend",
                    cld_name_of(checker, wanted->name));
    cld_cure_by_matching(finding, site, value->source == site->from->source ? wanted : value);
    return finding;
}

/* How surely an interface that `value` lacks is called, on whatever object. */
static cld_reach reach_of_calls(const cld_class *value, const cld_class *wanted)
{
    cld_reach level = CLD_UNREACHED;
    for (size_t i = 0; i < wanted->supertype_count; i++) {
        const cld_class *interface = wanted->supertypes[i];
        if (!cld_is_interface(interface) || cld_is_subtype(value, interface))
            continue;
        bool is_callback = interface->is_jdk && interface->file.method_count > 0;
        level = CLD_MAX(level, is_callback ? CLD_REACHED : (cld_reach)interface->invoked);
    }
    return level;
}

/*
 * The verifier lets any object pass for an interface, and only a call finds out. Compilers rely on
 * that: where paths join, they may name a common superclass of the classes that do implement it.
 */
static void check_interface(cld_checker *checker, const cld_site *site, const cld_class *value,
                            const cld_class *wanted)
{
    if (!value || !value->is_complete || !value->instances || cld_is_subtype(value, wanted))
        return;
    cld_reach made = CLD_UNREACHED;
    for (const cld_instance *instance = value->instances; instance; instance = instance->next) {
        if (!instance->type->is_complete || cld_is_subtype(instance->type, wanted))
            return;
        made = CLD_MAX(made, (cld_reach)instance->type->instantiated);
    }
    cld_reach passed = site->from->runs[site->method - site->from->file.members];
    cld_reach called = reach_of_calls(value, wanted);
    cld_report_lost_supertype(
        checker, &(cld_site){site->from, site->method, CLD_MIN(CLD_MIN(made, passed), called)},
        value, wanted);
}

static void check_assignment(cld_checker *checker, const cld_site *site, const cld_demand *demand)
{
    cld_class *from = site->from;
    const char *value_name = from->file.texts + demand->value;
    const char *wanted_name = from->file.texts + demand->target;
    const cld_class *wanted = cld_class_table_target(&checker->table, from, wanted_name);
    if (!wanted)
        report_missing(checker, site, wanted_name);
    /* A class that is unsound, or lacks a supertype, has a finding of its own. */
    if (!wanted || wanted->condition != CLD_SOUND)
        return;
    const cld_class *value = cld_class_table_target(&checker->table, from, value_name);
    if (cld_is_interface(wanted))
        check_interface(checker, site, value, wanted);
    else if (!value)
        report_missing(checker, site, value_name);
    else if (value->is_complete && !cld_is_subtype(value, wanted))
        cld_report_lost_supertype(checker, site, value, wanted);
}

json_t *cld_report_protected(cld_checker *checker, const cld_site *site, cld_found found,
                             const cld_class *receiver)
{
    json_t *finding =
        cld_fault_at(checker, site, CLD_ACCESS_CHANGE, found.owner->name, found.member);
    if (!finding)
        return NULL;
    cld_finding_set(finding, "message", "%s in %s is protected, but is used on a %s, not on a %s",
                    cld_signature_of(checker, found.owner, found.member), found.owner->origin,
                    cld_name_of(checker, receiver->name), cld_name_of(checker, site->from->name));
    cld_cure_access(finding, site, found.owner);
    return finding;
}

/* A protected member of a superclass in another package may be used only on one's own kind. */
static void check_receiver(cld_checker *checker, const cld_site *site, const cld_demand *demand)
{
    cld_class *from = site->from, *holder = from->super;
    cld_reference reference = cld_reference_at(&from->file, demand->target);
    while (holder && holder->name != reference.type)
        holder = holder->super;
    if (!holder || cld_is_interface(from))
        return;
    const cld_member key = {.name = reference.name, .descriptor = reference.descriptor};
    cld_found found =
        *key.descriptor == '(' ? cld_resolve_method(holder, &key) : cld_resolve_field(holder, &key);
    if (!found.member ||
        (found.member->access & (CLD_ACC_PROTECTED | CLD_ACC_STATIC)) != CLD_ACC_PROTECTED ||
        cld_in_same_runtime_package(from, found.owner))
        return;
    const cld_class *value =
        cld_class_table_target(&checker->table, from, from->file.texts + demand->value);
    if (!value || !value->is_complete || cld_is_subtype(value, from))
        return;
    json_t *finding = cld_report_protected(checker, site, found, value);
    if (finding)
        cld_finding_set(finding, "error", "VerifyError");
}

void cld_check_verification(cld_checker *checker, cld_class *type)
{
    for (size_t i = 0; i < type->file.demand_count; i++) {
        const cld_demand *demand = &type->file.demands[i];
        const cld_site site = {type, cld_methods_of(type) + demand->method, type->verified};
        if (demand->kind == CLD_FLOW_ASSIGNED)
            check_assignment(checker, &site, demand);
        else if (demand->kind == CLD_FLOW_RECEIVER)
            check_receiver(checker, &site, demand);
        cld_list_clear(&checker->scratch);
    }
}
