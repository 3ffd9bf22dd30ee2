#include "loader/check/class_table.h"

#include <pthread.h>
#include <string.h>

#include "loader/archive/entry.h"
#include "loader/base/limits.h"
#include "loader/base/parallel.h"
#include "loader/base/table.h"

enum {
    MAX_INHERITANCE_DEPTH = 256,
    MAX_SUPERTYPES = 4096,
    OBJECT_STAND_IN = 0,
    OPAQUE_STAND_IN = 1,
    RECENT_FIND_BITS = 15,
    MAX_READERS = 4,
    CLASSES_PER_READER = 256,
    /* A larger class may take much memory to parse, so such classes are read one at a time. */
    MAX_READ_AHEAD_BYTES = 512 * 1024,
};

/* One jar may be a source of two loaders, and then defines each class twice. */
struct place {
    const void *source, *entry;
};

/* Most references are to a few thousand classes, and this spares them three tables. */
struct cld_recent_find {
    const char *name;
    const cld_loader *asked;
    cld_class *found;
};

struct cld_class_slot {
    cld_class type; /* First, so that a class leads to its place. */
    struct place place;
    UT_hash_handle hh;
};

bool cld_is_subtype(const cld_class *type, const cld_class *supertype)
{
    for (size_t i = 0; i < type->supertype_count; i++)
        if (type->supertypes[i] == supertype)
            return true;
    return false;
}

bool cld_is_interface(const cld_class *type)
{
    return type->file.access & CLD_ACC_INTERFACE;
}

static void inherit(cld_class *type, const cld_class *parent, bool interfaces, uint32_t mark)
{
    for (size_t i = 0; parent && i < parent->supertype_count; i++) {
        cld_class *ancestor = parent->supertypes[i];
        /* One that is unsound may be either, and must be loaded all the same. */
        bool is_other_sort =
            ancestor->condition == CLD_SOUND && cld_is_interface(ancestor) != interfaces;
        if (is_other_sort || ancestor->mark == mark)
            continue;
        ancestor->mark = mark;
        type->is_complete &= type->supertype_count < MAX_SUPERTYPES;
        if (type->supertype_count < MAX_SUPERTYPES)
            type->supertypes[type->supertype_count++] = ancestor;
    }
}

static cld_class *find_supertype(cld_class_table *table, cld_class *type, const char *name)
{
    cld_class *parent = NULL;
    if (table->depth++ < MAX_INHERITANCE_DEPTH)
        parent = cld_class_table_target(table, type, name);
    table->depth--;
    if (parent && parent->is_linking) {
        type->is_circular = parent->is_circular = true;
        parent = NULL;
    }
    type->is_complete &= parent && parent->is_complete;
    return parent;
}

static void list_supertypes(cld_class_table *table, cld_class *type, cld_class *const *interfaces)
{
    cld_class **listed = table->listed;
    listed[0] = type;
    type->supertypes = listed;
    uint32_t mark = type->mark = ++table->marks;
    inherit(type, type->super, false, mark);
    for (size_t i = 0; i < type->file.interfaces.count; i++)
        inherit(type, interfaces[i], true, mark);
    inherit(type, type->super, true, mark);
    type->supertypes = cld_arena_alloc(&table->arena, type->supertype_count, sizeof(cld_class *));
    memcpy(type->supertypes, listed, type->supertype_count * sizeof(cld_class *));
}

static void link_supertypes(cld_class_table *table, cld_class *type)
{
    size_t count = type->condition == CLD_SOUND ? type->file.interfaces.count : 0;
    cld_class **interfaces = cld_alloc_zeroed(type->file.interfaces.count, sizeof(cld_class *));
    type->supertype_count = 1;
    type->is_complete = type->condition == CLD_SOUND;
    type->is_linking = true;
    if (type->condition == CLD_SOUND && type->file.super)
        type->super = find_supertype(table, type, type->file.super);
    for (size_t i = 0; i < count; i++)
        interfaces[i] = find_supertype(table, type, type->file.interfaces.items[i]);
    type->is_linking = false;
    list_supertypes(table, type, interfaces);
    free(interfaces);
}

static cld_status read_class(cld_class_file *file, cld_bytes **bytes, const cld_class_table *table,
                             const cld_class *type, uint64_t max_size, cld_error *err)
{
    const void *entry = ((const struct cld_class_slot *)type)->place.entry;
    *file = (cld_class_file){0};
    *bytes = NULL;
    /* Past the cache, so that a check evicts nothing that is being served. */
    CLD_TRY(type->source ? cld_entry_inflate(bytes, type->source->jar, entry, max_size, err)
                         : cld_platform_read(bytes, table->platform, entry, err));
    return cld_class_file_parse(file, (*bytes)->data, (*bytes)->size, !type->is_jdk, err);
}

cld_status cld_class_table_read(cld_class_file *file, cld_bytes **bytes,
                                const cld_class_table *table, const cld_class *type, cld_error *err)
{
    return read_class(file, bytes, table, type, CLD_MAX_DOCUMENT_BYTES, err);
}

static void keep_outline(cld_arena *arena, cld_class *type, const cld_class_file *file,
                         const cld_flow *flows, size_t flow_count)
{
    cld_outline_make(&type->file, arena, file, flows, flow_count);
    type->runs = cld_arena_alloc(arena, file->member_count, 2);
    type->is_called = type->runs + file->member_count;
    type->notes = cld_arena_alloc(arena, file->member_count, sizeof *type->notes);
}

/* Touches only the class and the arena. `lock` is NULL unless it is read ahead. */
static void define(cld_class_table *table, cld_class *type, pthread_mutex_t *lock)
{
    cld_class_file file;
    cld_bytes *bytes;
    cld_error err;
    size_t flow_count = 0;
    cld_status status = read_class(&file, &bytes, table, type,
                                   lock ? MAX_READ_AHEAD_BYTES : CLD_MAX_DOCUMENT_BYTES, &err);
    if (lock && status == CLD_TOO_LARGE)
        return;
    type->is_defined = true;
    cld_flow *flows = status == CLD_OK ? cld_type_flows(&flow_count, &file) : NULL;

    if (lock)
        pthread_mutex_lock(lock);
    if (cld_arena_is_full(&table->arena)) {
        type->condition = CLD_OPAQUE;
    } else if (status == CLD_OK) {
        keep_outline(&table->arena, type, &file, flows, flow_count);
        type->condition = type->file.name == type->name ? CLD_SOUND : CLD_MISNAMED;
    } else {
        bool is_from_the_future = file.major > CLD_NEWEST_KNOWN_JAVA + CLD_MAJOR_OFFSET;
        type->condition = is_from_the_future ? CLD_OPAQUE : CLD_MALFORMED;
        type->fault = cld_arena_text(&table->arena, err.message, strlen(err.message));
        type->file = (cld_outline){.major = file.major, .minor = file.minor};
    }
    if (lock)
        pthread_mutex_unlock(lock);
    free(flows);
    cld_class_file_clear(&file);
    cld_bytes_release(&bytes);
}

/* Sets `*is_new` if the caller must now define the class. */
static cld_class *class_at(bool *is_new, cld_class_table *table, struct place place,
                           const char *name)
{
    struct cld_class_slot *slot;
    HASH_FIND(hh, table->by_place, &place, sizeof place, slot);
    *is_new = !slot;
    if (!slot) {
        slot = cld_arena_alloc(&table->arena, 1, sizeof *slot);
        slot->place = place;
        slot->type.name = cld_arena_text(&table->arena, name, strlen(name));
        HASH_ADD(hh, table->by_place, place, sizeof place, slot);
    }
    return &slot->type;
}

/* A JVM gives modules and agents to the system class loader, which sees all of app. */
static const cld_loader *definer_of(const cld_source *source)
{
    const cld_loader *app = &source->loader->snapshot->loaders[CLD_APP];
    return source->spec->role != CLD_ON_CLASS_PATH && source->loader < app ? app : source->loader;
}

static const char *origin_of(cld_class_table *table, const cld_source *source)
{
    if (!source->has_namesake_elsewhere)
        return cld_source_label(source);
    char *text = cld_format("%s (%s)", cld_source_label(source), source->loader->spec->name);
    const char *origin = cld_arena_text(&table->arena, text, strlen(text));
    free(text);
    return origin;
}

static cld_class *class_of_copy(bool *is_new, cld_class_table *table, const cld_copy *copy,
                                const char *name)
{
    cld_class *type = class_at(is_new, table, (struct place){copy->source, copy->entry}, name);
    type->source = copy->source;
    type->loader = definer_of(copy->source);
    if (!type->origin)
        type->origin = origin_of(table, copy->source);
    type->is_jdk = copy->source->spec->jdk;
    return type;
}

cld_class *cld_class_table_class_in(cld_class_table *table, const cld_copy *copy, const char *name)
{
    bool is_new;
    cld_class *type = class_of_copy(&is_new, table, copy, name);
    if (!type->is_defined)
        define(table, type, NULL);
    if (!type->supertype_count)
        link_supertypes(table, type);
    return type;
}

struct read_ahead {
    cld_class_table *table;
    pthread_mutex_t lock; /* Guards the table's arena. It is held too briefly to sleep for. */
    cld_class **classes;
    size_t count;
};

static cld_status read_one_ahead(void *context, size_t position, cld_error *err)
{
    struct read_ahead *ahead = context;
    cld_class *type = ahead->classes[position];
    define(ahead->table, type, &ahead->lock);
    if (type->condition == CLD_OPAQUE && !type->fault)
        return cld_fail(err, CLD_TOO_LARGE, "the arena is full");
    return CLD_OK;
}

void cld_class_table_read_ahead(cld_class_table *table, const cld_copy *copies,
                                const cld_list *names)
{
    struct read_ahead ahead = {table, PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                               .classes = cld_alloc_zeroed(names->count, sizeof(cld_class *))};
    for (size_t i = 0; i < names->count && !cld_arena_is_full(&table->arena); i++) {
        bool is_new;
        cld_class *type = class_of_copy(&is_new, table, &copies[i], names->items[i]);
        if (is_new)
            ahead.classes[ahead.count++] = type;
    }
    size_t readers =
        CLD_MIN(1 + ahead.count / CLASSES_PER_READER, CLD_MIN(cld_cores(), (size_t)MAX_READERS));
    cld_error ignored; /* The arena says so itself, as does a class that cannot be read. */
    cld_parallel(ahead.count, readers, read_one_ahead, &ahead, &ignored);
    free(ahead.classes);
}

static cld_class *platform_class(cld_class_table *table, const cld_platform_class *found,
                                 const char *name)
{
    bool is_new;
    cld_class *type = class_at(&is_new, table, (struct place){NULL, found}, name);
    if (!is_new)
        return type;
    type->origin = cld_platform_origin(found);
    type->is_jdk = true;
    define(table, type, NULL);
    link_supertypes(table, type);
    return type;
}

/* Every class inherits these, so without them no method could ever be called missing. */
static void describe_object(cld_arena *arena, cld_class *type)
{
    static const char *const methods[][2] = {
        {"<init>", "()V"},
        {"clone", "()Ljava/lang/Object;"},
        {"equals", "(Ljava/lang/Object;)Z"},
        {"finalize", "()V"},
        {"getClass", "()Ljava/lang/Class;"},
        {"hashCode", "()I"},
        {"notify", "()V"},
        {"notifyAll", "()V"},
        {"toString", "()Ljava/lang/String;"},
        {"wait", "()V"},
        {"wait", "(J)V"},
        {"wait", "(JI)V"},
    };
    cld_member members[CLD_COUNT_OF(methods)];
    for (size_t i = 0; i < CLD_COUNT_OF(methods); i++)
        members[i] = (cld_member){methods[i][0], methods[i][1], CLD_ACC_PUBLIC, 0, 0};
    const cld_class_file file = {.access = CLD_ACC_PUBLIC,
                                 .members = members,
                                 .method_count = CLD_COUNT_OF(members),
                                 .member_count = CLD_COUNT_OF(members)};
    keep_outline(arena, type, &file, NULL, 0);
}

/* Without a JDK, whatever may be one's is taken to exist. */
static cld_class *stand_in(cld_class_table *table, const char *name)
{
    static const char *const roots[] = {"java/",    "javax/",   "jdk/",      "sun/",
                                        "com/sun/", "org/w3c/", "org/ietf/", "org/xml/sax/"};
    bool may_be_jdk = false;
    for (size_t i = 0; i < CLD_COUNT_OF(roots); i++)
        may_be_jdk |= cld_starts_with(name, roots[i]);
    if (!may_be_jdk)
        return NULL;
    bool is_object = strcmp(name, "java/lang/Object") == 0, is_new;
    cld_class **stand_in = &table->stand_ins[is_object ? OBJECT_STAND_IN : OPAQUE_STAND_IN];
    *stand_in = class_at(&is_new, table, (struct place){NULL, stand_in}, is_object ? name : "");
    if (is_new) {
        (*stand_in)->origin = "the JDK";
        (*stand_in)->is_jdk = true;
        (*stand_in)->condition = is_object ? CLD_SOUND : CLD_OPAQUE;
        if (is_object)
            describe_object(&table->arena, *stand_in);
        link_supertypes(table, *stand_in);
    }
    return *stand_in;
}

static cld_class *find_uncached(cld_class_table *table, const cld_loader *loader, const char *name)
{
    char resource[CLD_MAX_NAME_BYTES + 1];
    size_t length = strlen(name);
    if (length + sizeof ".class" > sizeof resource)
        return NULL;
    memcpy(mempcpy(resource, name, length), ".class", sizeof ".class");

    /* A client's loaders all sit below its own JDK. */
    const cld_platform_class *found =
        table->platform ? cld_platform_find(table->platform, resource) : NULL;
    if (found)
        return platform_class(table, found, name);
    cld_hit hit;
    const cld_query query = {.name = resource, .java = table->java, .peek = true};
    if (loader && cld_resolve(&hit, loader, &query, NULL))
        return cld_class_table_class_in(table, &hit.winner, name);
    return table->has_jdk ? NULL : stand_in(table, name);
}

static cld_class *find_kept(cld_class_table *table, const cld_loader *loader, const char *name)
{
    uint32_t hash = (uint32_t)(name - table->arena.base) * UINT32_C(0x9e3779b1);
    struct cld_recent_find *recent = &table->recent[hash >> (32 - RECENT_FIND_BITS)];
    if (cld_arena_is_full(&table->arena))
        return NULL;
    if (recent->name != name || recent->asked != loader) {
        cld_class *found = find_uncached(table, loader, name);
        *recent = (struct cld_recent_find){name, loader, found};
    }
    return recent->found;
}

cld_class *cld_class_table_find(cld_class_table *table, const cld_loader *loader, const char *name)
{
    return cld_arena_is_full(&table->arena)
               ? NULL
               : find_kept(table, loader, cld_arena_text(&table->arena, name, strlen(name)));
}

cld_class *cld_class_table_target(cld_class_table *table, const cld_class *from, const char *name)
{
    return find_kept(table, from->loader, name);
}

cld_status cld_class_table_open(cld_class_table *table, const cld_snapshot *snapshot,
                                const char *jdk_home, unsigned java, size_t max_bytes,
                                cld_error *err)
{
    *table = (cld_class_table){
        .snapshot = snapshot,
        .has_jdk = snapshot->loaders[CLD_BOOTSTRAP].jdk_count > 0,
        .packages = cld_alloc_zeroed(snapshot->loader_count + 1, sizeof(json_t *)),
        .jdk_module_positions = json_object(),
    };
    CLD_TRY(cld_arena_open(&table->arena, max_bytes, err));
    table->listed = cld_arena_alloc(&table->arena, MAX_SUPERTYPES, sizeof(cld_class *));
    table->recent = cld_arena_alloc(&table->arena, 1U << RECENT_FIND_BITS, sizeof *table->recent);
    if (!table->has_jdk && jdk_home) {
        if (cld_platform_open(&table->platform, jdk_home, cld_store_folder(snapshot->store)->cache,
                              err) != CLD_OK) {
            cld_fail_as(err, CLD_IO);
            return cld_fail_in(err, "JAVA_HOME");
        }
        table->has_jdk = true;
    }
    const cld_class *object =
        cld_class_table_find(table, &snapshot->loaders[CLD_BOOTSTRAP], "java/lang/Object");
    if (object && object->file.major > CLD_MAJOR_OFFSET)
        table->jdk_java = CLD_MIN(object->file.major - CLD_MAJOR_OFFSET, CLD_MAX_JAVA);
    table->java = java ? java : table->jdk_java;
    return CLD_OK;
}

void cld_class_table_close(cld_class_table *table)
{
    HASH_CLEAR(hh, table->by_place);
    for (size_t i = 0; table->packages && i <= table->snapshot->loader_count; i++)
        json_decref(table->packages[i]);
    free(table->packages);
    cld_arena_close(&table->arena);
    for (size_t i = 0; i < table->jdk_module_count; i++)
        cld_module_info_clear(&table->jdk_modules[i].info);
    free(table->jdk_modules);
    json_decref(table->jdk_module_positions);
    cld_platform_close(table->platform);
    *table = (cld_class_table){0};
}
