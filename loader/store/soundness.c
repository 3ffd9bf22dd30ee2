#include "loader/store/soundness.h"

#include <pthread.h>

#include "loader/base/table.h"

struct sound_file {
    cld_stamp stamp;
    cld_digest digest;
    UT_hash_handle hh; /* By inode. */
};

struct cld_soundness {
    pthread_mutex_t lock; /* Guards `files`. Never held across I/O. */
    struct sound_file *files;
};

cld_soundness *cld_soundness_new(void)
{
    cld_soundness *soundness = cld_alloc_zeroed(1, sizeof *soundness);
    pthread_mutex_init(&soundness->lock, NULL);
    return soundness;
}

void cld_soundness_free(cld_soundness *soundness)
{
    CLD_TABLE_FREE(soundness->files);
    pthread_mutex_destroy(&soundness->lock);
    free(soundness);
}

void cld_soundness_note(cld_soundness *soundness, cld_stamp file, const cld_digest *digest,
                        bool is_sound)
{
    struct sound_file *before;
    pthread_mutex_lock(&soundness->lock);
    HASH_FIND(hh, soundness->files, &file.inode, sizeof file.inode, before);
    if (before)
        HASH_DEL(soundness->files, before);
    if (is_sound) {
        struct sound_file *sound = cld_alloc(sizeof *sound);
        *sound = (struct sound_file){.stamp = file, .digest = *digest};
        HASH_ADD(hh, soundness->files, stamp.inode, sizeof file.inode, sound);
    }
    pthread_mutex_unlock(&soundness->lock);
    free(before);
}

bool cld_soundness_vouches(cld_soundness *soundness, cld_stamp file, const cld_digest *digest)
{
    struct sound_file *sound;
    pthread_mutex_lock(&soundness->lock);
    HASH_FIND(hh, soundness->files, &file.inode, sizeof file.inode, sound);
    bool vouches =
        sound && cld_stamp_equal(sound->stamp, file) && cld_digest_equal(&sound->digest, digest);
    pthread_mutex_unlock(&soundness->lock);
    return vouches;
}

cld_status cld_soundness_check(cld_soundness *soundness, int fd, const cld_digest *digest,
                               cld_error *err)
{
    cld_stamp file = cld_stamp_of_open(fd);
    cld_digest actual;
    uint64_t size;
    cld_status status = cld_digest_of_file(&actual, &size, fd, err);
    if (status == CLD_OK && !cld_digest_equal(&actual, digest))
        status = cld_fail(err, CLD_CORRUPT, "its bytes do not match its name");
    cld_soundness_note(soundness, file, digest, status == CLD_OK);
    return status;
}
