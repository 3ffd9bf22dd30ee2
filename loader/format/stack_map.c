#include "loader/format/stack_map.h"

#include <string.h>

#include "loader/base/memory.h"
#include "loader/format/class_reader.h"

enum {
    MAX_VALUES = 256 * 1024,
    FIRST_JAVA_THAT_NEEDS_A_TABLE = 7,

    /* Where each kind of frame begins. */
    SAME_LOCALS_ONE_ITEM = 64,
    RESERVED = 128,
    SAME_LOCALS_ONE_ITEM_EXTENDED = 247,
    SAME_EXTENDED = 251, /* Those just below it drop locals, and those just above add some. */
    FULL = 255,

    ITEM_DOUBLE = 3,
    ITEM_LONG,
    ITEM_UNINITIALIZED_THIS = 6,
    ITEM_OBJECT,
    ITEM_UNINITIALIZED,
};

/* The second slot of a long or a double, since a frame drops both as one. */
static const cld_value second_half = {.length = 1};

struct reader {
    cld_stack_map *map;
    const cld_class_file *file;
    const cld_code *code;
    cld_cursor table;
    bool is_malformed;
};

static void add_value(cld_stack_map *map, cld_value value)
{
    *CLD_PUSH(map->values, map->value_count) = value;
}

static cld_value class_at(struct reader *reader, size_t constant)
{
    reader->is_malformed |= cld_tag_at(reader->file, constant) != CLD_TAG_CLASS;
    return reader->is_malformed ? (cld_value){0}
                                : cld_object_named(cld_constant_text(reader->file, constant));
}

/* An object that awaits its constructor counts as one of its class. Returns the slots added. */
static size_t read_items(struct reader *reader, size_t count)
{
    size_t before = reader->map->value_count;
    for (; count > 0 && !reader->table.overrun; count--) {
        unsigned item = (unsigned)cld_cursor_big_endian(&reader->table, 1);
        cld_value value = {0};
        cld_instruction maker;
        if (item == ITEM_UNINITIALIZED_THIS)
            value = cld_object_named(reader->file->name);
        else if (item == ITEM_OBJECT)
            value = class_at(reader, cld_u2(&reader->table));
        else if (item == ITEM_UNINITIALIZED &&
                 cld_instruction_at(&maker, reader->code, cld_u2(&reader->table)))
            value = class_at(reader, maker.operand);
        reader->is_malformed |= item > ITEM_UNINITIALIZED;
        add_value(reader->map, value);
        if (item == ITEM_DOUBLE || item == ITEM_LONG)
            add_value(reader->map, second_half);
    }
    return reader->map->value_count - before;
}

static void drop_locals(const cld_stack_map *map, cld_join *join, size_t count)
{
    for (; count > 0 && join->local_count > 0; count--) {
        cld_value last = map->values[join->first_local + --join->local_count];
        join->local_count -= !last.name && last.length == second_half.length;
    }
}

/* `join` is the one before, and becomes the next. */
static void read_join(struct reader *reader, cld_join *join)
{
    cld_stack_map *map = reader->map;
    unsigned kind = (unsigned)cld_cursor_big_endian(&reader->table, 1);
    reader->is_malformed |= kind >= RESERVED && kind < SAME_LOCALS_ONE_ITEM_EXTENDED;
    join->offset += (kind < RESERVED ? kind % SAME_LOCALS_ONE_ITEM : cld_u2(&reader->table)) +
                    (map->join_count > 0);
    size_t items = kind >= SAME_LOCALS_ONE_ITEM && kind <= SAME_LOCALS_ONE_ITEM_EXTENDED;
    if (kind == FULL) {
        join->first_local = map->value_count;
        join->local_count = read_items(reader, cld_u2(&reader->table));
        items = cld_u2(&reader->table);
    } else if (kind > SAME_EXTENDED) {
        for (size_t i = 0; i < join->local_count; i++)
            add_value(map, map->values[join->first_local + i]);
        join->first_local = map->value_count - join->local_count;
        join->local_count += read_items(reader, kind - SAME_EXTENDED);
    } else if (kind > SAME_LOCALS_ONE_ITEM_EXTENDED) {
        drop_locals(map, join, SAME_EXTENDED - kind);
    }
    join->first_on_stack = map->value_count;
    join->depth = read_items(reader, items);
}

static void add_parameters(cld_stack_map *map, const cld_class_file *file, const cld_member *method)
{
    if (!(method->access & CLD_ACC_STATIC))
        add_value(map, cld_object_named(file->name));
    const char *rest = method->descriptor + (*method->descriptor == '(');
    while (*rest && *rest != ')') {
        cld_value value;
        size_t slots = cld_read_type(&value, &rest);
        add_value(map, value);
        if (slots == 2)
            add_value(map, second_half);
    }
}

static void infer_joins(cld_stack_map *map, const cld_code *code)
{
    bool *is_join = cld_alloc_zeroed(code->size + 1, sizeof *is_join);
    for (size_t i = 0; i < code->handler_count; i++)
        is_join[CLD_MIN((size_t)cld_handler_at(code, i).target, code->size)] = true;
    for (cld_instruction at = {0}; cld_instruction_at(&at, code, at.next);) {
        for (size_t i = cld_jump_count(code, &at); i-- > 0;)
            is_join[CLD_MIN(cld_jump_target(code, &at, i), code->size)] = true;
        is_join[at.next] |=
            !cld_falls_through(&at) || at.opcode == CLD_OP_JSR || at.opcode == CLD_OP_JSR_W;
        if (at.opcode >= CLD_OP_ISTORE && at.opcode <= CLD_OP_ASTORE &&
            at.operand < map->value_count)
            map->values[at.operand] = (cld_value){0};
    }
    for (size_t offset = 0; offset < code->size; offset++)
        if (is_join[offset])
            *CLD_PUSH(map->joins, map->join_count) =
                (cld_join){.offset = offset, .local_count = map->value_count};
    free(is_join);
}

bool cld_stack_map_read(cld_stack_map *out, const cld_class_file *file, size_t method)
{
    const cld_code *code = &file->codes[method];
    *out = (cld_stack_map){0};
    if (code->stack_map.size == 0 &&
        file->major >= FIRST_JAVA_THAT_NEEDS_A_TABLE + CLD_MAJOR_OFFSET)
        return true;
    add_parameters(out, file, &file->members[method]);
    if (code->stack_map.size == 0) {
        infer_joins(out, code);
        return true;
    }
    struct reader reader = {out, file, code, code->stack_map, false};
    cld_join join = {.local_count = out->value_count};
    for (size_t left = cld_u2(&reader.table); left > 0; left--) {
        read_join(&reader, &join);
        if (reader.is_malformed || reader.table.overrun || out->value_count > MAX_VALUES ||
            join.offset >= code->size || join.local_count > code->max_locals ||
            join.depth > code->max_stack)
            return false;
        *CLD_PUSH(out->joins, out->join_count) = join;
    }
    return true;
}

void cld_stack_map_clear(cld_stack_map *map)
{
    free(map->joins);
    free(map->values);
    *map = (cld_stack_map){0};
}

const cld_join *cld_stack_map_find(const cld_stack_map *map, size_t offset)
{
    for (size_t low = 0, high = map->join_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (map->joins[middle].offset == offset)
            return &map->joins[middle];
        if (map->joins[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}
