/*
 * Each fuzz_NAME.c defines the first two functions here. Linked with libFuzzer it is a fuzz target,
 * and with property.c a property test. Adding the file is enough: CMake finds it.
 */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "tests/unit/support/dice.h"

/* Parses any bytes at all, and REQUIREs what must hold for every input. Returns 0. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Fills the empty `out` with a valid input, and REQUIREs that parsing gives back what went in. */
void generate_input(cld_buffer *out, struct dice *dice);

#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0 : fail_requirement(#condition, __FILE__, __LINE__))

_Noreturn void fail_requirement(const char *condition, const char *file, int line);

/* The input up to its first NUL, for parsers that take a string. The caller frees it. */
char *text_of(const uint8_t *data, size_t size);

/* NULL equals only NULL. */
bool same_text(const char *a, const char *b);

#endif
