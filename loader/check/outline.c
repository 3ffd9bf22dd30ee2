#include "loader/check/outline.h"

#include <string.h>

#include "loader/base/memory.h"
#include "loader/base/text.h"

enum {
    UNNUMBERED = UINT16_MAX,
    DEMANDS_COMPARED = 16, /* A repeat that lies further back is kept. */
};

struct maker {
    cld_arena *arena;
    const cld_class_file *file;
    uint16_t *numbers;
    uint32_t *offsets; /* By constant: where the arena has its text; 0 until asked. */
};

static uint32_t offset_of(cld_arena *arena, const char *text, size_t length)
{
    return (uint32_t)(cld_arena_text(arena, text, length) - arena->base);
}

static const char *keep(cld_arena *arena, const char *text)
{
    return text ? cld_arena_text(arena, text, strlen(text)) : NULL;
}

static uint32_t keep_constant(struct maker *maker, size_t constant)
{
    if (!maker->offsets[constant]) {
        const char *text = cld_constant_text(maker->file, constant);
        cld_value element = {text, (uint16_t)strlen(text), 0, 0};
        if (maker->file->constants[constant].tag == CLD_TAG_CLASS && *text == '[')
            element = cld_object_named(text);
        maker->offsets[constant] = offset_of(maker->arena, element.name, element.length);
    }
    return maker->offsets[constant];
}

static cld_names keep_names(cld_arena *arena, const char *const *items, size_t count)
{
    cld_names names = {cld_arena_alloc(arena, count, sizeof *names.items), count};
    for (size_t i = 0; i < count; i++)
        names.items[i] = keep(arena, items[i]);
    return names;
}

bool cld_names_contain(cld_names names, const char *name)
{
    for (size_t i = 0; i < names.count; i++)
        if (names.items[i] == name)
            return true;
    return false;
}

uint16_t *cld_number_references(size_t *count, const cld_class_file *file)
{
    uint16_t *numbers = cld_alloc(file->constant_count * sizeof *numbers);
    memset(numbers, 0xff, file->constant_count * sizeof *numbers);
    *count = 0;
    for (const cld_use *use = file->uses; use && use < file->uses + file->use_count; use++)
        if (use->kind != CLD_USE_BOOTSTRAP && numbers[use->constant] == UNNUMBERED)
            numbers[use->constant] = (uint16_t)(*count)++;
    return numbers;
}

/* A bootstrap method's uses are its handle and then its arguments. */
static uint32_t keep_lambda_descriptor(struct maker *maker, size_t bootstrap)
{
    const cld_class_file *file = maker->file;
    size_t position = file->field_count + file->method_count + bootstrap;
    if (position >= file->member_count || file->members[position].use_count < 2)
        return 0;
    const cld_use *uses = &file->uses[file->members[position].first_use];
    if (uses[0].kind != CLD_USE_STATIC || uses[1].kind != CLD_USE_DESCRIPTOR)
        return 0;
    cld_member_reference factory = cld_constant_member(file, uses[0].constant);
    if (strcmp(factory.owner, "java/lang/invoke/LambdaMetafactory") != 0)
        return 0;
    /* The other factory adds bridges, under further descriptors. */
    return strcmp(factory.name, "metafactory") == 0 ? keep_constant(maker, uses[1].constant)
                                                    : offset_of(maker->arena, "(", 1);
}

static void keep_reference(uint32_t *out, struct maker *maker, size_t position)
{
    const cld_constant *constant = &maker->file->constants[position];
    if (constant->tag == CLD_TAG_UTF8) {
        out[2] = keep_constant(maker, position);
    } else if (constant->tag == CLD_TAG_CLASS || constant->tag == CLD_TAG_STRING) {
        out[0] = keep_constant(maker, position);
    } else {
        const cld_constant *signature = &maker->file->constants[constant->second];
        out[0] = constant->tag == CLD_TAG_INVOKE_DYNAMIC
                     ? keep_lambda_descriptor(maker, constant->first)
                     : keep_constant(maker, constant->first);
        out[1] = keep_constant(maker, signature->first);
        out[2] = keep_constant(maker, signature->second);
    }
}

static cld_mention mention_of(const struct maker *maker, const cld_use *use)
{
    cld_mention mention = {
        .kind = use->kind, .caught = use->caught & CLD_ANY_FAILURE, .reference = use->constant};
    if (use->kind == CLD_USE_BOOTSTRAP)
        return mention;
    mention.reference = maker->numbers[use->constant];
    if (use->kind <= CLD_USE_INTERFACE) {
        cld_member_reference member = cld_constant_member(maker->file, use->constant);
        mention.is_in_interface = member.is_in_interface;
        mention.is_array = *member.owner == '[';
    } else if (use->kind <= CLD_USE_CATCH) {
        mention.is_array = *cld_constant_text(maker->file, use->constant) == '[';
    }
    return mention;
}

static void keep_members(cld_outline *out, struct maker *maker)
{
    const cld_class_file *file = maker->file;
    cld_mention *mentions = cld_alloc(file->use_count * sizeof *mentions);
    /* By constant: the member, the kind and the guard of its last use, as code repeats itself. */
    uint32_t *last = cld_alloc_zeroed(file->constant_count, sizeof *last), count = 0;
    out->members = cld_arena_alloc(maker->arena, file->member_count, sizeof *out->members);
    for (size_t i = 0; i < file->member_count; i++) {
        const cld_member *member = &file->members[i];
        uint32_t first = count;
        for (size_t j = 0; j < member->use_count; j++) {
            const cld_use *use = &file->uses[member->first_use + j];
            uint32_t manner = (uint32_t)i << 10 | (uint32_t)use->kind << 5 | use->caught;
            if (use->kind != CLD_USE_BOOTSTRAP && last[use->constant] == manner)
                continue;
            if (use->kind != CLD_USE_BOOTSTRAP)
                last[use->constant] = manner;
            mentions[count++] = mention_of(maker, use);
        }
        out->members[i] =
            (cld_member){keep(maker->arena, member->name), keep(maker->arena, member->descriptor),
                         member->access, first, count - first};
    }
    out->mentions = memcpy(cld_arena_alloc(maker->arena, count, sizeof *mentions), mentions,
                           count * sizeof *mentions);
    free(last);
    free(mentions);
}

static bool repeats(const cld_demand *demands, size_t count, cld_demand demand)
{
    for (size_t i = count - CLD_MIN(count, (size_t)DEMANDS_COMPARED); i < count; i++)
        if (demands[i].value == demand.value && demands[i].target == demand.target &&
            demands[i].method == demand.method && demands[i].kind == demand.kind)
            return true;
    return false;
}

static void keep_demands(cld_outline *out, struct maker *maker, const cld_flow *flows, size_t count)
{
    cld_demand *demands = cld_alloc(count * sizeof *demands);
    for (size_t i = 0; i < count; i++) {
        const cld_flow *flow = &flows[i];
        cld_demand demand = {offset_of(maker->arena, flow->value.name, flow->value.length),
                             flow->kind == CLD_FLOW_ASSIGNED
                                 ? offset_of(maker->arena, flow->wanted.name, flow->wanted.length)
                                 : maker->numbers[flow->constant],
                             flow->method, flow->kind};
        if (!repeats(demands, out->demand_count, demand))
            demands[out->demand_count++] = demand;
    }
    out->demands = memcpy(cld_arena_alloc(maker->arena, out->demand_count, sizeof *demands),
                          demands, out->demand_count * sizeof *demands);
    free(demands);
}

void cld_outline_make(cld_outline *out, cld_arena *arena, const cld_class_file *file,
                      const cld_flow *flows, size_t flow_count)
{
    size_t count;
    struct maker maker = {arena, file, cld_number_references(&count, file),
                          cld_alloc_zeroed(file->constant_count, sizeof *maker.offsets)};
    uint32_t *references = cld_arena_alloc(arena, 3 * count, sizeof *references);
    *out = (cld_outline){
        .texts = arena->base,
        .references = references,
        .member_count = (uint32_t)file->member_count,
        .field_count = (uint16_t)file->field_count,
        .method_count = (uint16_t)file->method_count,
        .reference_count = (uint16_t)count,
        .major = file->major,
        .minor = file->minor,
        .access = file->access,
    };
    out->name = keep(arena, file->name);
    out->super = keep(arena, file->super);
    out->nest_host = keep(arena, file->nest_host);
    out->interfaces = keep_names(arena, file->interfaces, file->interface_count);
    out->nest_members = keep_names(arena, file->nest_members, file->nest_member_count);
    out->permitted = keep_names(arena, file->permitted, file->permitted_count);
    for (size_t i = 0; i < file->constant_count; i++)
        if (maker.numbers[i] != UNNUMBERED)
            keep_reference(references + 3 * (size_t)maker.numbers[i], &maker, i);
    keep_members(out, &maker);
    keep_demands(out, &maker, flows, flow_count);
    free(maker.offsets);
    free(maker.numbers);
}

cld_reference cld_reference_at(const cld_outline *outline, size_t position)
{
    const uint32_t *offsets = outline->references + 3 * position;
    return (cld_reference){outline->texts + offsets[0], outline->texts + offsets[1],
                           outline->texts + offsets[2]};
}
