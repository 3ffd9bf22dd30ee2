#include "server/s3/endpoint.h"

#include <string.h>

#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "server/config/bucket_url.h"

static bool consists_of(const char *text, const char *characters)
{
    return text[strspn(text, characters)] == '\0';
}

static char *either_variable(const char *first, const char *second)
{
    char *value = cld_copy_trimmed(getenv(first));
    return value ? value : cld_copy_trimmed(getenv(second));
}

static cld_status find_root(struct endpoint *endpoint, const char *bucket, cld_error *err)
{
    char *service = either_variable("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL");
    const char *region = endpoint->region;
    const char *domain = cld_starts_with(region, "cn-") ? "amazonaws.com.cn" : "amazonaws.com";
    /* Amazon's certificates do not cover a bucket whose name has dots, as a host name. */
    if (!service && consists_of(bucket, HOST_LABEL_CHARACTERS))
        endpoint->root = cld_format("https://%s.s3.%s.%s/", bucket, region, domain);
    else if (!service)
        endpoint->root = cld_format("https://s3.%s.%s/%s/", region, domain, bucket);
    else if ((cld_starts_with(service, "http://") || cld_starts_with(service, "https://")) &&
             consists_of(service, PLAIN_CHARACTERS ":/[]"))
        endpoint->root =
            cld_format("%s%s%s/", service, cld_ends_with(service, "/") ? "" : "/", bucket);
    free(service);
    return endpoint->root ? CLD_OK
                          : cld_fail(err, CLD_INVALID,
                                     "AWS_ENDPOINT_URL must be like https://HOST:PORT, with no "
                                     "credentials in it");
}

static cld_status read_variables(struct endpoint *endpoint, cld_error *err)
{
    endpoint->region = either_variable("AWS_REGION", "AWS_DEFAULT_REGION");
    if (!endpoint->region)
        endpoint->region = cld_copy_text("us-east-1");
    endpoint->key_id = cld_copy_trimmed(getenv("AWS_ACCESS_KEY_ID"));
    endpoint->secret = cld_copy_trimmed(getenv("AWS_SECRET_ACCESS_KEY"));
    endpoint->session_token = cld_copy_trimmed(getenv("AWS_SESSION_TOKEN"));
    endpoint->ca_bundle = cld_copy_trimmed(getenv("AWS_CA_BUNDLE"));
    if (!endpoint->key_id || !endpoint->secret)
        return cld_fail(err, CLD_INVALID, "set %s",
                        endpoint->key_id   ? "AWS_SECRET_ACCESS_KEY"
                        : endpoint->secret ? "AWS_ACCESS_KEY_ID"
                                           : "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
    if (strpbrk(endpoint->key_id, "\r\n") ||
        (endpoint->session_token && strpbrk(endpoint->session_token, "\r\n")))
        return cld_fail(err, CLD_INVALID,
                        "AWS_ACCESS_KEY_ID or AWS_SESSION_TOKEN has a line break inside");
    if (!consists_of(endpoint->region, PLAIN_CHARACTERS))
        return cld_fail(err, CLD_INVALID, "AWS_REGION must be a name like eu-west-1");
    return CLD_OK;
}

cld_status endpoint_read(struct endpoint *out, const char *url, cld_error *err)
{
    *out = (struct endpoint){0};
    cld_list parts = {0};
    cld_status status = bucket_url_split(&parts, url, err);
    if (status == CLD_OK)
        status = read_variables(out, err);
    if (status == CLD_OK)
        status = find_root(out, parts.items[0], err);
    if (status == CLD_OK) {
        cld_buffer prefix = {0};
        for (size_t i = 1; i < parts.count; i++)
            cld_buffer_printf(&prefix, "%s/", parts.items[i]);
        out->prefix = cld_buffer_take_text(&prefix);
        out->name = cld_format(BUCKET_SCHEME "%s/%s", parts.items[0], out->prefix);
        out->name[strlen(out->name) - 1] = '\0';
    }
    cld_list_clear(&parts);
    return status;
}

void endpoint_clear(struct endpoint *endpoint)
{
    free(endpoint->name);
    free(endpoint->root);
    free(endpoint->prefix);
    free(endpoint->region);
    free(endpoint->key_id);
    free(endpoint->secret);
    free(endpoint->session_token);
    free(endpoint->ca_bundle);
    *endpoint = (struct endpoint){0};
}
