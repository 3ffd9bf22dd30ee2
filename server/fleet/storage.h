/* Where the fleet table's segments lie: in the data folder, or in the bucket. All of it blocks. */
#ifndef SERVER_FLEET_STORAGE_H
#define SERVER_FLEET_STORAGE_H

#include "loader/store/folder.h"
#include "server/s3/s3.h"

#define FLEET_DIRECTORY "fleet/"

struct storage {
    void *context; /* The first argument of each. */

    cld_status (*list)(void *context, cld_list *out, cld_error *err);

    /* CLD_NOT_FOUND if it has gone since it was listed. The caller may write in the bytes. */
    cld_status (*read)(void *context, cld_bytes **out, const char *name, cld_error *err);

    /* It appears whole or not at all. */
    cld_status (*write)(void *context, const char *name, const cld_buffer *text, cld_error *err);

    /* One that has gone already is no failure. */
    cld_status (*remove)(void *context, const char *name, cld_error *err);
};

struct storage storage_in_folder(cld_folder *folder);
struct storage storage_in_bucket(struct s3 *s3);

#endif
