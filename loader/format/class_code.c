/* A method's instructions, reduced to the constants that they make a JVM resolve. */
#include <string.h>

#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/format/class_reader.h"

enum {
    OP_LDC = 18,
    OP_LDC_W,
    OP_LDC2_W,
    OP_IINC = 132,
    OP_TABLESWITCH = 170,
    OP_LOOKUPSWITCH,
    OP_GETSTATIC = 178,
    OP_PUTSTATIC,
    OP_GETFIELD,
    OP_PUTFIELD,
    OP_INVOKEVIRTUAL,
    OP_INVOKESPECIAL,
    OP_INVOKESTATIC,
    OP_INVOKEINTERFACE,
    OP_INVOKEDYNAMIC,
    OP_NEW,
    OP_ANEWARRAY = 189,
    OP_CHECKCAST = 192,
    OP_INSTANCEOF,
    OP_WIDE = 196,
    OP_MULTIANEWARRAY,
    OP_COUNT = 202,
};

/* The bytes of operands behind each opcode, twenty opcodes to a line. Switches and wide vary. */
static const char operand_bytes[OP_COUNT + 1] = "00000000000000001212"
                                                "21111100000000000000"
                                                "00000000000000111110"
                                                "00000000000000000000"
                                                "00000000000000000000"
                                                "00000000000000000000"
                                                "00000000000020000000"
                                                "00000000000002222222"
                                                "22222222210000000022"
                                                "22222442120022000322"
                                                "44";

static const uint8_t use_of_opcode[OP_COUNT] = {
    [OP_GETSTATIC] = CLD_USE_GET_STATIC,
    [OP_PUTSTATIC] = CLD_USE_PUT_STATIC,
    [OP_GETFIELD] = CLD_USE_GET_FIELD,
    [OP_PUTFIELD] = CLD_USE_PUT_FIELD,
    [OP_INVOKEVIRTUAL] = CLD_USE_VIRTUAL,
    [OP_INVOKESPECIAL] = CLD_USE_SPECIAL,
    [OP_INVOKESTATIC] = CLD_USE_STATIC,
    [OP_INVOKEINTERFACE] = CLD_USE_INTERFACE,
    [OP_NEW] = CLD_USE_NEW,
    [OP_ANEWARRAY] = CLD_USE_CLASS,
    [OP_CHECKCAST] = CLD_USE_CLASS,
    [OP_INSTANCEOF] = CLD_USE_CLASS,
    [OP_MULTIANEWARRAY] = CLD_USE_CLASS,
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

static void use(cld_class_reader *reader, cld_use_kind kind, uint16_t constant, bool guarded)
{
    cld_class_file *file = reader->file;
    if (cld_require(reader, takes_tag(kind, cld_tag_at(file, constant)),
                    "an instruction refers to a constant of the wrong kind"))
        *CLD_PUSH(file->uses, file->use_count) = (cld_use){(uint8_t)kind, guarded, constant};
}

static void use_dynamic(cld_class_reader *reader, const cld_constant *constant, bool guarded)
{
    reader->bootstraps_needed = CLD_MAX(reader->bootstraps_needed, constant->first + 1U);
    use(reader, CLD_USE_BOOTSTRAP, constant->first, guarded);
    use(reader, constant->tag == CLD_TAG_INVOKE_DYNAMIC ? CLD_USE_CALL_SITE : CLD_USE_DESCRIPTOR,
        reader->file->constants[constant->second].second, guarded);
}

static void use_handle(cld_class_reader *reader, const cld_constant *handle, bool guarded)
{
    bool constructs = handle->first == CLD_USE_CONSTRUCTOR_HANDLE;
    if (constructs)
        use(reader, CLD_USE_NEW, reader->file->constants[handle->second].first, guarded);
    use(reader, constructs ? CLD_USE_SPECIAL : handle->first, handle->second, guarded);
}

void cld_use_loadable(cld_class_reader *reader, uint16_t constant, bool guarded)
{
    const cld_constant *constants = reader->file->constants;
    cld_tag tag = cld_tag_at(reader->file, constant);
    if (tag == CLD_TAG_CLASS)
        use(reader, CLD_USE_LITERAL, constant, guarded);
    else if (tag == CLD_TAG_METHOD_HANDLE)
        use_handle(reader, &constants[constant], guarded);
    else if (tag == CLD_TAG_METHOD_TYPE)
        use(reader, CLD_USE_DESCRIPTOR, constants[constant].first, guarded);
    else if (tag == CLD_TAG_DYNAMIC)
        use_dynamic(reader, &constants[constant], guarded);
    else
        cld_require(reader, tag >= CLD_TAG_INTEGER && tag <= CLD_TAG_STRING,
                    "an instruction loads a constant that is no value");
}

static void skip_operands(cld_cursor *code, unsigned opcode)
{
    if (opcode == OP_WIDE) {
        cld_cursor_take(code, cld_cursor_big_endian(code, 1) == OP_IINC ? 4 : 2);
    } else if (opcode == OP_TABLESWITCH || opcode == OP_LOOKUPSWITCH) {
        cld_cursor_take(code, (4 - code->offset % 4) % 4 + 4);
        uint32_t first = (uint32_t)cld_cursor_big_endian(code, 4);
        if (opcode == OP_LOOKUPSWITCH)
            cld_cursor_take(code, UINT64_C(8) * first);
        else
            cld_cursor_take(code,
                            UINT64_C(4) * ((uint32_t)cld_cursor_big_endian(code, 4) - first) + 4);
    } else {
        cld_cursor_take(code, (unsigned)(operand_bytes[opcode] - '0'));
    }
}

static void read_instruction(cld_class_reader *reader, cld_cursor *code, bool guarded)
{
    unsigned opcode = (unsigned)cld_cursor_big_endian(code, 1);
    if (!cld_require(reader, opcode < OP_COUNT, "it has an unknown instruction"))
        return;
    cld_cursor operands = *code;
    skip_operands(code, opcode);
    if (!cld_require(reader, !code->overrun, "a method ends inside an instruction"))
        return;
    if (use_of_opcode[opcode]) {
        use(reader, use_of_opcode[opcode], cld_u2(&operands), guarded);
    } else if (opcode >= OP_LDC && opcode <= OP_LDC2_W) {
        cld_use_loadable(reader, cld_cursor_big_endian(&operands, opcode == OP_LDC ? 1 : 2),
                         guarded);
    } else if (opcode == OP_INVOKEDYNAMIC) {
        uint16_t site = cld_u2(&operands);
        if (cld_require(reader, cld_tag_at(reader->file, site) == CLD_TAG_INVOKE_DYNAMIC,
                        "an instruction refers to a constant of the wrong kind"))
            use_dynamic(reader, &reader->file->constants[site], guarded);
    }
}

/* Catching Throwable says nothing: nearly every main method and thread pool does. */
static bool is_linkage_error(const char *name)
{
    static const char *const errors[] = {
        "LinkageError",       "NoClassDefFoundError",         "NoSuchMethodError",
        "NoSuchFieldError",   "AbstractMethodError",          "IncompatibleClassChangeError",
        "IllegalAccessError", "UnsupportedClassVersionError", "InstantiationError",
        "ClassFormatError",   "ClassCircularityError",        "VerifyError",
    };
    for (size_t i = 0; cld_starts_with(name, "java/lang/") && i < CLD_COUNT_OF(errors); i++)
        if (strcmp(name + strlen("java/lang/"), errors[i]) == 0)
            return true;
    return false;
}

/* By offset in the code, how many guarded ranges begin there less how many end; NULL for none. */
static int *read_handlers(cld_class_reader *reader, cld_cursor *attribute, size_t code_size)
{
    int *steps = NULL;
    for (size_t left = cld_u2(attribute); left > 0 && !reader->fault && !attribute->overrun;
         left--) {
        size_t start = cld_u2(attribute), end = cld_u2(attribute);
        cld_u2(attribute);
        uint16_t type = cld_u2(attribute);
        if (type == 0 || !cld_require(reader, start < end && end <= code_size,
                                      "a handler lies outside its method"))
            continue;
        use(reader, CLD_USE_CATCH, type, false);
        if (is_linkage_error(cld_expect_text(reader, type, CLD_TAG_CLASS))) {
            steps = steps ? steps : cld_alloc_zeroed(code_size + 1, sizeof *steps);
            steps[start]++;
            steps[end]--;
        }
    }
    return steps;
}

void cld_read_code(cld_class_reader *reader, cld_cursor attribute)
{
    cld_cursor_take(&attribute, 4);
    size_t size = (size_t)cld_cursor_big_endian(&attribute, 4);
    const uint8_t *bytes = cld_cursor_take(&attribute, size);
    if (!cld_require(reader, bytes && size <= UINT16_MAX,
                     "a method's code has an impossible length"))
        return;
    int *steps = read_handlers(reader, &attribute, size), guards = 0;
    cld_require(reader, !attribute.overrun, "a method ends inside its handlers");

    cld_cursor code = cld_cursor_at(bytes, size, 0);
    for (size_t counted = 0; code.offset < size && !reader->fault;) {
        while (steps && counted <= code.offset)
            guards += steps[counted++];
        read_instruction(reader, &code, guards > 0);
    }
    free(steps);
}
