/*
 * One namespace's part of the data folder: its blobs, and the text of its record. Thread-safe,
 * except that one thread at a time may write the record.
 *
 * Stores share files (links.h) and open jars (originals.h), but each has only the blobs that were
 * put in it, and answers as if it were alone.
 */
#ifndef CLD_STORE_STORE_H
#define CLD_STORE_STORE_H

#include "loader/archive/jar_writer.h"
#include "loader/store/blob.h"
#include "loader/store/draft.h"

typedef struct cld_store cld_store;

/* Touches the disk only when something is stored. */
cld_store *cld_store_new(const cld_folder *folder, const char *name);

/* After every jar from it has been released. */
void cld_store_free(cld_store *store);

const cld_folder *cld_store_folder(const cld_store *store);

/* Takes in a finished draft, even over a copy that is there, unless it has done so before. The
 * caller still discards it. */
cld_status cld_store_keep(cld_blob *out, cld_store *store, cld_draft *draft, cld_error *err);
/* These leave alone a whole copy that is there. */
cld_status cld_store_add_bytes(cld_blob *out, cld_store *store, const cld_bytes *bytes,
                               cld_error *err);
cld_status cld_store_add_file(cld_blob *out, cld_store *store, const char *path, cld_error *err);
cld_status cld_store_add_jar(cld_blob *out, cld_store *store, cld_jar_writer *writer,
                             cld_error *err);
cld_status cld_store_add_entry(cld_blob *out, cld_store *store, const cld_jar *jar,
                               const cld_entry *entry, cld_error *err);

/*
 * Takes in a blob without its bytes, if another store has a file of it that is known to be sound.
 * So the caller must know by other means that this namespace has a right to it.
 */
bool cld_store_adopt(cld_store *store, const cld_digest *digest);

/* Lets the blob share its file with other stores. Not while it may be removed. */
void cld_store_merge(cld_store *store, const cld_digest *digest);

/* Hashes the stored copy, unless it is known to be sound and in use, so that nothing new is built
 * on a damaged one. */
bool cld_store_has(cld_store *store, const cld_blob *blob);

/* Whether there is a file for it, sound or not. */
bool cld_store_holds(const cld_store *store, const cld_digest *digest);

/* The size of that file, or 0. */
uint64_t cld_store_size(const cld_store *store, const cld_digest *digest);

/* CLD_CORRUPT if the blob's bytes do not match its name. */
cld_status cld_store_check(cld_store *store, const cld_digest *digest, cld_error *err);

/* Whether this process has written the blob's file, or has hashed it and found it whole. */
bool cld_store_is_known_sound(cld_store *store, const cld_digest *digest);

/*
 * The store notes each blob that it did not have before. The one writer of the moment either
 * confirms those, or removes them again.
 */
void cld_store_confirm_added(cld_store *store);
void cld_store_remove_added(cld_store *store);

/* For a small blob. Checks it against its digest. */
cld_status cld_store_read(cld_bytes **out, cld_store *store, const cld_digest *digest,
                          cld_error *err);

/* Appends, by digest, to an array that the caller frees. */
cld_status cld_store_list(cld_blob **blobs, size_t *count, cld_store *store, cld_error *err);
cld_status cld_store_remove(cld_store *store, const cld_digest *digest, cld_error *err);

const char *cld_store_record_path(const cld_store *store);

/* NULL if there is none, and CLD_CORRUPT if there should be. */
cld_status cld_store_read_record(cld_bytes **out, cld_store *store, cld_error *err);

/* NULL removes it. On success the record and every blob put before it survive a power cut. */
cld_status cld_store_write_record(cld_store *store, const cld_bytes *text, cld_error *err);

/* Removes the namespace's folder if nothing is in it. Not while something is being put. */
void cld_store_tidy(cld_store *store);

/* The caller closes the descriptor. */
cld_status cld_store_open_blob(int *fd, cld_store *store, const cld_digest *digest, cld_error *err);

/* Every caller gets the same jar for a digest, for as long as any of them holds it. */
cld_status cld_store_acquire_jar(const cld_jar **out, cld_store *store, const cld_digest *digest,
                                 cld_error *err);
void cld_store_release_jar(cld_store *store, const cld_digest *digest);

bool cld_store_has_jar_open(cld_store *store, const cld_digest *digest);

#endif
