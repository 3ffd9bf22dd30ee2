/* Only the text of URLs: nothing here makes a connection. */
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "server/s3/endpoint.h"
#include "tests/fuzz/fuzz.h"

static cld_status read_in(struct endpoint *out, const char *url, const char *region,
                          const char *service)
{
    setenv("AWS_ACCESS_KEY_ID", "key", true);
    setenv("AWS_SECRET_ACCESS_KEY", "secret", true);
    setenv("AWS_REGION", region, true);
    setenv("AWS_ENDPOINT_URL", service, true);
    unsetenv("AWS_ENDPOINT_URL_S3");
    cld_error err;
    return endpoint_read(out, url, &err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *url = text_of(data, size);
    struct endpoint endpoint, again;
    if (read_in(&endpoint, url, "eu-west-1", "") == CLD_OK) {
        REQUIRE(cld_starts_with(endpoint.root, "https://") && !strpbrk(endpoint.root, "?#@% "));
        REQUIRE(!strpbrk(endpoint.prefix, "?#@% ") && !strstr(endpoint.prefix, "/../"));
        REQUIRE(read_in(&again, endpoint.name, "eu-west-1", "") == CLD_OK);
        REQUIRE(same_text(again.name, endpoint.name) && same_text(again.prefix, endpoint.prefix));
        endpoint_clear(&again);
    }
    endpoint_clear(&endpoint);
    free(url);
    return 0;
}

void generate_input(cld_buffer *out, struct dice *dice)
{
    static const struct {
        const char *url, *region, *service, *root, *prefix;
    } cases[] = {
        {"s3://code", "eu-west-1", "", "https://code.s3.eu-west-1.amazonaws.com/", ""},
        {"s3://code.acme/a/", "us-east-2", "", "https://s3.us-east-2.amazonaws.com/code.acme/",
         "a/"},
        {"s3://code//a//b", "cn-north-1", "", "https://code.s3.cn-north-1.amazonaws.com.cn/",
         "a/b/"},
        {"s3://code/a", "auto", "http://[::1]:9000", "http://[::1]:9000/code/", "a/"},
        {"s3://code/", "auto", " https://localhost/s3/\n", "https://localhost/s3/code/", ""},
    };
    size_t i = roll(dice, CLD_COUNT_OF(cases));
    struct endpoint endpoint;
    REQUIRE(read_in(&endpoint, cases[i].url, cases[i].region, cases[i].service) == CLD_OK);
    REQUIRE(same_text(endpoint.root, cases[i].root) && same_text(endpoint.prefix, cases[i].prefix));
    endpoint_clear(&endpoint);
    cld_buffer_append_text(out, cases[i].url);
}
