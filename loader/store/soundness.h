/*
 * The files that this process has written, or has read and found to match their digests. It goes by
 * the file and not by its name, so what one namespace finds out holds for all that link to it.
 * Thread-safe.
 */
#ifndef CLD_STORE_SOUNDNESS_H
#define CLD_STORE_SOUNDNESS_H

#include "loader/base/digest.h"
#include "loader/store/stamp.h"

typedef struct cld_soundness cld_soundness;

cld_soundness *cld_soundness_new(void);
void cld_soundness_free(cld_soundness *soundness);

/* Take the stamp before reading the file, so that a write meanwhile makes the note void. */
void cld_soundness_note(cld_soundness *soundness, cld_stamp file, const cld_digest *digest,
                        bool is_sound);
bool cld_soundness_vouches(cld_soundness *soundness, cld_stamp file, const cld_digest *digest);

/* Hashes the file, and notes the outcome. CLD_CORRUPT if it has another digest. */
cld_status cld_soundness_check(cld_soundness *soundness, int fd, const cld_digest *digest,
                               cld_error *err);

#endif
