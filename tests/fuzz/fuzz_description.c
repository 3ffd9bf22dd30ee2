#include "loader/base/limits.h"
#include "loader/store/description.h"
#include "tests/fuzz/fuzz.h"

static cld_bytes *canonical(const cld_description *description)
{
    json_t *json = cld_description_to_json(description);
    cld_bytes *text = cld_json_canonical(json);
    json_decref(json);
    return text;
}

/* Otherwise a stored snapshot would come back under another id. */
static void require_canonical_form_is_stable(const cld_description *description)
{
    cld_bytes *text = canonical(description);
    cld_description again = {0};
    cld_error err;
    REQUIRE(cld_description_parse(&again, text->data, text->size, &err) == CLD_OK);
    cld_bytes *same = canonical(&again);
    REQUIRE(same_text(text->data, same->data));
    cld_bytes_release(&same);
    cld_bytes_release(&text);
    cld_description_clear(&again);
}

/* What cld_snapshot_build relies on. */
static void require_settled(const cld_description *description)
{
    const cld_loader_spec *loaders = description->loaders;
    REQUIRE(description->loader_count >= 3 && same_text(loaders[0].name, "bootstrap"));
    REQUIRE(!loaders[0].parent && !loaders[0].child_first);
    for (size_t i = 1; i < description->loader_count; i++) {
        const cld_loader_spec *parent = cld_description_find(description, loaders[i].parent);
        REQUIRE(parent && parent < &loaders[i] && parent->depth + 1 == loaders[i].depth);
        REQUIRE(loaders[i].depth < CLD_MAX_LOADER_DEPTH);
        REQUIRE(cld_description_find(description, loaders[i].name) == &loaders[i]);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    cld_description description = {0};
    cld_error err;
    cld_status status = cld_description_parse(&description, (const char *)data, size, &err);
    if (status != CLD_OK) {
        REQUIRE((status == CLD_INVALID || status == CLD_TOO_LARGE) && !description.loaders);
        return 0;
    }
    require_settled(&description);
    require_canonical_form_is_stable(&description);
    cld_description_clear(&description);
    return 0;
}

static void fill_loader(cld_loader_spec *loader, struct dice *dice)
{
    loader->child_first = roll(dice, 2);
    if (loader->child_first && roll(dice, 2))
        cld_list_add(&loader->parent_first, "org.slf4j");
    if (roll(dice, 2))
        cld_list_add(&loader->merge, "*.conf");
    loader->main = cld_copy_text(roll(dice, 2) ? "com.acme.Shop" : NULL);
    loader->module =
        cld_copy_text(!loader->main && roll(dice, 4) == 0 ? "shop/com.acme.Shop" : NULL);
    if (roll(dice, 4) == 0)
        cld_list_add(&loader->jvm_options, "-Dquote=\"a b\"");
    for (size_t left = roll(dice, 3); left > 0; left--) {
        cld_buffer name = {0};
        roll_text(&name, dice, "ab \"\\\n", 8);
        cld_blob blob = {cld_digest_of(name.data, name.size), 1 + roll(dice, 1 << 30)};
        cld_source_role role = roll(dice, 2) ? CLD_ON_CLASS_PATH : roll(dice, CLD_ROLE_COUNT);
        const char *via = role != CLD_ON_MODULE_PATH && roll(dice, 2) ? "a.jar" : NULL;
        cld_source_spec *source = cld_loader_spec_add_source(loader, name.data, blob, via);
        source->role = role;
        source->options = cld_copy_text(role == CLD_AGENT && !via && roll(dice, 2) ? "a=b" : NULL);
        cld_buffer_clear(&name);
    }
}

void generate_input(cld_buffer *out, struct dice *dice)
{
    static const char *const names[] = {"bootstrap", "ext", "app", "web", "Plugin", "a-1"};
    cld_description description = {0};
    cld_error err;
    for (size_t i = 1, count = 1 + roll(dice, CLD_COUNT_OF(names)); i < count; i++) {
        cld_loader_spec *loader = NULL;
        REQUIRE(cld_description_loader(&loader, &description, names[i], &err) == CLD_OK);
        fill_loader(loader, dice);
        if (i >= 3) {
            free(loader->parent);
            loader->parent = cld_copy_text(names[roll(dice, i)]);
        }
    }
    REQUIRE(cld_description_settle(&description, &err) == CLD_OK);
    cld_bytes *text = canonical(&description);
    cld_buffer_append(out, text->data, text->size);
    require_canonical_form_is_stable(&description);
    cld_bytes_release(&text);
    cld_description_clear(&description);
}
