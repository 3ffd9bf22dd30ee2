/* Whether a class could be defined and prepared (JVM specification, 5.3.5 and 5.4.2). */
#include "loader/base/memory.h"
#include "loader/check/checker.h"

enum {
    PREVIEW_MINOR = 0xffff,
    FIRST_JAVA_WITHOUT_VERIFY_ERROR = 16,
};

/* These tend to affect a whole jar, and so make one finding for it. */
static json_t *add_for_source(cld_checker *checker, const cld_class *type, cld_finding_kind kind)
{
    return cld_findings_add(&checker->findings,
                            (cld_fault){kind, type->loaded, cld_name_of(checker, type->name), "",
                                        type->source, .from = type});
}

static bool check_version(cld_checker *checker, const cld_class *type)
{
    int java = type->file.major - CLD_MAJOR_OFFSET, target = (int)checker->table.java;
    bool is_stale_preview = type->file.minor == PREVIEW_MINOR && java >= 12 && java < target;
    if (!target || (java <= target && !is_stale_preview))
        return true;
    json_t *finding = add_for_source(checker, type, CLD_TOO_NEW);
    if (finding) {
        cld_finding_set(finding, "message", "%s is compiled for %sJava %d, and the target is %d",
                        cld_name_of(checker, type->name), is_stale_preview ? "a preview of " : "",
                        java, target);
        cld_finding_set(finding, "cure", "run on Java %d, or use a build made with --release %d",
                        java, target);
    }
    return false;
}

static void report_unsound(cld_checker *checker, const cld_class *type)
{
    bool is_misnamed = type->condition == CLD_MISNAMED;
    json_t *finding =
        add_for_source(checker, type, is_misnamed ? CLD_WRONG_PATH : CLD_MALFORMED_CLASS);
    if (finding && is_misnamed) {
        cld_finding_set(finding, "message", "%s.class holds the class %s", type->name,
                        cld_name_of(checker, type->file.name));
        cld_finding_set(finding, "cure", "put it at %s.class, from the root of the jar",
                        type->file.name);
    } else if (finding) {
        cld_finding_set(finding, "message", "%s.class is malformed: %s", type->name, type->fault);
        cld_finding_set(finding, "cure", "build %s again", type->origin);
    }
}

/* Returns the finding, if there is one to word further. */
static json_t *report_supertype(cld_checker *checker, const cld_site *site, cld_finding_kind kind,
                                const cld_class *supertype, const cld_member *method,
                                const char *fault)
{
    json_t *finding = cld_fault_at(checker, site, kind, supertype->name, method);
    if (finding) {
        cld_finding_set(finding, "message", "%s %s %s in %s",
                        cld_name_of(checker, site->from->name), fault,
                        method ? cld_signature_of(checker, supertype, method)
                               : cld_name_of(checker, supertype->name),
                        supertype->origin);
        cld_cure_by_matching(finding, site, supertype);
    }
    return finding;
}

static void report_final(cld_checker *checker, const cld_site *site, const cld_class *supertype,
                         const cld_member *method)
{
    json_t *finding =
        report_supertype(checker, site, CLD_FINAL_CHANGE, supertype, method,
                         method ? "overrides the final method" : "extends the final class");
    if (finding && checker->table.java && checker->table.java < FIRST_JAVA_WITHOUT_VERIFY_ERROR)
        cld_finding_set(finding, "error", "VerifyError");
}

static bool permits(const cld_class *sealed, const cld_class *type)
{
    return sealed->file.permitted.count == 0 ||
           (cld_names_contain(sealed->file.permitted, type->name) &&
            sealed->loader == type->loader);
}

static void check_supertype(cld_checker *checker, const cld_site *site, const char *name,
                            bool is_interface)
{
    const cld_class *supertype = cld_check_class_reference(
        checker, site, name, cld_class_table_target(&checker->table, site->from, name));
    if (!supertype)
        return;
    if (cld_is_interface(supertype) != is_interface)
        report_supertype(checker, site, CLD_INTERFACE_CHANGE, supertype, NULL,
                         is_interface ? "implements the class" : "extends the interface");
    else if (supertype->file.access & CLD_ACC_FINAL)
        report_final(checker, site, supertype, NULL);
    else if (!permits(supertype, site->from))
        report_supertype(checker, site, CLD_FINAL_CHANGE, supertype, NULL,
                         "is not permitted by the sealed");
}

static void check_overriding(cld_checker *checker, cld_class *type, const cld_member *method)
{
    const cld_site site = {type, method, type->loaded};
    for (size_t i = 1; i < type->supertype_count; i++) {
        cld_class *supertype = type->supertypes[i];
        if (cld_is_interface(supertype) && (supertype->is_jdk || supertype->loader == type->loader))
            continue;
        cld_found above = {supertype, cld_declared_method(supertype, method)};
        if (!above.member || !cld_is_virtual(above.member) || !cld_can_override(type, above))
            continue;
        if (above.member->access & CLD_ACC_FINAL)
            report_final(checker, &site, supertype, above.member);
        cld_check_loader_constraints(checker, &(cld_site){type, method, type->initialized}, above);
    }
}

/* A class that leaves a method out still works until that method is called on it. */
static void check_implementation(cld_checker *checker, cld_class *type, cld_found method)
{
    bool is_ambiguous;
    const cld_member *selected = cld_select_method(type, method, &is_ambiguous).member;
    cld_finding_kind kind = CLD_ABSTRACT_METHOD;
    const char *fault = "does not implement";
    if (is_ambiguous) {
        kind = CLD_DEFAULT_CONFLICT;
        fault = "inherits several defaults for";
    } else if (selected && !(selected->access & CLD_ACC_ABSTRACT)) {
        if (selected->access & CLD_ACC_PUBLIC || !cld_is_interface(method.owner))
            return;
        kind = CLD_ACCESS_CHANGE;
        fault = "has a method that is not public for";
    }
    cld_reach called = method.owner->is_called[method.member - method.owner->file.members];
    const char *target = cld_scratch_text(
        checker, cld_format("%s.%s", cld_name_of(checker, type->name), method.member->name));
    const cld_site site = {type, NULL, CLD_MIN(called, (cld_reach)type->instantiated)};
    json_t *finding = cld_findings_add(&checker->findings,
                                       (cld_fault){kind, site.reach, target, method.owner->name,
                                                   type->source, type, NULL, method.member->name});
    if (!finding)
        return;
    cld_finding_set(finding, "message", "%s %s %s", cld_name_of(checker, type->name), fault,
                    cld_signature_of(checker, method.owner, method.member));
    cld_cure_by_matching(finding, &site, method.owner);
}

static void check_methods(cld_checker *checker, cld_class *type)
{
    for (size_t i = 0; i < type->file.method_count; i++)
        if (cld_is_virtual(cld_methods_of(type) + i))
            check_overriding(checker, type, cld_methods_of(type) + i);
    if (!type->is_complete || type->file.access & (CLD_ACC_ABSTRACT | CLD_ACC_INTERFACE))
        return;
    for (size_t i = 1; i < type->supertype_count; i++) {
        cld_class *supertype = type->supertypes[i];
        for (size_t j = 0; j < supertype->file.method_count; j++) {
            const cld_member *method = cld_methods_of(supertype) + j;
            if (cld_is_virtual(method) &&
                (method->access & CLD_ACC_ABSTRACT || cld_is_interface(supertype)))
                check_implementation(checker, type, (cld_found){supertype, method});
        }
    }
}

void cld_check_declaration(cld_checker *checker, cld_class *type)
{
    if (check_version(checker, type) && type->condition != CLD_SOUND &&
        type->condition != CLD_OPAQUE)
        report_unsound(checker, type);
    if (type->condition != CLD_SOUND)
        return;
    const cld_site site = {type, NULL, type->loaded};
    json_t *finding = type->is_circular
                          ? cld_fault_at(checker, &site, CLD_CIRCULAR_CLASS, type->name, NULL)
                          : NULL;
    if (finding) {
        cld_finding_set(finding, "message", "%s is its own supertype",
                        cld_name_of(checker, type->name));
        cld_finding_set(finding, "cure",
                        "its supertypes come from different versions; use versions that match");
    }
    if (type->file.super)
        check_supertype(checker, &site, type->file.super, false);
    for (size_t i = 0; i < type->file.interfaces.count; i++)
        check_supertype(checker, &site, type->file.interfaces.items[i], true);
    check_methods(checker, type);
}
