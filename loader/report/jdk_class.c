#include "loader/report/jdk_class.h"

#include <fnmatch.h>
#include <string.h>

#include "loader/archive/entry.h"
#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/import/jdk_layout.h"

/* The packages that Java 17 to 25 export. The first match wins. */
static const struct {
    const char *packages, *module;
} owners[] = {
    {"java/awt/datatransfer", "java.datatransfer"},
    {"java/@(applet|awt|beans)?(/*)", "java.desktop"},
    {"java/lang/instrument", "java.instrument"},
    {"java/lang/management", "java.management"},
    {"java/net/http", "java.net.http"},
    {"@(java/rmi?(/*)|javax/rmi/ssl)", "java.rmi"},
    {"java?(x)/sql", "java.sql"},
    {"java/util/logging", "java.logging"},
    {"java/util/prefs", "java.prefs"},
    {"java/@(io|lang|math|net|nio|security|text|time|util)?(/*)", "java.base"},
    {"javax/@(crypto?(/interfaces|/spec)|net?(/ssl)|security/cert)", "java.base"},
    {"javax/security/auth?(/callback|/login|/spi|/x500)", "java.base"},
    {"javax/@(annotation/processing|lang/model?(/*)|tools)", "java.compiler"},
    {"javax/@(accessibility|imageio|print|sound|swing)?(/*)", "java.desktop"},
    {"javax/management/remote/rmi", "java.management.rmi"},
    {"javax/management?(/@(loading|modelmbean|monitor|openmbean|relation|remote|timer))",
     "java.management"},
    {"javax/naming?(/*)", "java.naming"},
    {"javax/script", "java.scripting"},
    {"@(javax/security/auth/kerberos|org/ietf/jgss)", "java.security.jgss"},
    {"javax/security/sasl", "java.security.sasl"},
    {"javax/smartcardio", "java.smartcardio"},
    {"javax/sql/rowset?(/*)", "java.sql.rowset"},
    {"javax/transaction/xa", "java.transaction.xa"},
    {"javax/xml/crypto?(/*)", "java.xml.crypto"},
    {"javax/xml?(/@(catalog|datatype|namespace|parsers|stream|transform|validation|xpath)?(/*))",
     "java.xml"},
    {"org/w3c/dom?(/@(bootstrap|events|ls|ranges|traversal|views))", "java.xml"},
    {"org/xml/sax?(/ext|/helpers)", "java.xml"},
    {"org/w3c/dom/@(css|html|stylesheets|xpath)", "jdk.xml.dom"},
    {"com/sun/java/accessibility/util", "jdk.accessibility"},
    {"com/sun/tools/attach?(/spi)", "jdk.attach"},
    {"com/sun/@(source/*|tools/javac)", "jdk.compiler"},
    {"jdk/dynalink?(/*)", "jdk.dynalink"},
    {"com/sun/net/httpserver?(/spi)", "jdk.httpserver"},
    {"@(com/sun|jdk/security)/jarsigner", "jdk.jartool"},
    {"jdk/javadoc/doclet", "jdk.javadoc"},
    {"com/sun/tools/jconsole", "jdk.jconsole"},
    {"com/sun/jdi?(/*)", "jdk.jdi"},
    {"jdk/jfr?(/consumer)", "jdk.jfr"},
    {"jdk/jshell?(/*)", "jdk.jshell"},
    {"netscape/javascript", "jdk.jsobject"},
    {"jdk/management/jfr", "jdk.management.jfr"},
    {"@(com/sun|jdk)/management", "jdk.management"},
    {"jdk/@(net|nio)", "jdk.net"},
    {"jdk/nio/mapmode", "jdk.nio.mapmode"},
    {"com/sun/nio/sctp", "jdk.sctp"},
    {"com/sun/security/auth?(/*)", "jdk.security.auth"},
    {"com/sun/security/jgss", "jdk.security.jgss"},
    {"jdk/swing/interop", "jdk.unsupported.desktop"},
    {"@(com/sun/nio/file|sun/misc|sun/reflect)", "jdk.unsupported"},
};

static const char *module_by_package(const char *name)
{
    const char *slash = strrchr(name, '/'), *module = NULL;
    char *package = cld_must(strndup(name, slash ? (size_t)(slash - name) : 0));
    for (size_t i = 0; !module && i < CLD_COUNT_OF(owners); i++)
        if (fnmatch(owners[i].packages, package, FNM_EXTMATCH) == 0)
            module = owners[i].module;
    free(package);
    return module;
}

static void read_from(cld_jdk_class *out, const cld_platform *platform, const char *name)
{
    const cld_platform_class *found = cld_platform_find(platform, name);
    cld_error only_its_bytes_are_unknown;
    if (!found)
        return;
    out->module = cld_copy_text(cld_platform_origin(found));
    cld_platform_read(&out->bytes, platform, found, &only_its_bytes_are_unknown);
}

bool cld_jdk_class_find(cld_jdk_class *out, const char *name, const cld_platform *jdk)
{
    *out = (cld_jdk_class){0};
    if (!cld_ends_with(name, ".class") || cld_ends_with(name, "module-info.class") ||
        strlen(name) > CLD_MAX_NAME_BYTES)
        return false;
    if (jdk)
        read_from(out, jdk, name);
    else
        out->module = cld_copy_text(module_by_package(name));
    out->is_boot =
        out->module && (cld_ends_with(out->module, ".jar") ||
                        strcmp(cld_loader_of_module(out->module, false), "bootstrap") == 0);
    return out->module != NULL;
}

bool cld_jdk_class_equals(const cld_jdk_class *found, const cld_copy *copy)
{
    cld_bytes *other = NULL;
    cld_error ignored;
    bool equals = found->bytes && found->bytes->size == copy->entry->size &&
                  cld_entry_inflate(&other, copy->source->jar, copy->entry, copy->entry->size,
                                    &ignored) == CLD_OK &&
                  memcmp(other->data, found->bytes->data, other->size) == 0;
    cld_bytes_release(&other);
    return equals;
}

void cld_jdk_class_clear(cld_jdk_class *found)
{
    free(found->module);
    cld_bytes_release(&found->bytes);
    *found = (cld_jdk_class){0};
}
