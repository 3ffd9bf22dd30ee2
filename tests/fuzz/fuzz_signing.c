/* An input is read as a file of public keys, as a private key's file, and as a signature. */
#include "loader/base/memory.h"
#include "loader/signing/signature.h"
#include "tests/fuzz/fuzz.h"

static void require_id_survives_pem(const cld_key *key)
{
    char *pem = cld_key_public_pem(key);
    cld_keyring ring = {0};
    cld_digest id = cld_key_id(key);
    REQUIRE(cld_keyring_add_pem(&ring, pem, &(cld_error){0}) == CLD_OK);
    REQUIRE(ring.count == 1 && cld_keyring_has(&ring, &id));
    cld_keyring_clear(&ring);
    free(pem);
}

/* These three return what they found. */
static size_t read_public_keys(const char *text)
{
    cld_keyring ring = {0};
    cld_status status = cld_keyring_add_pem(&ring, text, &(cld_error){0});
    size_t count = ring.count;
    REQUIRE((status == CLD_OK) == (count > 0));
    if (count)
        require_id_survives_pem(ring.keys[count - 1]);
    cld_keyring_clear(&ring);
    return count;
}

static bool read_private_key(const char *text)
{
    cld_key *key = NULL;
    if (cld_key_parse_private(&key, text, &(cld_error){0}) != CLD_OK)
        return false;
    cld_bytes *signature = cld_key_sign(key, text);
    REQUIRE(cld_key_verify(key, text, signature));
    cld_bytes_release(&signature);
    cld_key_free(key);
    return true;
}

static bool read_signature(const char *text)
{
    json_t *signature = NULL;
    cld_error err;
    if (cld_json_parse(&signature, text, strlen(text), "it", &err) != CLD_OK)
        return false;
    cld_statement statement;
    cld_digest key_id;
    bool is_true = cld_signature_check(&statement, &key_id, signature, &err) == CLD_OK;
    if (is_true)
        REQUIRE(!strchr(statement.ns, '\n') &&
                !(statement.archive && strchr(statement.archive, '\n')));
    else
        statement = (cld_statement){.ns = "shop", .snapshot = cld_digest_of("", 0)};
    json_t *list = json_pack("[o]", signature);
    REQUIRE(cld_signatures_vouch(list, &statement, &(cld_keyring){0}, &err) == CLD_CONFLICT);
    json_decref(list);
    return is_true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = text_of(data, size);
    REQUIRE((read_public_keys(text) > 0) + read_private_key(text) + read_signature(text) <= 1);
    free(text);
    return 0;
}

/* A PKCS #8 key on P-256 without its public half, so that the seed alone decides it. */
static cld_key *roll_key(struct dice *dice)
{
    unsigned char der[67] = {0x30, 0x41, 0x02, 0x01, 0x00, 0x30, 0x13, 0x06, 0x07, 0x2a, 0x86, 0x48,
                             0xce, 0x3d, 0x02, 0x01, 0x06, 0x08, 0x2a, 0x86, 0x48, 0xce, 0x3d, 0x03,
                             0x01, 0x07, 0x04, 0x27, 0x30, 0x25, 0x02, 0x01, 0x01, 0x04, 0x20};
    for (size_t i = sizeof der - 32; i < sizeof der; i++)
        der[i] = (unsigned char)(1 + roll(dice, 254));
    cld_key *key = NULL;
    REQUIRE(cld_key_decode_private(&key, der, sizeof der, &(cld_error){0}) == CLD_OK);
    return key;
}

/* Consumes `pem`. */
static void append_as_saved(cld_buffer *out, char *pem, struct dice *dice)
{
    static const char *const notes[] = {"", "\n", "Zo\xc3\xab's key:\n", "# -----BEGIN X-----\n",
                                        "\n\xef\xbb\xbf"};
    static const char *const line_ends[] = {"\n", "\r\n", "\r", " \n", "\n\n", "\n    ", "\n\t"};
    cld_buffer_append_text(out, PICK(dice, notes));
    const char *line_end = PICK(dice, line_ends);
    char *rest = pem;
    for (const char *line; *(line = strsep(&rest, "\n"));)
        cld_buffer_printf(out, "%s%s", line, line_end);
    free(pem);
}

static void append_signature(cld_buffer *out, const cld_key *key, struct dice *dice)
{
    static const char *const archives[] = {NULL, "v1-17.0.12-x86_64.jsa"};
    const cld_statement statement = {"shop", cld_digest_of("", 0), PICK(dice, archives),
                                     cld_key_id(key)};
    json_t *signature = cld_signature_make(key, &statement);
    cld_bytes *text = cld_json_canonical(signature);
    cld_buffer_append(out, text->data, text->size);
    cld_bytes_release(&text);
    json_decref(signature);
}

void generate_input(cld_buffer *out, struct dice *dice)
{
    size_t form = roll(dice, 3);
    cld_key *key = roll_key(dice);
    if (form == 0) {
        cld_key *second = roll_key(dice);
        append_as_saved(out, cld_key_public_pem(key), dice);
        append_as_saved(out, cld_key_public_pem(second), dice);
        REQUIRE(read_public_keys(out->data) == 2);
        cld_key_free(second);
    } else if (form == 1) {
        append_as_saved(out, cld_key_private_pem(key), dice);
        REQUIRE(read_private_key(out->data));
    } else {
        append_signature(out, key, dice);
        REQUIRE(read_signature(out->data));
    }
    cld_key_free(key);
}
