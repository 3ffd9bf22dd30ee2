/* From a URL to the arguments with which java runs that application from the cache. */
#ifndef CLIENT_START_START_H
#define CLIENT_START_START_H

#include "client/cache/cache.h"
#include "client/fetch/version.h"
#include "client/start/fit.h"
#include "client/start/plan.h"
#include "loader/signing/keyring.h"

enum purpose {
    TO_RUN,
    TO_RUN_LATER, /* By some java that another program starts. */
    TO_TRAIN,
};

enum archive_use {
    ARCHIVE_AUTO,
    ARCHIVE_ALWAYS,
    ARCHIVE_NEVER,
};

struct start_settings {
    enum purpose purpose;
    enum archive_use archive_use;
    const char *url;
    struct host_settings hosts;
    const char *cache; /* NULL for the usual one. */
    uint64_t cache_limit;
    const char *main_class; /* Or NULL. */
    cld_list jvm_options;
    bool is_fresh;        /* The cache may not stand in for a server. */
    cld_keyring trusted;  /* Unless it is empty, only what one of them signed may start. */
    const char *instance; /* Its name in the fleet; NULL to name none. */
    struct reporter reporter;
};

struct start;

/* Touches neither disk nor network, so a failure is wrong use. The settings outlive the start. */
cld_status start_open(struct start **out, const struct start_settings *settings, cld_error *err);

/* All of it is the start's own. */
struct prepared {
    cld_list options; /* The words that follow "java" are these two lists. */
    cld_list program;

    struct version version;
    cld_archive_list archives; /* As the server lists them; none offline. */
    cld_description lineage;
    const char *cache_folder; /* As the user knows it. */
    char *tree;
    struct plan plan;
    struct fit fit; /* Only for training, or where an archive was looked for. */
};

/*
 * Fetches and lays out what is missing. The files stay until the start is closed or the process
 * ends, and those to run later are promised; only then may `java` be NULL. It leaves no connection
 * open for the application to inherit, and so is called once.
 */
cld_status start_prepare(const struct prepared **out, struct start *start, const char *java,
                         cld_error *err);

void start_close(struct start *start);

#endif
