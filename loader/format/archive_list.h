/*
 * A snapshot's start-up archives, as the header Classd-Archives lists them:
 *
 *     NAME;sha256=DIGEST;size=BYTES, NAME;sha256=DIGEST;size=BYTES
 */
#ifndef CLD_FORMAT_ARCHIVE_LIST_H
#define CLD_FORMAT_ARCHIVE_LIST_H

#include "loader/base/buffer.h"
#include "loader/base/digest.h"
#include "loader/base/json.h"
#include "loader/base/limits.h"

#define CLD_ARCHIVES_HEADER "Classd-Archives"
#define CLD_MAX_ARCHIVE_NAME_LENGTH 100

/* The digest and the size are those of the compressed file. */
typedef struct {
    char name[CLD_MAX_ARCHIVE_NAME_LENGTH + 1];
    cld_digest digest;
    uint64_t size;
} cld_listed_archive;

typedef struct {
    cld_listed_archive items[CLD_MAX_STARTUP_ARCHIVES];
    size_t count;
} cld_archive_list;

/* A name is safe in a header, in a URL and as a file's name. */
cld_status cld_check_archive_name(const char *name, cld_error *err);

/* For a snapshot that has no room for one more. */
cld_status cld_fail_archive_limit(cld_error *err);

/* A start needs no archive, so this skips what it cannot read, and fields that it does not know. */
void cld_archive_list_parse(cld_archive_list *out, const char *header);

/* The caller frees it. */
char *cld_archive_list_render(const cld_archive_list *list);

/* As the API has it: a list of objects with name, sha256 and size. NULL is an empty one. */
cld_status cld_archive_list_from_json(cld_archive_list *out, const json_t *list, cld_error *err);
json_t *cld_archive_list_to_json(const cld_archive_list *list);

/* Borrowed, or NULL. */
const cld_listed_archive *cld_archive_list_find(const cld_archive_list *list, const char *name);

#endif
