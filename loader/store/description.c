#include "loader/store/description.h"

#include <string.h>

#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/format/jvm_options.h"
#include "loader/format/names.h"

/* Each is the parent of the next, and the last is every other loader's default parent. */
static const char *const standard_loaders[] = {"bootstrap", "ext", "app"};

static size_t standard_rank(const char *name)
{
    size_t rank = 0;
    while (rank < CLD_COUNT_OF(standard_loaders) && strcmp(name, standard_loaders[rank]) != 0)
        rank++;
    return rank;
}

cld_loader_spec *cld_description_find(const cld_description *description, const char *name)
{
    for (size_t i = 0; i < description->loader_count; i++)
        if (strcmp(description->loaders[i].name, name) == 0)
            return &description->loaders[i];
    return NULL;
}

cld_status cld_description_loader(cld_loader_spec **out, cld_description *description,
                                  const char *name, cld_error *err)
{
    cld_loader_spec *loader = cld_description_find(description, name);
    if (!loader) {
        CLD_TRY(cld_check_label(name, "loader", err));
        if (description->loader_count == CLD_MAX_LOADERS)
            return cld_fail(err, CLD_TOO_LARGE,
                            "more loaders than the limit of %d; use several namespaces",
                            CLD_MAX_LOADERS);
        size_t rank = standard_rank(name);
        loader = CLD_PUSH(description->loaders, description->loader_count);
        loader->name = cld_copy_text(name);
        loader->parent = rank ? cld_copy_text(standard_loaders[rank - 1]) : NULL;
    }
    *out = loader;
    return CLD_OK;
}

static cld_status set_parent(cld_loader_spec *loader, const char *parent, cld_error *err)
{
    if (loader->parent && strcmp(parent, loader->parent) == 0)
        return CLD_OK;
    if (standard_rank(loader->name) < CLD_COUNT_OF(standard_loaders))
        return cld_fail(err, CLD_INVALID,
                        "the parents of bootstrap, ext and app are fixed; remove \"parent\", "
                        "or give the loader another name");
    free(loader->parent);
    loader->parent = cld_copy_text(parent);
    return CLD_OK;
}

static cld_status set_delegation(cld_loader_spec *loader, const char *delegation, cld_error *err)
{
    loader->child_first = strcmp(delegation, "child-first") == 0;
    if (!loader->child_first && strcmp(delegation, "parent-first") != 0)
        return cld_fail(err, CLD_INVALID,
                        "\"delegation\" is \"%s\"; write \"parent-first\" or \"child-first\"",
                        delegation);
    if (loader->child_first && !loader->parent)
        return cld_fail(err, CLD_INVALID, "bootstrap has no parent; remove \"delegation\"");
    return CLD_OK;
}

/* "org.slf4j.*", "org.slf4j." and "org/slf4j/" all mean org.slf4j and what lies below it. */
static cld_status normalize_package(char *package, cld_error *err)
{
    size_t length = strlen(package);
    while (length > 0 && strchr("./*", package[length - 1]))
        length--;
    if (length == 0 || strcspn(package, "*, ") < length)
        return cld_fail(err, CLD_INVALID,
                        "\"parent_first\" has \"%s\"; list packages one by one, like "
                        "[\"org.slf4j\", \"javax\"]",
                        package);
    package[length] = '\0';
    for (char *slash; (slash = strchr(package, '/'));)
        *slash = '.';
    return CLD_OK;
}

static cld_status read_start(cld_loader_spec *loader, const json_t *object, cld_error *err)
{
    const char *main_class = NULL, *module = NULL;
    CLD_TRY(cld_json_read_text(&main_class, object, "main", err));
    CLD_TRY(cld_json_read_text(&module, object, "module", err));
    CLD_TRY(cld_json_read_list(&loader->jvm_options, object, "jvm_options", err));
    if (main_class) {
        CLD_TRY(cld_check_main_class(main_class, err));
        free(loader->main);
        loader->main = cld_copy_text(main_class);
    }
    if (module) {
        CLD_TRY(cld_check_main_module(module, err));
        free(loader->module);
        loader->module = cld_copy_text(module);
    }
    if (loader->main && loader->module)
        return cld_fail(err, CLD_INVALID,
                        "\"main\" and \"module\" both say what to start; remove one, or write "
                        "the module as NAME/CLASS");
    cld_join_jvm_options(&loader->jvm_options);
    return cld_check_jvm_options(&loader->jvm_options, err);
}

cld_status cld_loader_spec_read_settings(cld_loader_spec *loader, const json_t *object,
                                         cld_error *err)
{
    const char *parent = NULL, *delegation = NULL;
    CLD_TRY(cld_json_read_text(&parent, object, "parent", err));
    CLD_TRY(cld_json_read_text(&delegation, object, "delegation", err));
    CLD_TRY(cld_json_read_list(&loader->parent_first, object, "parent_first", err));
    CLD_TRY(cld_json_read_list(&loader->merge, object, "merge", err));
    if (parent)
        CLD_TRY(set_parent(loader, parent, err));
    if (delegation)
        CLD_TRY(set_delegation(loader, delegation, err));
    CLD_TRY(read_start(loader, object, err));

    if (loader->parent_first.count > 0 && !loader->child_first)
        return cld_fail(err, CLD_INVALID,
                        "\"parent_first\" has no effect on a parent-first loader; add "
                        "\"delegation\": \"child-first\", or remove it");
    for (size_t i = 0; i < loader->parent_first.count; i++)
        CLD_TRY(normalize_package(loader->parent_first.items[i], err));
    cld_list_sort_unique(&loader->parent_first);
    cld_list_sort_unique(&loader->merge);
    return CLD_OK;
}

cld_source_spec *cld_loader_spec_add_source(cld_loader_spec *loader, const char *name,
                                            cld_blob blob, const char *via)
{
    cld_source_spec *source = CLD_PUSH(loader->sources, loader->source_count);
    *source =
        (cld_source_spec){.name = cld_copy_text(name), .blob = blob, .via = cld_copy_text(via)};
    return source;
}

const cld_source_spec *cld_loader_spec_first(const cld_loader_spec *loader, cld_source_role role)
{
    for (size_t i = 0; i < loader->source_count; i++)
        if (loader->sources[i].role == role && !loader->sources[i].jdk)
            return &loader->sources[i];
    return NULL;
}

const char *cld_source_role_key(cld_source_role role)
{
    static const char *const keys[] = {[CLD_ON_CLASS_PATH] = "sources",
                                       [CLD_ON_MODULE_PATH] = "module_path",
                                       [CLD_AGENT] = "agents"};
    return keys[role];
}

size_t cld_loader_spec_jdk_count(const cld_loader_spec *loader)
{
    size_t count = 0;
    while (count < loader->source_count && loader->sources[count].jdk)
        count++;
    return count;
}

const char *cld_loader_spec_delegation(const cld_loader_spec *loader)
{
    return loader->child_first ? "child-first" : "parent-first";
}

static cld_status fail_missing_parent(const cld_description *description,
                                      const cld_loader_spec *orphan, cld_error *err)
{
    const char **names = cld_alloc_zeroed(description->loader_count + 1, sizeof *names);
    for (size_t i = 0, count = 0; i < description->loader_count; i++)
        if (&description->loaders[i] != orphan)
            names[count++] = description->loaders[i].name;
    const char *nearest = cld_nearest_word(orphan->parent, names);
    free(names);
    return cld_fail(err, CLD_INVALID,
                    "loaders.%s: its parent \"%s\" does not exist; add that loader, or name "
                    "another, such as \"%s\"",
                    orphan->name, orphan->parent, nearest ? nearest : "app");
}

static cld_status fail_cycle(const cld_description *description, const cld_loader_spec *start,
                             cld_error *err)
{
    cld_buffer chain = {0};
    const cld_loader_spec *loader = start;
    do {
        cld_buffer_printf(&chain, "%s -> ", loader->name);
        loader = cld_description_find(description, loader->parent);
    } while (loader != start);
    cld_fail(err, CLD_INVALID,
             "loaders.%s: the parents form a cycle (%.700s%s); give one of them the parent \"app\"",
             start->name, chain.data, start->name);
    cld_buffer_clear(&chain);
    return CLD_INVALID;
}

static cld_status measure_depth(const cld_description *description, cld_loader_spec *loader,
                                cld_error *err)
{
    loader->depth = 0;
    for (const cld_loader_spec *child = loader; child->parent; loader->depth++) {
        const cld_loader_spec *parent = cld_description_find(description, child->parent);
        if (!parent)
            return fail_missing_parent(description, child, err);
        /* More steps than there are loaders: the walk is inside a cycle by now. */
        if (loader->depth > description->loader_count)
            return fail_cycle(description, child, err);
        child = parent;
    }
    if (loader->depth >= CLD_MAX_LOADER_DEPTH)
        return cld_fail(err, CLD_TOO_LARGE,
                        "loaders.%s: deeper than the limit of %d levels; flatten the hierarchy",
                        loader->name, CLD_MAX_LOADER_DEPTH);
    return CLD_OK;
}

static cld_status check_jdk_sources(const cld_loader_spec *loader, cld_error *err)
{
    bool is_standard = standard_rank(loader->name) < CLD_COUNT_OF(standard_loaders);
    for (size_t i = is_standard ? cld_loader_spec_jdk_count(loader) : 0; i < loader->source_count;
         i++)
        if (loader->sources[i].jdk)
            return cld_fail(
                err, CLD_INVALID,
                "loaders.%s: a JDK's sources come first, and only in bootstrap, ext and app",
                loader->name);
    return CLD_OK;
}

/* Behind the JDK's, in the order in which a JVM looks for a class. */
static void order_sources(cld_loader_spec *loader)
{
    static const cld_source_role order[] = {CLD_ON_MODULE_PATH, CLD_ON_CLASS_PATH, CLD_AGENT};
    size_t first = cld_loader_spec_jdk_count(loader), count = 0;
    if (first == loader->source_count)
        return;
    cld_source_spec *ordered = cld_alloc_zeroed(loader->source_count - first, sizeof *ordered);
    for (size_t i = 0; i < CLD_COUNT_OF(order); i++)
        for (size_t j = first; j < loader->source_count; j++)
            if (loader->sources[j].role == order[i])
                ordered[count++] = loader->sources[j];
    memcpy(loader->sources + first, ordered, count * sizeof *ordered);
    free(ordered);
}

static int in_canonical_order(const void *left, const void *right)
{
    const cld_loader_spec *a = left, *b = right;
    int order = (int)standard_rank(a->name) - (int)standard_rank(b->name);
    if (order == 0)
        order = (int)a->depth - (int)b->depth;
    return order ? order : strcmp(a->name, b->name);
}

cld_status cld_description_settle(cld_description *description, cld_error *err)
{
    cld_loader_spec *loader;
    for (size_t i = 0; i < CLD_COUNT_OF(standard_loaders); i++)
        if (cld_description_loader(&loader, description, standard_loaders[i], err) != CLD_OK)
            return cld_fail_in(err, "loaders");
    size_t sources = 0;
    for (size_t i = 0; i < description->loader_count; i++) {
        loader = &description->loaders[i];
        CLD_TRY(measure_depth(description, loader, err));
        CLD_TRY(check_jdk_sources(loader, err));
        order_sources(loader);
        sources += loader->source_count;
        if (sources > CLD_MAX_SOURCES)
            return cld_fail(err, CLD_TOO_LARGE,
                            "loaders.%s: more sources than the limit of %d for a namespace",
                            loader->name, CLD_MAX_SOURCES);
    }
    qsort(description->loaders, description->loader_count, sizeof *loader, in_canonical_order);
    return CLD_OK;
}

cld_blob_use *cld_description_uses(size_t *count, const cld_description *description)
{
    cld_blob_use *uses = NULL;
    *count = 0;
    for (size_t i = 0; i < description->loader_count; i++) {
        const cld_loader_spec *loader = &description->loaders[i];
        for (size_t j = 0; j < loader->source_count; j++)
            *CLD_PUSH(uses, *count) =
                (cld_blob_use){loader->sources[j].blob, CLD_BLOB_JAR, loader->sources[j].name};
        if (loader->startup.list.size)
            *CLD_PUSH(uses, *count) =
                (cld_blob_use){loader->startup.list, CLD_BLOB_STARTUP_LIST, "a start-up list"};
    }
    return uses;
}

void cld_description_blobs(cld_list *out, const cld_description *description)
{
    size_t count;
    cld_blob_use *uses = cld_description_uses(&count, description);
    for (size_t i = 0; i < count; i++)
        cld_list_add(out, uses[i].blob.digest.hex);
    free(uses);
}

void cld_blob_uses_add_archives(cld_blob_use **uses, size_t *count,
                                const cld_archive_list *archives)
{
    for (const cld_listed_archive *at = archives->items; at < archives->items + archives->count;
         at++)
        *CLD_PUSH(*uses, *count) =
            (cld_blob_use){{at->digest, at->size}, CLD_BLOB_ATTACHMENT, at->name};
}
