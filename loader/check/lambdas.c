/*
 * Whether a JVM can still make the class for a lambda or a method reference: it must implement its
 * interface, and the method behind it must take its arguments.
 */
#include <string.h>

#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/check/checker.h"
#include "loader/format/descriptor.h"

static bool is_left_abstract(cld_class *interface, cld_found method, cld_reference lambda)
{
    const cld_member *member = method.member;
    if (!(member->access & CLD_ACC_ABSTRACT) ||
        (member->name == lambda.name && cld_starts_with(member->descriptor, lambda.type)))
        return false;
    /* An interface may declare Object's methods again, as Comparator does. */
    const cld_member *inherited =
        interface->super ? cld_declared_method(interface->super, member) : NULL;
    if (inherited && inherited->access & CLD_ACC_PUBLIC)
        return false;
    bool is_ambiguous;
    const cld_member *selected = cld_select_method(interface, method, &is_ambiguous).member;
    return !selected || selected->access & CLD_ACC_ABSTRACT;
}

static void check_method(cld_checker *checker, const cld_site *site, cld_found method)
{
    cld_reach called = method.owner->is_called[method.member - method.owner->file.members];
    json_t *finding =
        cld_fault_at(checker, &(cld_site){site->from, site->method, CLD_MIN(site->reach, called)},
                     CLD_ABSTRACT_METHOD, method.owner->name, method.member);
    if (finding) {
        cld_finding_set(finding, "message", "a lambda does not implement %s",
                        cld_signature_of(checker, method.owner, method.member));
        cld_cure_by_matching(finding, site, method.owner);
    }
}

static void report_class(cld_checker *checker, const cld_site *site, const cld_class *type)
{
    json_t *finding = cld_fault_at(checker, site, CLD_INTERFACE_CHANGE, type->name, NULL);
    if (finding) {
        cld_finding_set(finding, "error", "LambdaConversionException");
        cld_finding_set(finding, "message", "%s in %s is a class, and cannot be a lambda's type",
                        cld_name_of(checker, type->name), type->origin);
        cld_cure_by_matching(finding, site, type);
    }
}

static void report_sealed(cld_checker *checker, const cld_site *site, const cld_class *type)
{
    json_t *finding = cld_fault_at(checker, site, CLD_FINAL_CHANGE, type->name, NULL);
    if (finding) {
        cld_finding_set(finding, "message", "%s in %s is sealed, and cannot be a lambda's type",
                        cld_name_of(checker, type->name), type->origin);
        cld_cure_by_matching(finding, site, type);
    }
}

static void check_interface(cld_checker *checker, const cld_site *site, cld_reference call_site)
{
    const char *result = strrchr(call_site.descriptor, ')');
    char *name = result ? cld_descriptor_next_class(&result) : NULL;
    cld_class *type = name ? cld_class_table_find(&checker->table, site->from->loader, name) : NULL;
    free(name);
    if (!type || !type->is_complete)
        return;
    if (!cld_is_interface(type)) {
        report_class(checker, site, type);
        return;
    }
    if (type->file.permitted.count > 0)
        report_sealed(checker, site, type);
    for (size_t i = 0; i < type->supertype_count; i++)
        for (size_t j = 0; j < type->supertypes[i]->file.method_count; j++) {
            cld_found method = {type->supertypes[i], cld_methods_of(type->supertypes[i]) + j};
            if (is_left_abstract(type, method, call_site))
                check_method(checker, site, method);
        }
}

/* NULL also for one that has a finding of its own. */
static cld_class *class_of(cld_checker *checker, const cld_site *site, cld_value value)
{
    if (value.sort != CLD_VALUE_OBJECT)
        return NULL;
    char *name = cld_must(strndup(value.name, value.length));
    cld_class *type = cld_class_table_find(&checker->table, site->from->loader, name);
    free(name);
    return type && type->is_complete ? type : NULL;
}

/* Here, unlike in the verifier, an interface is as strict as a class. */
static void check_argument(cld_checker *checker, const cld_site *site, cld_value given,
                           cld_value taken)
{
    if (given.sort != CLD_VALUE_OBJECT || taken.sort != CLD_VALUE_OBJECT ||
        given.dimensions != taken.dimensions || cld_same_class(given, taken))
        return;
    const cld_class *value = class_of(checker, site, given);
    const cld_class *wanted = class_of(checker, site, taken);
    json_t *finding = value && wanted && !cld_is_subtype(value, wanted)
                          ? cld_report_lost_supertype(checker, site, value, wanted)
                          : NULL;
    if (finding)
        cld_finding_set(finding, "error", "LambdaConversionException");
}

/* The handle of another package's protected method takes only the referrer's own kind. */
static void check_receiver(cld_checker *checker, const cld_site *site, const cld_mention *handle,
                           cld_value receiver)
{
    cld_found found = cld_resolve_outside_jdk(&checker->table, site->from, handle);
    if (!found.member || !(found.member->access & CLD_ACC_PROTECTED) ||
        !cld_is_subtype(site->from, found.owner) ||
        cld_in_same_runtime_package(site->from, found.owner))
        return;
    const cld_class *value = class_of(checker, site, receiver);
    json_t *finding = value && !cld_is_subtype(value, site->from)
                          ? cld_report_protected(checker, site, found, value)
                          : NULL;
    if (finding && *found.member->name != '<')
        cld_finding_set(finding, "error", "LambdaConversionException");
}

/* False at the end of the parameters. */
static bool next_parameter(cld_value *out, const char **descriptor)
{
    *descriptor += **descriptor == '(';
    if (!**descriptor || **descriptor == ')')
        return false;
    cld_read_type(out, descriptor);
    return true;
}

/* The method gets the values that the call site captures, and then those that each call passes. */
static void check_arguments(cld_checker *checker, const cld_site *site, const cld_mention *handle,
                            const char *captured, const char *passed)
{
    cld_reference method = cld_reference_at(&site->from->file, handle->reference);
    cld_value given, taken = cld_object_named(method.type);
    bool is_receiver = *method.name != '<' && handle->kind != CLD_USE_STATIC;
    if (*method.name == '<')
        check_receiver(checker, site, handle, taken);
    for (size_t i = 0; i < CLD_MAX_ARGUMENTS; i++, is_receiver = false) {
        if ((!next_parameter(&given, &captured) && !next_parameter(&given, &passed)) ||
            (!is_receiver && !next_parameter(&taken, &method.descriptor)))
            return;
        check_argument(checker, site, given, taken);
        if (is_receiver)
            check_receiver(checker, site, handle, given);
    }
}

void cld_check_lambda(cld_checker *checker, const cld_site *site, const cld_mention *mention)
{
    const cld_outline *file = &site->from->file;
    cld_reference call_site = cld_reference_at(file, mention->reference);
    check_interface(checker, site, call_site);

    /*
     * A call site follows the mention of its bootstrap method. That mentions the factory, the
     * erased type, the method's handle, and then the type with generics filled in, unless it is the
     * same.
     */
    cld_found bootstrap = cld_bootstrap_of(site->from, mention[-1].reference);
    const cld_mention *erased = cld_mentions_of(bootstrap) + 1, *handle = erased + 1;
    const cld_mention *end = cld_mentions_of(bootstrap) + bootstrap.member->use_count;
    handle += handle < end && handle->kind == CLD_USE_NEW;
    if (handle >= end || handle->kind < CLD_USE_VIRTUAL || handle->kind > CLD_USE_INTERFACE ||
        handle->is_array)
        return;
    const cld_mention *type =
        handle + 1 < end && handle[1].kind == CLD_USE_DESCRIPTOR ? handle + 1 : erased;
    check_arguments(checker, site, handle, call_site.descriptor,
                    cld_reference_at(file, type->reference).descriptor);
}
