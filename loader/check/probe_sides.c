/*
 * A test of a vague answer may go either way. What all its sides lead to runs regardless; the rest
 * may well be what the probe guards.
 */
#include <string.h>

#include "loader/base/memory.h"
#include "loader/check/probe_parts.h"

struct search {
    cld_probes *probes;
    const cld_code *code;
    const uint8_t *steps;
    size_t branch;
    struct place {
        uint16_t last_side, side_count; /* Of the branch at hand. Sides count from 1. */
        bool is_dropped;
    } * places;        /* By offset. */
    uint16_t *pending; /* Each offset at most once. */
    size_t pending_count;
    uint16_t side;
};

/* In a loop every side leads to everything, so a way back to the branch is not taken. */
static void visit(struct search *search, size_t offset)
{
    if (offset <= search->branch || offset >= search->code->size || !search->steps[offset] ||
        search->places[offset].last_side == search->side)
        return;
    search->places[offset].last_side = search->side;
    search->places[offset].side_count++;
    search->pending[search->pending_count++] = (uint16_t)offset;
}

static void follow_side(struct search *search, size_t start)
{
    const cld_code *code = search->code;
    search->side++;
    visit(search, start);
    cld_instruction at;
    while (search->pending_count > 0 &&
           cld_instruction_at(&at, code, search->pending[--search->pending_count]) &&
           cld_probes_spend(search->probes, 1 + code->handler_count + cld_jump_count(code, &at))) {
        if (cld_falls_through(&at))
            visit(search, at.next);
        for (size_t i = cld_jump_count(code, &at); i-- > 0;)
            visit(search, cld_jump_target(code, &at, i));
        for (size_t i = 0; i < code->handler_count; i++) {
            cld_handler handler = cld_handler_at(code, i);
            /* A try block around the branch belongs to neither side. */
            if (handler.start > search->branch && at.offset >= handler.start &&
                at.offset < handler.end)
                visit(search, handler.target);
        }
    }
    search->pending_count = 0;
}

static void compare_sides(struct search *search, const cld_instruction *branch)
{
    search->branch = branch->offset;
    search->side = 0;
    if (cld_falls_through(branch))
        follow_side(search, branch->next);
    for (size_t i = cld_jump_count(search->code, branch); i-- > 0;)
        follow_side(search, cld_jump_target(search->code, branch, i));
    for (size_t i = branch->offset; i < search->code->size; i++) {
        struct place *place = &search->places[i];
        *place = (struct place){.is_dropped =
                                    place->is_dropped ||
                                    (place->side_count > 0 && place->side_count < search->side)};
    }
}

void cld_drop_one_sided_steps(cld_probes *probes, const cld_code *code, uint8_t *steps)
{
    if (!memchr(steps, CLD_VAGUE_BRANCH, code->size))
        return;
    struct search search = {.probes = probes,
                            .code = code,
                            .steps = steps,
                            .places = cld_alloc_zeroed(code->size, sizeof *search.places),
                            .pending = cld_alloc_zeroed(code->size, sizeof *search.pending)};
    for (cld_instruction at = {0}; cld_instruction_at(&at, code, at.next);)
        if (steps[at.offset] == CLD_VAGUE_BRANCH && cld_probes_spend(probes, code->size))
            compare_sides(&search, &at);
    for (size_t i = 0; i < code->size; i++)
        if (search.places[i].is_dropped)
            steps[i] = CLD_NOT_EXECUTED;
    free(search.pending);
    free(search.places);
}
