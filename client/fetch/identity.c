#include "client/fetch/identity.h"

#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/format/instance.h"
#include "loader/signing/key.h"

static void add_trust_header(cld_list *out, const cld_keyring *trusted)
{
    if (trusted->count == 0 || trusted->count > CLD_MAX_NAMED_KEYS)
        return;
    cld_buffer line = {0};
    for (size_t i = 0; i < trusted->count; i++)
        cld_buffer_printf(&line, "%s%.*s", i ? "," : CLD_TRUST_HEADER ": ", CLD_SHORT_KEY_ID_LENGTH,
                          cld_key_id(trusted->keys[i]).hex);
    cld_list_adopt(out, cld_buffer_take_text(&line));
}

void identity_add_headers(cld_list *out, const struct identity *identity)
{
    if (!identity->instance)
        return;
    cld_buffer line = {0};
    cld_buffer_append_text(&line, CLD_INSTANCE_HEADER ": ");
    cld_percent_encode(&line, identity->instance, "");
    cld_list_adopt(out, cld_buffer_take_text(&line));
    cld_list_add(out, CLD_CLIENT_HEADER ": run/" CLASSD_VERSION);
    if (*identity->java)
        cld_list_adopt(out, cld_format(CLD_JAVA_HEADER ": %s", identity->java));
    if (*identity->archived.hex)
        cld_list_adopt(out, cld_format(CLD_ARCHIVE_HEADER ": %s", identity->archived.hex));
    add_trust_header(out, identity->trusted);
}

void identity_correct(const struct identity *said, struct hosts *hosts, const cld_digest *snapshot,
                      bool has_archive)
{
    if (!said->instance || cld_digest_equal(&said->archived, snapshot) == has_archive)
        return;
    struct identity truth = *said;
    truth.archived = has_archive ? *snapshot : (cld_digest){0};
    cld_list headers = {0};
    identity_add_headers(&headers, &truth);
    char *path = cld_format("@%s/_snapshot", snapshot->hex);
    hosts_notify(hosts, &(struct request){.path = path, .identity = &headers});
    free(path);
    cld_list_clear(&headers);
}
