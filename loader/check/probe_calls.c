/* What a call gives when it is a probe, holds one, or is handed the answer to one. */
#include <string.h>

#include "loader/base/text.h"
#include "loader/check/probe_parts.h"

cld_found cld_probes_resolve(cld_probes *probes, const cld_class *from,
                             const cld_member_reference *member)
{
    cld_class *holder = cld_class_table_find(probes->table, from->loader, member->owner);
    if (!holder || holder->is_jdk)
        return (cld_found){0};
    cld_member key = cld_member_key(probes->table, member->name, member->descriptor);
    cld_found found =
        *key.descriptor == '(' ? cld_resolve_method(holder, &key) : cld_resolve_field(holder, &key);
    return found.member && !found.owner->is_jdk ? found : (cld_found){0};
}

static const cld_value *arguments_of(const cld_probe_moment *now, const cld_operands *call)
{
    return now->frame->stack + now->frame->depth - call->count;
}

static bool is_given(const cld_probe_moment *now, const cld_operands *call, uint8_t sort)
{
    for (size_t i = 0; i < call->count; i++)
        if (arguments_of(now, call)[i].sort == sort)
            return true;
    return false;
}

static bool gives_text(const cld_member_reference *member)
{
    return strstr(member->descriptor, ")Ljava/lang/String") != NULL;
}

/* For a call that is given the name of an absent class. Any loader's methods count, by name. */
static cld_outcome look_up(const cld_member_reference *member)
{
    bool is_for_name =
        !strcmp(member->owner, "java/lang/Class") && !strcmp(member->name, "forName");
    if ((is_for_name && cld_starts_with(member->descriptor, "(Ljava/lang/Module;")) ||
        cld_starts_with(member->name, "getResource") ||
        cld_starts_with(member->name, "getSystemResource"))
        return (cld_outcome){.result = strstr(member->name, "Resources") ? CLD_VAGUE_ANSWER
                                                                         : CLD_VALUE_ZERO,
                             .is_answer = true};
    if (is_for_name || !strcmp(member->name, "loadClass"))
        return (cld_outcome){.thrown = "ClassNotFoundException"};
    /* A call site joins texts, or makes a lambda that takes the name with it. */
    if (!*member->owner)
        return (cld_outcome){.result = gives_text(member) ? CLD_ABSENT_NAME : CLD_VAGUE_ANSWER};
    bool makes_text = cld_starts_with(member->owner, "java/lang/String") && gives_text(member);
    return (cld_outcome){.result = makes_text ? CLD_ABSENT_NAME : CLD_VALUE_UNKNOWN};
}

/* A method is guarded once for all its callers, so it learns only that a flag may be an answer. */
static void pass_on_answer(const cld_probe_moment *now, const cld_operands *call, cld_found callee)
{
    size_t slot = !(callee.member->access & CLD_ACC_STATIC);
    const char *rest = callee.member->descriptor + 1;
    while (*rest && *rest != ')' && slot < call->count) {
        if (*rest == 'Z' && arguments_of(now, call)[slot].sort >= CLD_VALUE_ZERO) {
            cld_member_notes *notes = cld_notes_of(callee);
            notes->is_given_answer = notes->is_traced = notes->is_affected = true;
        }
        cld_value ignored;
        slot += cld_read_type(&ignored, &rest);
    }
}

static cld_outcome run_helper(const cld_probe_moment *now, const cld_operands *call,
                              cld_found helper, bool names_absent)
{
    cld_probe_run run = {.method = helper,
                         .arguments = arguments_of(now, call),
                         .argument_count = call->count,
                         .is_caught = now->is_caught,
                         .caught = now->caught};
    if (!cld_probes_run(now->probes, &run))
        return (cld_outcome){0};
    /* A helper that looks for an absent class does not find it in a cache, or as an array. */
    bool finds_class =
        names_absent && cld_ends_with(helper.member->descriptor, ")Ljava/lang/Class;");
    if (run.has_answer && now->is_in_try &&
        (run.result == CLD_NO_VALUE || (finds_class && run.throws_answer)))
        return (cld_outcome){.thrown = ""};
    return (cld_outcome){.result = run.result == CLD_NO_VALUE ? CLD_VALUE_UNKNOWN : run.result,
                         .is_answer = run.has_answer};
}

cld_outcome cld_outcome_of_call(const cld_probe_moment *now, const cld_operands *call)
{
    const cld_member_reference *member = &call->member;
    const cld_class *from = now->run->method.owner;
    bool names_absent = is_given(now, call, CLD_ABSENT_NAME);
    cld_found callee = cld_probes_resolve(now->probes, from, member);
    if (!callee.member || callee.member->access & (CLD_ACC_ABSTRACT | CLD_ACC_NATIVE)) {
        cld_outcome outcome = names_absent ? look_up(member) : (cld_outcome){0};
        /* Such as Optional.isPresent, Boolean.booleanValue and doPrivileged. */
        if (!outcome.result && is_given(now, call, CLD_VAGUE_ANSWER))
            outcome.result = CLD_VAGUE_ANSWER;
        return outcome;
    }
    if (now->follows_answer && now->run->steps && *callee.member->descriptor == '(')
        pass_on_answer(now, call, callee);
    if (names_absent && gives_text(member))
        return (cld_outcome){.result = CLD_ABSENT_NAME};
    bool may_tell = cld_may_tell_of_probe(now->probes, from, member->descriptor);
    bool is_wanted = (may_tell && (names_absent || is_given(now, call, CLD_VAGUE_ANSWER) ||
                                   cld_probes_affect(now->probes, callee))) ||
                     (now->is_in_try &&
                      (names_absent || cld_has_failing_probe(now->probes, callee, now->caught)));
    return is_wanted ? run_helper(now, call, callee, names_absent) : (cld_outcome){0};
}
