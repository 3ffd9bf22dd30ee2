/*
 * The input is up to four class files, one behind the other: p/A, p/B, q/C and q/D. Each is parsed,
 * and then they are checked together, in two loaders that both define some of them.
 */
#include <sys/mman.h>
#include <unistd.h>

#include "loader/base/file.h"
#include "loader/base/limits.h"
#include "loader/check/check.h"
#include "loader/format/class_file.h"
#include "loader/format/descriptor.h"
#include "loader/pack/build.h"
#include "loader/report/details.h"
#include "tests/fuzz/fuzz.h"
#include "tests/unit/support/constant_pool.h"
#include "tests/unit/support/zip_builder.h"

#define MAGIC "\xca\xfe\xba\xbe"

enum {
    CLASSES = 4,
    INPUTS_PER_STORE = 500,
};

/* The classes of the input, and then some that it may refer to. */
static const char *const names[] = {
    "p/A",    "p/B",    "q/C",     "q/D", "java/lang/Object", "java/lang/LinkageError",
    "p/Gone", "r/Gone", "[[Lq/C;", "[I"};

static void require_usable(const cld_class_file *file, const cld_use *use)
{
    if (use->kind == CLD_USE_BOOTSTRAP) {
        REQUIRE(file->field_count + file->method_count + use->constant < file->member_count);
        return;
    }
    REQUIRE(use->constant < file->constant_count);
    int tag = file->constants[use->constant].tag;
    if (use->kind > CLD_USE_INTERFACE) {
        REQUIRE(tag == (use->kind <= CLD_USE_CATCH       ? CLD_TAG_CLASS
                        : use->kind == CLD_USE_CALL_SITE ? CLD_TAG_INVOKE_DYNAMIC
                        : use->kind == CLD_USE_NAME      ? CLD_TAG_STRING
                                                         : CLD_TAG_UTF8));
        return;
    }
    REQUIRE(tag >= CLD_TAG_FIELD && tag <= CLD_TAG_INTERFACE_METHOD);
    cld_member_reference member = cld_constant_member(file, use->constant);
    free(cld_describe_member(member.owner, member.name, member.descriptor));
}

/* Returns whether it is well formed. */
static bool parse(const uint8_t *data, size_t size)
{
    cld_class_file file, outline;
    cld_error err;
    cld_status status = cld_class_file_parse(&file, data, size, true, &err);
    cld_status without_code = cld_class_file_parse(&outline, data, size, false, &err);
    REQUIRE(status == CLD_OK ? without_code == CLD_OK && outline.method_count == file.method_count
                             : status == CLD_CORRUPT && !file.storage);
    for (size_t i = 0; i < file.member_count; i++)
        REQUIRE((size_t)file.members[i].first_use + file.members[i].use_count <= file.use_count);
    for (size_t i = 0; i < file.use_count; i++)
        require_usable(&file, &file.uses[i]);
    cld_class_file_clear(&file);
    cld_class_file_clear(&outline);
    return status == CLD_OK;
}

static void add_source(cld_description *description, cld_store *store, const char *loader,
                       struct zip_builder *zip)
{
    cld_buffer bytes = {0};
    zip_builder_finish(&bytes, zip);
    int fd = memfd_create("jar", MFD_CLOEXEC);
    char *path = cld_format("/proc/self/fd/%d", fd);
    cld_blob blob;
    cld_loader_spec *spec = NULL;
    cld_error err;
    REQUIRE(fd >= 0 && cld_file_write_all(fd, bytes.data, bytes.size, &err) == CLD_OK);
    REQUIRE(cld_store_add_file(&blob, store, path, &err) == CLD_OK);
    REQUIRE(cld_description_loader(&spec, description, loader, &err) == CLD_OK);
    cld_loader_spec_add_source(spec, "input.jar", blob, NULL);
    spec->child_first = strcmp(loader, "plugin") == 0;
    free(path);
    close(fd);
    cld_buffer_clear(&bytes);
}

static void require_report(const cld_snapshot *snapshot, const char *main_class, bool is_malformed)
{
    const cld_check_options options = {.loader = cld_snapshot_loader(snapshot, "plugin"),
                                       .main_class = main_class,
                                       .java = CLD_NEWEST_KNOWN_JAVA};
    json_t *report = NULL, *finding;
    cld_error err;
    REQUIRE(cld_check(&report, snapshot, &options, &err) == CLD_OK);
    size_t i;
    bool says_malformed = false, says_too_new = false;
    json_array_foreach (json_object_get(report, "findings"), i, finding) {
        REQUIRE(cld_json_text_at(finding, "message") && cld_json_text_at(finding, "cure"));
        says_malformed |= same_text(cld_json_text_at(finding, "kind"), "malformed");
        says_too_new |= same_text(cld_json_text_at(finding, "kind"), "too-new");
    }
    REQUIRE(is_malformed ? says_malformed || says_too_new : !says_malformed);
    json_decref(report);
}

static cld_folder *last_folder;
static cld_store *last_store;

static void close_last_store(void)
{
    cld_store_free(last_store);
    cld_folder_close(last_folder);
}

/* Making a store takes longer than a check, so each serves many inputs. */
static cld_store *shared_store(void)
{
    static unsigned uses;
    if (uses == 0)
        atexit(close_last_store);
    if (uses++ % INPUTS_PER_STORE == 0) {
        close_last_store();
        /* A store syncs what it writes, which on a disk would take most of the time. */
        const char *parent = access("/dev/shm", W_OK) == 0 ? "/dev/shm" : ".";
        cld_error err;
        REQUIRE(cld_folder_open_temporary(&last_folder, parent, CLD_MIB, &err) == CLD_OK);
        last_store = cld_store_new(last_folder, "fuzz");
    }
    return last_store;
}

static void check_together(struct zip_builder *app, struct zip_builder *plugin, bool is_malformed)
{
    cld_store *store = shared_store();
    cld_description description = {0};
    cld_snapshot *snapshot = NULL;
    cld_error err;
    struct zip_builder bootstrap = {0};
    zip_builder_add(&bootstrap,
                    (struct zip_member){.name = "META-INF/services/p.B", .text = "q.C\np.A\n"});
    add_source(&description, store, "bootstrap", &bootstrap);
    add_source(&description, store, "app", app);
    add_source(&description, store, "plugin", plugin);
    REQUIRE(cld_description_settle(&description, &err) == CLD_OK);
    REQUIRE(cld_snapshot_build(&snapshot, &description, store, &err) == CLD_OK);
    require_report(snapshot, "p.A", is_malformed);
    require_report(snapshot, "", is_malformed);

    json_t *details = NULL;
    cld_status status =
        cld_class_details(&details, cld_snapshot_loader(snapshot, "plugin"), "p.A", 0, NULL, &err);
    REQUIRE(status == CLD_OK ? json_object_get(details, "references") != NULL : is_malformed);
    json_decref(details);
    cld_snapshot_release(&snapshot);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    struct zip_builder app = {0}, plugin = {0};
    bool is_malformed = false;
    for (size_t i = 0; i < CLASSES && size > 0; i++) {
        const uint8_t *next = memmem(data + 1, size - 1, MAGIC, 4);
        size_t length = next ? (size_t)(next - data) : size;
        is_malformed |= !parse(data, length);
        char *name = cld_format("%s.class", names[i]);
        const struct zip_member member = {name, (const char *)data, .text_size = length};
        if (i > 0)
            zip_builder_add(&app, member);
        if (i % 2 == 0)
            zip_builder_add(&plugin, member);
        free(name);
        data += length;
        size -= length;
    }
    check_together(&app, &plugin, is_malformed);
    return 0;
}

struct builder {
    struct dice *dice;
    struct pool pool;
    cld_buffer body;
    size_t use_count; /* That a parser should find. */
};

static const char *const fields[][2] = {{"f", "Z"}, {"g", "Lq/C;"}};
static const char *const methods[][2] = {{"main", "([Ljava/lang/String;)V"},
                                         {"<init>", "()V"},
                                         {"<clinit>", "()V"},
                                         {"m", "()Lp/B;"},
                                         {"loadClass", "(Ljava/lang/String;)Z"},
                                         {"load", "(Ljava/lang/Class;)V"},
                                         {"n", "(Lq/C;[J)V"}};

/* Mostly one of the input's own. */
static unsigned some_class(struct builder *builder)
{
    struct dice *dice = builder->dice;
    return pool_class(&builder->pool,
                      roll(dice, 3) ? names[roll(dice, CLASSES)] : PICK(dice, names));
}

/* `first` is a class, or for a call site a bootstrap method. */
static unsigned some_member(struct builder *builder, cld_tag tag, unsigned first)
{
    const char *const *member =
        tag == CLD_TAG_FIELD ? PICK(builder->dice, fields) : PICK(builder->dice, methods);
    return pool_member(&builder->pool, tag, first, member[0], member[1]);
}

static void put_instruction(struct builder *builder, cld_buffer *code)
{
    static const struct {
        uint8_t opcode, tag, padding;
    } instructions[] = {
        {178, CLD_TAG_FIELD, 0},
        {179, CLD_TAG_FIELD, 0},
        {181, CLD_TAG_FIELD, 0},
        {182, CLD_TAG_METHOD, 0},
        {183, CLD_TAG_METHOD, 0},
        {184, CLD_TAG_METHOD, 0},
        {185, CLD_TAG_INTERFACE_METHOD, 2},
        {186, CLD_TAG_INVOKE_DYNAMIC, 2},
        {187, CLD_TAG_CLASS, 0},
        {197, CLD_TAG_CLASS, 1},
        {19, CLD_TAG_CLASS, 0},
        {19, CLD_TAG_STRING, 0},
        {170, 0, 16}, /* A tableswitch of one case. */
        {171, 0, 8},  /* A lookupswitch of none. */
    };
    size_t which = roll(builder->dice, CLD_COUNT_OF(instructions));
    cld_tag tag = instructions[which].tag;
    put(code, instructions[which].opcode, 1);
    if (!tag)
        put(code, 0, (4 - code->size % 4) % 4);
    else if (tag == CLD_TAG_INVOKE_DYNAMIC)
        put(code, some_member(builder, tag, 0), 2);
    else if (tag == CLD_TAG_STRING)
        put(code, pool_constant(&builder->pool, tag, pool_text(&builder->pool, "r.Gone"), 2), 2);
    else if (tag == CLD_TAG_CLASS)
        put(code, some_class(builder), 2);
    else
        put(code, some_member(builder, tag, some_class(builder)), 2);
    for (size_t i = 0; i < instructions[which].padding; i++)
        put(code, 0, 1);
    builder->use_count += (size_t)(tag != 0) + (tag == CLD_TAG_INVOKE_DYNAMIC);
}

static void put_code(struct builder *builder)
{
    cld_buffer code = {0}, attribute = {0};
    for (size_t left = 1 + roll(builder->dice, 5); left > 0; left--)
        put_instruction(builder, &code);
    if (roll(builder->dice, 2))
        put(&code, CLD_OP_IFEQ << 16 | 3, 3);
    put(&code, CLD_OP_IRETURN, 1);
    put(&attribute, 4 << 16 | 3, 4); /* The most on the stack, and in locals. */
    put(&attribute, code.size, 4);
    cld_buffer_append(&attribute, code.data, code.size);
    bool catches = roll(builder->dice, 4) == 0;
    put(&attribute, catches, 2);
    if (catches) {
        put(&attribute, code.size << 16 | (code.size - 1), 6);
        put(&attribute, pool_class(&builder->pool, PICK(builder->dice, names)), 2);
        builder->use_count++;
    }
    put(&attribute, 0, 2);
    put_attribute(&builder->body, &builder->pool, "Code", &attribute);
    cld_buffer_clear(&code);
}

/* Returns how many of the choices it declared. */
static size_t put_members(struct builder *builder, const char *const choices[][2], size_t limit,
                          bool with_code)
{
    static const unsigned flags[] = {CLD_ACC_PUBLIC,
                                     CLD_ACC_PUBLIC | CLD_ACC_STATIC,
                                     CLD_ACC_PUBLIC | CLD_ACC_ABSTRACT,
                                     CLD_ACC_PROTECTED | CLD_ACC_FINAL,
                                     CLD_ACC_PRIVATE,
                                     0};
    size_t count = roll(builder->dice, limit + 1), first = roll(builder->dice, limit);
    put(&builder->body, count, 2);
    for (size_t i = first; i < first + count; i++) {
        put(&builder->body, PICK(builder->dice, flags), 2);
        put(&builder->body, pool_text(&builder->pool, choices[i % limit][0]), 2);
        put(&builder->body, pool_text(&builder->pool, choices[i % limit][1]), 2);
        put(&builder->body, with_code, 2);
        if (with_code)
            put_code(builder);
    }
    return count;
}

static void put_class_attributes(struct builder *builder)
{
    cld_buffer attribute = {0};
    put(&builder->body, 2, 2);
    unsigned method = some_member(builder, CLD_TAG_METHOD, some_class(builder));
    put(&attribute, 1, 2);
    put(&attribute,
        pool_constant(&builder->pool, CLD_TAG_METHOD_HANDLE, CLD_USE_STATIC << 16 | method, 3), 2);
    put(&attribute, 1, 2);
    put(&attribute,
        pool_constant(&builder->pool, CLD_TAG_METHOD_TYPE, pool_text(&builder->pool, "(Lp/B;)V"),
                      2),
        2);
    put_attribute(&builder->body, &builder->pool, "BootstrapMethods", &attribute);
    builder->use_count += 2;

    bool is_sealed = roll(builder->dice, 4) == 0;
    put(&attribute, 1, is_sealed ? 2 : 0);
    put(&attribute, some_class(builder), 2);
    put_attribute(&builder->body, &builder->pool, is_sealed ? "PermittedSubclasses" : "NestHost",
                  &attribute);
}

static void generate_class(cld_buffer *out, struct dice *dice, const char *name)
{
    static const unsigned flags[] = {CLD_ACC_PUBLIC, CLD_ACC_PUBLIC | CLD_ACC_ABSTRACT,
                                     CLD_ACC_FINAL,
                                     CLD_ACC_PUBLIC | CLD_ACC_ABSTRACT | CLD_ACC_INTERFACE};
    struct builder builder = {.dice = dice};
    put(&builder.body, PICK(dice, flags), 2);
    put(&builder.body, pool_class(&builder.pool, name), 2);
    put(&builder.body,
        roll(dice, 2) ? pool_class(&builder.pool, "java/lang/Object") : some_class(&builder), 2);
    size_t interface_count = roll(dice, 2) ? 0 : roll(dice, 3);
    put(&builder.body, interface_count, 2);
    for (size_t i = 0; i < interface_count; i++)
        put(&builder.body, some_class(&builder), 2);
    size_t field_count = put_members(&builder, fields, CLD_COUNT_OF(fields), false);
    size_t method_count = put_members(&builder, methods, CLD_COUNT_OF(methods), true);
    put_class_attributes(&builder);

    size_t start = out->size;
    put_class_file(out, &builder.pool, &builder.body);

    cld_class_file file;
    cld_error err;
    REQUIRE(cld_class_file_parse(&file, out->data + start, out->size - start, true, &err) ==
            CLD_OK);
    REQUIRE(same_text(file.name, name) && file.interface_count == interface_count);
    REQUIRE(file.field_count == field_count && file.method_count == method_count);
    REQUIRE(file.use_count == builder.use_count);
    cld_class_file_clear(&file);
}

void generate_input(cld_buffer *out, struct dice *dice)
{
    for (size_t i = 0; i < CLASSES; i++)
        generate_class(out, dice, names[i]);
}
