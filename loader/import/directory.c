#include "loader/import/directory.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "loader/base/file.h"
#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/import/recall.h"

struct packing {
    cld_import *import;
    cld_loader_spec *loader;
    const char *root;
    const char *name;
    cld_jar_writer writer;
    const char *ancestors[CLD_MAX_DIRECTORY_DEPTH + 1]; /* Real paths, from the root down. */
    size_t depth;
    bool skips_manifest;
    bool skips_versions;
    bool is_unpacked_archive;
};

static cld_status skip(struct packing *packing, const char *entry, const char *reason)
{
    cld_import_warn(packing->import, packing->loader, "%s: %s is skipped: %s", packing->name, entry,
                    reason);
    return CLD_OK;
}

static cld_status pack_children(struct packing *packing, const char *prefix, cld_error *err);

static cld_status pack_directory(struct packing *packing, const char *real, const char *entry,
                                 cld_error *err)
{
    for (size_t i = 0; i <= packing->depth; i++)
        if (strcmp(packing->ancestors[i], real) == 0)
            return skip(packing, entry, "the symlink leads back to a directory above it");
    if (strcmp(real, cld_store_folder(packing->import->store)->path) == 0)
        return skip(packing, entry, "it is the data folder");
    if (packing->skips_versions && strcmp(entry, "META-INF/versions") == 0)
        return skip(packing, entry, "a JVM picks versioned entries only from a jar");
    if (packing->depth == CLD_MAX_DIRECTORY_DEPTH)
        return cld_fail(err, CLD_TOO_LARGE, "nested deeper than the limit of %d directories",
                        CLD_MAX_DIRECTORY_DEPTH);

    packing->is_unpacked_archive |=
        !strcmp(entry, "WEB-INF/classes") || !strcmp(entry, "BOOT-INF/classes");
    char *prefix = cld_format("%s/", entry);
    cld_jar_writer_add_directory(&packing->writer, prefix);
    packing->ancestors[++packing->depth] = real;
    cld_status status = pack_children(packing, prefix, err);
    packing->depth--;
    free(prefix);
    return status;
}

static cld_status pack_node(struct packing *packing, const char *path, const char *entry,
                            cld_error *err)
{
    struct stat node;
    cld_inputs_note(&packing->import->inputs, CLD_INPUT_FILE, path);
    if (!cld_is_utf8(entry, strlen(entry)))
        return skip(packing, entry, "its name is not UTF-8");
    if (packing->skips_manifest && strcasecmp(entry, CLD_MANIFEST_NAME) == 0)
        return skip(packing, entry, "it is malformed, and would spoil the jar that is served");
    if (lstat(path, &node) != 0)
        return cld_fail_errno(err, "cannot read %s", entry);

    char *real = S_ISLNK(node.st_mode) ? realpath(path, NULL) : cld_copy_text(path);
    cld_status status = CLD_OK;
    if (!real || (S_ISLNK(node.st_mode) && stat(real, &node) != 0)) {
        skip(packing, entry, "the symlink leads nowhere");
    } else if (!cld_path_is_inside(real, packing->root)) {
        skip(packing, entry, "the symlink leaves the directory");
    } else if (S_ISDIR(node.st_mode)) {
        status = pack_directory(packing, real, entry, err);
    } else if (!S_ISREG(node.st_mode)) {
        skip(packing, entry, "it is not a regular file");
    } else if ((uint64_t)node.st_size > CLD_MAX_ENTRY_BYTES) {
        status = cld_fail(err, CLD_TOO_LARGE, "%s is larger than the limit of %" PRIu64 " GiB",
                          entry, CLD_MAX_ENTRY_BYTES / CLD_GIB);
    } else {
        cld_jar_writer_add_file(&packing->writer, entry, real, (uint64_t)node.st_size,
                                node.st_mtime);
    }
    free(real);
    return status == CLD_OK ? cld_jar_writer_check(&packing->writer, err) : status;
}

static cld_status pack_children(struct packing *packing, const char *prefix, cld_error *err)
{
    const char *directory = packing->ancestors[packing->depth];
    cld_list names = {0};
    cld_inputs_note(&packing->import->inputs, CLD_INPUT_LISTING, directory);
    cld_status status = cld_directory_list(&names, directory, err);
    for (size_t i = 0; status == CLD_OK && i < names.count; i++) {
        char *path = cld_path_join(directory, names.items[i]);
        char *entry = cld_format("%s%s", prefix, names.items[i]);
        status = pack_node(packing, path, entry, err);
        free(entry);
        free(path);
    }
    cld_list_clear(&names);
    return status;
}

/* A JVM ignores a directory's manifest, but would obey it in the jar that the directory becomes. */
static void neutralize_manifest(struct packing *packing)
{
    char *path = cld_path_join(packing->root, CLD_MANIFEST_NAME);
    cld_bytes *text = NULL;
    cld_manifest manifest = {0};
    cld_error ignored;
    struct stat file;
    if (stat(path, &file) == 0 && S_ISREG(file.st_mode) &&
        cld_file_read(&text, path, CLD_MAX_DOCUMENT_BYTES, &ignored) == CLD_OK) {
        packing->skips_manifest =
            cld_manifest_parse(&manifest, text->data, text->size, &ignored) != CLD_OK;
        packing->skips_versions = manifest.multi_release;
    }
    cld_manifest_clear(&manifest);
    cld_bytes_release(&text);
    free(path);
}

/* The directory's inputs are those from `first_input` on. */
static cld_status store_jar(cld_blob *out, struct packing *packing, size_t first_input,
                            cld_error *err)
{
    cld_import *import = packing->import;
    char *key =
        cld_format("%" PRIx64 " %zu %s/", cld_inputs_fingerprint(&import->inputs, first_input),
                   packing->writer.count, packing->root);
    cld_status status = cld_recall(out, import, key)
                            ? CLD_OK
                            : cld_store_add_jar(out, import->store, &packing->writer, err);
    if (status == CLD_OK)
        cld_recall_note(import, key, out);
    free(key);
    return status;
}

cld_status cld_import_directory(cld_import *import, cld_loader_spec *loader, const char *root,
                                const char *name, cld_error *err)
{
    struct packing packing = {
        .import = import, .loader = loader, .root = root, .name = name, .ancestors = {root}};
    neutralize_manifest(&packing);
    cld_blob blob;
    size_t first_input = import->inputs.count;
    cld_status status = pack_children(&packing, "", err);
    if (status == CLD_OK)
        status = store_jar(&blob, &packing, first_input, err);
    if (status == CLD_OK)
        status = cld_import_add(loader, name, blob, NULL, err);
    if (status == CLD_OK && packing.is_unpacked_archive)
        cld_import_warn(import, loader,
                        "%s looks like an unpacked war or Spring Boot jar; name its classes folder "
                        "and its lib/* instead",
                        name);
    cld_jar_writer_clear(&packing.writer);
    return status;
}
