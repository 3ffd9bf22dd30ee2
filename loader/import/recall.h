/*
 * Which blobs have been made of which inputs. Imports that share one read a file once, however
 * many namespaces name it. It trusts a file's times, so it should last no longer than one start or
 * one reload. For one thread.
 */
#ifndef CLD_IMPORT_RECALL_H
#define CLD_IMPORT_RECALL_H

#include "loader/import/import.h"

/* Names a file as it is now. Take it before reading the file. The caller frees it. */
char *cld_recall_key_of_file(const char *path);

/* Gives the import's store the blob that was made under `key`. False if it must be made again. */
bool cld_recall(cld_blob *out, cld_import *import, const char *key);

/* For a blob that has just been added to the import's store. */
void cld_recall_note(cld_import *import, const char *key, const cld_blob *blob);

/* A JSON object, as a map to blobs. NULL is an empty one to the first. */
bool cld_blob_map_get(cld_blob *out, const json_t *map, const char *key);
void cld_blob_map_set(json_t *map, const char *key, const cld_blob *blob);

#endif
