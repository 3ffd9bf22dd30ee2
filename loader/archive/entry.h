/*
 * The bytes of a jar's entries, as a JVM reads them. Where the directory misstates a checksum or a
 * size, they are still the bytes of the jar as it was stored (survey.h): nothing here hands out a
 * complete entry that has been damaged since. So go by the size of the bytes, not of the cld_entry.
 * All of it is thread-safe, except that one stream belongs to one thread at a time.
 */
#ifndef CLD_ARCHIVE_ENTRY_H
#define CLD_ARCHIVE_ENTRY_H

#include "loader/archive/jar.h"

typedef struct cld_stream cld_stream;

/*
 * Its place in the cache; or an empty one, until it has been read through this very jar. Twins
 * share their places, and a first read that was a hit would tell of another namespace's reads.
 */
cld_cache_slot *cld_entry_slot(const cld_jar *jar, const cld_entry *entry);

/* The true size once the entry has been read or verified, and until then the stated one. */
uint32_t cld_entry_size(const cld_jar *jar, const cld_entry *entry);

/* A new reference if the cache has the entry, else NULL. Never waits for a disk. */
cld_bytes *cld_entry_cached(const cld_jar *jar, const cld_entry *entry);

/*
 * Does no more than an event thread may, and is false if that is not enough. If the entry is too
 * large for the cache, `*out` stays NULL, and true means that it is verified and can be streamed.
 */
bool cld_entry_read_if_quick(cld_bytes **out, const cld_jar *jar, const cld_entry *entry);

/* Through the cache. CLD_TOO_LARGE past CLD_MAX_DOCUMENT_BYTES. */
cld_status cld_entry_read(cld_bytes **out, const cld_jar *jar, const cld_entry *entry,
                          cld_error *err);

/* Past the cache, for bytes that are needed once. */
cld_status cld_entry_inflate(cld_bytes **out, const cld_jar *jar, const cld_entry *entry,
                             uint64_t max_size, cld_error *err);

/* Hands the entry to `sink` block by block. */
typedef cld_status cld_sink(void *context, const void *data, size_t size, cld_error *err);
cld_status cld_entry_copy_to(const cld_jar *jar, const cld_entry *entry, cld_sink *sink,
                             void *context, cld_error *err);

/* Reads the entry to its end, unless it has been cached, or is too large and was read before. */
cld_status cld_entry_verify(const cld_jar *jar, const cld_entry *entry, cld_error *err);

/* Verifies the entry first. The jar must outlive the stream, which holds a descriptor. */
cld_status cld_stream_open(cld_stream **out, const cld_jar *jar, const cld_entry *entry,
                           cld_error *err);

/* Fills `block` as far as the entry goes. Damage withholds the last block. */
cld_status cld_stream_read(size_t *got, cld_stream *stream, void *block, size_t size,
                           cld_error *err);
void cld_stream_close(cld_stream *stream);

#endif
