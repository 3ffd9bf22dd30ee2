/* The start-up archive of one start. Whatever goes wrong here, the start goes on without one. */
#ifndef CLIENT_START_ARCHIVE_H
#define CLIENT_START_ARCHIVE_H

#include "client/fetch/hosts.h"
#include "client/start/fit.h"
#include "client/start/plan.h"
#include "client/start/signatures.h"

struct archive_search {
    const struct fit *fit;
    const char *tree;
    const cld_archive_list *listed; /* NULL offline, when what the cache has counts. */
    struct hosts *hosts;
    struct signatures *signatures;
    bool spares_slow_link;
    const struct reporter *reporter;
};

/* A zeroed one is none. */
struct archive {
    char *path;
    enum archive_kind kind;
    bool is_new; /* It was fetched just now. */
};

/* Finds one in the tree, or fetches it. It may wait for the gauge, so fetch the jars beside it. */
struct archive archive_obtain(const struct archive_search *search);

/* Whether the tree seems to have one that a start may use. It reads no archive, and asks nobody. */
bool archive_is_at_hand(const struct fit *fit, const char *tree, struct signatures *signatures);

/* A JVM knows an archive's jars by their size and time, so this gives them the one time for all. */
cld_status archive_date_jars(const char *tree, const struct plan *plan, cld_error *err);

/* The options that make a JVM use it. */
void archive_add_options(cld_list *out, const struct archive *archive);

/* A JVM that refuses an archive would say so on stdout. This quiets it, unless asked. */
void archive_add_silencing_option(cld_list *out, const struct fit *fit);

/* What a JVM needs both when it makes an archive of this kind and when it uses one. */
void archive_add_portability_options(cld_list *out, enum archive_kind kind);

void archive_clear(struct archive *archive);

#endif
