#include "loader/import/advice.h"

#include <inttypes.h>
#include <string.h>

#include "loader/archive/survey.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/format/names.h"
#include "loader/model/module_graph.h"
#include "loader/model/resolve.h"
#include "loader/pack/plan.h"

static void advise_on_pack(cld_import *import, const cld_loader *loader)
{
    cld_pack_plan plan = {0};
    cld_error err;
    if (cld_pack_plan_make(&plan, loader, &err) != CLD_OK)
        cld_import_warn(import, loader->spec, "%s", err.message);
    else if (plan.names_found == 0)
        cld_import_warn(import, loader->spec,
                        "no name in its start-up list exists; record it again");
    else if (plan.is_full)
        cld_import_warn(import, loader->spec,
                        "its start-up pack is full at %" PRIu64
                        " MiB; the rest comes from whole jars",
                        CLD_MAX_PACK_BYTES / CLD_MIB);
    free(plan.entries);
}

static void advise_on_main(cld_import *import, const cld_loader *loader)
{
    char *resource = cld_class_resource(loader->spec->main);
    cld_hit hit;
    if (!cld_resolve(&hit, loader,
                     &(cld_query){.name = resource, .java = CLD_MAX_JAVA, .peek = true}, NULL))
        cld_import_warn(import, loader->spec, "no source has its main class, %s",
                        loader->spec->main);
    free(resource);
}

static void advise_on_modules(cld_import *import, const cld_loader *loader)
{
    for (size_t i = 0; i < loader->module_path.count; i++) {
        const cld_module *module = &loader->module_path.modules[i];
        if (module->fault)
            cld_import_warn(import, loader->spec, "%s cannot be a module: %s",
                            module->source->spec->name, module->fault);
    }
    const char *start = loader->spec->module;
    char *name = start ? cld_must(strndup(start, strcspn(start, "/"))) : NULL;
    if (name && !cld_may_be_jdk_module(name) &&
        !(loader->module_graph && cld_module_graph_find(loader->module_graph, name)))
        cld_import_warn(import, loader->spec,
                        "its module path lacks the module to start, %s; to start from the class "
                        "path, publish with --clear module",
                        name);
    free(name);
}

static void advise_on_agents(cld_import *import, const cld_loader *loader)
{
    for (size_t i = loader->class_path_end; i < loader->source_count; i++) {
        const cld_source *source = &loader->sources[i];
        if (!source->spec->via && !source->jar->manifest.premain_class)
            cld_import_warn(import, loader->spec,
                            "the agent %s has no Premain-Class, so java will refuse to start",
                            source->spec->name);
    }
}

static bool has_entry_ending(const cld_jar *jar, const char *suffix)
{
    for (size_t i = 0; i < jar->entry_count; i++)
        if (cld_ends_with(jar->entries[i].name, suffix))
            return true;
    return false;
}

/* Resources alone are a usual source. These are what gets picked up in place of a library. */
static void advise_on_contents(cld_import *import, const cld_source *source)
{
    static const struct {
        const char *suffix, *contents;
    } mistakes[] = {
        {".jar", "jars"},       {".war", "a war"},         {".java", "source code"},
        {".kt", "source code"}, {".scala", "source code"}, {"/package-summary.html", "Javadoc"},
    };
    const char *name = source->spec->name;
    if (has_entry_ending(source->jar, ".class"))
        return;
    for (size_t i = 0; i < CLD_COUNT_OF(mistakes); i++) {
        if (!has_entry_ending(source->jar, mistakes[i].suffix))
            continue;
        cld_import_warn(import, source->loader->spec,
                        "%s holds %s but no classes; name the compiled jars themselves, as "
                        "lib/* does",
                        name, mistakes[i].contents);
        return;
    }
}

void cld_advise_on_checksums(cld_import *import, const cld_loader_spec *loader, const char *name,
                             const cld_jar *jar)
{
    const cld_entry *entry = cld_survey_misstated(jar);
    if (entry)
        cld_import_warn(import, loader, "%s: " CLD_MISSTATED_ENTRY, name, entry->name);
}

/* Import refuses a jar that all skip, but the snapshot before may have had one. */
static void advise_on_jars(cld_import *import, const cld_loader *loader)
{
    static const char *const skips[] = {[CLD_JAVA_17] = "Java 17 skips",
                                        [CLD_JAVA_17_RECENT] = "recent updates of Java 17 skip",
                                        [CLD_JAVA_25] = "Java 25 skips"};
    for (size_t i = loader->jdk_count; i < loader->source_count; i++) {
        const cld_source *source = &loader->sources[i];
        char *const *reasons = source->jar->skipped_for;
        for (cld_java java = 0; java < CLD_JAVA_COUNT; java++)
            if (reasons[java] && !(java == CLD_JAVA_17_RECENT && reasons[CLD_JAVA_17]))
                cld_import_warn(import, loader->spec, "%s: %s, so %s the whole jar; build it again",
                                source->spec->name, reasons[java], skips[java]);
        cld_advise_on_checksums(import, loader->spec, source->spec->name, source->jar);
    }
}

void cld_advise(cld_import *import, const cld_snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->loader_count; i++) {
        const cld_loader *loader = &snapshot->loaders[i];
        if (loader->flat.conflict)
            cld_import_warn(import, loader->spec, "its jar view answers 409, since %s",
                            loader->flat.conflict);
        for (size_t j = loader->jdk_count; j < loader->source_count; j++)
            if (!loader->sources[j].spec->via)
                advise_on_contents(import, &loader->sources[j]);
        if (loader->spec->main)
            advise_on_main(import, loader);
        advise_on_jars(import, loader);
        advise_on_modules(import, loader);
        advise_on_agents(import, loader);
        if (loader->pack)
            advise_on_pack(import, loader);
    }
}
