/*
 * Keeps one file for each digest, of which every namespace that has the blob has a hard link.
 *
 * The folder `shared-blobs` has one more link to each, by which it is found. That is only a hint:
 * no namespace is served from there, no file there is taken on trust, and the file system counts
 * the references. So none of this needs a lock or an order of writes, and where a link cannot be
 * made, the namespace simply has a copy of its own.
 *
 * `path` is the blob's place in some namespace. Thread-safe.
 */
#ifndef CLD_STORE_LINKS_H
#define CLD_STORE_LINKS_H

#include "loader/store/draft.h"

cld_links *cld_links_new(const cld_folder *folder);
void cld_links_free(cld_links *links);

/* Puts a finished draft's bytes at `path`, as a link if the shared file has just the same. */
cld_status cld_links_install(cld_links *links, cld_draft *draft, const char *path, cld_error *err);

/* Makes `path` a link to the shared file, if that is known to be sound. */
bool cld_links_adopt(cld_links *links, const cld_digest *digest, const char *path);

/*
 * Makes the file at `path` and the shared one the same file, unless the first has more links. Of
 * two that differ, the sound one stays. Nothing may remove `path` meanwhile, or it could come back.
 */
void cld_links_merge(cld_links *links, const cld_digest *digest, const char *path);

/* Removes `path`, and with the last namespace's link the file. */
cld_status cld_links_remove(cld_links *links, const cld_digest *digest, const char *path,
                            cld_error *err);

/* Removes the files that a crash, an operator or an older release has left in no namespace. */
void cld_links_sweep(cld_links *links);

/*
 * Whether merging every blob is worth while: at first, and again once a shared file has been
 * replaced, since other namespaces may still link to it. Only one caller hears of each time.
 */
bool cld_links_take_need_to_merge(cld_links *links);

#endif
