/* Small helpers with which the parts of a check name things. */
#include <string.h>

#include "loader/base/memory.h"
#include "loader/check/checker.h"
#include "loader/format/descriptor.h"

cld_loader_role *cld_role_of(const cld_checker *checker, const cld_loader *loader)
{
    return &checker->roles[loader - checker->table.snapshot->loaders];
}

bool cld_is_main_source(const cld_checker *checker, const cld_source *source)
{
    for (size_t i = 0; i < checker->table.snapshot->loader_count; i++)
        if (checker->roles[i].main_source == source)
            return true;
    return source->spec->role == CLD_AGENT && !source->spec->via;
}

const char *cld_scratch_text(cld_checker *checker, char *text)
{
    cld_list_adopt(&checker->scratch, text);
    return text;
}

const char *cld_name_of(cld_checker *checker, const char *class_name)
{
    return cld_scratch_text(checker, cld_dotted(class_name));
}

const char *cld_signature_of(cld_checker *checker, const cld_class *owner, const cld_member *member)
{
    return cld_scratch_text(
        checker, cld_describe_member(owner ? owner->name : NULL, member->name, member->descriptor));
}

json_t *cld_fault_at(cld_checker *checker, const cld_site *site, cld_finding_kind kind,
                     const char *class_name, const cld_member *member)
{
    char *dotted = cld_dotted(class_name);
    char *target = member ? cld_format("%s.%s", dotted, member->name) : cld_copy_text(dotted);
    char *group = member ? cld_format("%s%s", target, member->descriptor) : NULL;
    json_t *finding = cld_findings_add(
        &checker->findings, (cld_fault){kind, site->reach, target, group, site->from->source,
                                        site->from, site->method, member ? member->name : NULL});
    free(group);
    free(target);
    free(dotted);
    return finding;
}

void cld_cure_by_other_java(json_t *finding, const cld_site *site)
{
    cld_finding_set(finding, "cure", "%s was built for another version of Java",
                    site->from->origin);
}

void cld_cure_by_matching(json_t *finding, const cld_site *site, const cld_class *other)
{
    if (other->is_jdk)
        cld_cure_by_other_java(finding, site);
    else if (other->source == site->from->source)
        cld_finding_set(finding, "cure", "build %s again, from clean", other->origin);
    else
        cld_finding_set(finding, "cure",
                        "%s was built against another version of %s; use versions that match",
                        site->from->origin, other->origin);
}

void cld_cure_access(json_t *finding, const cld_site *site, const cld_class *owner)
{
    char *mine = cld_package_of(site->from->name), *theirs = cld_package_of(owner->name);
    if (strcmp(mine, theirs) == 0 && owner->loader != site->from->loader)
        cld_finding_set(finding, "cure",
                        "the package is split between two loaders; put %s and %s into one",
                        site->from->origin, owner->origin);
    else
        cld_cure_by_matching(finding, site, owner);
    free(mine);
    free(theirs);
}
