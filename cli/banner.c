#include "cli/banner.h"

#include <string.h>

#include "cli/brought.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/format/names.h"
#include "loader/model/resolve.h"
#include "server/runtime/log.h"

enum {
    SOURCES_SHOWN = 6
};

static void print_loader(const cld_loader *loader)
{
    cld_buffer line = {0};
    cld_buffer_printf(&line, "%*s%s", 2 * (int)loader->spec->depth + 2, "", loader->spec->name);
    if (loader->spec->child_first)
        cld_buffer_append_text(&line, " (child-first)");
    size_t first = loader->jdk_count, end = CLD_MIN(loader->source_count, first + SOURCES_SHOWN);
    if (first)
        cld_buffer_printf(&line, ": %zu from the JDK", first);
    for (size_t i = first; i < end; i++)
        cld_buffer_printf(&line, "%s %s", i ? "," : ":", loader->sources[i].spec->name);
    if (loader->source_count > end)
        cld_buffer_printf(&line, " and %zu more", loader->source_count - end);
    print_line(stdout, "%s", line.data);
    cld_buffer_clear(&line);
    print_brought(stdout, loader, 2 * (int)loader->spec->depth + 4);

    const cld_snapshot *snapshot = loader->snapshot;
    for (size_t i = 0; i < snapshot->loader_count; i++)
        if (snapshot->loaders[i].parent == loader)
            print_loader(&snapshot->loaders[i]);
}

static bool is_good_sample(const char *name)
{
    return cld_ends_with(name, ".class") && !cld_starts_with(name, "META-INF/") &&
           !cld_ends_with(name, "-info.class") && !cld_is_prohibited(name) && !strchr(name, '$');
}

static const char *first_class(const cld_loader *loader)
{
    for (size_t i = loader->class_path_start; i < loader->class_path_end; i++) {
        const cld_jar *jar = loader->sources[i].jar;
        for (size_t j = 0; j < jar->entry_count; j++)
            if (is_good_sample(jar->entries[j].name))
                return jar->entries[j].name;
    }
    return NULL;
}

/* The path of a class, from app if it has one; or NULL. */
static char *sample_path(const char *ns, const cld_snapshot *snapshot)
{
    const cld_loader *loader = cld_snapshot_loader(snapshot, "app");
    for (size_t i = 0; !first_class(loader); i++) {
        if (i == snapshot->loader_count)
            return NULL;
        loader = &snapshot->loaders[i];
    }
    cld_buffer path = {0};
    cld_buffer_printf(&path, "/ns/%s/%s/", ns, loader->spec->name);
    cld_percent_encode(&path, first_class(loader), "/");
    return cld_buffer_take_text(&path);
}

void print_banner(struct service *service, const struct listener *listener)
{
    cld_list names = {0};
    catalog_names(&names, service->catalog);
    char *sample = NULL;
    bool is_open = true;
    for (size_t i = 0; i < names.count; i++) {
        cld_snapshot *snapshot = namespace_current(catalog_find(service->catalog, names.items[i]));
        if (!snapshot)
            continue;
        print_line(stdout, "%s@%.*s", names.items[i], CLD_MIN_ID_PREFIX_LENGTH, snapshot->id.hex);
        print_loader(&snapshot->loaders[0]);
        if (!sample && (sample = sample_path(names.items[i], snapshot)))
            is_open =
                service->access.trusts_loopback || access_is_open(&service->access, names.items[i]);
        cld_snapshot_release(&snapshot);
    }
    cld_list_clear(&names);

    char *address = address_text(&listener->address);
    const char *scheme = service->uses_tls ? "https" : "http";
    print_line(stdout, "Listening on %s://%s", scheme, address);
    print_line(stdout, "Try: curl %s%s%s://%s%s", sample ? "-I " : "",
               is_open ? "" : "-u \":$CLASSD_TOKEN\" ", scheme, address,
               sample ? sample : "/api/v1/namespaces");
    fflush(stdout);
    free(address);
    free(sample);
}
