#include "cli/command.h"

static int run(const struct command *command, int argc, char **argv)
{
    (void)argc, (void)argv;
    return command_wrong_use(command, "not built yet");
}

const struct command fleet_command = {"fleet", "", "Not built yet.", run};
