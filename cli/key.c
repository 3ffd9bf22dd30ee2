#include "loader/signing/key.h"
#include "cli/command.h"
#include "loader/base/memory.h"
#include "server/runtime/log.h"

static int make_key(const char *path)
{
    cld_key *key = cld_key_generate();
    cld_error err;
    int status = EXIT_FINE;
    if (cld_key_write_private(key, path, &err) == CLD_OK) {
        char *pem = cld_key_public_pem(key);
        fputs(pem, stdout);
        free(pem);
        log_line("classd", "wrote the private key to %s; its id is %s", path, cld_key_id(key).hex);
    } else {
        status = command_failed(&err);
    }
    cld_key_free(key);
    return status;
}

static int run(const struct command *command, int argc, char **argv)
{
    const struct command_option options[] = {{0}};
    cld_list words = {0};
    command_parse(&words, command, options, argc, argv);
    int status = words.count == 1
                     ? make_key(words.items[0])
                     : command_wrong_use(command, "name one file, for the new private key");
    cld_list_clear(&words);
    return status;
}

const struct command key_command = {
    "key",
    "FILE",
    "Make a key that signs snapshots.\n"
    "The private key goes into FILE, for --sign. The public key is alone on stdout, for --trust.",
    run,
};
