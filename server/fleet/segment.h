/* A part of the fleet table as it is stored: lines of text. docs/store.md has the format. */
#ifndef SERVER_FLEET_SEGMENT_H
#define SERVER_FLEET_SEGMENT_H

#include "loader/base/buffer.h"
#include "server/fleet/table.h"

/* Under construction. Zeroed, it is empty. */
struct segment {
    cld_buffer text;
    size_t starts;
};

/* The starts that follow are of this namespace. */
void segment_add_namespace(struct segment *segment, const char *ns, struct cutoffs cutoffs);
void segment_add_start(struct segment *segment, const struct start *start);

/* No other segment has had this name, and it sorts after earlier ones. The caller frees it. */
char *segment_name(const struct segment *segment);

bool is_segment_name(const char *name);

/* CLD_CORRUPT unless these are the bytes that were given that name. */
cld_status segment_check(const char *name, const cld_bytes *text, cld_error *err);

/*
 * Merges the text, which it cuts up, into the table, and adds to `starts` how many it had.
 * CLD_INVALID for a newer format. After CLD_CORRUPT the lines before the fault have been merged.
 */
cld_status segment_merge(size_t *starts, struct table *table, cld_bytes *text, cld_error *err);

#endif
