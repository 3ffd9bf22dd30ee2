/* The providers that ServiceLoader finds: in files under META-INF/services, and in modules. */
#include <string.h>

#include "loader/archive/entry.h"
#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/check/checker.h"
#include "loader/format/descriptor.h"
#include "loader/format/providers.h"

struct listing {
    const cld_source *source;
    const cld_class *service;
    const char *provider_name; /* As written. */
    cld_class *provider;       /* NULL if it is missing. */
    cld_reach reach;
    cld_found factory; /* Zeroed unless a module's provider has one. */
};

typedef void visitor(cld_checker *checker, const struct listing *listing, void *context);

/* ServiceLoader asks the context class loader, which may be any below the file's own. */
static cld_class *find_from_below(cld_checker *checker, const cld_loader *loader,
                                  const char *binary_name)
{
    char *name = cld_internal_name(binary_name);
    const cld_snapshot *snapshot = loader->snapshot;
    cld_class *found = NULL;
    for (const cld_loader *other = loader;
         !found && other < snapshot->loaders + snapshot->loader_count; other++) {
        const cld_loader *above = other;
        while (above && above != loader)
            above = above->parent;
        if (above && cld_role_of(checker, other)->is_in_scope)
            found = cld_class_table_find(&checker->table, other, name);
    }
    free(name);
    return found;
}

static cld_reach reach_of(const cld_checker *checker, const cld_source *source,
                          const cld_class *service)
{
    /* The JDK's own code, which is not followed, may ask for a service of the JDK. */
    bool is_wanted = service->is_jdk && (!cld_role_of(checker, source->loader)->start ||
                                         cld_is_main_source(checker, source));
    return is_wanted ? CLD_REACHED : service->asked_as_service;
}

static void read_file(cld_checker *checker, const cld_source *source, const cld_entry *entry,
                      visitor *visit, void *context)
{
    /* Other tools keep files of other formats here; no class has their names. */
    const cld_class *service =
        find_from_below(checker, source->loader, entry->name + strlen(CLD_SERVICES));
    cld_bytes *text = NULL;
    cld_error ignored;
    if (!service || cld_entry_inflate(&text, source->jar, entry, CLD_MAX_DOCUMENT_BYTES, &ignored))
        return;
    struct listing listing = {
        .source = source, .service = service, .reach = reach_of(checker, source, service)};
    for (char *rest = text->data; (listing.provider_name = cld_next_provider(&rest));) {
        listing.provider = find_from_below(checker, source->loader, listing.provider_name);
        /* ServiceLoader passes over a class of a module, where a file lists it. */
        if (!listing.provider || !listing.provider->source ||
            !cld_module_of(listing.provider->source))
            visit(checker, &listing, context);
    }
    cld_bytes_release(&text);
}

static void read_module(cld_checker *checker, const cld_module *module, visitor *visit,
                        void *context)
{
    const cld_loader *loader = cld_start_of(checker, module->source->loader)->loader;
    for (size_t i = 0; i < module->info.service_count; i++) {
        const cld_directive *provided = &module->info.services[i];
        const cld_class *service = cld_class_table_find(&checker->table, loader, provided->name);
        for (size_t j = 0; service && j < provided->list.count; j++) {
            const char *name = provided->list.items[j];
            struct listing listing = {.source = module->source,
                                      .service = service,
                                      .provider_name = cld_name_of(checker, name),
                                      .provider =
                                          cld_class_table_find(&checker->table, loader, name),
                                      .reach = reach_of(checker, module->source, service)};
            if (listing.provider && !module->is_automatic)
                listing.factory = cld_provider_method(listing.provider);
            visit(checker, &listing, context);
        }
    }
}

static void each_listing(cld_checker *checker, const cld_loader *loader, visitor *visit,
                         void *context)
{
    for (size_t i = loader->jdk_count; i < loader->source_count; i++) {
        const cld_module *module = cld_module_of(&loader->sources[i]);
        if (module &&
            !cld_module_graph_has(cld_start_of(checker, loader)->loader->module_graph, module))
            continue;
        if (module)
            read_module(checker, module, visit, context);
        if (module && module->is_automatic)
            continue; /* Its files are its descriptor. */
        const cld_jar *jar = loader->sources[i].jar;
        for (const cld_entry *entry = jar->entries; entry < jar->entries + jar->entry_count;
             entry++)
            if (cld_starts_with(entry->name, CLD_SERVICES) && !cld_entry_is_directory(entry))
                read_file(checker, &loader->sources[i], entry, visit, context);
    }
}

static void reach_provider(cld_checker *checker, const struct listing *listing, void *walk)
{
    (void)checker;
    if (!listing->provider || listing->reach == CLD_UNREACHED)
        return;
    if (listing->factory.member)
        cld_reach_static(walk, listing->provider, listing->factory, listing->reach);
    else
        cld_reach_provider(walk, listing->provider, listing->reach);
}

void cld_reach_services(cld_checker *checker, cld_reach_walk *walk, const cld_loader *loader)
{
    each_listing(checker, loader, reach_provider, walk);
}

static bool has_supertype_named(const cld_class *type, const char *name)
{
    for (size_t i = 0; i < type->supertype_count; i++)
        if (strcmp(type->supertypes[i]->name, name) == 0)
            return true;
    return false;
}

/* NULL if ServiceLoader could make one, or if that cannot be told. */
static const char *fault_of(cld_checker *checker, const struct listing *listing)
{
    const cld_class *provider = listing->provider;
    if (!provider)
        return "is missing";
    if (listing->factory.member || !provider->is_complete)
        return NULL;
    if (listing->service->is_complete && !has_supertype_named(provider, listing->service->name))
        return "is not of that type";
    if (!(provider->file.access & CLD_ACC_PUBLIC))
        return "is not public";
    if (provider->file.access & (CLD_ACC_ABSTRACT | CLD_ACC_INTERFACE))
        return "is abstract";
    cld_member key = cld_member_key(&checker->table, "<init>", "()V");
    const cld_member *constructor = cld_declared_method(provider, &key);
    return constructor && constructor->access & CLD_ACC_PUBLIC
               ? NULL
               : "has no public constructor without parameters";
}

static void check_provider(cld_checker *checker, const struct listing *listing, void *context)
{
    (void)context;
    const cld_class *service = listing->service;
    const char *fault = fault_of(checker, listing);
    if (!fault)
        return;
    json_t *finding = cld_findings_add(
        &checker->findings, (cld_fault){CLD_MISSING_PROVIDER, listing->reach,
                                        listing->provider_name, .source = listing->source});
    if (!finding)
        return;
    cld_finding_set(finding, "message", "the providers of %s list %s, which %s",
                    *service->name ? cld_name_of(checker, service->name) : "a service of the JDK",
                    listing->provider_name, fault);
    if (listing->source->spec->role == CLD_ON_MODULE_PATH)
        cld_finding_set(finding, "cure", "build %s again", cld_source_label(listing->source));
    else if (listing->provider)
        cld_finding_set(finding, "cure",
                        "mend the class, or take it out of the file in " CLD_SERVICES " of %s",
                        cld_source_label(listing->source));
    else
        cld_finding_set(finding, "cure",
                        "correct the file in " CLD_SERVICES
                        " of %s, or add the jar that has the class",
                        cld_source_label(listing->source));
}

void cld_check_services(cld_checker *checker, const cld_loader *loader)
{
    each_listing(checker, loader, check_provider, NULL);
}
