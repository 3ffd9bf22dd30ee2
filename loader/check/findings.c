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
} kinds[] = {
    [CLD_MISSING_CLASS] = {"missing-class", "NoClassDefFoundError"},
    [CLD_MISSING_METHOD] = {"missing-method", "NoSuchMethodError"},
    [CLD_MISSING_FIELD] = {"missing-field", "NoSuchFieldError"},
    [CLD_STATIC_CHANGE] = {"static-change", "IncompatibleClassChangeError"},
    [CLD_INTERFACE_CHANGE] = {"interface-change", "IncompatibleClassChangeError"},
    [CLD_SUPERTYPE_CHANGE] = {"supertype-change", "VerifyError"},
    [CLD_ACCESS_CHANGE] = {"access", "IllegalAccessError"},
    [CLD_FINAL_CHANGE] = {"final", "IncompatibleClassChangeError"},
    [CLD_ABSTRACT_CLASS] = {"abstract-class", "InstantiationError"},
    [CLD_ABSTRACT_METHOD] = {"abstract-method", "AbstractMethodError"},
    [CLD_DEFAULT_CONFLICT] = {"default-conflict", "IncompatibleClassChangeError"},
    [CLD_CIRCULAR_CLASS] = {"circular", "ClassCircularityError"},
    [CLD_WRONG_PATH] = {"wrong-path", "NoClassDefFoundError"},
    [CLD_TOO_NEW] = {"too-new", "UnsupportedClassVersionError"},
    [CLD_MALFORMED_CLASS] = {"malformed", "ClassFormatError"},
    [CLD_LOADER_CONSTRAINT] = {"loader-constraint", "LinkageError"},
    [CLD_MISSING_PROVIDER] = {"missing-provider", "ServiceConfigurationError"},
    [CLD_MISSING_MODULE] = {"missing-module", "FindException"},
    [CLD_INVALID_MODULE] = {"invalid-module", "FindException"},
    [CLD_SPLIT_PACKAGE] = {"split-package", "LayerInstantiationException"},
    [CLD_MODULE_ACCESS] = {"module-access", "IllegalAccessError"},
    [CLD_CANNOT_START] = {"cannot-start", NULL},
    [CLD_MISSING_PACKAGE] = {"missing-package", "NoClassDefFoundError"},
    [CLD_JDK_INTERNAL] = {"jdk-internal", "IllegalAccessError"},
    [CLD_PROHIBITED_CLASS] = {"prohibited", "SecurityException"},
    [CLD_DUPLICATE] = {"duplicate", NULL},
    [CLD_IDENTICAL_DUPLICATE] = {"identical-duplicate", NULL},
    [CLD_LOST_RESOURCE] = {"lost-resource", NULL},
    [CLD_UNUSED_MODULE] = {"unused-module", NULL},
    [CLD_HIDDEN_CLASS] = {"hidden-class", NULL},
};

static bool is_ignored(const cld_findings *findings, const cld_fault *fault)
{
    if (findings->ignore->count == 0)
        return false;
    char *from = fault->from ? cld_dotted(fault->from->name) : NULL;
    const char *texts[] = {kinds[fault->kind].name, fault->target, from,
                           fault->source ? fault->source->spec->name : NULL};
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
                      source ? source->spec->name : "",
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

json_t *cld_findings_add(cld_findings *findings, cld_fault fault)
{
    static const char *const reaches[] = {"unreached", "guarded", "reached"};
    if (is_ignored(findings, &fault)) {
        findings->ignored++;
        return NULL;
    }
    char *key = key_of(&fault, false);
    if ((json_object_size(findings->by_key) >= MAX_FINDINGS ||
         findings->name_bytes >= MAX_NAME_BYTES) &&
        !json_object_get(findings->by_key, key)) {
        free(key);
        key = key_of(&fault, true);
    }
    bool links = fault.kind < CLD_MISSING_PACKAGE, fails = links && fault.reach == CLD_REACHED;
    json_t *known = json_object_get(findings->by_key, key), *finding = NULL;
    json_int_t count = json_integer_value(json_object_get(known, "count")) + 1;
    if (known && (is_error(known) || !fails)) {
        json_integer_set(json_object_get(known, "count"), count);
    } else {
        finding = json_pack("{s:s, s:s, s:s?, s:o, s:o, s:s?, s:s?, s:s?, s:I, s:n, s:n}",
                            "severity", fails ? "error" : "warning", "kind", kinds[fault.kind].name,
                            "error", kinds[fault.kind].error, "target",
                            cld_json_from_text(fault.target), "from", describe_referrer(&fault),
                            "loader", fault.source ? fault.source->loader->spec->name : NULL,
                            "source", fault.source ? fault.source->spec->name : NULL, "reach",
                            links ? reaches[fault.reach] : NULL, "count", count, "message", "cure");
        json_object_set_new_nocheck(findings->by_key, key, cld_must(finding));
        findings->name_bytes += strlen(key) + strlen(fault.target) +
                                json_string_length(json_object_get(finding, "from"));
    }
    free(key);
    return finding;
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
