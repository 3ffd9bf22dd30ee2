/* Random choices that a seed repeats on every machine. */
#ifndef TESTS_SUPPORT_DICE_H
#define TESTS_SUPPORT_DICE_H

#include <stdint.h>

#include "loader/base/buffer.h"
#include "loader/base/memory.h"

struct dice {
    uint64_t state;
};

/* From 0 to `sides` - 1. */
size_t roll(struct dice *dice, size_t sides);

#define PICK(dice, array) ((array)[roll((dice), CLD_COUNT_OF(array))])

/* Appends from 1 to `longest` bytes of `alphabet`. */
void roll_text(cld_buffer *out, struct dice *dice, const char *alphabet, size_t longest);

#endif
