#include "client/train/classes.h"

#include "loader/archive/entry.h"
#include "loader/base/file.h"
#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/table.h"
#include "loader/base/text.h"
#include "loader/format/class_file.h"

#define VERSIONS "META-INF/versions/"

struct copy {
    const cld_jar *jar;
    const cld_entry *entry;
};

/* Every copy counts, whichever of them a JVM would take. */
struct known_class {
    char *name;
    struct copy *copies;
    size_t copy_count;
    bool is_reached;
    UT_hash_handle hh;
};

struct classes {
    cld_jar **jars;
    size_t jar_count;
    struct known_class *table;
};

static struct known_class *find(const struct classes *classes, const char *name)
{
    struct known_class *known;
    HASH_FIND_STR(classes->table, name, known);
    return known;
}

static void add_entry(struct classes *classes, const cld_jar *jar, const cld_entry *entry)
{
    const char *path = entry->name;
    const char *slash =
        cld_starts_with(path, VERSIONS) ? strchr(path + strlen(VERSIONS), '/') : NULL;
    path = slash ? slash + 1 : path;
    if (!cld_ends_with(path, ".class"))
        return;
    char *name = cld_must(strndup(path, strlen(path) - strlen(".class")));
    struct known_class *known = find(classes, name);
    if (known) {
        free(name);
    } else {
        known = cld_alloc(sizeof *known);
        *known = (struct known_class){.name = name};
        HASH_ADD_KEYPTR(hh, classes->table, name, strlen(name), known);
    }
    *CLD_PUSH(known->copies, known->copy_count) = (struct copy){jar, entry};
}

cld_status classes_open(struct classes **out, const char *tree, const struct plan *plan,
                        cld_cache *cache, cld_error *err)
{
    struct classes *classes = cld_alloc_zeroed(1, sizeof *classes);
    for (size_t i = 0; i < plan->file_count; i++) {
        char *path = cld_path_join(tree, plan->files[i].path);
        cld_jar *jar = NULL;
        cld_status status = cld_jar_open(&jar, path, cache, err);
        free(path);
        if (status != CLD_OK) {
            classes_close(classes);
            return cld_fail_in(err, "%s", plan->files[i].path);
        }
        *CLD_PUSH(classes->jars, classes->jar_count) = jar;
        for (size_t j = 0; j < jar->entry_count; j++)
            add_entry(classes, jar, &jar->entries[j]);
    }
    *out = classes;
    return CLD_OK;
}

void classes_close(struct classes *classes)
{
    if (!classes)
        return;
    for (struct known_class *known = classes->table; known; known = known->hh.next) {
        free(known->name);
        free(known->copies);
    }
    CLD_TABLE_FREE(classes->table);
    for (size_t i = 0; i < classes->jar_count; i++)
        cld_jar_close(classes->jars[i]);
    free(classes->jars);
    free(classes);
}

bool classes_have(const struct classes *classes, const char *name)
{
    return find(classes, name) != NULL;
}

static bool is_versioned(const struct copy *copy, unsigned release)
{
    const char *path = copy->entry->name;
    return copy->jar->manifest.multi_release && cld_starts_with(path, VERSIONS) &&
           strtoul(path + strlen(VERSIONS), NULL, 10) <= release;
}

void classes_add_versioned(cld_list *out, const struct classes *classes, unsigned release)
{
    for (const struct known_class *known = classes->table; known; known = known->hh.next)
        for (size_t i = 0; i < known->copy_count; i++)
            if (is_versioned(&known->copies[i], release))
                cld_list_add(out, known->name);
    cld_list_sort_unique(out);
}

struct references {
    cld_list classes;
    cld_list names; /* Strings, by which reflection may load a class. */
    bool sets_security_manager;
};

static void read_constant(struct references *out, const cld_class_file *file, size_t constant)
{
    uint8_t tag = file->constants[constant].tag;
    const char *text =
        tag == CLD_TAG_CLASS || tag == CLD_TAG_STRING ? cld_constant_text(file, constant) : NULL;
    if (tag == CLD_TAG_CLASS && text[0] != '[') {
        cld_list_add(&out->classes, text);
    } else if (tag == CLD_TAG_STRING) {
        char *name = cld_copy_text(text);
        for (char *dot = name; (dot = strchr(dot, '.'));)
            *dot = '/';
        cld_list_adopt(&out->names, name);
    } else if (tag == CLD_TAG_METHOD) {
        cld_member_reference method = cld_constant_member(file, constant);
        out->sets_security_manager |= strcmp(method.owner, "java/lang/System") == 0 &&
                                      strcmp(method.name, "setSecurityManager") == 0;
    }
}

/* A copy that cannot be read is one that no JVM runs either. */
static struct references references_of(const struct known_class *known)
{
    struct references references = {0};
    for (size_t i = 0; known && i < known->copy_count; i++) {
        cld_bytes *bytes = NULL;
        cld_class_file file;
        cld_error ignored;
        if (cld_entry_inflate(&bytes, known->copies[i].jar, known->copies[i].entry,
                              CLD_MAX_DOCUMENT_BYTES, &ignored) == CLD_OK &&
            cld_class_file_parse(&file, bytes->data, bytes->size, false, &ignored) == CLD_OK) {
            for (size_t constant = 1; constant < file.constant_count; constant++)
                read_constant(&references, &file, constant);
            cld_class_file_clear(&file);
        }
        cld_bytes_release(&bytes);
    }
    return references;
}

static void clear_references(struct references *references)
{
    cld_list_clear(&references->classes);
    cld_list_clear(&references->names);
}

void classes_add_outside_references(cld_list *out, const struct classes *classes,
                                    const cld_list *names)
{
    for (size_t i = 0; i < names->count; i++) {
        struct references references = references_of(find(classes, names->items[i]));
        for (size_t j = 0; j < references.classes.count; j++)
            if (!find(classes, references.classes.items[j]))
                cld_list_add(out, references.classes.items[j]);
        clear_references(&references);
    }
}

struct queue {
    const struct known_class **items;
    size_t count;
};

static void reach(struct queue *queue, struct classes *classes, const cld_list *names)
{
    for (size_t i = 0; i < names->count; i++) {
        struct known_class *known = find(classes, names->items[i]);
        if (known && !known->is_reached) {
            known->is_reached = true;
            *CLD_PUSH(queue->items, queue->count) = known;
        }
    }
}

const char *classes_find_security_manager(struct classes *classes, const cld_list *names)
{
    struct queue queue = {0};
    reach(&queue, classes, names);
    const char *found = NULL;
    for (size_t next = 0; next < queue.count && !found; next++) {
        struct references references = references_of(queue.items[next]);
        found = references.sets_security_manager ? queue.items[next]->name : NULL;
        reach(&queue, classes, &references.classes);
        reach(&queue, classes, &references.names);
        clear_references(&references);
    }
    free(queue.items);
    return found;
}
