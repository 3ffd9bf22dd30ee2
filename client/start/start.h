/* From a URL to the arguments with which java runs that application from the cache. */
#ifndef CLIENT_START_START_H
#define CLIENT_START_START_H

#include "client/cache/cache.h"
#include "client/fetch/hosts.h"

struct start_settings {
    const char *url;
    struct host_settings hosts;
    const char *cache; /* NULL for the usual one. */
    uint64_t cache_limit;
    const char *main_class; /* Or NULL. */
    cld_list jvm_options;
    bool is_fresh; /* The cache may not stand in for a server. */
    struct reporter reporter;
};

struct start;

/* Touches neither disk nor network, so a failure is wrong use. The settings outlive the start. */
cld_status start_open(struct start **out, const struct start_settings *settings, cld_error *err);

/*
 * Fetches and lays out what is missing, and adds the words that follow "java". With `java`, they
 * are for that program, and the files stay until the start is closed or the process ends. With
 * NULL they are for some java later on, and the files are promised. It leaves no connection open
 * for the application to inherit, and so is called once.
 */
cld_status start_prepare(cld_list *out, struct start *start, const char *java, cld_error *err);

void start_close(struct start *start);

#endif
