/* Looks for a class or a library in one snapshot after another. */
#ifndef CLD_INVENTORY_SEARCH_H
#define CLD_INVENTORY_SEARCH_H

#include "loader/inventory/scanner.h"

/* What is gathered from all of the snapshots. Both are objects. */
typedef struct {
    cld_scanner scanner;
    json_t *similar;             /* Its keys: namesakes of the class, or of the artifact. */
    json_t *without_coordinates; /* For a library: each such jar's digest, to its name. */
} cld_search;

/* Borrows `wanted`. */
cld_search cld_search_begin(const cld_wanted *wanted);
void cld_search_clear(cld_search *search);

/* Appends objects to the two arrays; www/openapi.json has their members. */
void cld_search_snapshot(json_t *matches, json_t *gaps, cld_search *search, cld_store *store,
                         const cld_description *description);

#endif
