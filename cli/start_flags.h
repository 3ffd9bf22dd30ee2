/* The command line that run and train have in common. */
#ifndef CLI_START_FLAGS_H
#define CLI_START_FLAGS_H

#include "cli/command.h"
#include "client/start/start.h"

/* Starts zeroed. */
struct start_flags {
    struct start_settings settings;
    cld_list arguments; /* The application's. */
    cld_list trust_files;
    const char *java, *cache_size, *timeout, *retries;
    bool is_verbose;
};

/* clang-format off */
#define START_FLAG_OPTIONS(flags) \
    {"java", "FILE", "The java to run (default: that of $JAVA_HOME, or on the PATH)", .value = &(flags).java}, \
    {"main", "CLASS", "The main class (default: the loader's, or its manifest's)", .value = &(flags).settings.main_class}, \
    {"J", "OPTION", "An option for java, like -J-Xmx2g; it follows the snapshot's own", .values = &(flags).settings.jvm_options, .is_letter = true}, \
    {"mirror", "URL", "Another server to ask; may be repeated", .values = &(flags).settings.hosts.mirrors}, \
    {"trust", "FILE", "Run only what a public key in it signed; may be repeated (default: $CLASSD_TRUST)", .values = &(flags).trust_files}, \
    {"fresh", NULL, "Fail if no server confirms the version, even with a full cache", .is_set = &(flags).settings.is_fresh}, \
    {"cache", "DIR", "The cache (default: $CLASSD_CACHE, or ~/.cache/classd)", .value = &(flags).settings.cache}, \
    {"cache-size", "SIZE", "Its limit (default: 2G)", .value = &(flags).cache_size}, \
    {"timeout", "SECONDS", "How long a server may stay silent (default: 10)", .value = &(flags).timeout}, \
    {"retries", "N", "Further tries of a request (default: 4, or a minute for a busy server)", .value = &(flags).retries}, \
    {"verbose", NULL, "Say what is fetched and run", .is_set = &(flags).is_verbose}
/* clang-format on */

/* `options` has those above. A failure is wrong use. From here on a signal ends the process. */
cld_status start_flags_read(struct start_flags *flags, const struct command *command,
                            const struct command_option *options, int argc, char **argv,
                            cld_error *err);
void start_flags_clear(struct start_flags *flags);

cld_status read_seconds(uint64_t *milliseconds, const char *option, const char *text,
                        cld_error *err);

#endif
