/* Makes the start-up archive of a prepared start, with that start's own JVM. */
#ifndef CLIENT_TRAIN_TRAINING_H
#define CLIENT_TRAIN_TRAINING_H

#include "client/start/archive.h"
#include "client/start/start.h"

struct training {
    const char *java;
    const struct prepared *start; /* Its fit has no obstacle. */
    const cld_folder *work;       /* In its tree, so that the path is a plain one. */
    char *const *environment;     /* The user's. */
    const struct reporter *reporter;

    const cld_list *arguments;    /* The application's. */
    uint64_t limit_ms;            /* For its run; or 0. */
    const cld_list *startup_list; /* Names of resources, which spare the run; or NULL. */
};

/* The archive lies in `work`, and a JVM has accepted it with the start's own options. */
cld_status training_make_archive(struct archive *out, const struct training *training,
                                 cld_error *err);

#endif
