#include "server/namespace/retained.h"

#include <string.h>

#include "loader/base/table.h"
#include "server/runtime/log.h"

struct retained_source {
    uint64_t size;
    UT_hash_handle hh;
    char key[]; /* The digest, and then the name. */
};

static char *key_of(const cld_digest *digest, const char *name)
{
    return cld_format("%s%s", digest->hex, name);
}

static void add_source(struct namespace *ns, const cld_source_spec *spec)
{
    char *key = key_of(&spec->blob.digest, spec->name);
    struct retained_source *source;
    pthread_mutex_lock(&ns->lock);
    HASH_FIND_STR(ns->sources, key, source);
    if (!source) {
        source = cld_alloc_zeroed(1, sizeof *source + strlen(key) + 1);
        source->size = spec->blob.size;
        memcpy(source->key, key, strlen(key));
        HASH_ADD_STR(ns->sources, key, source);
    }
    pthread_mutex_unlock(&ns->lock);
    free(key);
}

static cld_status add_snapshot(struct namespace *ns, const char *id, cld_error *err)
{
    cld_digest digest;
    cld_digest_parse(&digest, id);
    cld_description description = {0};
    CLD_TRY(fetch_blob(&ns->shelf, &digest, err));
    if (cld_description_load(&description, ns->store, &digest, err) != CLD_OK) {
        log_line("error", "%s: %s", ns->name, err->message);
        return err->status;
    }
    for (size_t i = 0; i < description.loader_count; i++)
        for (size_t j = 0; j < description.loaders[i].source_count; j++)
            add_source(ns, &description.loaders[i].sources[j]);
    cld_description_clear(&description);
    return CLD_OK;
}

/* With `loading` held. Fails if a description stays unread. */
static cld_status catch_up(struct namespace *ns, cld_error *err)
{
    cld_list ids = {0}, unread = {0};
    pthread_mutex_lock(&ns->lock);
    cld_list_add_all(&ids, &ns->unread);
    uint64_t until = cld_record_last_number(&ns->record);
    for (size_t i = ns->record.change_count;
         i-- > 0 && ns->record.history[i].number > ns->sources_until;)
        cld_list_add(&ids, ns->record.history[i].snapshot.hex);
    pthread_mutex_unlock(&ns->lock);

    cld_list_sort_unique(&ids);
    fetch_blobs(&ns->shelf, &ids, err); /* Only for speed: what fails here fails again below. */
    for (size_t i = 0; i < ids.count; i++)
        if (add_snapshot(ns, ids.items[i], err) != CLD_OK)
            cld_list_add(&unread, ids.items[i]);
    cld_list_clear(&ids);

    pthread_mutex_lock(&ns->lock);
    ns->sources_until = until;
    cld_list_clear(&ns->unread);
    ns->unread = unread;
    pthread_mutex_unlock(&ns->lock);
    return unread.count == 0 ? CLD_OK : cld_failed(err->status);
}

static enum retained_answer look_up(cld_blob *blob, struct namespace *ns, const char *name)
{
    char *key = key_of(&blob->digest, name);
    struct retained_source *source;
    pthread_mutex_lock(&ns->lock);
    HASH_FIND_STR(ns->sources, key, source);
    bool is_complete =
        ns->sources_until >= cld_record_last_number(&ns->record) && ns->unread.count == 0;
    if (source)
        blob->size = source->size;
    pthread_mutex_unlock(&ns->lock);
    free(key);
    if (source)
        return RETAINED_YES;
    return is_complete ? RETAINED_NO : RETAINED_WOULD_BLOCK;
}

enum retained_answer retained_find(cld_blob *blob, struct namespace *ns, const char *name,
                                   bool may_block, cld_error *err)
{
    enum retained_answer answer = look_up(blob, ns, name);
    if (answer != RETAINED_WOULD_BLOCK || !may_block)
        return answer;
    pthread_mutex_lock(&ns->loading);
    bool is_whole = catch_up(ns, err) == CLD_OK;
    answer = look_up(blob, ns, name);
    pthread_mutex_unlock(&ns->loading);
    if (answer == RETAINED_YES)
        return answer;
    /* A publish after the request came may leave the table behind, but cannot be what it is about.
     */
    return is_whole ? RETAINED_NO : RETAINED_UNKNOWN;
}

void retained_forget(struct namespace *ns)
{
    pthread_mutex_lock(&ns->loading);
    pthread_mutex_lock(&ns->lock);
    struct retained_source *sources = ns->sources;
    ns->sources = NULL;
    ns->sources_until = 0;
    cld_list_clear(&ns->unread);
    pthread_mutex_unlock(&ns->lock);
    pthread_mutex_unlock(&ns->loading);
    CLD_TABLE_FREE(sources);
}
