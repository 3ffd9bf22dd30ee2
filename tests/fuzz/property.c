/*
 * Runs one fuzz target without libFuzzer, the same way every time.
 *
 *   property_NAME [SEEDS]                 generated inputs and the files in SEEDS, also mutated
 *   property_NAME --write-corpus FOLDER   empties FOLDER and fills it with generated inputs
 *
 * After a failed REQUIRE the input is in the file property_NAME.input. Copy it among the seeds.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "loader/base/file.h"
#include "loader/base/limits.h"
#include "tests/fuzz/fuzz.h"

enum {
    GENERATED_INPUTS = 200,
    MUTATIONS_PER_INPUT = 25,
    CORPUS_INPUTS = 32,
};

static cld_buffer current;
static char *failure_path;

static void save_current(int signal_number)
{
    (void)signal_number;
    int fd = open(failure_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
    if (fd >= 0 && write(fd, current.data, current.size) < 0)
        unlink(failure_path);
}

static void check(cld_status status, const cld_error *err)
{
    if (status == CLD_OK)
        return;
    fprintf(stderr, "%s\n", err->message);
    exit(1);
}

/* On a copy of the exact size, so that a sanitizer sees a read past its end. */
static void run_current(void)
{
    uint8_t *copy = memcpy(cld_alloc(current.size), current.data, current.size);
    LLVMFuzzerTestOneInput(copy, current.size);
    free(copy);
}

static void mutate(cld_buffer *input, struct dice *dice)
{
    static const char telling[] = "\0\1\177\377\r\n /.%:;-0\"";
    if (input->size == 0)
        return;
    size_t at = roll(dice, input->size), rest = input->size - at;
    size_t length = 1 + roll(dice, CLD_MIN(rest, 16U));
    switch (roll(dice, 6)) {
    case 0:
        input->size = at;
        break;
    case 1:
        memmove(input->data + at, input->data + at + length, rest - length);
        input->size -= length;
        break;
    case 2:
        cld_buffer_append(input, telling, length);
        memmove(input->data + at + length, input->data + at, rest);
        break;
    case 3:
        input->data[at] ^= (char)(1U << roll(dice, 8));
        break;
    default:
        input->data[at] = PICK(dice, telling);
    }
}

static void run_with_mutations(struct dice *dice)
{
    cld_bytes *original = cld_bytes_copy(current.data, current.size);
    run_current();
    for (int i = 0; i < MUTATIONS_PER_INPUT; i++) {
        current.size = 0;
        cld_buffer_append(&current, original->data, original->size);
        for (size_t left = 1 + roll(dice, 3); left > 0; left--)
            mutate(&current, dice);
        run_current();
    }
    cld_bytes_release(&original);
    cld_buffer_clear(&current);
}

static void replay_seeds(const char *folder, struct dice *dice)
{
    cld_list names = {0};
    cld_error err;
    check(cld_directory_list(&names, folder, &err), &err);
    for (size_t i = 0; i < names.count; i++) {
        char *path = cld_path_join(folder, names.items[i]);
        cld_bytes *seed = NULL;
        check(cld_file_read(&seed, path, CLD_MIB, &err), &err);
        cld_buffer_append(&current, seed->data, seed->size);
        run_with_mutations(dice);
        cld_bytes_release(&seed);
        free(path);
    }
    cld_list_clear(&names);
}

static void write_corpus(const char *folder, struct dice *dice)
{
    cld_error err;
    cld_tree_remove(folder);
    check(cld_directory_make(folder, false, &err), &err);
    for (int i = 0; i < CORPUS_INPUTS; i++) {
        generate_input(&current, dice);
        char *path = cld_format("%s/generated-%d", folder, i);
        int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
        check(fd < 0 ? cld_fail_errno(&err, "%s", path)
                     : cld_file_write_all(fd, current.data, current.size, &err),
              &err);
        close(fd);
        free(path);
        cld_buffer_clear(&current);
    }
}

int main(int count, char **arguments)
{
    struct dice dice = {1};
    failure_path = cld_format("%s.input", program_invocation_short_name);
    sigaction(SIGABRT, &(struct sigaction){.sa_handler = save_current}, NULL);
    if (count == 3 && strcmp(arguments[1], "--write-corpus") == 0) {
        write_corpus(arguments[2], &dice);
        return 0;
    }
    for (int i = 0; i < GENERATED_INPUTS; i++) {
        generate_input(&current, &dice);
        run_with_mutations(&dice);
    }
    for (int i = 1; i < count; i++)
        replay_seeds(arguments[i], &dice);
    return 0;
}
