/* Whether the class that a JVM makes for a lambda still implements its interface. */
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

void cld_check_lambda(cld_checker *checker, const cld_site *site, cld_reference call_site)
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
    for (size_t i = 0; i < type->supertype_count; i++)
        for (size_t j = 0; j < type->supertypes[i]->file.method_count; j++) {
            cld_found method = {type->supertypes[i], cld_methods_of(type->supertypes[i]) + j};
            if (is_left_abstract(type, method, call_site))
                check_method(checker, site, method);
        }
}
