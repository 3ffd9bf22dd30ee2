/*
 * Each instance's last start, by namespace, in memory. Thread-safe, and none of it blocks.
 *
 * Of two starts of an instance the later stays, and of two cutoffs the later. So tables that have
 * merged the same things agree, in whatever order and however often each came.
 */
#ifndef SERVER_FLEET_TABLE_H
#define SERVER_FLEET_TABLE_H

#include "loader/base/list.h"
#include "server/fleet/start.h"

/* A namespace has forgotten its starts up to each of these times. 0 stands for none. */
struct cutoffs {
    uint64_t purged;
    uint64_t dropped; /* To stay within a limit. */
};

/* A part of one namespace's table, which later changes do not reach. Zeroed, it is empty. */
struct extract {
    struct cutoffs cutoffs;
    const struct start **starts; /* In no order. Its owner may sort them. */
    size_t count;
};

struct table *table_new(void);
void table_free(struct table *table);

/* Changes of our own. A noted start replaces the last, even if the clock went back. */
void table_note(struct table *table, const char *ns, const struct start *start);
void table_purge(struct table *table, const char *ns, uint64_t until);

/* These two take in what was stored. */
void table_merge_start(struct table *table, const char *ns, const struct start *start);
void table_merge_cutoffs(struct table *table, const char *ns, struct cutoffs cutoffs);

/* Frees the starts that have grown too old. */
void table_expire(struct table *table, const char *ns);

/* Grows with each change of our own. */
uint64_t table_edition(struct table *table);

/* The starts in all namespaces. */
size_t table_count(struct table *table);

/* The time of the last start that was noted, and not merged, since a purge; or 0. */
uint64_t table_last_noted(struct table *table, const char *ns);

void table_namespaces(cld_list *out, struct table *table);

/* Our own changes from `edition` on; or, with 0, everything. */
struct extract table_extract(struct table *table, const char *ns, uint64_t edition);
void extract_clear(struct extract *extract);

#endif
