#include "loader/import/nested.h"

#include <string.h>

#include "loader/archive/survey.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/import/advice.h"
#include "loader/import/nested_layout.h"
#include "loader/import/recall.h"

#define BOOT_LOADER_SERVICE "META-INF/services/java.nio.file.spi.FileSystemProvider"

enum {
    NAMED_EXAMPLES = 3,
};

bool cld_is_nested_archive(const cld_jar *jar, const char *name)
{
    return cld_nested_layout_of(jar, name) != NULL;
}

/* Signatures would not match the repacked jar, and the provider is Boot's own launcher's. */
static bool is_application_metadata(const char *name)
{
    static const char *const signatures[] = {".SF", ".RSA", ".DSA", ".EC"};
    for (size_t i = 0; i < CLD_COUNT_OF(signatures); i++)
        if (cld_has_extension(name, signatures[i]))
            return false;
    return cld_starts_with(name, "META-INF/") && strcmp(name, BOOT_LOADER_SERVICE) != 0;
}

struct unpacking {
    cld_import *import;
    cld_loader_spec *loader;
    const cld_jar *jar;
    const char *name;
    const cld_nested_layout *layout;
    bool is_boot; /* Spring Boot's launcher would make its class path, not a servlet container. */

    /* Names, each to the position of its last entry. jansson keeps the order of the first ones. */
    json_t *classes;
    json_t *libraries;
};

static void place(json_t *names, const char *name, size_t position)
{
    json_object_set_new_nocheck(names, name, json_integer((json_int_t)position));
}

static const cld_entry *entry_at(const struct unpacking *self, const json_t *position)
{
    return &self->jar->entries[json_integer_value(position)];
}

static void find_classes(struct unpacking *self)
{
    const cld_jar *jar = self->jar;
    for (size_t i = 0; i < jar->entry_count; i++)
        if (&jar->entries[i] == jar->manifest_entry ||
            (self->layout->is_boot_jar && is_application_metadata(jar->entries[i].name)))
            place(self->classes, jar->entries[i].name, i);
    size_t prefix = strlen(self->layout->classes);
    for (size_t i = 0; i < jar->entry_count; i++)
        if (cld_starts_with(jar->entries[i].name, self->layout->classes) &&
            jar->entries[i].name[prefix])
            place(self->classes, jar->entries[i].name + prefix, i);
}

static bool is_jar_in(const char *folder, const cld_entry *entry)
{
    return cld_starts_with(entry->name, folder) && !strchr(entry->name + strlen(folder), '/') &&
           cld_has_extension(entry->name, ".jar");
}

static bool is_boot_library(const cld_nested_layout *layout, const cld_entry *entry)
{
    for (size_t i = 0; i < CLD_COUNT_OF(layout->libraries) && layout->libraries[i]; i++)
        if (cld_starts_with(entry->name, layout->libraries[i]))
            return !cld_entry_is_directory(entry);
    return false;
}

/* Boot's launcher takes every file, in the archive's order. classpath.idx is for exploded ones. */
static void find_libraries(struct unpacking *self)
{
    const cld_jar *jar = self->jar;
    for (size_t i = 0; self->is_boot && i < jar->entry_count; i++)
        if (is_boot_library(self->layout, &jar->entries[i]))
            place(self->libraries, jar->entries[i].name, i);
    for (size_t folder = 0; !self->is_boot && folder < CLD_COUNT_OF(self->layout->libraries);
         folder++)
        for (size_t i = 0; i < jar->entry_count; i++)
            if (is_jar_in(self->layout->libraries[folder], &jar->entries[i]))
                place(self->libraries, jar->entries[i].name, i);
}

/* An entry that is misstated must be read by each import, or only the first would warn of it. */
static void note_part(const struct unpacking *self, const char *key, const cld_blob *blob)
{
    if (!cld_survey_is_made(self->jar))
        cld_recall_note(self->import, key, blob);
}

static cld_status import_classes(struct unpacking *self, cld_error *err)
{
    cld_jar_writer writer = {0};
    const char *name;
    json_t *position;
    json_object_foreach (self->classes, name, position)
        cld_jar_writer_add_entry(&writer, name, self->jar, entry_at(self, position));
    cld_blob blob;
    char *key = cld_format("%s classes %s", self->jar->digest.hex, self->layout->classes);
    cld_status status = cld_recall(&blob, self->import, key)
                            ? CLD_OK
                            : cld_store_add_jar(&blob, self->import->store, &writer, err);
    if (status == CLD_OK)
        note_part(self, key, &blob);
    free(key);
    cld_jar_writer_clear(&writer);
    return status == CLD_OK ? cld_import_add(self->loader, self->name, blob, NULL, err) : status;
}

static cld_status add_library(struct unpacking *self, const char *name, cld_blob blob,
                              cld_error *err)
{
    const cld_jar *library;
    CLD_TRY(cld_import_open(&library, self->import, &blob, err));
    CLD_TRY(cld_import_add(self->loader, cld_last_segment(name), blob, self->name, err));
    self->loader->sources[self->loader->source_count - 1].nested = true;
    return CLD_OK;
}

static cld_status store_library(cld_blob *out, struct unpacking *self, const cld_entry *entry,
                                cld_error *err)
{
    char *key = cld_format("%s library %s", self->jar->digest.hex, entry->name);
    cld_status status = cld_recall(out, self->import, key)
                            ? CLD_OK
                            : cld_store_add_entry(out, self->import->store, self->jar, entry, err);
    if (status == CLD_OK)
        note_part(self, key, out);
    free(key);
    return status;
}

static cld_status import_library(struct unpacking *self, const cld_entry *entry, cld_error *err)
{
    cld_blob blob;
    CLD_TRY(store_library(&blob, self, entry, err));
    cld_status status = add_library(self, entry->name, blob, err);
    /* A README beside the libraries is no fault, and a JVM passes over it too. */
    if (status != CLD_CORRUPT || cld_has_extension(entry->name, ".jar"))
        return status;
    cld_import_warn(self->import, self->loader, "%s: %s is left out: %s", self->name, entry->name,
                    err->message);
    return CLD_OK;
}

static bool serves_only_boot_launcher(const cld_nested_layout *layout, const char *name)
{
    if (cld_starts_with(name, layout->root))
        return strcmp(name + strlen(layout->root), "classpath.idx") == 0 ||
               strcmp(name + strlen(layout->root), "layers.idx") == 0;
    return cld_starts_with(name, CLD_BOOT_LOADER_FOLDER) || strcmp(name, BOOT_LOADER_SERVICE) == 0;
}

static bool is_left_out(const struct unpacking *self, const cld_entry *entry)
{
    const char *name = entry->name;
    if (cld_entry_is_directory(entry) || cld_starts_with(name, self->layout->classes) ||
        json_object_get(self->libraries, name) || serves_only_boot_launcher(self->layout, name))
        return false;
    /* One of the classes' folder may have taken its name. */
    const json_t *position = json_object_get(self->classes, name);
    return !position || strcmp(entry_at(self, position)->name, name) != 0;
}

/* The examples are to show what matters most. */
static unsigned rank_of(const char *name)
{
    if (strcmp(name, "WEB-INF/web.xml") == 0)
        return 0;
    return cld_starts_with(name, "META-INF/") ? 2 : 1;
}

static void warn_of_left_out_files(const struct unpacking *self)
{
    const cld_jar *jar = self->jar;
    cld_buffer names = {0};
    size_t count = 0;
    for (unsigned rank = 0; rank <= 2; rank++)
        for (const cld_entry *at = jar->entries; at < jar->entries + jar->entry_count; at++)
            if (rank_of(at->name) == rank && is_left_out(self, at) && count++ < NAMED_EXAMPLES)
                cld_buffer_printf(&names, "%s%.150s", names.size ? ", " : "", at->name);
    if (count > NAMED_EXAMPLES)
        cld_buffer_printf(&names, " and %zu more", count - NAMED_EXAMPLES);
    if (count > 0)
        cld_import_warn(self->import, self->loader,
                        "%s: only its classes and libraries are served, and not %s; move what "
                        "the application needs to %s",
                        self->name, names.data, self->layout->classes);
    cld_buffer_clear(&names);
}

/* The first source stands for the archive, and brings its manifest, so it cannot follow suit. */
static void warn_of_early_library(const struct unpacking *self)
{
    const cld_entry *classes = cld_jar_find(self->jar, self->layout->classes);
    for (const cld_entry *entry = self->jar->entries; classes && entry < classes; entry++) {
        if (json_object_get(self->libraries, entry->name)) {
            cld_import_warn(self->import, self->loader,
                            "%s: its classes are searched first, though Spring Boot's launcher "
                            "would search %s before them",
                            self->name, entry->name);
            return;
        }
    }
}

static cld_status unpack(struct unpacking *self, cld_error *err)
{
    find_classes(self);
    find_libraries(self);
    CLD_TRY(import_classes(self, err));
    const char *library;
    json_t *position;
    json_object_foreach (self->libraries, library, position)
        if (import_library(self, entry_at(self, position), err) != CLD_OK)
            return cld_fail_in(err, "%s", library);

    if (cld_has_outer_classes(self->jar, self->layout))
        cld_import_warn(
            self->import, self->loader,
            "%s is a war, so its classes outside %s are left out; to use it as a jar, name it .jar",
            self->name, self->layout->classes);
    warn_of_left_out_files(self);
    if (self->is_boot)
        warn_of_early_library(self);
    cld_advise_on_checksums(self->import, self->loader, self->name, self->jar);
    return CLD_OK;
}

cld_status cld_import_nested(cld_import *import, cld_loader_spec *loader, const cld_jar *jar,
                             const char *name, cld_error *err)
{
    const cld_nested_layout *layout = cld_nested_layout_of(jar, name);
    struct unpacking self = {.import = import,
                             .loader = loader,
                             .jar = jar,
                             .name = name,
                             .layout = layout,
                             .is_boot = layout->is_boot_jar || jar->manifest.start_class,
                             .classes = json_object(),
                             .libraries = json_object()};
    cld_status status = unpack(&self, err);
    json_decref(self.classes);
    json_decref(self.libraries);
    return status;
}
