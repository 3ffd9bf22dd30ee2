/* Small questions about strings, and the percent-encoding that URLs and manifests share. */
#ifndef CLD_BASE_TEXT_H
#define CLD_BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "loader/base/buffer.h"

/* Inline, so that the compiler measures a literal. Every request calls these many times. */
static inline bool cld_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool cld_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

bool cld_is_ascii(const char *text);
bool cld_is_utf8(const char *text, size_t length);

/* The bytes of the character that `text` begins with, or 0 if that is not UTF-8. */
size_t cld_utf8_length(const char *text);

/*
 * Like vsnprintf, but the result is UTF-8: no character is cut, and a stray byte becomes \xNN.
 * `to` may be among the arguments.
 */
void cld_format_message(char *to, size_t room, const char *format, va_list arguments)
    CLD_PRINTF(3, 0);

/* A copy without blanks at its ends, such as the line end that a secret from a file brings. NULL
 * for NULL and for nothing but blanks. */
char *cld_copy_trimmed(const char *text);

/* Lends what follows the last slash. */
const char *cld_last_segment(const char *path);

/* Reads plain decimal digits, and nothing else, up to `max`. */
bool cld_parse_number(uint64_t *out, const char *text, uint64_t max);

/* Reads bytes, or a number with K, M, G or T, which are powers of 1024; up to a petabyte. */
cld_status cld_parse_size(uint64_t *out, const char *text, cld_error *err);

/* For tables in memory only: the value is not stable across machines. */
uint32_t cld_hash(const char *text, size_t length);

/* The candidate that `word` most likely misspells, or NULL. `candidates` ends in NULL. */
const char *cld_nearest_word(const char *word, const char *const *candidates);

/* For `keep`: leaves text readable, with only "%" and what is not printable ASCII escaped. */
#define CLD_PRINTABLE_PUNCTUATION " !\"#$&'()*+,/:;<=>?@[\\]^`{|}"

/* Escapes every byte but ASCII letters, digits, "-._~" and those in `keep`. */
void cld_percent_encode(cld_buffer *out, const char *text, const char *keep);

/* In place. False for a malformed escape and for %00. A plus sign stays a plus sign. */
bool cld_percent_decode(char *text);

/*
 * In place. In URLs and in class files, a JVM writes a character beyond U+FFFF as two surrogates of
 * three bytes each (CESU-8); this makes UTF-8 of them.
 */
void cld_join_surrogates(char *text);

#endif
