/*
 * Where each jar of a start lies, so that it finds its neighbours where its Class-Path says they
 * are, and so that a JVM which follows those entries arrives at the snapshot's order and nowhere
 * else. Nothing here touches a disk.
 */
#ifndef CLIENT_START_LAYOUT_H
#define CLIENT_START_LAYOUT_H

#include "loader/store/description.h"

struct placed_jar {
    /* Given. */
    const cld_source_spec *source;
    const cld_jar *jar; /* Only its manifest counts, and whether it is signed. */

    /* Found. */
    char *place;      /* Relative to the tree. */
    bool is_alias;    /* An agent's jar that is on the class path too, and has that one's place. */
    bool is_on_boot;  /* An agent's Boot-Class-Path named it at the import. */
    bool is_stranded; /* An agent needs it, and no entry leads to it any more. */
    char *class_path; /* What must stand in place of its Class-Path, perhaps ""; or NULL. */
    char *boot_class_path; /* Likewise. */
    cld_list escapes; /* Entries that lead out of the tree, and must stay because it is signed. */
};

struct layout {
    struct placed_jar *jars; /* The class path in order, then agents, then the module path. */
    size_t count;
    bool first_leads_to_all; /* The first jar's Class-Path brings the whole class path. */
};

void layout_find(struct layout *layout);
void layout_clear(struct layout *layout);

#endif
