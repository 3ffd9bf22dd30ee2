/*
 * The input is a class file. A generated one has a method that takes values from several places,
 * moves them about, and uses each as some other class.
 */
#include "loader/base/memory.h"
#include "loader/format/type_flow.h"
#include "tests/fuzz/fuzz.h"
#include "tests/unit/support/constant_pool.h"

enum {
    OP_LCONST_0 = 9,
    OP_POP = 87,
    OP_POP2,
    OP_DUP_X2 = 91,
    OP_DUP2_X1 = 93,
    SAME_LOCALS_ONE_ITEM_EXTENDED = 247,
    ITEM_OBJECT = 7,
    SPARE_LOCAL = 4, /* Behind those of the descriptor. */
};

#define DESCRIPTOR "(Lp/Given;J[Lp/Element;)V"

/* A line for each flow between classes. */
static void describe_flows(cld_buffer *out, const cld_class_file *file)
{
    size_t count;
    cld_flow *flows = cld_type_flows(&count, file);
    for (size_t i = 0; i < count; i++) {
        const cld_flow *flow = &flows[i];
        REQUIRE(flow->method < file->method_count && flow->value.name);
        REQUIRE(strnlen(flow->value.name, flow->value.length) == flow->value.length);
        if (flow->kind == CLD_FLOW_ASSIGNED) {
            REQUIRE(!cld_same_class(flow->value, flow->wanted));
            cld_buffer_printf(out, "%.*s %.*s\n", flow->value.length, flow->value.name,
                              flow->wanted.length, flow->wanted.name);
        } else {
            unsigned tag = file->constants[flow->constant].tag;
            REQUIRE(tag >= CLD_TAG_FIELD && tag <= CLD_TAG_INTERFACE_METHOD);
        }
    }
    free(flows);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    cld_class_file file;
    cld_error err;
    if (cld_class_file_parse(&file, data, size, true, &err) != CLD_OK)
        return 0;
    cld_buffer flows = {0};
    describe_flows(&flows, &file);
    /* Again as code from before stack maps. */
    file.major = CLD_MAJOR_OFFSET + 5;
    for (size_t i = 0; i < file.field_count + file.method_count; i++)
        file.codes[i].stack_map = (cld_cursor){0};
    describe_flows(&flows, &file);
    cld_buffer_clear(&flows);
    cld_class_file_clear(&file);
    return 0;
}

struct builder {
    struct dice *dice;
    struct pool pool;
    cld_buffer code, joins, expected;
    size_t join_count, last_join;
    const char *on_top;
};

static void put_with(struct builder *builder, unsigned opcode, unsigned operand)
{
    put(&builder->code, opcode << 16 | operand, 3);
}

static void put_member(struct builder *builder, unsigned opcode, const char *owner,
                       const char *descriptor)
{
    cld_tag tag = *descriptor == '(' ? CLD_TAG_METHOD : CLD_TAG_FIELD;
    put_with(builder, opcode,
             pool_member(&builder->pool, tag, pool_class(&builder->pool, owner), "m", descriptor));
}

static void put_source(struct builder *builder)
{
    static const char *const types[] = {"p/Given", "p/Element", "p/Made", "p/Result"};
    size_t which = roll(builder->dice, CLD_COUNT_OF(types));
    builder->on_top = types[which];
    if (which == 0)
        put(&builder->code, CLD_OP_ALOAD << 8, 2);
    else if (which == 1)
        put(&builder->code, CLD_OP_ALOAD_3 << 16 | CLD_OP_ICONST_0 << 8 | CLD_OP_AALOAD, 3);
    else if (which == 2)
        put_with(builder, CLD_OP_NEW, pool_class(&builder->pool, "p/Made"));
    else
        put_member(builder, CLD_OP_INVOKESTATIC, "p/Other", "()Lp/Result;");
}

static void expect_use_as(struct builder *builder, const char *wanted)
{
    cld_buffer_printf(&builder->expected, "%s %s\n", builder->on_top, wanted);
    builder->on_top = wanted;
}

static void put_join(struct builder *builder)
{
    put_with(builder, CLD_OP_GOTO, 3);
    put(&builder->joins, SAME_LOCALS_ONE_ITEM_EXTENDED, 1);
    put(&builder->joins, builder->code.size - builder->last_join - (builder->join_count++ > 0), 2);
    put(&builder->joins, ITEM_OBJECT << 16 | pool_class(&builder->pool, "p/Joined"), 3);
    builder->last_join = builder->code.size;
    expect_use_as(builder, "p/Joined");
}

/* Each leaves the value on top, and nothing else. */
static void put_detour(struct builder *builder)
{
    static const uint8_t detours[][9] = {
        {2, CLD_OP_DUP, OP_POP},
        {4, CLD_OP_ICONST_1, CLD_OP_SWAP, CLD_OP_SWAP, OP_POP},
        {5, OP_LCONST_0, OP_DUP2_X1, OP_POP2, OP_DUP_X2, OP_POP},
        {6, CLD_OP_WIDE, CLD_OP_ASTORE, 0, SPARE_LOCAL, CLD_OP_ALOAD, SPARE_LOCAL},
    };
    size_t which = roll(builder->dice, CLD_COUNT_OF(detours));
    cld_buffer_append(&builder->code, detours[which] + 1, detours[which][0]);
    if (detours[which][1] == OP_LCONST_0)
        put(&builder->code, OP_POP2, 1);
}

static void put_use(struct builder *builder)
{
    size_t which = roll(builder->dice, 3);
    if (which == 0) {
        put_member(builder, CLD_OP_PUTSTATIC, "p/Other", "Lp/Wanted;");
    } else if (which == 1) {
        put(&builder->code, OP_LCONST_0, 1);
        put_member(builder, CLD_OP_INVOKESTATIC, "p/Other", "(Lp/Wanted;J)V");
    } else {
        put_member(builder, CLD_OP_INVOKEVIRTUAL, "p/Wanted", "()V");
    }
    expect_use_as(builder, "p/Wanted");
}

static void put_code(cld_buffer *out, struct builder *builder)
{
    for (size_t left = 1 + roll(builder->dice, 6); left > 0; left--) {
        put_source(builder);
        for (size_t detours = roll(builder->dice, 3); detours > 0; detours--)
            put_detour(builder);
        if (roll(builder->dice, 2))
            put_join(builder);
        put_use(builder);
    }
    put(&builder->code, CLD_OP_RETURN, 1);

    cld_buffer attribute = {0}, table = {0};
    put(&attribute, 5 << 16 | (SPARE_LOCAL + 1), 4);
    put(&attribute, builder->code.size, 4);
    cld_buffer_append(&attribute, builder->code.data, builder->code.size);
    put(&attribute, 1, 4); /* No handler, and one attribute. */
    put(&table, builder->join_count, 2);
    cld_buffer_append(&table, builder->joins.data, builder->joins.size);
    put_attribute(&attribute, &builder->pool, "StackMapTable", &table);
    put_attribute(out, &builder->pool, "Code", &attribute);
    cld_buffer_clear(&builder->code);
    cld_buffer_clear(&builder->joins);
}

void generate_input(cld_buffer *out, struct dice *dice)
{
    struct builder builder = {.dice = dice};
    cld_buffer body = {0}, flows = {0};
    put(&body, CLD_ACC_PUBLIC, 2);
    put(&body, pool_class(&builder.pool, "p/A"), 2);
    put(&body, pool_class(&builder.pool, "p/Super"), 2);
    put(&body, 1, 6); /* No interface, no field, and one method. */
    put(&body, CLD_ACC_STATIC, 2);
    put(&body, pool_text(&builder.pool, "use"), 2);
    put(&body, pool_text(&builder.pool, DESCRIPTOR), 2);
    put(&body, 1, 2);
    put_code(&body, &builder);
    put(&body, 0, 2);
    put_class_file(out, &builder.pool, &body);

    cld_class_file file;
    cld_error err;
    REQUIRE(cld_class_file_parse(&file, out->data, out->size, true, &err) == CLD_OK);
    describe_flows(&flows, &file);
    REQUIRE(same_text(flows.data, builder.expected.data));
    cld_class_file_clear(&file);
    cld_buffer_clear(&flows);
    cld_buffer_clear(&builder.expected);
}
