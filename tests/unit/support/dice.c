#include "tests/unit/support/dice.h"

#include <string.h>

size_t roll(struct dice *dice, size_t sides)
{
    /* A linear congruential generator, whose high bits are the good ones. */
    dice->state = dice->state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (size_t)(dice->state >> 33) % sides;
}

void roll_text(cld_buffer *out, struct dice *dice, const char *alphabet, size_t longest)
{
    for (size_t left = 1 + roll(dice, longest); left > 0; left--)
        cld_buffer_append(out, alphabet + roll(dice, strlen(alphabet)), 1);
}
