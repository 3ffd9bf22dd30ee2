/*
 * bin/classd of the portable folder: a static program that becomes ../lib/classd, under the dynamic
 * linker and on the libraries that lie beside that. So the folder may be put anywhere.
 */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "client/portable.h"

static _Noreturn void fail(const char *what, const char *cure)
{
    fprintf(stderr, "classd: cannot %s: %s; %s\n", what, strerror(errno), cure);
    exit(EXIT_FAILURE);
}

static void *must(void *allocated)
{
    if (!allocated)
        abort();
    return allocated;
}

static char *join(const char *start, const char *end)
{
    char *text = must(malloc(strlen(start) + strlen(end) + 1));
    stpcpy(stpcpy(text, start), end);
    return text;
}

static char *library_folder(void)
{
    char self[PATH_MAX] = "";
    if (readlink("/proc/self/exe", self, sizeof self - 1) < 0)
        fail("read /proc/self/exe", "mount /proc, which Java needs too");
    char *slash = strrchr(self, '/');
    if (slash)
        *slash = '\0';
    return join(self, "/../lib");
}

static char **masked_environment(const char *folder)
{
    size_t count = 0;
    while (environ[count])
        count++;
    char **masked = must(calloc(count + 2, sizeof *masked));
    masked[0] = join(PORTABLE_VARIABLE, folder);
    for (size_t i = 0; i < count; i++)
        masked[i + 1] = join((char[]){PORTABLE_MASK, '\0'}, environ[i]);
    return masked;
}

int main(int argc, char **argv)
{
    char *folder = library_folder(), *linker = join(folder, "/ld.so");
    /* The linker expands $ORIGIN after it has split the path, so the folder's name may be any. */
    char *start[] = {linker, "--inhibit-cache", "--library-path", "$ORIGIN",
                     join(folder, "/classd")};
    size_t count = sizeof start / sizeof *start;
    char **command = must(calloc(count + (size_t)argc + 1, sizeof *command));
    memcpy(command, start, sizeof start);
    for (int i = 1; i < argc; i++)
        command[count++] = argv[i];
    execve(linker, command, masked_environment(folder));
    fail(join("run ", linker), "copy the whole folder, with bin and lib");
}
