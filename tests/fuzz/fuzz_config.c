/* The input is a configuration file. No path in it is opened, and no address is bound. */
#include "loader/base/limits.h"
#include "loader/base/text.h"
#include "loader/format/names.h"
#include "server/config/config.h"
#include "tests/fuzz/fuzz.h"

static const struct invocation invocation = {.file = "conf/classd.json"};

static void require_address_survives_writing(const struct address *address)
{
    char *text = address_text(address);
    struct address again;
    cld_error err;
    REQUIRE(address_parse(&again, text, &err) == CLD_OK);
    REQUIRE(same_text(again.host, address->host) && again.port == address->port);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct config config = {0};
    cld_error err;
    cld_status status = config_parse(&config, &invocation, (const char *)data, size, &err);
    if (status != CLD_OK) {
        REQUIRE(status == CLD_INVALID || status == CLD_TOO_LARGE);
        REQUIRE(cld_starts_with(err.message, invocation.file) && !config.definitions);
        return 0;
    }
    const struct settings *settings = &config.settings;
    REQUIRE(settings->threads >= 1 && settings->cache_size <= 1024 * CLD_GIB);
    REQUIRE(!settings->data || settings->data[0] == '/' ||
            cld_starts_with(settings->data, "conf/"));
    require_address_survives_writing(&settings->listen);
    for (size_t i = 0; i < config.definition_count; i++) {
        REQUIRE(cld_check_label(config.definitions[i].name, "namespace", &err) == CLD_OK);
        REQUIRE(config_definition(&config, config.definitions[i].name) == &config.definitions[i]);
    }
    config_clear(&config);
    return 0;
}

void generate_input(cld_buffer *out, struct dice *dice)
{
    static const char *const hosts[] = {"127.0.0.1", "localhost", "[::1]"};
    static const char *const loaders[] = {
        "",
        "\"app\": {\"path\": \"a.jar:b.jar\", \"main\": \"Main\"}",
        "\"a\": {\"parent\": \"b\"}, \"b\": {\"path\": [\"lib/*\"], \"merge\": [\"*.conf\"]}",
        "\"web\": {\"delegation\": \"child-first\", \"parent_first\": [\"org.slf4j\"]}",
    };
    size_t port = roll(dice, 65536), threads = 1 + roll(dice, 256);
    size_t mebibytes = roll(dice, 5000), namespaces = roll(dice, 4);
    cld_buffer_printf(out, "{\"listen\": \"%s:%zu\", \"threads\": %zu, \"cache_size\": \"%zuM\",\n",
                      PICK(dice, hosts), port, threads, mebibytes);
    cld_buffer_append_text(out, "\"namespaces\": {");
    for (size_t i = 0; i < namespaces; i++)
        cld_buffer_printf(out, "%s\"n%zu\": {\"loaders\": {%s}}", i ? ",\n" : "", i,
                          PICK(dice, loaders));
    cld_buffer_append_text(out, "}}");

    struct config config = {0};
    cld_error err;
    REQUIRE(config_parse(&config, &invocation, out->data, out->size, &err) == CLD_OK);
    REQUIRE(config.settings.listen.port == port && config.settings.threads == threads);
    REQUIRE(config.settings.cache_size == mebibytes * CLD_MIB &&
            config.definition_count == namespaces);
    config_clear(&config);
}
