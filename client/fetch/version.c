#include "client/fetch/version.h"

#include <strings.h>

#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/format/names.h"

struct version_request {
    struct request request; /* First, so that a callback can find the rest. */
    const char *selector;
    bool is_unchanged;
    cld_buffer body;
    cld_digest id;
    cld_archive_list *archives;
};

static cld_status begin(struct request *request, long code, cld_error *err)
{
    (void)err;
    struct version_request *self = (struct version_request *)request;
    self->is_unchanged = code == 304;
    cld_buffer_clear(&self->body);
    return CLD_OK;
}

static cld_status take(struct request *request, const void *data, size_t size, cld_error *err)
{
    struct version_request *self = (struct version_request *)request;
    if (self->body.size + size > CLD_MAX_DOCUMENT_BYTES)
        return cld_fail(err, CLD_UNAVAILABLE, "the answer is too large to be a description");
    cld_buffer_append(&self->body, data, size);
    return CLD_OK;
}

static cld_status finish(struct request *request, CURL *answered, cld_error *err)
{
    struct version_request *self = (struct version_request *)request;
    cld_archive_list_parse(self->archives, answer_header(answered, CLD_ARCHIVES_HEADER));
    if (self->is_unchanged)
        return CLD_OK;
    self->id = cld_digest_of(self->body.data, self->body.size);
    const char *id = self->id.hex, *selector = self->selector;
    /* A proxy may weaken an ETag or replace it, so either header will do. */
    bool is_claimed = strcmp(answer_header(answered, "Classd-Snapshot"), id) == 0 ||
                      strstr(answer_header(answered, "ETag"), id);
    bool is_admitted = !selector || !cld_is_id_prefix(selector) ||
                       strncasecmp(id, selector, strlen(selector)) == 0;
    return is_claimed && is_admitted
               ? CLD_OK
               : cld_fail(err, CLD_UNAVAILABLE,
                          "the description's SHA-256 digest is not the snapshot's id; check the "
                          "URL, and any proxy on the way");
}

cld_status version_fetch(struct version *out, cld_archive_list *archives, struct hosts *hosts,
                         const struct version_query *query, cld_error *err)
{
    const char *selector = query->selector;
    const struct version *known = query->known;
    cld_list identity = {0};
    identity_add_headers(&identity, query->identity);
    char *path = cld_format("%s%s/_snapshot", selector ? "@" : "", selector ? selector : "");
    struct version_request self = {.request = {.subject = "the snapshot",
                                               .path = path,
                                               .has_fallback = query->has_fallback,
                                               .identity = &identity,
                                               .known = known->text ? known->id.hex : NULL,
                                               .begin = begin,
                                               .take = take,
                                               .finish = finish},
                                   .selector = selector,
                                   .archives = archives};
    cld_status status = hosts_fetch(hosts, &self.request, err);
    if (status == CLD_OK)
        *out = self.is_unchanged ? version_copy(known)
                                 : (struct version){self.id, cld_buffer_take_bytes(&self.body)};
    cld_buffer_clear(&self.body);
    cld_list_clear(&identity);
    free(path);
    return status;
}

struct version version_copy(const struct version *version)
{
    return (struct version){version->id, cld_bytes_acquire(version->text)};
}

void version_clear(struct version *version)
{
    cld_bytes_release(&version->text);
    *version = (struct version){0};
}
