#include "client/start/rewrite.h"

#include "client/cache/part.h"
#include "loader/archive/amend.h"
#include "loader/archive/entry.h"
#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"

#define JAR_INDEX "META-INF/INDEX.LIST"

/* Many builds give each jar an index of itself alone, and that leads nowhere. */
static cld_status has_harmful_index(bool *out, const struct placed_jar *placed, cld_error *err)
{
    const cld_entry *entry = cld_jar_find(placed->jar, JAR_INDEX);
    *out = false;
    if (!entry || placed->source->role == CLD_ON_MODULE_PATH)
        return CLD_OK;
    cld_bytes *text = NULL;
    CLD_TRY(cld_entry_inflate(&text, placed->jar, entry, CLD_MAX_DOCUMENT_BYTES, err));
    *out = placed->jar->manifest.class_path != NULL;
    for (char *rest = text->data, *line; (line = strsep(&rest, "\r\n"));)
        *out |= cld_ends_with(line, ".jar") && strcmp(line, cld_last_segment(placed->place)) != 0;
    cld_bytes_release(&text);
    return CLD_OK;
}

static cld_status edit_manifest(cld_buffer *out, const struct placed_jar *placed, cld_error *err)
{
    cld_bytes *text = NULL;
    CLD_TRY(cld_entry_inflate(&text, placed->jar, placed->jar->manifest_entry,
                              CLD_MAX_DOCUMENT_BYTES, err));
    const struct {
        const char *name, *value;
    } headers[] = {{"Class-Path", placed->class_path},
                   {"Boot-Class-Path", placed->boot_class_path}};
    const char *replaced[CLD_COUNT_OF(headers) + 1] = {0};
    for (size_t i = 0, count = 0; i < CLD_COUNT_OF(headers); i++)
        if (headers[i].value)
            replaced[count++] = headers[i].name;
    size_t rest = cld_manifest_copy_main(out, text->data, text->size, replaced);
    for (size_t i = 0; i < CLD_COUNT_OF(headers); i++)
        if (headers[i].value && *headers[i].value)
            cld_manifest_write_header(out, headers[i].name, headers[i].value);
    cld_buffer_append(out, text->data + rest, text->size - rest);
    cld_bytes_release(&text);
    return CLD_OK;
}

static cld_status put_amended(const char *target, const cld_jar *jar, const char *path,
                              cld_amendment amendment, cld_error *err)
{
    struct part part = {0};
    CLD_TRY(part_open(&part, target, err));
    cld_status status = cld_jar_amend(part.fd, jar, path, amendment, err);
    if (status == CLD_OK)
        status = part_commit(&part, err);
    part_discard(&part);
    return status == CLD_NOT_FOUND ? fail_in_cache(err) : status;
}

cld_status rewrite_jar(bool *is_rewritten, const char *target, const struct placed_jar *placed,
                       const char *path, cld_error *err)
{
    bool drops_index, edits_manifest = placed->class_path || placed->boot_class_path;
    CLD_TRY(has_harmful_index(&drops_index, placed, err));
    *is_rewritten = drops_index || edits_manifest;
    cld_buffer manifest = {0};
    cld_status status = edits_manifest ? edit_manifest(&manifest, placed, err) : CLD_OK;
    if (status == CLD_OK && *is_rewritten)
        status = put_amended(
            target, placed->jar, path,
            (cld_amendment){edits_manifest ? &manifest : NULL, drops_index ? JAR_INDEX : NULL},
            err);
    cld_buffer_clear(&manifest);
    return status;
}

static cld_status make_stub_manifest(cld_buffer *out, const struct stub *stub, cld_error *err)
{
    static const char *const replaced[] = {"Main-Class", "Class-Path", NULL};
    static const char *const replaced_or_unwanted[] = {"Main-Class", "Class-Path",
                                                       CLD_START_HEADERS, NULL};
    const cld_jar *jar = stub->main_jar;
    if (jar && jar->manifest_entry) {
        cld_bytes *text = NULL;
        CLD_TRY(cld_entry_inflate(&text, jar, jar->manifest_entry, CLD_MAX_DOCUMENT_BYTES, err));
        cld_manifest_copy_main(out, text->data, text->size,
                               stub->keeps_start_headers ? replaced : replaced_or_unwanted);
        cld_bytes_release(&text);
    }
    if (stub->main_class)
        cld_manifest_write_header(out, "Main-Class", stub->main_class);
    cld_manifest_write_header(out, "Class-Path", stub->class_path.data);
    cld_buffer_append_text(out, "\r\n");
    return CLD_OK;
}

cld_status write_stub(const char *target, const struct stub *stub, cld_error *err)
{
    cld_buffer manifest = {0};
    cld_jar_writer writer = {0};
    cld_bytes *bytes = NULL;
    cld_status status = make_stub_manifest(&manifest, stub, err);
    if (status == CLD_OK) {
        const cld_jar *jar = stub->main_jar;
        const char *splash = stub->keeps_start_headers ? jar->manifest.splash_image : NULL;
        const cld_entry *image = splash ? cld_jar_find(jar, splash) : NULL;
        if (image)
            cld_jar_writer_add_entry(&writer, image->name, jar, image);
        cld_jar_writer_add_data(&writer, CLD_MANIFEST_NAME, manifest.data, manifest.size);
        status = cld_jar_writer_to_bytes(&bytes, &writer, err);
    }
    if (status == CLD_OK)
        status = put_file(target, bytes->data, bytes->size, err);
    cld_bytes_release(&bytes);
    cld_jar_writer_clear(&writer);
    cld_buffer_clear(&manifest);
    return status;
}
