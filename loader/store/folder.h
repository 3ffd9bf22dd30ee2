/*
 * The folder that holds every namespace's store, owned by one process at a time.
 * docs/store.md describes what is inside.
 */
#ifndef CLD_STORE_FOLDER_H
#define CLD_STORE_FOLDER_H

#include <stdbool.h>

#include "loader/archive/jar.h"
#include "loader/base/list.h"
#include "loader/store/originals.h"
#include "loader/store/soundness.h"

typedef struct cld_links cld_links;

typedef struct {
    char *path; /* Absolute, without symlinks. */
    char *drafts;
    char *namespaces;
    bool durable;
    int lock_fd; /* Holds an flock on the folder itself. */

    /* What its namespaces share. */
    cld_cache *cache;
    cld_originals *originals;
    cld_soundness *soundness;
    cld_links *links;
} cld_folder;

/* Creates the folder if need be. CLD_CONFLICT while another process has it. */
cld_status cld_folder_open(cld_folder **out, const char *path, uint64_t cache_budget,
                           cld_error *err);

/* Whether a server has ever opened it. */
bool cld_is_data_folder(const char *path);

/* A private folder inside `parent`, which is never synced, and goes when it is closed. */
cld_status cld_folder_open_temporary(cld_folder **out, const char *parent, uint64_t cache_budget,
                                     cld_error *err);

/*
 * Holds the folder to being the copy of `original`, or with NULL a store in its own right. Only an
 * empty folder can change from one to the other: anything else would lose what it alone has.
 */
cld_status cld_folder_claim(const cld_folder *folder, const char *original, cld_error *err);

/* Adds the names of the namespaces that have something stored. */
cld_status cld_folder_list(cld_list *out, const cld_folder *folder, cld_error *err);

/* Makes a directory inside the folder, as durably as the folder is. */
cld_status cld_folder_make(const cld_folder *folder, const char *path, cld_error *err);

/* After every store in it has been freed. */
void cld_folder_close(cld_folder *folder);

#endif
