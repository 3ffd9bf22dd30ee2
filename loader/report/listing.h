/*
 * The names in a snapshot, for people who look around in it. Each report is one page of a list,
 * and takes one pass over the names.
 */
#ifndef CLD_REPORT_LISTING_H
#define CLD_REPORT_LISTING_H

#include "loader/check/platform.h"
#include "loader/model/snapshot.h"

typedef struct {
    const cld_snapshot *snapshot;
    const cld_loader *loader; /* With its ancestors; NULL for every loader. */
    const cld_platform *jdk;  /* For a snapshot without a JDK. May be NULL. */
    size_t offset;
    size_t limit;
} cld_page;

/*
 * Names that contain `text`, in any case, with dots for slashes. The closest come first, and of
 * equal names the one that wins.
 */
json_t *cld_search(const cld_page *page, const char *text);

/* The directories and files right under `path`, which is empty or ends in a slash. */
json_t *cld_browse(const cld_page *page, const char *path);

/* The names in the table of resolved names of the page's loader. */
json_t *cld_list_resolved(const cld_page *page);

#endif
