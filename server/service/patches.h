/*
 * The patches that have been made, in memory only, and the budget for making more. Thread-safe,
 * and no call waits for I/O.
 */
#ifndef SERVER_SERVICE_PATCHES_H
#define SERVER_SERVICE_PATCHES_H

#include "loader/base/buffer.h"
#include "loader/base/digest.h"

struct patch {
    cld_bytes *bytes; /* NULL for a pair of jars that have too little in common. */
    cld_digest digest;
};

struct patch_budget {
    uint64_t kept_bytes;
    uint64_t read_bytes_per_minute; /* Of jars. */
};

struct patches *patches_new(struct patch_budget budget);
void patches_free(struct patches *patches);

/* The caller releases the bytes. */
bool patches_find(struct patch *out, struct patches *patches, const char *key);

/*
 * For a key that it lacks. Takes a reference of its own, and drops the least recently used patches
 * for room. One that is still being sent would free nothing, so it stays. False if there is no
 * room.
 */
bool patches_keep(struct patches *patches, const char *key, const struct patch *patch);

/* A minute begins with the first making after the last one has ended. */
bool patches_has_budget(struct patches *patches, uint64_t now_ms);
void patches_charge(struct patches *patches, uint64_t read_bytes, uint64_t now_ms);

void patches_expose(cld_buffer *out, struct patches *patches);

#endif
