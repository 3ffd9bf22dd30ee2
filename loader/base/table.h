/* uthash, with our allocator and our hash. Include this, never <uthash.h> itself. */
#ifndef CLD_BASE_TABLE_H
#define CLD_BASE_TABLE_H

#include "loader/base/memory.h"
#include "loader/base/text.h"

#define uthash_malloc(size) cld_alloc(size)
#define HASH_FUNCTION(key, length, hash) ((hash) = cld_hash((const char *)(key), (length)))

#include <uthash.h>

/* Empties a table whose items hold nothing else that needs freeing. */
#define CLD_TABLE_FREE(head)                                                                       \
    do {                                                                                           \
        __typeof__(head) item = (head);                                                            \
        HASH_CLEAR(hh, head);                                                                      \
        for (void *next; item; item = next) {                                                      \
            next = item->hh.next;                                                                  \
            free(item);                                                                            \
        }                                                                                          \
    } while (0)

#endif
