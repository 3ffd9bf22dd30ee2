#include "server/replica/sound_keys.h"

#include <string.h>

void sound_keys_note(struct sound_keys *keys, const char *key, const s3_etag *etag)
{
    lock_take(&keys->lock);
    if (!keys->etags)
        keys->etags = json_object();
    if (etag && *etag->text)
        json_object_set_new(keys->etags, key, json_string(etag->text));
    else
        json_object_del(keys->etags, key);
    lock_release(&keys->lock);
}

static bool is_unchanged(const struct sound_keys *keys, const struct s3_object *object)
{
    const char *etag = json_string_value(json_object_get(keys->etags, object->key));
    return etag && strcmp(etag, object->etag.text) == 0;
}

bool sound_keys_vouch(struct sound_keys *keys, const char *key, const struct s3_listing *listing)
{
    bool is_sound = false;
    lock_take(&keys->lock);
    for (size_t i = 0; i < listing->count; i++)
        if (strcmp(listing->objects[i].key, key) == 0)
            is_sound = is_unchanged(keys, &listing->objects[i]);
    lock_release(&keys->lock);
    return is_sound;
}

void sound_keys_keep_only(struct sound_keys *keys, const struct s3_listing *listing)
{
    json_t *kept = json_object();
    lock_take(&keys->lock);
    for (size_t i = 0; i < listing->count; i++) {
        const struct s3_object *object = &listing->objects[i];
        if (is_unchanged(keys, object))
            json_object_set_new(kept, object->key, json_string(object->etag.text));
    }
    json_t *before = keys->etags;
    keys->etags = kept;
    lock_release(&keys->lock);
    json_decref(before);
}

void sound_keys_clear(struct sound_keys *keys)
{
    json_decref(keys->etags);
    keys->etags = NULL;
}
