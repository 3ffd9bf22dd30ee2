/*
 * What a tree holds, and how java starts from it. It is kept in the tree, so that a later start
 * need not open a jar. Paths are relative to the tree.
 */
#ifndef CLIENT_START_PLAN_H
#define CLIENT_START_PLAN_H

#include "client/cache/checksum.h"
#include "loader/base/list.h"

struct planned_file {
    char *path;
    struct checksum checksum;
};

/* A zeroed plan is empty. */
struct plan {
    struct planned_file *files;
    size_t file_count;
    cld_list agents;          /* Each as it follows "-javaagent:". */
    cld_list boot_class_path; /* What the agents' own Boot-Class-Path cannot bring. */
    cld_list module_path;
    cld_list class_path;
    char *jar;        /* For -jar, in place of the class path and the main class; or NULL. */
    char *main_class; /* NULL if the loader's module starts. */

    unsigned java;    /* The oldest release that can start it, or 0 if that is not known. */
    char *java_cause; /* What needs that release. */
    cld_list escapes; /* Pairs of a signed jar and an entry of its Class-Path that leads outside. */
};

/* `asked_main` is the user's --main, or NULL: each has a plan of its own. */
cld_status plan_write(const struct plan *plan, const char *tree, const char *asked_main,
                      cld_error *err);

/* False unless the plan is there, and every file of it is whole. */
bool plan_read(struct plan *out, const char *tree, const char *asked_main);

/* Fails if a signed jar's Class-Path leads to something that this machine has. */
cld_status plan_check_escapes(const struct plan *plan, const char *tree, cld_error *err);

void plan_clear(struct plan *plan);

#endif
