#include "loader/signing/keyring.h"

#include "loader/base/memory.h"
#include "loader/signing/key.h"

const cld_key *cld_keyring_find(const cld_keyring *ring, const cld_digest *key_id)
{
    for (size_t i = 0; i < ring->count; i++) {
        cld_digest id = cld_key_id(ring->keys[i]);
        if (cld_digest_equal(&id, key_id))
            return ring->keys[i];
    }
    return NULL;
}

bool cld_keyring_has(const cld_keyring *ring, const cld_digest *key_id)
{
    return cld_keyring_find(ring, key_id) != NULL;
}

void cld_keyring_add(cld_keyring *ring, const cld_key *key)
{
    const cld_bytes *der = cld_key_der(key);
    cld_key *copy = NULL;
    cld_key_decode_public(&copy, der->data, der->size, &(cld_error){0});
    cld_keyring_adopt(ring, cld_must(copy));
}

void cld_keyring_adopt(cld_keyring *ring, cld_key *key)
{
    cld_digest id = cld_key_id(key);
    if (cld_keyring_has(ring, &id))
        cld_key_free(key);
    else
        *CLD_PUSH(ring->keys, ring->count) = key;
}

void cld_keyring_clear(cld_keyring *ring)
{
    for (size_t i = 0; i < ring->count; i++)
        cld_key_free(ring->keys[i]);
    free(ring->keys);
    *ring = (cld_keyring){0};
}
