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

cld_status cld_join(cld_bytes **out, const cld_copy *copies, size_t count, cld_error *err)
{
    uint64_t size = count - 1;
    for (size_t i = 0; i < count; i++)
        size += copies[i].entry->size;
    if (size > CLD_MAX_DOCUMENT_BYTES)
        return cld_fail(err, CLD_TOO_LARGE,
                        "the copies of %s come to more than the limit of %" PRIu64
                        " MiB for a joined file; use the jar view",
                        copies[0].entry->name, CLD_MAX_DOCUMENT_BYTES / CLD_MIB);

    cld_bytes *joined = cld_bytes_new((size_t)size);
    char *end = joined->data;
    for (size_t i = 0; i < count; i++) {
        cld_bytes *part = NULL;
        if (cld_entry_read(&part, copies[i].source->jar, copies[i].entry, err) != CLD_OK) {
            cld_bytes_release(&joined);
            return cld_fail_in(err, "%s", copies[i].source->spec->name);
        }
        if (i > 0)
            *end++ = '\n';
        end = mempcpy(end, part->data, part->size);
        cld_bytes_release(&part);
    }
    *out = joined;
    return CLD_OK;
}
