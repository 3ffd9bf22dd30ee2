#include "server/cli/remote.h"

#include <string.h>

#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"

enum {
    CONNECT_SECONDS = 10,
    SILENT_SECONDS = 300,
};

bool is_url(const char *word)
{
    return cld_starts_with(word, "http://") || cld_starts_with(word, "https://");
}

static cld_status read_path(struct remote *remote, const char *origin, char *path, cld_error *err)
{
    char *rest = strstr(path, "/ns/");
    if (rest) {
        remote->server = cld_format("%s%.*s", origin, (int)(rest - path), path);
        rest += strlen("/ns/");
        remote->ns = cld_copy_text(strsep(&rest, "/"));
        const char *loader = strsep(&rest, "/");
        if (loader && *loader)
            remote->loader =
                cld_must(strndup(loader, strlen(loader) - (cld_ends_with(loader, ".jar") ? 4 : 0)));
    }
    if (!remote->ns || !*remote->ns || (rest && *rest))
        return cld_fail(err, CLD_INVALID,
                        "the URL must name a namespace or a loader, like %s/ns/shop/app", origin);
    return CLD_OK;
}

static cld_status read_url(struct remote *remote, const char *url, cld_error *err)
{
    CURLU *parts = cld_must(curl_url());
    char *path = NULL, *origin = NULL;
    CURLUcode code = is_url(url) ? curl_url_set(parts, CURLUPART_URL, url, 0) : CURLUE_BAD_SCHEME;
    cld_status status;
    if (code == CURLUE_OK && curl_url_get(parts, CURLUPART_PATH, &path, 0) == CURLUE_OK) {
        static const CURLUPart dropped[] = {CURLUPART_USER, CURLUPART_PASSWORD, CURLUPART_PATH,
                                            CURLUPART_QUERY, CURLUPART_FRAGMENT};
        for (size_t i = 0; i < CLD_COUNT_OF(dropped); i++)
            curl_url_set(parts, dropped[i], NULL, 0);
        curl_url_get(parts, CURLUPART_URL, &origin, 0);
        origin[strlen(cld_must(origin)) - 1] = '\0'; /* The slash of the empty path. */
        status = read_path(remote, origin, path, err);
    } else {
        status = cld_fail(err, CLD_INVALID, "not a URL like http://host:8083/ns/shop: %s",
                          curl_url_strerror(code));
    }
    curl_free(origin);
    curl_free(path);
    curl_url_cleanup(parts);
    return status;
}

cld_status remote_open(struct remote *out, const char *url, cld_error *err)
{
    struct remote remote = {.curl = cld_must(curl_easy_init())};
    cld_status status = read_url(&remote, url, err);
    if (status == CLD_OK)
        *out = remote;
    else
        remote_close(&remote);
    return status;
}

void remote_close(struct remote *remote)
{
    curl_easy_cleanup(remote->curl);
    free(remote->server);
    free(remote->ns);
    free(remote->loader);
    *remote = (struct remote){0};
}

static size_t collect(char *data, size_t size, size_t count, void *context)
{
    cld_buffer *body = context;
    if (body->size > 4 * CLD_MAX_DOCUMENT_BYTES)
        return 0;
    cld_buffer_append(body, data, size * count);
    return size * count;
}

static cld_status read_answer(json_t **out, const struct remote *remote, const cld_buffer *body,
                              cld_error *err)
{
    long status = 0;
    curl_easy_getinfo(remote->curl, CURLINFO_RESPONSE_CODE, &status);
    json_t *json = body->size ? json_loadb(body->data, body->size, 0, NULL) : NULL;
    if (status / 100 == 2 && json_is_object(json)) {
        *out = json;
        return CLD_OK;
    }
    const char *detail = cld_json_text_at(json, "detail");
    cld_fail(err, status == 404 ? CLD_NOT_FOUND : CLD_IO, "%s answered %ld: %s", remote->server,
             status, detail ? detail : "not in the form that classd does; check the URL");
    json_decref(json);
    return cld_failed(err->status);
}

cld_status remote_get(json_t **out, struct remote *remote, const char *path, cld_error *err)
{
    CURL *curl = remote->curl;
    char *url = cld_format("%s/api/v1/namespaces/%s%s", remote->server, remote->ns, path);
    char cause[CURL_ERROR_SIZE] = "";
    cld_buffer body = {0};
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "classd");
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)SILENT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, cause);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &body);

    CURLcode code = curl_easy_perform(curl);
    cld_status status = code == CURLE_OK
                            ? read_answer(out, remote, &body, err)
                            : cld_fail(err, CLD_IO, "cannot reach %s: %s", remote->server,
                                       *cause ? cause : curl_easy_strerror(code));
    curl_easy_reset(curl);
    cld_buffer_clear(&body);
    free(url);
    return status;
}
