#include "loader/check/class_table.h"

#include <stdatomic.h>
#include <string.h>

#include "loader/archive/entry.h"
#include "loader/base/limits.h"
#include "loader/base/parallel.h"
#include "loader/base/table.h"
#include "loader/format/descriptor.h"

enum {
    MAX_INHERITANCE_DEPTH = 256,
    MAX_SUPERTYPES = 4096,
    OBJECT_STAND_IN = 0,
    OPAQUE_STAND_IN = 1,
    RECENT_FINDS = 16384,
    MAX_READERS = 4,
    CLASSES_PER_READER = 256,
};

/* One jar may be a source of two loaders, and then defines each class twice. */
struct place {
    const void *source, *entry;
};

/* Most references are to a few thousand classes, and this spares them three tables. */
struct cld_recent_find {
    const cld_loader *asked;
    cld_class *found;
};

struct cld_class_slot {
    struct place place;
    cld_class type;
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

static void inherit(cld_class *type, const cld_class *parent, bool interfaces, unsigned long mark)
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
            *CLD_PUSH(type->supertypes, type->supertype_count) = ancestor;
    }
}

static cld_class *find_supertype(cld_class_table *table, cld_class *type, const char *name)
{
    cld_class *parent = NULL;
    if (table->depth++ < MAX_INHERITANCE_DEPTH)
        parent = cld_class_table_find(table, type->loader, name);
    table->depth--;
    if (parent && parent->is_linking) {
        type->is_circular = parent->is_circular = true;
        parent = NULL;
    }
    type->is_complete &= parent && parent->is_complete;
    return parent;
}

static void link_supertypes(cld_class_table *table, cld_class *type)
{
    *CLD_PUSH(type->supertypes, type->supertype_count) = type;
    type->is_complete = type->condition == CLD_SOUND;
    type->runs = cld_alloc_zeroed(type->file.member_count, 2);
    type->is_called = type->runs + type->file.member_count;
    if (type->condition != CLD_SOUND)
        return;

    size_t count = type->file.interface_count;
    cld_class **interfaces = cld_alloc_zeroed(count, sizeof(cld_class *));
    type->is_linking = true;
    type->super = type->file.super ? find_supertype(table, type, type->file.super) : NULL;
    for (size_t i = 0; i < count; i++)
        interfaces[i] = find_supertype(table, type, type->file.interfaces[i]);
    type->is_linking = false;

    unsigned long mark = type->mark = ++table->marks;
    inherit(type, type->super, false, mark);
    for (size_t i = 0; i < count; i++)
        inherit(type, interfaces[i], true, mark);
    inherit(type, type->super, true, mark);
    free(interfaces);
}

/* `bytes` is NULL after a failure to read, which `err` describes. */
static void parse(cld_class *type, const cld_bytes *bytes, cld_error *err)
{
    if (!bytes || cld_class_file_parse(&type->file, bytes->data, bytes->size, !type->is_jdk, err)) {
        bool is_from_the_future = type->file.major > CLD_NEWEST_KNOWN_JAVA + CLD_MAJOR_OFFSET;
        type->condition = is_from_the_future ? CLD_OPAQUE : CLD_MALFORMED;
        type->fault = cld_copy_text(err->message);
    } else if (strcmp(type->file.name, type->name) != 0) {
        type->condition = CLD_MISNAMED;
    }
}

/* Sets `*is_new` if the caller must now define the class. */
static cld_class *class_at(bool *is_new, cld_class_table *table, struct place place,
                           const char *name)
{
    struct cld_class_slot *slot;
    HASH_FIND(hh, table->by_place, &place, sizeof place, slot);
    *is_new = !slot;
    if (!slot) {
        slot = cld_alloc_zeroed(1, sizeof *slot);
        slot->place = place;
        slot->type.name = cld_copy_text(name);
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

/* Touches nothing but the class, and so any thread may call it. */
static void read_copy(cld_class *type, const cld_copy *copy)
{
    type->source = copy->source;
    type->loader = definer_of(copy->source);
    type->origin = copy->source->spec->name;
    type->is_jdk = copy->source->spec->jdk;
    /* Past the cache, so that a check evicts nothing that is being served. */
    cld_bytes *bytes = NULL;
    cld_error err;
    cld_entry_inflate(&bytes, copy->source->jar, copy->entry, CLD_MAX_DOCUMENT_BYTES, &err);
    parse(type, bytes, &err);
    cld_bytes_release(&bytes);
}

cld_class *cld_class_table_class_in(cld_class_table *table, const cld_copy *copy, const char *name)
{
    bool is_new;
    cld_class *type = class_at(&is_new, table, (struct place){copy->source, copy->entry}, name);
    if (is_new)
        read_copy(type, copy);
    if (!type->supertypes)
        link_supertypes(table, type);
    return type;
}

/* One thread's part in reading ahead. Each starts elsewhere, since a jar has one lock. */
struct read_ahead {
    struct reading *readings;
    size_t count;
    size_t readers;
};

struct reading {
    cld_class *type;
    cld_copy copy;
    atomic_bool is_taken;
};

static cld_status read_untaken(void *context, size_t reader, cld_error *err)
{
    (void)err;
    const struct read_ahead *ahead = context;
    for (size_t i = 0, start = ahead->count * reader / ahead->readers; i < ahead->count; i++) {
        struct reading *reading = &ahead->readings[(start + i) % ahead->count];
        if (!atomic_exchange(&reading->is_taken, true))
            read_copy(reading->type, &reading->copy);
    }
    return CLD_OK;
}

void cld_class_table_read_ahead(cld_class_table *table, const cld_copy *copies,
                                const cld_list *names)
{
    struct reading *readings = cld_alloc_zeroed(names->count, sizeof *readings);
    size_t count = 0;
    for (size_t i = 0; i < names->count; i++) {
        bool is_new;
        readings[count].copy = copies[i];
        readings[count].type = class_at(
            &is_new, table, (struct place){copies[i].source, copies[i].entry}, names->items[i]);
        count += is_new;
    }
    size_t readers =
        CLD_MIN(1 + count / CLASSES_PER_READER, CLD_MIN(cld_cores(), (size_t)MAX_READERS));
    cld_error ignored; /* A class that cannot be read says so itself. */
    cld_parallel(readers, readers, read_untaken, &(struct read_ahead){readings, count, readers},
                 &ignored);
    free(readings);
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
    cld_bytes *bytes = NULL;
    cld_error err;
    cld_platform_read(&bytes, table->platform, found, &err);
    parse(type, bytes, &err);
    cld_bytes_release(&bytes);
    link_supertypes(table, type);
    return type;
}

/* Every class inherits these, so without them no method could ever be called missing. */
static void describe_object(cld_class_file *file)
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
    file->access = CLD_ACC_PUBLIC;
    for (size_t i = 0; i < CLD_COUNT_OF(methods); i++)
        *CLD_PUSH(file->members, file->member_count) =
            (cld_member){methods[i][0],
                         methods[i][1],
                         cld_member_hash(methods[i][0], methods[i][1]),
                         CLD_ACC_PUBLIC,
                         0,
                         0};
    file->method_count = file->member_count;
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
            describe_object(&(*stand_in)->file);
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

cld_class *cld_class_table_find(cld_class_table *table, const cld_loader *loader, const char *name)
{
    struct cld_recent_find *recent = &table->recent[cld_hash(name, strlen(name)) % RECENT_FINDS];
    if (recent->found && recent->asked == loader && strcmp(recent->found->name, name) == 0)
        return recent->found;
    cld_class *found = find_uncached(table, loader, name);
    *recent = (struct cld_recent_find){loader, found};
    return found;
}

char *cld_element_class(const char *name)
{
    return name[0] == '[' ? cld_descriptor_next_class(&name) : cld_copy_text(name);
}

cld_class *cld_class_table_target(cld_class_table *table, cld_class *from, uint16_t constant)
{
    if (!from->targets)
        from->targets = cld_alloc_zeroed(from->file.constant_count, sizeof(cld_class *));
    if (!from->targets[constant]) {
        const char *name = cld_constant_text(&from->file, constant);
        char *element = name[0] == '[' ? cld_element_class(name) : NULL;
        if (element || name[0] != '[')
            from->targets[constant] =
                cld_class_table_find(table, from->loader, element ? element : name);
        free(element);
    }
    return from->targets[constant];
}

cld_status cld_class_table_open(cld_class_table *table, const cld_snapshot *snapshot,
                                const char *jdk_home, unsigned java, cld_error *err)
{
    *table = (cld_class_table){
        .snapshot = snapshot,
        .has_jdk = snapshot->loaders[CLD_BOOTSTRAP].jdk_count > 0,
        .packages = cld_alloc_zeroed(snapshot->loader_count + 1, sizeof(json_t *)),
        .jdk_module_positions = json_object(),
        .recent = cld_alloc_zeroed(RECENT_FINDS, sizeof *table->recent),
    };
    if (!table->has_jdk && jdk_home) {
        CLD_TRY(cld_platform_open(&table->platform, jdk_home,
                                  &cld_store_folder(snapshot->store)->pools, err));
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
    for (struct cld_class_slot *slot = table->by_place; slot; slot = slot->hh.next) {
        cld_class *type = &slot->type;
        cld_class_file_clear(&type->file);
        free(type->name);
        free(type->fault);
        free(type->supertypes);
        free(type->targets);
        free(type->runs);
        free(type->instances);
    }
    CLD_TABLE_FREE(table->by_place);
    for (size_t i = 0; table->packages && i <= table->snapshot->loader_count; i++)
        json_decref(table->packages[i]);
    free(table->packages);
    free(table->recent);
    for (size_t i = 0; i < table->jdk_module_count; i++)
        cld_module_info_clear(&table->jdk_modules[i].info);
    free(table->jdk_modules);
    json_decref(table->jdk_module_positions);
    cld_platform_close(table->platform);
    *table = (cld_class_table){0};
}
