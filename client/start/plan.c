#include "client/start/plan.h"

#include <unistd.h>

#include "loader/base/digest.h"
#include "loader/base/file.h"
#include "loader/base/json.h"
#include "loader/base/memory.h"
#include "loader/base/parallel.h"
#include "loader/base/text.h"
#include "loader/format/class_path_entry.h"

static char *path_of(const char *tree, const char *asked_main)
{
    return asked_main ? cld_format("%s/plan-%.16s", tree,
                                   cld_digest_of(asked_main, strlen(asked_main)).hex)
                      : cld_path_join(tree, "plan");
}

cld_status plan_write(const struct plan *plan, const char *tree, const char *asked_main,
                      cld_error *err)
{
    json_t *files = json_array();
    for (size_t i = 0; i < plan->file_count; i++) {
        const struct planned_file *file = &plan->files[i];
        json_array_append_new(
            files, cld_must(json_pack("[s,I,I]", file->path, (json_int_t)file->checksum.size,
                                      (json_int_t)file->checksum.crc)));
    }
    json_t *json = cld_must(json_pack(
        "{s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:i, s:o, s:o}", "files", files, "agents",
        cld_json_from_list(&plan->agents), "module_path", cld_json_from_list(&plan->module_path),
        "boot_class_path", cld_json_from_list(&plan->boot_class_path), "class_path",
        cld_json_from_list(&plan->class_path), "jar", cld_json_from_text(plan->jar), "main",
        cld_json_from_text(plan->main_class), "java", (int)plan->java, "java_cause",
        cld_json_from_text(plan->java_cause), "escapes", cld_json_from_list(&plan->escapes)));
    char *text = cld_must(json_dumps(json, JSON_COMPACT)), *path = path_of(tree, asked_main);
    cld_status status = put_checked_text(path, text, err);
    free(path);
    free(text);
    json_decref(json);
    return status;
}

static cld_status from_json(struct plan *plan, const json_t *json, cld_error *err)
{
    const json_t *files = json_object_get(json, "files");
    if (!json_is_array(files))
        return cld_fail(err, CLD_CORRUPT, "the plan lists no files");
    for (size_t i = 0; i < json_array_size(files); i++) {
        const char *path;
        json_int_t size, crc;
        if (json_unpack(json_array_get(files, i), "[s,I,I]", &path, &size, &crc) != 0)
            return cld_fail(err, CLD_CORRUPT, "the plan has a malformed file");
        *CLD_PUSH(plan->files, plan->file_count) =
            (struct planned_file){cld_copy_text(path), {(uint64_t)size, (uint32_t)crc}};
    }
    plan->jar = cld_copy_text(cld_json_text_at(json, "jar"));
    plan->main_class = cld_copy_text(cld_json_text_at(json, "main"));
    plan->java = (unsigned)json_integer_value(json_object_get(json, "java"));
    plan->java_cause = cld_copy_text(cld_json_text_at(json, "java_cause"));
    CLD_TRY(cld_json_read_list(&plan->agents, json, "agents", err));
    CLD_TRY(cld_json_read_list(&plan->module_path, json, "module_path", err));
    CLD_TRY(cld_json_read_list(&plan->boot_class_path, json, "boot_class_path", err));
    CLD_TRY(cld_json_read_list(&plan->class_path, json, "class_path", err));
    return cld_json_read_list(&plan->escapes, json, "escapes", err);
}

struct inspection {
    const struct plan *plan;
    const char *tree;
};

static cld_status inspect_file(void *context, size_t index, cld_error *err)
{
    const struct inspection *inspection = context;
    const struct planned_file *file = &inspection->plan->files[index];
    char *path = cld_path_join(inspection->tree, file->path);
    bool is_whole = file_has_checksum(path, file->checksum);
    free(path);
    return is_whole ? CLD_OK : cld_fail(err, CLD_CORRUPT, "%s is damaged", file->path);
}

bool plan_read(struct plan *out, const char *tree, const char *asked_main)
{
    char *path = path_of(tree, asked_main);
    cld_bytes *text = read_checked_text(path);
    json_t *json = text ? json_loadb(text->data, text->size, 0, NULL) : NULL;
    cld_error ignored; /* Whatever is wrong, laying the tree out again mends it. */
    bool is_whole = json && from_json(out, json, &ignored) == CLD_OK &&
                    cld_parallel(out->file_count, cld_cores(), inspect_file,
                                 &(struct inspection){out, tree}, &ignored) == CLD_OK;
    if (!is_whole)
        plan_clear(out);
    json_decref(json);
    cld_bytes_release(&text);
    free(path);
    return is_whole;
}

static cld_status check_escape(const char *jar, const char *entry, cld_error *err)
{
    char *base = cld_class_path_url(jar), *path = cld_class_path_resolve(base, entry);
    cld_status status = CLD_OK;
    if (path && cld_percent_decode(path) && access(path, F_OK) == 0)
        status = cld_fail(err, CLD_INVALID,
                          "the manifest of %s would load %s from this machine, and the jar is "
                          "signed, so it cannot be changed; publish it with a relative Class-Path",
                          cld_last_segment(jar), path);
    free(path);
    free(base);
    return status;
}

cld_status plan_check_escapes(const struct plan *plan, const char *tree, cld_error *err)
{
    cld_status status = CLD_OK;
    for (size_t i = 0; status == CLD_OK && i + 1 < plan->escapes.count; i += 2) {
        char *jar = cld_path_join(tree, plan->escapes.items[i]);
        status = check_escape(jar, plan->escapes.items[i + 1], err);
        free(jar);
    }
    return status;
}

void plan_clear(struct plan *plan)
{
    for (size_t i = 0; i < plan->file_count; i++)
        free(plan->files[i].path);
    free(plan->files);
    cld_list_clear(&plan->agents);
    cld_list_clear(&plan->module_path);
    cld_list_clear(&plan->boot_class_path);
    cld_list_clear(&plan->class_path);
    free(plan->jar);
    free(plan->main_class);
    free(plan->java_cause);
    cld_list_clear(&plan->escapes);
    *plan = (struct plan){0};
}
