#include "loader/import/inputs.h"

#include <glob.h>
#include <string.h>
#include <sys/stat.h>

#include "loader/base/file.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"

struct cld_input {
    cld_input_kind kind;
    char *path;
    uint64_t fingerprint;
};

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

static uint64_t fingerprint_of_file(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return 0;
    uint64_t fingerprint = mix(mix(mix(1, file.st_dev), file.st_ino), file.st_mode);
    if (!S_ISREG(file.st_mode))
        return fingerprint;
    /* The change time catches a copy that keeps the size and the modification time. */
    fingerprint = mix(mix(fingerprint, (uint64_t)file.st_size), (uint64_t)file.st_mtim.tv_sec);
    return mix(mix(fingerprint, (uint64_t)file.st_ctim.tv_sec), (uint64_t)file.st_ctim.tv_nsec);
}

static uint64_t fingerprint_of_names(char *const *names, size_t count)
{
    uint64_t fingerprint = count;
    for (size_t i = 0; i < count; i++)
        fingerprint = mix(fingerprint, cld_hash(names[i], strlen(names[i])));
    return fingerprint;
}

uint64_t cld_input_fingerprint(cld_input_kind kind, const char *path)
{
    if (kind == CLD_INPUT_FILE)
        return fingerprint_of_file(path);
    uint64_t fingerprint = UINT64_MAX;
    if (kind == CLD_INPUT_GLOB) {
        glob_t matches = {0};
        if (glob(path, 0, NULL, &matches) == 0)
            fingerprint = fingerprint_of_names(matches.gl_pathv, matches.gl_pathc);
        globfree(&matches);
    } else {
        cld_list names = {0};
        cld_error ignored;
        if (cld_directory_list(&names, path, &ignored) == CLD_OK)
            fingerprint = fingerprint_of_names(names.items, names.count);
        cld_list_clear(&names);
    }
    return fingerprint;
}

void cld_inputs_note(cld_inputs *inputs, cld_input_kind kind, const char *path)
{
    *CLD_PUSH(inputs->items, inputs->count) =
        (struct cld_input){kind, cld_copy_text(path), cld_input_fingerprint(kind, path)};
}

const char *cld_inputs_changed(const cld_inputs *inputs, uint64_t *state)
{
    const char *changed = NULL;
    *state = 0;
    for (size_t i = 0; i < inputs->count; i++) {
        const struct cld_input *input = &inputs->items[i];
        uint64_t fingerprint = cld_input_fingerprint(input->kind, input->path);
        *state = mix(*state, fingerprint);
        if (fingerprint != input->fingerprint && !changed)
            changed = input->path;
    }
    return changed;
}

uint64_t cld_inputs_fingerprint(const cld_inputs *inputs, size_t first)
{
    uint64_t fingerprint = 0;
    for (size_t i = first; i < inputs->count; i++)
        fingerprint = mix(fingerprint, inputs->items[i].fingerprint);
    return fingerprint;
}

void cld_inputs_clear(cld_inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++)
        free(inputs->items[i].path);
    free(inputs->items);
    *inputs = (cld_inputs){0};
}
