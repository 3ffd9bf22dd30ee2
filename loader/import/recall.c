#include "loader/import/recall.h"

#include <inttypes.h>

#include "loader/base/memory.h"

char *cld_recall_key_of_file(const char *path)
{
    return cld_format("%" PRIx64 " %s", cld_input_fingerprint(CLD_INPUT_FILE, path), path);
}

bool cld_blob_map_get(cld_blob *out, const json_t *map, const char *key)
{
    const json_t *known = json_object_get(map, key);
    if (!known)
        return false;
    cld_digest_parse(&out->digest, json_string_value(json_array_get(known, 0)));
    out->size = (uint64_t)json_integer_value(json_array_get(known, 1));
    return true;
}

void cld_blob_map_set(json_t *map, const char *key, const cld_blob *blob)
{
    json_object_set_new_nocheck(map, key,
                                json_pack("[s, I]", blob->digest.hex, (json_int_t)blob->size));
}

bool cld_recall(cld_blob *out, cld_import *import, const char *key)
{
    return cld_blob_map_get(out, import->recall, key) &&
           cld_store_adopt(import->store, &out->digest);
}

void cld_recall_note(cld_import *import, const char *key, const cld_blob *blob)
{
    if (import->recall)
        cld_blob_map_set(import->recall, key, blob);
}
