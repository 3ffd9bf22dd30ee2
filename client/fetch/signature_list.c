#include "client/fetch/signature_list.h"

#include "loader/base/buffer.h"
#include "loader/base/limits.h"
#include "loader/base/memory.h"

/* The most signatures that a server keeps for a snapshot fit in it, even by the largest keys. */
#define MAX_LIST_BYTES (2 * CLD_MIB)

struct list_request {
    struct request request; /* First, so that a callback can find the rest. */
    cld_buffer body;
    json_t *list;
};

static cld_status begin(struct request *request, long code, cld_error *err)
{
    (void)code, (void)err;
    cld_buffer_clear(&((struct list_request *)request)->body);
    return CLD_OK;
}

static cld_status take(struct request *request, const void *data, size_t size, cld_error *err)
{
    struct list_request *self = (struct list_request *)request;
    if (self->body.size + size > MAX_LIST_BYTES)
        return cld_fail(err, CLD_UNAVAILABLE, "the answer is too large to be a list of signatures");
    cld_buffer_append(&self->body, data, size);
    return CLD_OK;
}

static cld_status finish(struct request *request, CURL *answered, cld_error *err)
{
    (void)answered;
    struct list_request *self = (struct list_request *)request;
    json_t *answer = NULL;
    cld_json_parse(&answer, self->body.data, self->body.size, "the answer", err);
    json_t *list = json_object_get(answer, "signatures");
    self->list = json_is_array(list) ? json_incref(list) : NULL;
    json_decref(answer);
    return self->list ? CLD_OK
                      : cld_fail(err, CLD_UNAVAILABLE, "the answer is not a list of signatures");
}

cld_status signature_list_fetch(json_t **out, struct hosts *hosts, const cld_digest *snapshot,
                                bool is_optional, cld_error *err)
{
    char *path = cld_format("@%s/_signatures", snapshot->hex);
    struct list_request self = {.request = {.subject = "its signatures",
                                            .path = path,
                                            .is_optional = is_optional,
                                            .begin = begin,
                                            .take = take,
                                            .finish = finish}};
    cld_status status = hosts_fetch(hosts, &self.request, err);
    if (status == CLD_OK)
        *out = self.list;
    cld_buffer_clear(&self.body);
    free(path);
    return status;
}
