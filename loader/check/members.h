/* Resolving and selecting fields and methods (JVM specification, 5.4.3 to 5.4.6). */
#ifndef CLD_CHECK_MEMBERS_H
#define CLD_CHECK_MEMBERS_H

#include "loader/check/class_table.h"

/* Zeroed when there is none. */
typedef struct {
    cld_class *owner;
    const cld_member *member;
} cld_found;

const cld_member *cld_methods_of(const cld_class *type);

/* A bootstrap method, as if it were a method that mentions its handle and then its arguments. */
cld_found cld_bootstrap_of(cld_class *type, size_t position);
bool cld_is_bootstrap(cld_found found);

cld_mention *cld_mentions_of(cld_found method);
cld_member_notes *cld_notes_of(cld_found found);

/* A member to search for. A key's texts must be the arena's, as an outline's are. */
cld_member cld_member_key(cld_class_table *table, const char *name, const char *descriptor);
const cld_member *cld_declared_method(const cld_class *type, const cld_member *key);

cld_found cld_resolve_field(cld_class *type, const cld_member *key);
cld_found cld_resolve_method(cld_class *type, const cld_member *key);

/* What a call of `called` runs on an instance of `type`. It may be abstract. */
cld_found cld_select_method(cld_class *type, cld_found called, bool *is_ambiguous);

/* Whether a method takes part in overriding; and whether one in `type` could override `method`. */
bool cld_is_virtual(const cld_member *method);
bool cld_can_override(const cld_class *type, cld_found method);

bool cld_can_access_class(const cld_class *from, const cld_class *type);

/* `through` is the class that the reference names. */
bool cld_can_access_member(cld_class_table *table, const cld_class *from, const cld_class *through,
                           cld_found found);

/* The class in which a member is looked up: Object for an array's. NULL if it is missing. */
cld_class *cld_holder_of(cld_class_table *table, const cld_class *from, const cld_mention *mention);

/*
 * CLD_NO_CLASS, CLD_NO_METHOD or CLD_NO_FIELD if a use fails for want of that; otherwise 0. The
 * texts need not be the arena's.
 */
unsigned cld_what_is_missing(cld_class_table *table, const cld_class *from, cld_use_kind kind,
                             cld_reference reference);

/* The member that is mentioned, unless it is the JDK's. */
cld_found cld_resolve_outside_jdk(cld_class_table *table, const cld_class *from,
                                  const cld_mention *mention);

#endif
