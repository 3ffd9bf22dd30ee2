/*
 * Which start-up archive fits a start, found without a JVM. An archive's name holds all that it
 * depends on, so training and starting agree by working out the same name:
 *
 *     v1-VERSION-PROCESSOR-JDK-PLACE-OPTIONS.jsa      for class-data sharing; .aot for an AOT cache
 */
#ifndef CLIENT_START_FIT_H
#define CLIENT_START_FIT_H

#include "client/start/archive_options.h"
#include "loader/format/archive_list.h"
#include "loader/store/description.h"

enum {
    FIRST_JAVA_WITH_CDS = 11,
    FIRST_JAVA_WITH_AOT = 25,
};

enum archive_kind {
    ARCHIVE_AOT, /* The better one comes first. */
    ARCHIVE_CDS,
    ARCHIVE_KIND_COUNT,
};

struct circumstances {
    const char *java;
    const char *tree;
    const char *asked_main; /* Or NULL. */
    const cld_description *lineage;
    const cld_list *user_options;
};

/* A zeroed fit may be cleared. */
struct fit {
    char *obstacle; /* Why no archive can be used, and then the rest is empty; or NULL. */
    unsigned release;
    char *names[ARCHIVE_KIND_COUNT]; /* NULL for a kind that this start cannot use. */
    cld_list shaping_options;
    bool logs_archives;
};

/* It also reads the variables from which java takes options. */
void fit_find(struct fit *out, const struct circumstances *circumstances);
void fit_clear(struct fit *fit);

/* Why none of those fits, as a constant text. */
const char *fit_explain_miss(const struct fit *fit, const cld_archive_list *listed);

/* The variables from which java takes options, ending with NULL. */
extern const char *const java_option_variables[];

/* Whether a class from an archive gets the same URL for its code source as one from this jar. */
bool fit_is_plain_path(const char *path);

#endif
