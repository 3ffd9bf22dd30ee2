#include "tests/unit/support/fixture.h"

#include <fcntl.h>
#include <unistd.h>

#include "loader/base/file.h"
#include "loader/base/limits.h"
#include "loader/pack/build.h"
#include "tests/unit/support/process.h"

int fixture_setup(void **state)
{
    prepare_process();
    struct fixture *f = *state = cld_alloc_zeroed(1, sizeof *f);
    assert_ok(f, cld_folder_open_temporary(&f->folder, ".", 4 * CLD_MIB, &f->err));
    f->store = cld_store_new(f->folder, "test");
    return 0;
}

int fixture_teardown(void **state)
{
    struct fixture *f = *state;
    for (size_t i = 0; i < f->jar_count; i++)
        cld_jar_close(f->jars[i]);
    free(f->jars);
    cld_snapshot_release(&f->snapshot);
    cld_description_clear(&f->description);
    cld_store_free(f->store);
    cld_folder_close(f->folder);
    cld_list_clear(&f->kept);
    free(f);
    return 0;
}

void check_contains(const char *text, const char *words, const char *file, int line)
{
    if (text && strstr(text, words))
        return;
    print_error("expected \"%s\" in: %s\n", words, text ? text : "NULL");
    _fail(file, line);
}

void check_outcome(cld_status status, const cld_error *err, cld_status expected, const char *words,
                   const char *file, int line)
{
    if (status != expected || (status != CLD_OK && err->status != status)) {
        print_error("expected status %d (%s), got %d: %s\n", expected, words, status,
                    status == CLD_OK ? "success" : err->message);
        _fail(file, line);
    }
    check_contains(err->message, words, file, line);
}

char *keep(struct fixture *f, char *text)
{
    char *kept = text ? text : cld_copy_text("none");
    cld_list_adopt(&f->kept, kept);
    return kept;
}

char *keep_bytes(struct fixture *f, cld_bytes **bytes)
{
    char *text = keep(f, *bytes ? cld_copy_text((*bytes)->data) : NULL);
    cld_bytes_release(bytes);
    return text;
}

char *repeated(struct fixture *f, char byte, size_t count)
{
    return keep(f, memset(cld_alloc_zeroed(count + 1, 1), byte, count));
}

char *spaced(struct fixture *f, const cld_list *list)
{
    cld_buffer text = {0};
    for (size_t i = 0; i < list->count; i++)
        cld_buffer_printf(&text, "%s%s", i ? " " : "", list->items[i]);
    return keep(f, cld_buffer_take_text(&text));
}

char *quoted(struct fixture *f, const char *json)
{
    char *text = keep(f, cld_copy_text(json));
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    return text;
}

const char *save(struct fixture *f, cld_buffer *bytes)
{
    char *path = keep(f, cld_format("%s/file-%zu", f->folder->path, f->kept.count));
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    assert_true(fd >= 0);
    assert_ok(f, cld_file_write_all(fd, bytes->data, bytes->size, &f->err));
    close(fd);
    cld_buffer_clear(bytes);
    return path;
}

const char *save_zip(struct fixture *f, struct zip_builder *zip)
{
    cld_buffer bytes = {0};
    zip_builder_finish(&bytes, zip);
    return save(f, &bytes);
}

cld_status open_jar(const cld_jar **out, struct fixture *f, const char *path)
{
    cld_jar *jar = NULL;
    CLD_TRY(cld_jar_open(&jar, path, f->folder->cache, &f->err));
    *out = *CLD_PUSH(f->jars, f->jar_count) = jar;
    return CLD_OK;
}

void add_zip(struct fixture *f, const char *loader, const char *name, struct zip_builder *zip)
{
    cld_blob blob;
    cld_loader_spec *spec = NULL;
    assert_ok(f, cld_store_add_file(&blob, f->store, save_zip(f, zip), &f->err));
    assert_ok(f, cld_description_loader(&spec, &f->description, loader, &f->err));
    cld_loader_spec_add_source(spec, name, blob, NULL);
}

void add_jar_of(struct fixture *f, const char *loader, const char *name, const char *const *entries)
{
    struct zip_builder zip = {0};
    for (; *entries; entries++) {
        char *content = keep(f, cld_copy_text(*entries)), *entry = strsep(&content, "=");
        zip_builder_add(&zip, (struct zip_member){.name = entry, .text = content ? content : name});
    }
    add_zip(f, loader, name, &zip);
}

cld_status try_configure(struct fixture *f, const char *loader, const char *settings)
{
    cld_loader_spec *spec = NULL;
    json_t *json = NULL;
    CLD_TRY(cld_description_loader(&spec, &f->description, loader, &f->err));
    CLD_TRY(cld_json_parse(&json, quoted(f, settings), strlen(settings), "settings", &f->err));
    cld_status status = cld_loader_spec_read_settings(spec, json, &f->err);
    json_decref(json);
    return status;
}

void configure(struct fixture *f, const char *loader, const char *settings)
{
    assert_ok(f, try_configure(f, loader, settings));
}

void freeze(struct fixture *f)
{
    cld_snapshot *next = NULL;
    assert_ok(f, cld_description_settle(&f->description, &f->err));
    assert_ok(f, cld_snapshot_build(&next, &f->description, f->store, &f->err));
    cld_snapshot_release(&f->snapshot);
    f->snapshot = next;
}

const cld_loader *loader_named(struct fixture *f, const char *name)
{
    const cld_loader *loader = NULL;
    assert_ok(f, cld_snapshot_require_loader(&loader, f->snapshot, name, &f->err));
    return loader;
}
