/* What the options of java mean for a start-up archive. */
#ifndef CLIENT_START_ARCHIVE_OPTIONS_H
#define CLIENT_START_ARCHIVE_OPTIONS_H

#include "client/start/heap.h"

/* The two causes are constant texts that name an option without its value. */
struct option_verdict {
    const char *forbids_archive; /* Or NULL. */
    const char *forbids_aot;     /* Or NULL. Class-data sharing still works. */
    cld_list shaping;            /* What an archive must have been made with, in one spelling. */
    bool logs_archives;          /* The user wants to hear what the JVM says of archives. */
};

/* Adds the words of a variable like JAVA_TOOL_OPTIONS, split as java splits it. NULL has none. */
void options_add_from_variable(cld_list *out, const char *text);

/* `options` are in the order in which the JVM reads them. The caller clears `shaping`. */
struct option_verdict options_judge(const cld_list *options, struct platform platform);

#endif
