/*
 * Where one namespace's record and blobs belong: the data folder, or a bucket.
 *
 * Requests are always served from the data folder. It is the origin's local copy, and where it is
 * the origin itself there is nothing to fetch or to put. All of these block, and are thread-safe.
 */
#ifndef SERVER_NAMESPACE_ORIGIN_H
#define SERVER_NAMESPACE_ORIGIN_H

#include "loader/store/record.h"

/* Tells one stored record from another. Empty where there is none. */
typedef struct {
    char text[128];
} record_version;

/* A blob may be stored more than once, each time under the generation of some record. */
struct stored_blob {
    cld_blob blob;
    uint64_t generation;
    bool may_be_awaited; /* It is so new that a publish through another server may count on it. */
};

/* By digest, and then by generation. Its owner frees `items`. */
struct inventory {
    struct stored_blob *items;
    size_t count;
};

struct tally {
    size_t blobs;
    uint64_t bytes;
};

struct origin;

struct origin_kind {
    const char *name;
    bool is_shared; /* Other servers change it too, and the data folder is only its copy. */

    /*
     * `version` comes in as what the caller has, and goes out as what the origin has. `*text` is
     * NULL if the two are the same, or if there is no record.
     */
    cld_status (*read_record)(cld_bytes **text, record_version *version, struct origin *origin,
                              cld_error *err);

    /*
     * Replaces the record at `version` with `record`, which `text` is, and updates `version`.
     * CLD_STALE only if another was there and nothing was written. It may drop an empty record.
     */
    cld_status (*commit)(record_version *version, struct origin *origin, const cld_record *record,
                         const cld_bytes *text, cld_error *err);

    /*
     * Into the copy, those that it lacks. What the origin lacks too is for its user to miss.
     * CLD_CORRUPT if the origin has one only in a damaged form; the others have then been fetched.
     */
    cld_status (*fetch)(struct origin *origin, const cld_list *digests, cld_error *err);

    /* A small blob's bytes, checked, even if the copy has no room for them. */
    cld_status (*read)(cld_bytes **out, struct origin *origin, const cld_digest *digest,
                       cld_error *err);

    /* From the copy into `generation`, those that are not there, sound, in `oldest_usable` or
     * later. */
    cld_status (*put)(struct origin *origin, const cld_list *digests, uint64_t generation,
                      uint64_t oldest_usable, cld_error *err);

    /*
     * Reads the blob wherever it lies, and mends each damaged place from a sound one, with a
     * sentence in `mended`. `listed` is the blob's part of an inventory, and not empty.
     * CLD_NOT_FOUND if the origin has lost it since, and CLD_CORRUPT if no place is sound.
     */
    cld_status (*verify)(cld_list *mended, struct origin *origin, const struct inventory *listed,
                         cld_error *err);

    cld_status (*list)(struct inventory *out, struct origin *origin, cld_error *err);

    /* Adds to `freed` what it has removed. */
    cld_status (*remove)(struct tally *freed, struct origin *origin,
                         const struct inventory *garbage, cld_error *err);

    /* Frees what the kind's own structure points to. May be NULL. */
    void (*clear)(struct origin *origin);
};

/* The first member of each kind's own structure, which is one allocation. */
struct origin {
    const struct origin_kind *kind;
    cld_store *copy;
    char *record_name; /* For messages. */
};

/* Makes each namespace's origin, where that is not the data folder. */
struct origin_maker {
    struct origin *(*make)(void *context, const char *ns, cld_store *copy);
    void *context;
};

struct origin *folder_origin_new(cld_store *store);

/* Whether a failure says nothing about what is stored, so that the same call may succeed later. */
static inline bool origin_may_recover(cld_status status)
{
    return status == CLD_UNAVAILABLE || status == CLD_STARVED;
}

/* The first leaves a damaged blob to be missed, so that a publish asks for it. The second fails. */
cld_status origin_fetch(struct origin *origin, const cld_list *digests, cld_error *err);
cld_status origin_fetch_one(struct origin *origin, const cld_digest *digest, cld_error *err);
cld_status origin_put_one(struct origin *origin, const cld_digest *digest, uint64_t generation,
                          uint64_t oldest_usable, cld_error *err);

/* Its description, and all that this names. */
cld_status origin_fetch_snapshot(struct origin *origin, const cld_digest *id, cld_error *err);

void origin_free(struct origin *origin);

void tally_add(struct tally *tally, const struct stored_blob *item);

#endif
