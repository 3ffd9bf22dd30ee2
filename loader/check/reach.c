#include "loader/check/reach.h"

#include <string.h>

#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/format/descriptor.h"

/* Levels only rise, and so each is propagated at most twice. */
static bool raise_to(uint8_t *level, cld_reach wanted)
{
    if (*level >= wanted)
        return false;
    *level = (uint8_t)wanted;
    return true;
}

static size_t position_of(cld_found found)
{
    return (size_t)(found.member - found.owner->file.members);
}

static void run(cld_reach_walk *walk, cld_found method, cld_reach level)
{
    if (method.member && !method.owner->is_jdk &&
        raise_to(&method.owner->runs[position_of(method)], level))
        *CLD_PUSH(walk->pending, walk->pending_count) = method;
}

static void load(cld_class *type, cld_reach level)
{
    for (size_t i = 0; type && i < type->supertype_count && (i > 0 || type->loaded < level); i++)
        raise_to(&type->supertypes[i]->loaded, level);
}

/* The verifier loads a class that is wanted, and the value's too, unless any will do (4.10.1.2). */
static void verify_alone(cld_reach_walk *walk, cld_class *type, cld_reach level)
{
    /* A JVM trusts its boot class path. */
    if (type->is_jdk || type->source->is_boot || !raise_to(&type->verified, level))
        return;
    for (size_t i = 0; i < type->file.demand_count; i++) {
        const cld_demand *demand = &type->file.demands[i];
        if (demand->kind != CLD_FLOW_ASSIGNED)
            continue;
        cld_class *wanted =
            cld_class_table_target(walk->table, type, type->file.texts + demand->target);
        load(wanted, level);
        if (wanted && wanted->condition == CLD_SOUND && !cld_is_interface(wanted))
            load(cld_class_table_target(walk->table, type, type->file.texts + demand->value),
                 level);
    }
}

static bool has_instance_code(const cld_class *type)
{
    for (size_t i = 0; i < type->file.method_count; i++)
        if (!(cld_methods_of(type)[i].access & (CLD_ACC_ABSTRACT | CLD_ACC_STATIC)))
            return true;
    return false;
}

static bool initialize_alone(cld_reach_walk *walk, cld_class *type, cld_reach level)
{
    if (!raise_to(&type->initialized, level))
        return false;
    for (size_t i = 0; i < type->supertype_count; i++)
        verify_alone(walk, type->supertypes[i], level);
    cld_member key = cld_member_key(walk->table, "<clinit>", "()V");
    run(walk, (cld_found){type, cld_declared_method(type, &key)}, level);
    return true;
}

/* As for a class of this type: of its interfaces, only those with default methods (5.5). */
static void initialize_supertypes(cld_reach_walk *walk, cld_class *type, cld_reach level)
{
    for (size_t i = 0; i < type->supertype_count; i++) {
        cld_class *supertype = type->supertypes[i];
        if (supertype->initialized < level &&
            (!cld_is_interface(supertype) || has_instance_code(supertype)))
            initialize_alone(walk, supertype, level);
    }
}

static void initialize(cld_reach_walk *walk, cld_class *type, cld_reach level)
{
    load(type, level);
    if (initialize_alone(walk, type, level) && !cld_is_interface(type))
        initialize_supertypes(walk, type, level);
}

static void dispatch(cld_reach_walk *walk, cld_class *instance, cld_found called, cld_reach level)
{
    bool is_ambiguous;
    if (level > CLD_UNREACHED)
        run(walk, cld_select_method(instance, called, &is_ambiguous), level);
}

/* An interface stands for the class of its lambdas. */
static void instantiate(cld_reach_walk *walk, cld_class *type, cld_reach level)
{
    bool is_new = type->instantiated == CLD_UNREACHED;
    if (type->is_jdk || !raise_to(&type->instantiated, level))
        return;
    load(type, level);
    initialize_supertypes(walk, type, level);
    for (size_t i = 0; i < type->supertype_count; i++) {
        cld_class *supertype = type->supertypes[i];
        verify_alone(walk, supertype, level);
        if (is_new && !supertype->is_jdk && !cld_arena_is_full(&walk->table->arena)) {
            cld_instance *instance = cld_arena_alloc(&walk->table->arena, 1, sizeof *instance);
            *instance = (cld_instance){type, supertype->instances};
            supertype->instances = instance;
        }
        const cld_member *methods = cld_methods_of(supertype);
        for (size_t j = 0; j < supertype->file.method_count; j++) {
            cld_found method = {supertype, &methods[j]};
            /* Without a JDK there is no knowing which methods are its callbacks. */
            bool is_callback = supertype->is_jdk || (!type->is_complete && !walk->table->has_jdk);
            cld_reach called =
                is_callback ? CLD_REACHED : supertype->is_called[position_of(method)];
            if (cld_is_virtual(method.member))
                dispatch(walk, type, method, CLD_MIN(level, called));
        }
    }
}

static void call(cld_reach_walk *walk, cld_found method, cld_reach level)
{
    run(walk, method, level);
    if (!cld_is_virtual(method.member) ||
        !raise_to(&method.owner->is_called[position_of(method)], level))
        return;
    for (cld_instance *instance = method.owner->instances; instance; instance = instance->next)
        dispatch(walk, instance->type, method,
                 CLD_MIN(level, (cld_reach)instance->type->instantiated));
}

static void follow_member(cld_reach_walk *walk, cld_class *from, const cld_mention *mention,
                          cld_reach level)
{
    cld_class *holder = cld_holder_of(walk->table, from, mention);
    load(holder, level);
    bool is_virtual = mention->kind == CLD_USE_VIRTUAL || mention->kind == CLD_USE_INTERFACE;
    if (!holder || mention->kind == CLD_USE_GET_FIELD || mention->kind == CLD_USE_PUT_FIELD ||
        (holder->is_jdk && !is_virtual))
        return;
    if (mention->kind == CLD_USE_INTERFACE)
        raise_to(&holder->invoked, level);
    cld_reference reference = cld_reference_at(&from->file, mention->reference);
    const cld_member key = {.name = reference.name, .descriptor = reference.descriptor};
    bool is_field = mention->kind <= CLD_USE_PUT_STATIC;
    cld_found found = is_field ? cld_resolve_field(holder, &key) : cld_resolve_method(holder, &key);
    if (!found.member)
        return;
    if (is_field || mention->kind == CLD_USE_STATIC)
        initialize(walk, found.owner, level);
    if (!is_field)
        (is_virtual ? call : run)(walk, found, level);
}

static void follow_descriptor(cld_reach_walk *walk, cld_class *from, const cld_mention *mention,
                              cld_reach level)
{
    const char *rest = cld_reference_at(&from->file, mention->reference).descriptor;
    const char *result = mention->kind == CLD_USE_CALL_SITE ? strstr(rest, ")L") : NULL;
    for (char *name; (name = cld_descriptor_next_class(&rest)); free(name)) {
        cld_class *type = cld_class_table_find(walk->table, from->loader, name);
        load(type, level);
        if (type && result && rest > result && cld_is_interface(type))
            instantiate(walk, type, level);
    }
}

static void follow(cld_reach_walk *walk, cld_class *from, const cld_mention *mention,
                   cld_reach level)
{
    if (mention->kind <= CLD_USE_INTERFACE) {
        follow_member(walk, from, mention, level);
    } else if (mention->kind <= CLD_USE_CATCH) {
        cld_class *target = cld_class_table_target(
            walk->table, from, cld_reference_at(&from->file, mention->reference).type);
        load(target, level);
        if (target && mention->kind == CLD_USE_NEW)
            instantiate(walk, target, level);
    } else if (mention->kind <= CLD_USE_CALL_SITE) {
        follow_descriptor(walk, from, mention, level);
    } else if (mention->kind == CLD_USE_BOOTSTRAP) {
        run(walk, cld_bootstrap_of(from, mention->reference), level);
    }
}

cld_reach cld_reach_of_mention(cld_found method, const cld_mention *mention)
{
    /* The verifier loads the types of all handlers before any of the class's code runs. */
    cld_reach level = method.owner->runs[position_of(method)];
    if (mention->kind == CLD_USE_CATCH)
        return method.owner->verified;
    return mention->caught ? CLD_MIN(level, CLD_GUARDED) : level;
}

bool cld_reach_follow_pending(cld_reach_walk *walk)
{
    bool had_work = walk->pending_count > 0;
    while (walk->pending_count > 0) {
        cld_found method = walk->pending[--walk->pending_count];
        cld_probes_guard(&walk->probes, method);
        for (size_t i = 0; i < method.member->use_count; i++) {
            const cld_mention *mention = cld_mentions_of(method) + i;
            follow(walk, method.owner, mention, cld_reach_of_mention(method, mention));
        }
    }
    free(walk->pending);
    walk->pending = NULL;
    cld_probes_clear(&walk->probes);
    return had_work;
}

void cld_reach_provider(cld_reach_walk *walk, cld_class *type, cld_reach level)
{
    cld_member constructor = cld_member_key(walk->table, "<init>", "()V");
    instantiate(walk, type, level);
    run(walk, cld_resolve_method(type, &constructor), level);
}

cld_found cld_provider_method(cld_class *type)
{
    const unsigned wanted = CLD_ACC_PUBLIC | CLD_ACC_STATIC;
    for (size_t i = 0; i < type->file.method_count; i++) {
        const cld_member *method = cld_methods_of(type) + i;
        if ((method->access & wanted) == wanted && strcmp(method->name, "provider") == 0 &&
            cld_starts_with(method->descriptor, "()"))
            return (cld_found){type, method};
    }
    return (cld_found){0};
}

void cld_reach_static(cld_reach_walk *walk, cld_class *type, cld_found method, cld_reach level)
{
    initialize(walk, type, level);
    run(walk, method, level);
}

bool cld_reach_agent(cld_reach_walk *walk, cld_class *type, const char *method_name)
{
    cld_member with = cld_member_key(walk->table, method_name,
                                     "(Ljava/lang/String;Ljava/lang/instrument/Instrumentation;)V"),
               without = cld_member_key(walk->table, method_name, "(Ljava/lang/String;)V");
    cld_found found = cld_resolve_method(type, &with);
    found = found.member ? found : cld_resolve_method(type, &without);
    cld_reach_static(walk, type, found, CLD_REACHED);
    return found.member != NULL;
}

void cld_reach_main(cld_reach_walk *walk, cld_class *type, cld_found method)
{
    initialize(walk, type, CLD_REACHED);
    if (method.member && !(method.member->access & CLD_ACC_STATIC))
        cld_reach_provider(walk, type, CLD_REACHED);
    run(walk, method, CLD_REACHED);
}

void cld_reach_everything_in(cld_reach_walk *walk, cld_class *type)
{
    if (type->file.access & (CLD_ACC_ABSTRACT | CLD_ACC_INTERFACE))
        initialize(walk, type, CLD_REACHED);
    else
        instantiate(walk, type, CLD_REACHED);
    for (size_t i = 0; i < type->file.method_count; i++)
        run(walk, (cld_found){type, cld_methods_of(type) + i}, CLD_REACHED);
}
