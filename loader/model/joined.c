#include "loader/model/joined.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

#include "loader/archive/entry.h"
#include "loader/base/limits.h"
#include "loader/base/text.h"

bool cld_is_joined(const cld_loader *loader, const char *name)
{
    /* Two classes never make one, whatever a pattern says. */
    if (cld_ends_with(name, ".class") || cld_ends_with(name, "/"))
        return false;
    if (cld_starts_with(name, "META-INF/services/") ||
        strcmp(name, "META-INF/spring.handlers") == 0 ||
        strcmp(name, "META-INF/spring.schemas") == 0)
        return true;
    for (; loader; loader = loader->parent)
        for (size_t i = 0; i < loader->spec->merge.count; i++)
            if (fnmatch(loader->spec->merge.items[i], name, 0) == 0)
                return true;
    return false;
}

static cld_status append_copy(cld_buffer *joined, const cld_copy *copy, cld_error *err)
{
    cld_bytes *part = NULL;
    if (joined->size + copy->entry->size <= CLD_MAX_DOCUMENT_BYTES &&
        cld_entry_read(&part, copy->source->jar, copy->entry, err) != CLD_OK)
        return cld_fail_in(err, "%s", copy->source->spec->name);
    bool fits = part && joined->size + part->size <= CLD_MAX_DOCUMENT_BYTES;
    if (fits)
        cld_buffer_append(joined, part->data, part->size);
    cld_bytes_release(&part);
    if (fits)
        return CLD_OK;
    return cld_fail(err, CLD_TOO_LARGE,
                    "the copies of %s come to more than the limit of %" PRIu64
                    " MiB for a joined file; use the jar view",
                    copy->entry->name, CLD_MAX_DOCUMENT_BYTES / CLD_MIB);
}

cld_status cld_join(cld_bytes **out, const cld_copy *copies, size_t count, cld_error *err)
{
    cld_buffer joined = {0};
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            cld_buffer_append_text(&joined, "\n");
        if (append_copy(&joined, &copies[i], err) != CLD_OK) {
            cld_buffer_clear(&joined);
            return cld_failed(err->status);
        }
    }
    *out = cld_buffer_take_bytes(&joined);
    return CLD_OK;
}
