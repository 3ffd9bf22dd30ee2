#include "loader/check/findings.h"

#include <fnmatch.h>
#include <stdarg.h>
#include <string.h>

#include "loader/base/memory.h"
#include "loader/format/descriptor.h"

enum {
    /* Beyond either, further findings of a kind are only counted, in one more. */
    MAX_FINDINGS = 10000,
    MAX_NAME_BYTES = 8 * 1024 * 1024,
};

static const struct {
    const char *name;
    const char *error; /* What a JVM would throw. */
    bool is_about_class;
} kinds[] = {
    [CLD_MISSING_CLASS] = {"missing-class", "NoClassDefFoundError", true},
    [CLD_MISSING_METHOD] = {"missing-method", "NoSuchMethodError", true},
    [CLD_MISSING_FIELD] = {"missing-field", "NoSuchFieldError", true},
    [CLD_STATIC_CHANGE] = {"static-change", "IncompatibleClassChangeError", true},
    [CLD_INTERFACE_CHANGE] = {"interface-change", "IncompatibleClassChangeError", true},
    [CLD_SUPERTYPE_CHANGE] = {"supertype-change", "VerifyError", true},
    [CLD_ACCESS_CHANGE] = {"access", "IllegalAccessError", true},
    [CLD_FINAL_CHANGE] = {"final", "IncompatibleClassChangeError", true},
    [CLD_ABSTRACT_CLASS] = {"abstract-class", "InstantiationError", true},
    [CLD_ABSTRACT_METHOD] = {"abstract-method", "AbstractMethodError", true},
    [CLD_DEFAULT_CONFLICT] = {"default-conflict", "IncompatibleClassChangeError", true},
    [CLD_CIRCULAR_CLASS] = {"circular", "ClassCircularityError", true},
    [CLD_WRONG_PATH] = {"wrong-path", "NoClassDefFoundError", true},
    [CLD_TOO_NEW] = {"too-new", "UnsupportedClassVersionError", true},
    [CLD_MALFORMED_CLASS] = {"malformed", "ClassFormatError", true},
    [CLD_LOADER_CONSTRAINT] = {"loader-constraint", "LinkageError", true},
    [CLD_MISSING_PROVIDER] = {"missing-provider", "ServiceConfigurationError", true},
    [CLD_MISSING_MODULE] = {"missing-module", "FindException", false},
    [CLD_INVALID_MODULE] = {"invalid-module", "FindException", false},
    [CLD_SPLIT_PACKAGE] = {"split-package", "LayerInstantiationException", false},
    [CLD_MODULE_ACCESS] = {"module-access", "IllegalAccessError", true},
    [CLD_CANNOT_START] = {"cannot-start", NULL, false},
    [CLD_MISSING_PACKAGE] = {"missing-package", "NoClassDefFoundError", false},
    [CLD_JDK_INTERNAL] = {"jdk-internal", "IllegalAccessError", true},
    [CLD_PROHIBITED_CLASS] = {"prohibited", "SecurityException", true},
    [CLD_DUPLICATE] = {"duplicate", NULL, true},
    [CLD_IDENTICAL_DUPLICATE] = {"identical-duplicate", NULL, true},
    [CLD_LOST_RESOURCE] = {"lost-resource", NULL, false},
    [CLD_UNUSED_MODULE] = {"unused-module", NULL, false},
    [CLD_HIDDEN_CLASS] = {"hidden-class", NULL, true},
};

static bool is_ignored(const cld_findings *findings, const cld_fault *fault)
{
    if (findings->ignore->count == 0)
        return false;
    char *from = fault->from ? cld_dotted(fault->from->name) : NULL;
    const char *texts[] = {kinds[fault->kind].name, fault->target, from,
                           fault->source ? fault->source->spec->name : NULL,
                           fault->source ? fault->source->label : NULL};
    bool ignored = false;
    for (size_t i = 0; i < findings->ignore->count; i++)
        for (size_t j = 0; j < CLD_COUNT_OF(texts); j++)
            ignored |= texts[j] && fnmatch(findings->ignore->items[i], texts[j], 0) == 0;
    free(from);
    return ignored;
}

/* A missing package is one finding, whoever misses it. */
static char *key_of(const cld_fault *fault, bool is_overflow)
{
    if (is_overflow)
        return cld_format("%02d more", fault->kind);
    const cld_source *source = fault->kind == CLD_MISSING_PACKAGE ? NULL : fault->source;
    return cld_format("%02d %s/%s/%s", fault->kind, source ? source->loader->spec->name : "",
                      source ? cld_source_label(source) : "",
                      fault->group ? fault->group : fault->target);
}

static json_t *describe_referrer(const cld_fault *fault)
{
    if (!fault->from)
        return json_null();
    char *dotted = cld_dotted(fault->from->name);
    char *text = fault->method && *fault->method->name
                     ? cld_format("%s.%s", dotted, fault->method->name)
                     : cld_copy_text(dotted);
    json_t *json = cld_json_from_text(text);
    free(text);
    free(dotted);
    return json;
}

static bool is_error(const json_t *finding)
{
    return strcmp(cld_json_text_at(finding, "severity"), "error") == 0;
}

static json_t *describe_class(const cld_fault *fault)
{
    if (!kinds[fault->kind].is_about_class)
        return json_null();
    size_t length = strlen(fault->target) - (fault->member ? strlen(fault->member) + 1 : 0);
    char *name = cld_must(strndup(fault->target, length));
    json_t *json = cld_json_from_text(name);
    free(name);
    return json;
}

/* It takes the place of `known`, a warning, which may be NULL. */
static json_t *new_finding(const cld_fault *fault, bool fails, const json_t *known)
{
    static const char *const reaches[] = {"unreached", "guarded", "reached"};
    const cld_source *source = fault->source;
    /* clang-format off */
    return cld_must(json_pack(
        "{s:s, s:s, s:s?, s:o, s:o, s:o*, s:o, s:s?, s:s?, s:s*, s:s?, s:I, s:n, s:n, s:o, s:O*}",
        "severity",     fails ? "error" : "warning",
        "kind",         kinds[fault->kind].name,
        "error",        kinds[fault->kind].error,
        "target",       cld_json_from_text(fault->target),
        "class",        describe_class(fault),
        "member",       fault->member ? cld_json_from_text(fault->member) : NULL,
        "from",         describe_referrer(fault),
        "loader",       source ? source->loader->spec->name : NULL,
        "source",       source ? source->spec->name : NULL,
        "source_label", source ? source->label : NULL,
        "reach",        fault->kind < CLD_MISSING_PACKAGE ? reaches[fault->reach] : NULL,
        "count",        json_integer_value(json_object_get(known, "count")),
        "message",
        "cure",
        "callers",      known ? json_incref(json_object_get(known, "callers")) : json_array(),
        "more_callers", json_object_get(known, "more_callers")));
    /* clang-format on */
}

json_t *cld_findings_add(cld_findings *findings, cld_fault fault)
{
    findings->faults++;
    if (is_ignored(findings, &fault)) {
        findings->ignored++;
        return NULL;
    }
    char *key = key_of(&fault, false);
    bool is_overflow = (json_object_size(findings->by_key) >= MAX_FINDINGS ||
                        findings->name_bytes >= MAX_NAME_BYTES) &&
                       !json_object_get(findings->by_key, key);
    if (is_overflow) {
        free(key);
        key = key_of(&fault, true);
    }
    bool fails = fault.kind < CLD_MISSING_PACKAGE && fault.reach == CLD_REACHED;
    json_t *finding = json_object_get(findings->by_key, key);
    bool is_new = !finding || (fails && !is_error(finding));
    if (is_new) {
        finding = new_finding(&fault, fails, finding);
        json_object_set_new_nocheck(findings->by_key, key, finding);
        findings->name_bytes += strlen(key) + 2 * strlen(fault.target) +
                                2 * json_string_length(json_object_get(finding, "from"));
    }
    json_t *count = json_object_get(finding, "count");
    json_integer_set(count, json_integer_value(count) + 1);
    /* The faults that are only counted have other targets, so their callers would mislead. */
    if (fault.from && !is_overflow)
        cld_callers_add(&findings->callers, finding, is_error(finding), fault.from, fault.method);
    free(key);
    return is_new ? finding : NULL;
}

void cld_finding_set(json_t *finding, const char *key, const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    json_object_set_new(finding, key, cld_json_from_text(text));
}

json_t *cld_findings_sorted(const cld_findings *findings)
{
    cld_list keys = {0};
    const char *key;
    json_t *finding, *errors = json_array(), *warnings = json_array();
    json_object_foreach (findings->by_key, key, finding)
        cld_list_add(&keys, key);
    cld_list_sort_unique(&keys);
    for (size_t i = 0; i < keys.count; i++) {
        finding = json_object_get(findings->by_key, keys.items[i]);
        json_array_append(is_error(finding) ? errors : warnings, finding);
    }
    json_array_extend(errors, warnings);
    json_decref(warnings);
    cld_list_clear(&keys);
    return errors;
}
