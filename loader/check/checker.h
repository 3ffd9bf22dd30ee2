/* What the parts of a check share. */
#ifndef CLD_CHECK_CHECKER_H
#define CLD_CHECK_CHECKER_H

#include "loader/check/check.h"
#include "loader/check/findings.h"
#include "loader/check/reach.h"

typedef struct cld_loader_role {
    const cld_loader *loader;
    bool is_in_scope;
    bool starts_module;
    const cld_source *main_source;
    /* The first loader, of it and those below it, that has a main class. NULL if there is none, and
     * then everything in it is reachable. */
    struct cld_loader_role *start;

    /* How a JVM that starts it is set up; only if it is in scope. */
    const cld_manifest *main_manifest; /* NULL unless it has headers for java -jar. */
    cld_module_graph *graph;           /* With the JDK's modules. */
    json_t *readable;                  /* For each module asked about, the set that it reads. */
} cld_loader_role;

typedef struct {
    const cld_check_options *options;
    json_t *mains; /* For the report. */
    cld_class_table table;
    cld_findings findings;
    cld_loader_role *roles; /* By the loader's position. */
    cld_list scratch;       /* Text that lasts until the next class. */
} cld_checker;

/* Where a reference is made, and how surely it is executed. */
typedef struct {
    cld_class *from;
    const cld_member *method; /* NULL for the class's declaration. */
    cld_reach reach;
} cld_site;

/* messages.c */

cld_loader_role *cld_role_of(const cld_checker *checker, const cld_loader *loader);
/* It holds a main class, or is an agent. */
bool cld_is_main_source(const cld_checker *checker, const cld_source *source);

/* Keeps allocated text in the scratch list. The next two give dotted names from it. */
const char *cld_scratch_text(cld_checker *checker, char *text);
const char *cld_name_of(cld_checker *checker, const char *class_name);
const char *cld_signature_of(cld_checker *checker, const cld_class *owner,
                             const cld_member *member);

/* Adds a fault about a class, or about one of its members. As cld_findings_add. */
json_t *cld_fault_at(cld_checker *checker, const cld_site *site, cld_finding_kind kind,
                     const char *class_name, const cld_member *member);

/* The cure for what the JDK lacks, and no jar can supply. */
void cld_cure_by_other_java(json_t *finding, const cld_site *site);
/* The cure for two jars that were built against different versions of each other. */
void cld_cure_by_matching(json_t *finding, const cld_site *site, const cld_class *other);
/* The same, unless a package is split between two loaders. */
void cld_cure_access(json_t *finding, const cld_site *site, const cld_class *owner);

/* starts.c. The first visits every loader in scope, parents first, before the others are called. */
void cld_find_main(cld_checker *checker, cld_reach_walk *walk, const cld_loader *loader);
void cld_find_agents(cld_checker *checker, cld_reach_walk *walk, const cld_loader *loader);

/* The loader in scope that a JVM starts, in order to run this one's classes. */
cld_loader_role *cld_start_of(const cld_checker *checker, const cld_loader *loader);

/* modules.c. For a loader that a JVM starts. */
void cld_check_modules(cld_checker *checker, const cld_loader *loader);

/* module_access.c. The first is for a service in a descriptor, where no option helps. */
bool cld_module_may_name(const cld_loader_role *start, const cld_module *module,
                         const char *class_name);
void cld_check_module_access(cld_checker *checker, const cld_site *site, const cld_class *type);

/* references.c */

/* Returns the finding to word further, unless it is about a whole package. */
json_t *cld_report_missing_class(cld_checker *checker, const cld_site *site, const char *name);

/* Reports a class that is missing or out of bounds. Returns `found` if it can be looked into. */
cld_class *cld_check_class_reference(cld_checker *checker, const cld_site *site, const char *name,
                                     cld_class *found);

/* Reports a type in the member's descriptor that the two classes' loaders do not share. */
void cld_check_loader_constraints(cld_checker *checker, const cld_site *site, cld_found found);
void cld_check_references(cld_checker *checker, cld_class *type);

/* verifier.c. The first two return the finding, if there is one to word further. */
json_t *cld_report_lost_supertype(cld_checker *checker, const cld_site *site,
                                  const cld_class *value, const cld_class *wanted);
json_t *cld_report_protected(cld_checker *checker, const cld_site *site, cld_found found,
                             const cld_class *receiver);
void cld_check_verification(cld_checker *checker, cld_class *type);

/* lambdas.c. For the mention of a call site. */
void cld_check_lambda(cld_checker *checker, const cld_site *site, const cld_mention *mention);

/* declarations.c */
void cld_check_declaration(cld_checker *checker, cld_class *type);

/* service_loads.c. The first notes in each service how surely the class asks for it. */
void cld_find_service_loads(cld_checker *checker, cld_class *type);
void cld_check_service_loads(cld_checker *checker, cld_class *type);

/* services.c. The first makes roots of the providers of services that reachable code asks for. */
void cld_reach_services(cld_checker *checker, cld_reach_walk *walk, const cld_loader *loader);
void cld_check_services(cld_checker *checker, const cld_loader *loader);

/* conflicts.c */
void cld_check_conflicts(cld_checker *checker, const cld_loader *loader);

#endif
