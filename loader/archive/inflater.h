/*
 * Inflates a part of a file piece by piece, which libdeflate cannot. libzip does it, and is shown
 * a zip of just that part: it would refuse directories that a JVM reads, and rename their entries.
 */
#ifndef CLD_ARCHIVE_INFLATER_H
#define CLD_ARCHIVE_INFLATER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "loader/base/error.h"

typedef struct cld_inflater cld_inflater;

/* Borrows the descriptor. `size` is not 0. The result is for one thread at a time. */
cld_status cld_inflater_open(cld_inflater **out, int fd, uint64_t position, uint32_t size,
                             cld_error *err);

/* `*got` is less than `size` only at the end, which a stream that is cut off may reach too. */
cld_status cld_inflater_read(size_t *got, cld_inflater *self, void *block, size_t size,
                             cld_error *err);
void cld_inflater_close(cld_inflater *self);

#endif
