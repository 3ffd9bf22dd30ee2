/* What the parts of a check share. */
#ifndef CLD_CHECK_CHECKER_H
#define CLD_CHECK_CHECKER_H

#include "loader/check/findings.h"
#include "loader/check/reach.h"

typedef struct {
    bool is_in_scope;
    bool main_decides_reach; /* It, or a loader below it, has a main class. */
    const cld_source *main_source;
} cld_loader_role;

typedef struct {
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
bool cld_is_main_source(const cld_checker *checker, const cld_source *source);

/* Keeps allocated text in the scratch list. The next two give dotted names from it. */
const char *cld_scratch_text(cld_checker *checker, char *text);
const char *cld_name_of(cld_checker *checker, const char *class_name);
const char *cld_signature_of(cld_checker *checker, const cld_class *owner,
                             const cld_member *member);

/* Adds a fault about a class, or about one of its members. As cld_findings_add. */
json_t *cld_fault_at(cld_checker *checker, const cld_site *site, cld_finding_kind kind,
                     const char *class_name, const cld_member *member);

/* The cure for two jars that were built against different versions of each other. */
void cld_cure_by_matching(json_t *finding, const cld_site *site, const cld_class *other);

/* references.c */

/* Reports a class that is missing or out of bounds. Returns `found` if it can be looked into. */
cld_class *cld_check_class_reference(cld_checker *checker, const cld_site *site, const char *name,
                                     cld_class *found);

/* Reports a type in the member's descriptor that the two classes' loaders do not share. */
void cld_check_loader_constraints(cld_checker *checker, const cld_site *site, cld_found found);
void cld_check_references(cld_checker *checker, cld_class *type);

/* declarations.c */
void cld_check_declaration(cld_checker *checker, cld_class *type);

/* services.c. The first makes roots of the providers of services that reachable code asks for. */
void cld_reach_services(cld_checker *checker, cld_reach_walk *walk, const cld_loader *loader);
void cld_check_services(cld_checker *checker, const cld_loader *loader);

/* conflicts.c */
void cld_check_conflicts(cld_checker *checker, const cld_loader *loader);

#endif
