/* Whether what a class's code refers to would resolve (JVM specification, 5.4.3 and 5.4.4). */
#include <string.h>

#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/check/checker.h"
#include "loader/format/descriptor.h"

/* A loader that has the class, although the referrer cannot see it; or NULL. */
static const cld_source *find_elsewhere(cld_checker *checker, const char *name)
{
    const cld_snapshot *snapshot = checker->table.snapshot;
    char *resource = cld_format("%s.class", name);
    cld_hit hit = {0};
    const cld_query query = {.name = resource, .java = checker->table.java, .own = true};
    for (size_t i = 0; i < snapshot->loader_count && !hit.winner.source; i++)
        cld_resolve(&hit, &snapshot->loaders[i], &query, NULL);
    free(resource);
    return hit.winner.source;
}

/* Why modules keep the loader from a copy in its own lineage; or NULL. It is scratch text. */
static const char *why_hidden(cld_checker *checker, const cld_loader *loader, const char *name)
{
    if (!loader->module_graph)
        return NULL;
    const char *resource = cld_scratch_text(checker, cld_format("%s.class", name));
    const cld_index_key key = cld_index_key_of(resource);
    for (const cld_loader *level = loader; level; level = level->parent) {
        cld_candidate copy = cld_index_find(&level->index, &key);
        const cld_source *source = copy.entry ? &level->sources[copy.source] : NULL;
        char *why = source ? cld_why_modules_hide(loader, source, resource) : NULL;
        if (why)
            return cld_scratch_text(checker,
                                    cld_format("%s has it, but %s", cld_source_label(source),
                                               cld_scratch_text(checker, why)));
    }
    return NULL;
}

static void report_missing_package(cld_checker *checker, const cld_site *site, const char *name)
{
    char *package = cld_package_of(name), *group = cld_dotted(package), *target = cld_dotted(name);
    json_t *finding = cld_findings_add(
        &checker->findings, (cld_fault){CLD_MISSING_PACKAGE, site->reach, target, group,
                                        site->from->source, site->from, site->method, NULL});
    if (finding) {
        cld_finding_set(finding, "target", "%s", group);
        cld_finding_set(finding, "message", "the package %s is absent",
                        *group ? group : "without a name");
        if (cld_starts_with(name, "java/"))
            cld_cure_by_other_java(finding, site);
        else
            cld_finding_set(finding, "cure", "add its jar, unless it is an optional dependency");
    }
    free(target);
    free(group);
    free(package);
}

json_t *cld_report_missing_class(cld_checker *checker, const cld_site *site, const char *name)
{
    const cld_loader *loader = site->from->loader;
    const cld_source *elsewhere = find_elsewhere(checker, name);
    bool has_package = cld_class_table_has_package(&checker->table, loader, name);
    bool main_needs_it =
        site->reach == CLD_REACHED && cld_is_main_source(checker, site->from->source);
    if (!elsewhere && !has_package && !main_needs_it) {
        report_missing_package(checker, site, name);
        return NULL;
    }
    json_t *finding = cld_fault_at(checker, site, CLD_MISSING_CLASS, name, NULL);
    if (!finding)
        return NULL;
    cld_finding_set(finding, "message", "the class %s is missing", cld_name_of(checker, name));
    const char *hidden = why_hidden(checker, loader, name);
    if (hidden)
        cld_finding_set(finding, "cure", "%s", hidden);
    else if (cld_starts_with(name, "java/"))
        cld_cure_by_other_java(finding, site);
    else if (elsewhere)
        cld_finding_set(finding, "cure",
                        "%s in %s has it, but %s cannot see %s; move one of the two jars",
                        cld_source_label(elsewhere), elsewhere->loader->spec->name,
                        loader->spec->name, elsewhere->loader->spec->name);
    else if (has_package)
        cld_finding_set(finding, "cure",
                        "its package is there, so %s was probably built against another version",
                        site->from->origin);
    else
        cld_finding_set(finding, "cure", "add the jar that has it");
    return finding;
}

cld_class *cld_check_class_reference(cld_checker *checker, const cld_site *site, const char *name,
                                     cld_class *found)
{
    if (!found)
        cld_report_missing_class(checker, site, name);
    /* A class that is unsound has a finding of its own. */
    if (!found || found->condition != CLD_SOUND)
        return NULL;
    cld_check_module_access(checker, site, found);
    if (cld_can_access_class(site->from, found))
        return found;
    json_t *finding = cld_fault_at(checker, site, CLD_ACCESS_CHANGE, name, NULL);
    if (finding) {
        cld_finding_set(finding, "message", "the class %s is not public",
                        cld_name_of(checker, name));
        cld_cure_access(finding, site, found);
    }
    return NULL;
}

static cld_class *check_class(cld_checker *checker, const cld_site *site,
                              const cld_mention *mention)
{
    const char *name = cld_reference_at(&site->from->file, mention->reference).type;
    if (mention->is_array && !*name)
        return NULL;
    return cld_check_class_reference(checker, site, name,
                                     cld_class_table_target(&checker->table, site->from, name));
}

void cld_check_loader_constraints(cld_checker *checker, const cld_site *site, cld_found found)
{
    if (found.owner->is_jdk || found.owner->loader == site->from->loader)
        return;
    const char *rest = found.member->descriptor;
    for (char *name; (name = cld_descriptor_next_class(&rest)); free(name)) {
        const cld_class *mine = cld_class_table_find(&checker->table, site->from->loader, name);
        const cld_class *theirs = cld_class_table_find(&checker->table, found.owner->loader, name);
        if (!mine || !theirs || mine == theirs || !mine->loader || !theirs->loader)
            continue;
        json_t *finding = cld_fault_at(checker, site, CLD_LOADER_CONSTRAINT, name, NULL);
        if (!finding)
            continue;
        cld_finding_set(finding, "message",
                        "%s is defined by both %s (%s) and %s (%s), which pass it through %s",
                        cld_name_of(checker, name), mine->loader->spec->name, mine->origin,
                        theirs->loader->spec->name, theirs->origin,
                        cld_signature_of(checker, found.owner, found.member));
        cld_finding_set(finding, "cure", "add %s to parent_first of %s, or remove its copy from %s",
                        cld_name_of(checker, cld_scratch_text(checker, cld_package_of(name))),
                        mine->loader->spec->name, mine->origin);
    }
}

static cld_found resolve_member(cld_class *type, const cld_member *key, bool is_field)
{
    return is_field ? cld_resolve_field(type, key) : cld_resolve_method(type, key);
}

/* The commonest cause: two versions of a library, and the wrong one first. */
static bool cure_by_shadowed_copy(cld_checker *checker, json_t *finding, const cld_class *type,
                                  const cld_loader *loader, const cld_member *key, bool is_field)
{
    char *resource = cld_format("%s.class", type->name);
    cld_hit hit;
    cld_trace trace = {0};
    cld_resolve(&hit, loader, &(cld_query){.name = resource, .java = checker->table.java}, &trace);
    const cld_class *better = NULL;
    for (size_t i = 0; i < trace.copy_count && !better && !cld_arena_is_full(&checker->table.arena);
         i++) {
        cld_class *copy = cld_class_table_class_in(&checker->table, &trace.copies[i], type->name);
        better = copy != type && resolve_member(copy, key, is_field).member ? copy : NULL;
    }
    if (better)
        cld_finding_set(finding, "cure", "the copy in %s has this %s, but %s wins", better->origin,
                        is_field ? "field" : "method", type->origin);
    cld_trace_clear(&trace);
    free(resource);
    return better != NULL;
}

static void report_missing_member(cld_checker *checker, const cld_site *site,
                                  const cld_class *holder, const cld_member *key, bool is_field)
{
    json_t *finding = cld_fault_at(checker, site, is_field ? CLD_MISSING_FIELD : CLD_MISSING_METHOD,
                                   holder->name, key);
    if (!finding)
        return;
    const cld_member *namesake = NULL;
    for (size_t i = 0; i < holder->file.member_count; i++)
        if ((i < holder->file.field_count) == is_field &&
            strcmp(holder->file.members[i].name, key->name) == 0)
            namesake = &holder->file.members[i];
    cld_finding_set(finding, "message", "%s is missing from %s%s%s",
                    cld_signature_of(checker, holder, key), holder->origin,
                    namesake ? ", which has " : "",
                    namesake ? cld_signature_of(checker, NULL, namesake) : "");
    for (size_t i = 0; i < holder->supertype_count; i++)
        if (cure_by_shadowed_copy(checker, finding, holder->supertypes[i], site->from->loader, key,
                                  is_field))
            return;
    cld_cure_by_matching(finding, site, holder);
}

static void report_member(cld_checker *checker, const cld_site *site, cld_finding_kind kind,
                          cld_found found, const char *fault)
{
    json_t *finding = cld_fault_at(checker, site, kind, found.owner->name, found.member);
    if (!finding)
        return;
    cld_finding_set(finding, "message", "%s in %s %s",
                    cld_signature_of(checker, found.owner, found.member), found.owner->origin,
                    fault);
    (kind == CLD_ACCESS_CHANGE ? cld_cure_access : cld_cure_by_matching)(finding, site,
                                                                         found.owner);
}

static void check_found_member(cld_checker *checker, const cld_site *site, const cld_mention *use,
                               const cld_class *holder, cld_found found)
{
    unsigned access = found.member->access;
    bool wants_static = use->kind == CLD_USE_GET_STATIC || use->kind == CLD_USE_PUT_STATIC ||
                        use->kind == CLD_USE_STATIC;
    bool writes = use->kind == CLD_USE_PUT_FIELD || use->kind == CLD_USE_PUT_STATIC;
    /* With a supertype missing, a protected member may well be the class's own. */
    bool may_inherit = access & CLD_ACC_PROTECTED && !site->from->is_complete;
    if (!may_inherit && !cld_can_access_member(&checker->table, site->from, holder, found))
        report_member(checker, site, CLD_ACCESS_CHANGE, found,
                      access & CLD_ACC_PRIVATE ? "is private" : "is not public");
    else if (wants_static != !!(access & CLD_ACC_STATIC))
        report_member(checker, site, CLD_STATIC_CHANGE, found,
                      wants_static ? "is not static" : "is static");
    else if (writes && access & CLD_ACC_FINAL && found.owner != site->from)
        report_member(checker, site, CLD_ACCESS_CHANGE, found, "is final");
    else if (use->kind == CLD_USE_SPECIAL && access & CLD_ACC_ABSTRACT && holder->is_complete)
        report_member(checker, site, CLD_ABSTRACT_METHOD, found,
                      "is abstract, but is called as super's");
    cld_check_loader_constraints(checker, site, found);
}

static void report_class(cld_checker *checker, const cld_site *site, cld_finding_kind kind,
                         const cld_class *type, const char *fault)
{
    json_t *finding = cld_fault_at(checker, site, kind, type->name, NULL);
    if (finding) {
        cld_finding_set(finding, "message", "%s in %s %s", cld_name_of(checker, type->name),
                        type->origin, fault);
        cld_cure_by_matching(finding, site, type);
    }
}

static void check_member_use(cld_checker *checker, const cld_site *site, const cld_mention *use)
{
    cld_reference reference = cld_reference_at(&site->from->file, use->reference);
    cld_class *holder = check_class(checker, site, use);
    bool is_field = use->kind <= CLD_USE_PUT_STATIC;
    if (use->is_array)
        holder = strcmp(reference.name, "clone") == 0
                     ? NULL
                     : cld_holder_of(&checker->table, site->from, use);
    if (!holder)
        return;
    if (!is_field && use->is_in_interface != cld_is_interface(holder)) {
        report_class(checker, site, CLD_INTERFACE_CHANGE, holder,
                     cld_is_interface(holder) ? "is an interface, not a class"
                                              : "is a class, not an interface");
        return;
    }
    const cld_member key = {.name = reference.name, .descriptor = reference.descriptor};
    cld_found found = resolve_member(holder, &key, is_field);
    if (found.member)
        check_found_member(checker, site, use, holder, found);
    else if (holder->is_complete || key.name[0] == '<')
        report_missing_member(checker, site, holder, &key, is_field);
}

static void check_descriptor(cld_checker *checker, const cld_site *site, const char *descriptor)
{
    for (char *name; (name = cld_descriptor_next_class(&descriptor)); free(name))
        cld_check_class_reference(checker, site, name,
                                  cld_class_table_find(&checker->table, site->from->loader, name));
}

static void check_use(cld_checker *checker, const cld_site *site, const cld_mention *use)
{
    cld_reference reference = cld_reference_at(&site->from->file, use->reference);
    if (use->kind <= CLD_USE_INTERFACE) {
        check_member_use(checker, site, use);
        /* Unlike an instruction, a method handle resolves the classes of its type (5.4.3.5). */
        if (cld_is_bootstrap((cld_found){site->from, site->method}) &&
            !cld_starts_with(reference.type, "java/lang/invoke/"))
            check_descriptor(checker, site, reference.descriptor);
    } else if (use->kind == CLD_USE_DESCRIPTOR || use->kind == CLD_USE_CALL_SITE) {
        check_descriptor(checker, site, reference.descriptor);
        if (*reference.type)
            cld_check_lambda(checker, site, use);
    } else {
        const cld_class *type = check_class(checker, site, use);
        if (type && use->kind == CLD_USE_NEW &&
            type->file.access & (CLD_ACC_ABSTRACT | CLD_ACC_INTERFACE))
            report_class(checker, site, CLD_ABSTRACT_CLASS, type,
                         "is abstract, and cannot be instantiated");
    }
}

static unsigned possible_failures(cld_checker *checker, const cld_class *from,
                                  const cld_mention *use)
{
    if (use->kind >= CLD_USE_CATCH || use->is_array)
        return CLD_ANY_FAILURE;
    unsigned missing = cld_what_is_missing(&checker->table, from, use->kind,
                                           cld_reference_at(&from->file, use->reference));
    /* A class is also missing if a supertype is, or if nothing resolves its module of the JDK. */
    const cld_class *holder = cld_holder_of(&checker->table, from, use);
    bool may_be_absent = !holder || !holder->is_complete || (holder->is_jdk && !missing);
    return (missing ? missing : CLD_INCOMPATIBLE) | (may_be_absent ? CLD_NO_CLASS : 0);
}

/* A handler is no guard against an error that it does not catch. */
static cld_reach reach_of_fault(cld_checker *checker, cld_found method, const cld_mention *use)
{
    cld_mention effective = *use;
    if (use->caught && !(use->caught & possible_failures(checker, method.owner, use)))
        effective.caught = 0;
    return cld_reach_of_mention(method, &effective);
}

void cld_check_references(cld_checker *checker, cld_class *type)
{
    const cld_outline *file = &type->file;
    /* By reference, since code repeats itself. A fault is looked at again in each method. */
    struct last_mention {
        uint8_t manner;              /* Its kind and its reach. */
        const cld_member *faulty_in; /* NULL if it was sound. */
    } *checked = cld_alloc_zeroed(file->reference_count, sizeof *checked);
    for (size_t i = file->field_count; i < file->member_count; i++) {
        const cld_found method = {type, &file->members[i]};
        /* More is asked of a method handle than of the instructions before it. */
        if (i == (size_t)file->field_count + file->method_count)
            memset(checked, 0, file->reference_count * sizeof *checked);
        for (size_t j = 0; j < method.member->use_count; j++) {
            const cld_mention *use = cld_mentions_of(method) + j;
            const cld_site site = {type, method.member, reach_of_fault(checker, method, use)};
            uint8_t manner = (uint8_t)(use->kind << 2 | site.reach);
            if (use->kind >= CLD_USE_BOOTSTRAP)
                continue;
            struct last_mention *last = &checked[use->reference];
            if (last->manner == manner && (!last->faulty_in || last->faulty_in == method.member))
                continue;
            size_t faults = checker->findings.faults;
            check_use(checker, &site, use);
            *last = (struct last_mention){manner,
                                          checker->findings.faults > faults ? method.member : NULL};
            cld_list_clear(&checker->scratch);
        }
    }
    free(checked);
}
