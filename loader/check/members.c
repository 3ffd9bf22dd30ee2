#include "loader/check/members.h"

#include <assert.h>
#include <string.h>

#include "loader/base/text.h"

const cld_member *cld_methods_of(const cld_class *type)
{
    return type->file.members ? type->file.members + type->file.field_count : NULL;
}

cld_found cld_bootstrap_of(cld_class *type, size_t position)
{
    return (cld_found){type, cld_methods_of(type) + type->file.method_count + position};
}

bool cld_is_bootstrap(cld_found found)
{
    return found.member >= cld_methods_of(found.owner) + found.owner->file.method_count;
}

cld_mention *cld_mentions_of(cld_found method)
{
    return method.owner->file.mentions + method.member->first_use;
}

cld_member_notes *cld_notes_of(cld_found found)
{
    return &found.owner->notes[found.member - found.owner->file.members];
}

cld_member cld_member_key(cld_class_table *table, const char *name, const char *descriptor)
{
    if (cld_arena_is_full(&table->arena))
        return (cld_member){.name = name, .descriptor = descriptor};
    cld_member key = {.name = cld_arena_text(&table->arena, name, strlen(name))};
    key.descriptor = cld_arena_text(&table->arena, descriptor, strlen(descriptor));
    return key;
}

static const cld_member *find_among(const cld_member *members, size_t count, const cld_member *key)
{
    for (size_t i = 0; i < count; i++)
        if (members[i].name == key->name && members[i].descriptor == key->descriptor)
            return &members[i];
    return NULL;
}

const cld_member *cld_declared_method(const cld_class *type, const cld_member *key)
{
    return find_among(cld_methods_of(type), type->file.method_count, key);
}

static cld_found declared_field(cld_class *type, const cld_member *key)
{
    const cld_member *field = find_among(type->file.members, type->file.field_count, key);
    return (cld_found){field ? type : NULL, field};
}

/* A class, then the interfaces that it adds, and only then its superclass. */
cld_found cld_resolve_field(cld_class *type, const cld_member *key)
{
    cld_found found = {0};
    for (; type && !found.member; type = type->super) {
        found = declared_field(type, key);
        for (size_t i = 1; i < type->supertype_count && !found.member; i++) {
            cld_class *interface = type->supertypes[i];
            if (cld_is_interface(interface) && declared_field(interface, key).member &&
                !(type->super && cld_is_subtype(type->super, interface)))
                found = declared_field(interface, key);
        }
    }
    return found;
}

bool cld_is_virtual(const cld_member *method)
{
    return !(method->access & (CLD_ACC_PRIVATE | CLD_ACC_STATIC)) && method->name[0] != '<';
}

static const cld_member *interface_method(const cld_class *type, const cld_member *key)
{
    const cld_member *method = cld_is_interface(type) ? cld_declared_method(type, key) : NULL;
    return method && cld_is_virtual(method) ? method : NULL;
}

static bool is_most_specific(const cld_class *type, const cld_class *interface,
                             const cld_member *key)
{
    for (size_t i = 1; i < type->supertype_count; i++) {
        const cld_class *other = type->supertypes[i];
        if (other != interface && interface_method(other, key) && cld_is_subtype(other, interface))
            return false;
    }
    return true;
}

/* The one most specific default method if there is one, else any of the interfaces' methods. */
static cld_found from_interfaces(cld_class *type, const cld_member *key, bool *is_ambiguous)
{
    cld_found abstract = {0}, chosen = {0};
    for (size_t i = 1; i < type->supertype_count; i++) {
        cld_found found = {type->supertypes[i], interface_method(type->supertypes[i], key)};
        if (found.member && found.member->access & CLD_ACC_ABSTRACT) {
            abstract = abstract.member ? abstract : found;
        } else if (found.member && is_most_specific(type, found.owner, key)) {
            *is_ambiguous |= chosen.member != NULL;
            chosen = found;
        }
    }
    return chosen.member ? chosen : abstract;
}

/* MethodHandle.invoke and its like accept every descriptor. */
static const cld_member *polymorphic_method(const cld_class *type, const char *name)
{
    const unsigned flags = CLD_ACC_NATIVE | CLD_ACC_VARARGS;
    if (strcmp(type->name, "java/lang/invoke/MethodHandle") != 0 &&
        strcmp(type->name, "java/lang/invoke/VarHandle") != 0)
        return NULL;
    const cld_member *methods = cld_methods_of(type);
    for (size_t i = 0; i < type->file.method_count; i++)
        if ((methods[i].access & flags) == flags && strcmp(methods[i].name, name) == 0 &&
            cld_starts_with(methods[i].descriptor, "([Ljava/lang/Object;)"))
            return &methods[i];
    return NULL;
}

cld_found cld_resolve_method(cld_class *type, const cld_member *key)
{
    assert(type);
    for (cld_class *owner = type; owner; owner = owner->super) {
        const cld_member *method = cld_declared_method(owner, key);
        if (!method && !(owner->loader && owner->loader->parent))
            method = polymorphic_method(owner, key->name);
        /* An interface has only the public methods of Object. */
        bool is_hidden = method && owner != type && cld_is_interface(type) &&
                         (method->access & (CLD_ACC_PUBLIC | CLD_ACC_STATIC)) != CLD_ACC_PUBLIC;
        if (method && !is_hidden)
            return (cld_found){owner, method};
        if (key->name[0] == '<')
            return (cld_found){0};
    }
    bool ignored = false;
    return from_interfaces(type, key, &ignored);
}

static bool is_package_private(const cld_member *member)
{
    return !(member->access & (CLD_ACC_PUBLIC | CLD_ACC_PROTECTED | CLD_ACC_PRIVATE));
}

bool cld_can_override(const cld_class *type, cld_found method)
{
    if (!is_package_private(method.member))
        return true;
    /* Or through a class in between, of the same package, that makes it public or protected. */
    for (const cld_class *between = type; between && between != method.owner;
         between = between->super) {
        const cld_member *own = cld_declared_method(between, method.member);
        if (own && cld_in_same_runtime_package(between, method.owner) &&
            (between == type || !is_package_private(own)))
            return true;
    }
    return type == method.owner;
}

cld_found cld_select_method(cld_class *type, cld_found called, bool *is_ambiguous)
{
    assert(type);
    *is_ambiguous = false;
    for (cld_class *owner = type; owner; owner = owner->super) {
        const cld_member *method = cld_declared_method(owner, called.member);
        if (method && cld_is_virtual(method) && cld_can_override(owner, called))
            return (cld_found){owner, method};
    }
    return from_interfaces(type, called.member, is_ambiguous);
}

bool cld_can_access_class(const cld_class *from, const cld_class *type)
{
    return type->file.access & CLD_ACC_PUBLIC || cld_in_same_runtime_package(from, type);
}

/* A class whose host is missing, or does not list it, is its own (5.4.4). */
static const cld_class *nest_of(cld_class_table *table, const cld_class *type)
{
    const cld_class *host =
        type->file.nest_host ? cld_class_table_target(table, type, type->file.nest_host) : NULL;
    /* One that is unsound has a finding of its own. */
    return host && (host->condition != CLD_SOUND ||
                    (cld_in_same_runtime_package(host, type) &&
                     cld_names_contain(host->file.nest_members, type->name)))
               ? host
               : type;
}

bool cld_can_access_member(cld_class_table *table, const cld_class *from, const cld_class *through,
                           cld_found found)
{
    unsigned access = found.member->access;
    if (access & CLD_ACC_PUBLIC || from == found.owner)
        return true;
    bool in_same_package = cld_in_same_runtime_package(from, found.owner);
    if (access & CLD_ACC_PRIVATE)
        return in_same_package && nest_of(table, from) == nest_of(table, found.owner);
    if (in_same_package || !(access & CLD_ACC_PROTECTED))
        return in_same_package;
    return cld_is_subtype(from, found.owner) &&
           (access & CLD_ACC_STATIC || cld_is_subtype(through, from) ||
            cld_is_subtype(from, through));
}

cld_class *cld_holder_of(cld_class_table *table, const cld_class *from, const cld_mention *mention)
{
    if (mention->is_array)
        return cld_class_table_find(table, from->loader, "java/lang/Object");
    return cld_class_table_target(table, from,
                                  cld_reference_at(&from->file, mention->reference).type);
}

unsigned cld_what_is_missing(cld_class_table *table, const cld_class *from, cld_use_kind kind,
                             cld_reference reference)
{
    if (kind >= CLD_USE_CATCH || !*reference.type || *reference.type == '[')
        return 0;
    cld_class *holder = cld_class_table_find(table, from->loader, reference.type);
    if (!holder)
        return CLD_NO_CLASS;
    if (!holder->is_complete || kind > CLD_USE_INTERFACE)
        return 0;
    cld_member key = cld_member_key(table, reference.name, reference.descriptor);
    if (kind <= CLD_USE_PUT_STATIC)
        return cld_resolve_field(holder, &key).member ? 0 : CLD_NO_FIELD;
    return cld_resolve_method(holder, &key).member ? 0 : CLD_NO_METHOD;
}

cld_found cld_resolve_outside_jdk(cld_class_table *table, const cld_class *from,
                                  const cld_mention *mention)
{
    cld_class *holder = cld_holder_of(table, from, mention);
    if (!holder || holder->is_jdk)
        return (cld_found){0};
    cld_reference reference = cld_reference_at(&from->file, mention->reference);
    const cld_member key = {.name = reference.name, .descriptor = reference.descriptor};
    cld_found found = mention->kind <= CLD_USE_PUT_STATIC ? cld_resolve_field(holder, &key)
                                                          : cld_resolve_method(holder, &key);
    return found.member && !found.owner->is_jdk ? found : (cld_found){0};
}
