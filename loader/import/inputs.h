/*
 * What was read from the disk, and how it looked then. Asking again by path, rather than
 * subscribing to events, notices a rename or a swapped symlink anywhere along it, on any file
 * system.
 */
#ifndef CLD_IMPORT_INPUTS_H
#define CLD_IMPORT_INPUTS_H

#include <stddef.h>
#include <stdint.h>

typedef enum {
    CLD_INPUT_FILE,    /* What the path leads to, or that it leads nowhere. */
    CLD_INPUT_LISTING, /* The names in a directory. */
    CLD_INPUT_GLOB,    /* The matches of a pattern. */
} cld_input_kind;

/* A zeroed set is empty. */
typedef struct {
    struct cld_input *items;
    size_t count;
} cld_inputs;

/* Call it before reading, so that a change during the read is noticed too. */
void cld_inputs_note(cld_inputs *inputs, cld_input_kind kind, const char *path);

/* The path of an input that has changed, or NULL. Sets `state` to a hash of how all look now. */
const char *cld_inputs_changed(const cld_inputs *inputs, uint64_t *state);

/* A hash of how one input looks now; and of how those from position `first` on looked. */
uint64_t cld_input_fingerprint(cld_input_kind kind, const char *path);
uint64_t cld_inputs_fingerprint(const cld_inputs *inputs, size_t first);

void cld_inputs_clear(cld_inputs *inputs);

#endif
