#include "server/namespace/origin.h"

#include "loader/base/memory.h"
#include "loader/store/description.h"

cld_status origin_fetch(struct origin *origin, const cld_list *digests, cld_error *err)
{
    cld_status status = origin->kind->fetch(origin, digests, err);
    return status == CLD_CORRUPT ? CLD_OK : status;
}

cld_status origin_fetch_one(struct origin *origin, const cld_digest *digest, cld_error *err)
{
    return origin->kind->fetch(origin, &(cld_list){(char *[]){(char *)digest->hex}, 1}, err);
}

cld_status origin_put_one(struct origin *origin, const cld_digest *digest, uint64_t generation,
                          uint64_t oldest_usable, cld_error *err)
{
    return origin->kind->put(origin, &(cld_list){(char *[]){(char *)digest->hex}, 1}, generation,
                             oldest_usable, err);
}

cld_status origin_fetch_snapshot(struct origin *origin, const cld_digest *id, cld_error *err)
{
    cld_description description = {0};
    CLD_TRY(origin_fetch_one(origin, id, err));
    CLD_TRY(cld_description_load(&description, origin->copy, id, err));
    cld_list digests = {0};
    cld_description_blobs(&digests, &description);
    cld_status status = origin->kind->fetch(origin, &digests, err);
    cld_list_clear(&digests);
    cld_description_clear(&description);
    return status;
}

void origin_free(struct origin *origin)
{
    if (origin->kind->clear)
        origin->kind->clear(origin);
    free(origin->record_name);
    free(origin);
}

void tally_add(struct tally *tally, const struct stored_blob *item)
{
    tally->blobs++;
    tally->bytes += item->blob.size;
}
