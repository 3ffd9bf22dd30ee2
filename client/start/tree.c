#include "client/start/tree.h"

#include "client/cache/part.h"
#include "client/start/entry_point.h"
#include "client/start/rewrite.h"
#include "loader/base/file.h"
#include "loader/base/memory.h"
#include "loader/base/parallel.h"
#include "loader/base/text.h"
#include "loader/format/class_path_entry.h"
#include "loader/model/main_class.h"

enum {
    MAX_CLASS_PATH_BYTES = 100000, /* Linux takes 128 KiB in one argument. */
};

struct work {
    struct plan *plan;
    const char *tree;
    const struct jars *jars;
    struct layout layout;
};

static void add_to_layout(struct layout *layout, const cld_source *source, cld_source_role role)
{
    if (source->spec->role == role)
        *CLD_PUSH(layout->jars, layout->count) =
            (struct placed_jar){.source = source->spec, .jar = source->jar};
}

static void add_of_lineage(struct layout *layout, const cld_loader *loader, cld_source_role role)
{
    if (loader->parent)
        add_of_lineage(layout, loader->parent, role);
    for (size_t i = 0; i < loader->source_count; i++)
        add_to_layout(layout, &loader->sources[i], role);
}

static cld_status find_layout(struct layout *layout, const cld_loader *loader, cld_error *err)
{
    if (loader->flat.conflict)
        return cld_fail(err, CLD_INVALID,
                        "%s; remove the duplicate jar, or start it with the launcher",
                        loader->flat.conflict);
    for (size_t i = 0; i < loader->flat.count; i++)
        add_to_layout(layout, loader->flat.sources[i], CLD_ON_CLASS_PATH);
    add_of_lineage(layout, loader, CLD_AGENT);
    add_of_lineage(layout, loader, CLD_ON_MODULE_PATH);
    layout_find(layout);
    return CLD_OK;
}

static void plan_jar(struct plan *plan, const struct placed_jar *placed)
{
    const cld_source_spec *source = placed->source;
    char *path = cld_path_join("jars", placed->place);
    CLD_PUSH(plan->files, plan->file_count)->path = path;
    if (source->role == CLD_ON_MODULE_PATH)
        cld_list_add(&plan->module_path, path);
    else if (placed->is_on_boot && placed->is_stranded)
        cld_list_add(&plan->boot_class_path, path);
    else if (source->role == CLD_ON_CLASS_PATH || placed->is_stranded)
        cld_list_add(&plan->class_path, path);
    else if (!source->via)
        cld_list_adopt(&plan->agents, source->options ? cld_format("%s=%s", path, source->options)
                                                      : cld_copy_text(path));
    for (size_t i = 0; i < placed->escapes.count; i++) {
        cld_list_add(&plan->escapes, path);
        cld_list_add(&plan->escapes, placed->escapes.items[i]);
    }
}

static cld_status measure(struct planned_file *file, const char *path, cld_error *err)
{
    if (checksum_of_file(&file->checksum, path))
        return CLD_OK;
    cld_fail_errno(err, "cannot read %s", path);
    return fail_in_cache(err);
}

static cld_status put_jar(void *context, size_t index, cld_error *err)
{
    const struct work *work = context;
    const struct placed_jar *placed = &work->layout.jars[index];
    if (placed->is_alias)
        return CLD_OK;
    const struct cached_jar *cached = jars_find(work->jars, placed->source);
    struct planned_file *file = &work->plan->files[index];
    char *target = cld_path_join(work->tree, file->path);
    bool is_rewritten = false;
    file->checksum = cached->checksum;
    cld_status status = rewrite_jar(&is_rewritten, target, placed, cached->path, err);
    if (status == CLD_OK)
        status = is_rewritten ? measure(file, target, err) : put_link(target, cached->path, err);
    free(target);
    return status == CLD_OK ? CLD_OK : cld_fail_in(err, "%s", placed->source->name);
}

/* Until then, the plan has a file for each jar of the layout. */
static void forget_aliases(struct work *work)
{
    struct plan *plan = work->plan;
    plan->file_count = 0;
    for (size_t i = 0; i < work->layout.count; i++) {
        if (work->layout.jars[i].is_alias)
            free(plan->files[i].path);
        else
            plan->files[plan->file_count++] = plan->files[i];
    }
}

static bool is_too_long(const struct work *work)
{
    size_t bytes = 0;
    for (size_t i = 0; i < work->plan->class_path.count; i++)
        bytes += strlen(work->tree) + strlen(work->plan->class_path.items[i]) + strlen("/:");
    return bytes > MAX_CLASS_PATH_BYTES;
}

/* It has the main jar's name, which is what ps and jps then show. */
static cld_status use_stub(struct work *work, const cld_source *main_jar, bool keeps_start_headers,
                           cld_error *err)
{
    struct plan *plan = work->plan;
    struct stub stub = {
        main_jar ? main_jar->jar : NULL, plan->main_class, keeps_start_headers, {0}};
    for (size_t i = 0; i < plan->class_path.count; i++) {
        char *url = cld_class_path_url(plan->class_path.items[i]);
        cld_buffer_printf(&stub.class_path, "%s../../%s", i ? " " : "", url);
        free(url);
    }
    const char *main_class = plan->main_class ? plan->main_class : "";
    char *name = cache_file_name(main_jar ? main_jar->spec->name : "class-path.jar");
    struct planned_file *file = CLD_PUSH(plan->files, plan->file_count);
    file->path =
        cld_format("stubs/%.16s/%s", cld_digest_of(main_class, strlen(main_class)).hex, name);
    cld_list_clear(&plan->class_path);
    cld_list_add(&plan->class_path, file->path);
    plan->jar = plan->main_class ? cld_copy_text(file->path) : NULL;

    char *target = cld_path_join(work->tree, file->path);
    cld_status status = write_stub(target, &stub, err);
    if (status == CLD_OK)
        status = measure(file, target, err);
    free(target);
    free(name);
    cld_buffer_clear(&stub.class_path);
    return status;
}

/* Only java -jar honours a manifest, so it is used wherever there is something to honour. */
static cld_status choose_start(struct work *work, const cld_loader *loader, cld_error *err)
{
    struct plan *plan = work->plan;
    const cld_source *main_jar = cld_main_jar(loader);
    const cld_jar *jar = main_jar ? main_jar->jar : NULL;
    if (jar && work->layout.first_leads_to_all && work->layout.jars[0].source == main_jar->spec &&
        names_class(jar->manifest.main_class, plan->main_class)) {
        plan->jar = cld_copy_text(plan->class_path.items[0]);
        return CLD_OK;
    }
    bool has_start_headers = jar && jar->manifest.has_start_headers &&
                             names_class(cld_jar_main_class(jar), plan->main_class);
    return has_start_headers || is_too_long(work) ? use_stub(work, main_jar, has_start_headers, err)
                                                  : CLD_OK;
}

cld_status tree_lay_out(struct plan *plan, const char *tree, const cld_loader *loader,
                        const struct jars *jars, const char *asked_main, cld_error *err)
{
    CLD_TRY(entry_point_find(plan, loader, asked_main, err));
    struct work work = {plan, tree, jars, {0}};
    CLD_TRY(find_layout(&work.layout, loader, err));
    for (size_t i = 0; i < work.layout.count; i++)
        plan_jar(plan, &work.layout.jars[i]);
    cld_status status = cld_parallel(work.layout.count, cld_cores(), put_jar, &work, err);
    forget_aliases(&work);
    if (status == CLD_OK)
        status = choose_start(&work, loader, err);
    if (status == CLD_OK)
        status = plan_write(plan, tree, asked_main, err);
    layout_clear(&work.layout);
    return status;
}
