/* A method's instructions, reduced to the constants that they make a JVM resolve. */
#include <string.h>

#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/format/class_reader.h"

enum {
    MAX_USES = (1 << 24) - 1,         /* As many as a member can count. */
    EVERYTHING = CLD_ANY_FAILURE + 1, /* One more bit, for a handler of Throwable or Error. */
    CATCH_BITS = 6,
};

static const uint8_t use_of_opcode[CLD_OP_COUNT] = {
    [CLD_OP_GETSTATIC] = CLD_USE_GET_STATIC,
    [CLD_OP_PUTSTATIC] = CLD_USE_PUT_STATIC,
    [CLD_OP_GETFIELD] = CLD_USE_GET_FIELD,
    [CLD_OP_PUTFIELD] = CLD_USE_PUT_FIELD,
    [CLD_OP_INVOKEVIRTUAL] = CLD_USE_VIRTUAL,
    [CLD_OP_INVOKESPECIAL] = CLD_USE_SPECIAL,
    [CLD_OP_INVOKESTATIC] = CLD_USE_STATIC,
    [CLD_OP_INVOKEINTERFACE] = CLD_USE_INTERFACE,
    [CLD_OP_NEW] = CLD_USE_NEW,
    [CLD_OP_ANEWARRAY] = CLD_USE_CLASS,
    [CLD_OP_CHECKCAST] = CLD_USE_CLASS,
    [CLD_OP_INSTANCEOF] = CLD_USE_CLASS,
    [CLD_OP_MULTIANEWARRAY] = CLD_USE_CLASS,
};

static bool takes_tag(cld_use_kind kind, cld_tag tag)
{
    if (kind <= CLD_USE_PUT_STATIC)
        return tag == CLD_TAG_FIELD;
    if (kind <= CLD_USE_INTERFACE)
        return (tag == CLD_TAG_METHOD && kind != CLD_USE_INTERFACE) ||
               (tag == CLD_TAG_INTERFACE_METHOD && kind != CLD_USE_VIRTUAL);
    return kind > CLD_USE_CATCH || tag == CLD_TAG_CLASS;
}

/*
 * Catching Throwable says little, since nearly every main method and thread pool does. Only around
 * a class literal is it a usual way to look for a class.
 */
static uint8_t expected_of(const cld_class_reader *reader, cld_use_kind kind)
{
    bool is_probe = kind == CLD_USE_LITERAL && reader->caught & EVERYTHING;
    return (reader->caught & CLD_ANY_FAILURE) | (is_probe ? CLD_NO_CLASS : 0);
}

static void use(cld_class_reader *reader, cld_use_kind kind, uint16_t constant)
{
    cld_class_file *file = reader->file;
    if (cld_require(reader, takes_tag(kind, cld_tag_at(file, constant)),
                    "an instruction refers to a constant of the wrong kind") &&
        cld_require(reader, file->use_count < MAX_USES, "it has too much code"))
        *CLD_PUSH(file->uses, file->use_count) =
            (cld_use){(uint8_t)kind, expected_of(reader, kind), constant, reader->offset};
}

static void use_dynamic(cld_class_reader *reader, uint16_t position)
{
    const cld_constant *constant = &reader->file->constants[position];
    reader->bootstraps_needed = CLD_MAX(reader->bootstraps_needed, constant->first + 1U);
    use(reader, CLD_USE_BOOTSTRAP, constant->first);
    if (constant->tag == CLD_TAG_INVOKE_DYNAMIC)
        use(reader, CLD_USE_CALL_SITE, position);
    else
        use(reader, CLD_USE_DESCRIPTOR, reader->file->constants[constant->second].second);
}

bool cld_looks_like_class_name(const char *text)
{
    const char *dot = strrchr(text, '.');
    return dot && dot > text && ((dot[1] >= 'A' && dot[1] <= 'Z') || !strcmp(dot, ".class")) &&
           !strpbrk(text, " ;:([*");
}

static void use_handle(cld_class_reader *reader, const cld_constant *handle)
{
    bool constructs = handle->first == CLD_USE_CONSTRUCTOR_HANDLE;
    if (constructs)
        use(reader, CLD_USE_NEW, reader->file->constants[handle->second].first);
    use(reader, constructs ? CLD_USE_SPECIAL : handle->first, handle->second);
}

void cld_use_loadable(cld_class_reader *reader, uint16_t constant)
{
    const cld_constant *constants = reader->file->constants;
    cld_tag tag = cld_tag_at(reader->file, constant);
    if (tag == CLD_TAG_CLASS)
        use(reader, CLD_USE_LITERAL, constant);
    else if (tag == CLD_TAG_METHOD_HANDLE)
        use_handle(reader, &constants[constant]);
    else if (tag == CLD_TAG_METHOD_TYPE)
        use(reader, CLD_USE_DESCRIPTOR, constants[constant].first);
    else if (tag == CLD_TAG_DYNAMIC)
        use_dynamic(reader, constant);
    else if (tag == CLD_TAG_STRING &&
             cld_looks_like_class_name(cld_constant_text(reader->file, constant)))
        use(reader, CLD_USE_NAME, constant);
    else
        cld_require(reader, tag >= CLD_TAG_INTEGER && tag <= CLD_TAG_STRING,
                    "an instruction loads a constant that is no value");
}

static void read_instruction(cld_class_reader *reader, const cld_instruction *at)
{
    uint16_t constant = (uint16_t)at->operand;
    reader->offset = (uint16_t)at->offset;
    if (use_of_opcode[at->opcode])
        use(reader, use_of_opcode[at->opcode], constant);
    else if (at->opcode >= CLD_OP_LDC && at->opcode <= CLD_OP_LDC2_W)
        cld_use_loadable(reader, constant);
    else if (at->opcode == CLD_OP_INVOKEDYNAMIC &&
             cld_require(reader, cld_tag_at(reader->file, constant) == CLD_TAG_INVOKE_DYNAMIC,
                         "an instruction refers to a constant of the wrong kind"))
        use_dynamic(reader, constant);
    reader->offset = reader->caught = 0;
}

static unsigned failures_named(const char *class_name)
{
    static const struct {
        const char *name;
        unsigned failures;
    } errors[] = {
        {"LinkageError", CLD_ANY_FAILURE},
        {"NoClassDefFoundError", CLD_NO_CLASS},
        {"NoSuchMethodError", CLD_NO_METHOD},
        {"NoSuchFieldError", CLD_NO_FIELD},
        {"IncompatibleClassChangeError", CLD_NO_METHOD | CLD_NO_FIELD | CLD_INCOMPATIBLE},
        {"AbstractMethodError", CLD_INCOMPATIBLE},
        {"IllegalAccessError", CLD_INCOMPATIBLE},
        {"InstantiationError", CLD_INCOMPATIBLE},
        {"UnsupportedClassVersionError", CLD_UNSOUND},
        {"ClassFormatError", CLD_UNSOUND},
        {"ClassCircularityError", CLD_UNSOUND},
        {"VerifyError", CLD_UNSOUND},
    };
    for (size_t i = 0; cld_starts_with(class_name, "java/lang/") && i < CLD_COUNT_OF(errors); i++)
        if (strcmp(class_name + strlen("java/lang/"), errors[i].name) == 0)
            return errors[i].failures;
    return 0;
}

/* By offset in the code, what the handlers that begin there catch, less those that end. */
typedef struct {
    int counts[CATCH_BITS];
} catch_step;

/* NULL if none of them catches a failure. */
static catch_step *read_handlers(cld_class_reader *reader, const cld_code *code)
{
    catch_step *steps = NULL;
    for (size_t i = 0; i < code->handler_count && !reader->fault; i++) {
        cld_handler handler = cld_handler_at(code, i);
        if (handler.type == 0 ||
            !cld_require(reader, handler.start < handler.end && handler.end <= code->size,
                         "a handler lies outside its method"))
            continue;
        use(reader, CLD_USE_CATCH, handler.type);
        const char *name = cld_expect_text(reader, handler.type, CLD_TAG_CLASS);
        unsigned caught = !strcmp(name, "java/lang/Throwable") || !strcmp(name, "java/lang/Error")
                              ? EVERYTHING
                              : failures_named(name);
        for (unsigned bit = 0; caught >> bit; bit++) {
            steps = steps ? steps : cld_alloc_zeroed(code->size + 1, sizeof *steps);
            steps[handler.start].counts[bit] += (int)(caught >> bit & 1);
            steps[handler.end].counts[bit] -= (int)(caught >> bit & 1);
        }
    }
    return steps;
}

/* Returns what is caught from there on. */
static uint8_t take_step(catch_step *open, const catch_step *step)
{
    uint8_t caught = 0;
    for (unsigned bit = 0; bit < CATCH_BITS; bit++) {
        open->counts[bit] += step->counts[bit];
        caught |= (uint8_t)((open->counts[bit] > 0) << bit);
    }
    return caught;
}

/* A JVM ignores the table in a file from before Java 6. */
static void find_stack_map(cld_code *code, cld_class_reader *reader, cld_cursor *cursor)
{
    for (size_t left = cld_u2(cursor); left > 0 && cld_can_go_on(reader, cursor); left--) {
        const char *name;
        cld_cursor attribute = cld_read_attribute(&name, reader, cursor);
        if (reader->file->major >= 6 + CLD_MAJOR_OFFSET && strcmp(name, "StackMapTable") == 0)
            code->stack_map = attribute;
    }
}

void cld_read_code(cld_code *out, cld_class_reader *reader, cld_cursor attribute)
{
    cld_code code = {0};
    code.max_stack = cld_u2(&attribute);
    code.max_locals = cld_u2(&attribute);
    code.size = (size_t)cld_cursor_big_endian(&attribute, 4);
    code.bytes = cld_cursor_take(&attribute, code.size);
    if (!cld_require(reader, code.bytes && code.size <= UINT16_MAX,
                     "a method's code has an impossible length"))
        return;
    code.handler_count = cld_u2(&attribute);
    code.handlers = cld_cursor_take(&attribute, 8 * code.handler_count);
    if (!cld_require(reader, !attribute.overrun, "a method ends inside its handlers"))
        return;
    find_stack_map(&code, reader, &attribute);

    catch_step *steps = read_handlers(reader, &code), open = {0};
    cld_instruction at = {0};
    for (size_t counted = 0; at.next < code.size && !reader->fault;) {
        while (steps && counted <= at.next)
            reader->caught = take_step(&open, &steps[counted++]);
        if (cld_require(reader, cld_instruction_at(&at, &code, at.next),
                        "an instruction is unknown, or its method ends inside it"))
            read_instruction(reader, &at);
    }
    free(steps);
    *out = code;
}
