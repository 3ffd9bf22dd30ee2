#include "loader/signing/signature.h"
#include "tests/unit/support/dice.h"
#include "tests/unit/support/fixture.h"

static cld_key *ours, *theirs;
static cld_keyring trusted; /* Holds ours. */

static int make_keys(void **state)
{
    (void)state;
    ours = cld_key_generate();
    theirs = cld_key_generate();
    cld_keyring_add(&trusted, ours);
    return 0;
}

static int free_keys(void **state)
{
    (void)state;
    cld_keyring_clear(&trusted);
    cld_key_free(theirs);
    cld_key_free(ours);
    return 0;
}

static cld_digest digest_of(const char *text)
{
    return cld_digest_of(text, strlen(text));
}

static cld_statement about_snapshot(const char *ns, const char *content)
{
    return (cld_statement){.ns = ns, .snapshot = digest_of(content)};
}

static cld_statement about_archive(const char *name, const char *content)
{
    return (cld_statement){"shop", digest_of("v1"), name, digest_of(content)};
}

static json_t *sign(const cld_key *key, cld_statement statement)
{
    return cld_signature_make(key, &statement);
}

/* Consumes the list. */
static cld_status vouch(struct fixture *f, json_t *list, cld_statement statement)
{
    cld_status status = cld_signatures_vouch(list, &statement, &trusted, &f->err);
    json_decref(list);
    return status;
}

static json_t *alone(json_t *signature)
{
    return json_pack("[o]", signature);
}

static json_t *with(json_t *signature, const char *member, json_t *value)
{
    json_object_set_new(signature, member, value);
    return signature;
}

/* Consumes the signature. */
static cld_status check(struct fixture *f, json_t *signature)
{
    cld_statement statement;
    cld_digest key_id;
    cld_status status = cld_signature_check(&statement, &key_id, signature, &f->err);
    json_decref(signature);
    return status;
}

static void the_signed_texts_are_the_documented_ones(void **state)
{
    struct fixture *f = *state;
    cld_statement snapshot = about_snapshot("shop", "v1"), archive = about_archive("a.jsa", "x");
    const char *id = snapshot.snapshot.hex;
    char *text = keep(f, cld_format("classd-signature-v1\nsnapshot\nshop\n%s\n", id));
    assert_string_equal(keep(f, cld_statement_text(&snapshot)), text);
    text = keep(f, cld_format("classd-signature-v1\narchive\nshop\n%s\na.jsa\n%s\n", id,
                              archive.archive_digest.hex));
    assert_string_equal(keep(f, cld_statement_text(&archive)), text);
}

static void a_signature_vouches_for_its_own_statement_and_no_other(void **state)
{
    struct fixture *f = *state;
    const cld_statement statements[] = {about_snapshot("shop", "v1"), about_snapshot("shop", "v2"),
                                        about_snapshot("lab", "v1"),  about_archive("a.jsa", "x"),
                                        about_archive("a.jsa", "y"),  about_archive("b.jsa", "x")};
    for (size_t i = 0; i < CLD_COUNT_OF(statements); i++) {
        for (size_t j = 0; j < CLD_COUNT_OF(statements); j++) {
            cld_status expected = i == j ? CLD_OK : CLD_CONFLICT;
            json_t *signature = sign(ours, statements[i]);
            json_t *relabelled = with(sign(ours, statements[j]), "signature",
                                      json_incref(json_object_get(signature, "signature")));
            assert_int_equal(vouch(f, alone(signature), statements[j]), expected);
            assert_int_equal(vouch(f, alone(relabelled), statements[j]), expected);
        }
    }
}

static void a_refusal_names_the_nearest_miss(void **state)
{
    struct fixture *f = *state;
    cld_statement wanted = about_snapshot("shop", "v1");
    const struct {
        json_t *signature;
        const char *cause;
    } nearer[] = {
        {sign(ours, about_snapshot("shop", "v2")), "it is not signed"},
        {json_integer(7), "no signature that can be read"},
        {sign(theirs, wanted), "which is not trusted"},
        {sign(ours, about_snapshot("lab", "v1")), "for the namespace lab, not for shop"},
        /* r and s are both zero. */
        {with(sign(ours, wanted), "signature", json_string("MAYCAQACAQA=")), "is false"},
    };
    json_t *list = json_array();
    for (size_t i = 0; i < CLD_COUNT_OF(nearer); i++) {
        json_array_insert_new(list, i / 2, nearer[i].signature);
        assert_fails(f, vouch(f, json_incref(list), wanted), CLD_CONFLICT, nearer[i].cause);
    }
    json_array_append_new(list, sign(ours, wanted));
    assert_ok(f, vouch(f, list, wanted));
    assert_fails(f, vouch(f, json_null(), wanted), CLD_CONFLICT, "it is not signed");
}

static void a_flood_of_false_signatures_is_not_tried_to_its_end(void **state)
{
    struct fixture *f = *state;
    cld_statement wanted = about_snapshot("shop", "v1");
    json_t *list = json_array();
    for (int i = 0; i < 100; i++)
        json_array_append_new(
            list, with(sign(ours, about_snapshot("lab", "v1")), "namespace", json_string("shop")));
    json_array_append_new(list, sign(ours, wanted));
    assert_fails(f, vouch(f, list, wanted), CLD_CONFLICT, "is false");
}

static void a_malformed_signature_is_refused_by_its_member(void **state)
{
    struct fixture *f = *state;
    const struct {
        const char *member;
        json_t *value;
    } faults[] = {
        {"format", json_integer(2)},         {"namespace", json_string("shop\nlab")},
        {"snapshot", json_string("3f2a9c")}, {"archive", json_null()},
        {"key", json_string("not base64")},  {"signature", json_string("QUJD\nQUJD")},
        {"signature", json_string("QR==")}, /* A lenient decoder reads it as QQ==. */
    };
    assert_ok(f, check(f, sign(theirs, about_archive("a.jsa", "x"))));
    for (size_t i = 0; i < CLD_COUNT_OF(faults); i++) {
        json_t *signature = sign(theirs, about_archive("a.jsa", "x"));
        assert_fails(f, check(f, with(signature, faults[i].member, faults[i].value)), CLD_INVALID,
                     keep(f, cld_format("\"%s\"", faults[i].member)));
    }
}

static void no_changed_bit_leaves_a_signature_true(void **state)
{
    (void)state;
    struct dice dice = {1};
    for (int round = 0; round < 300; round++) {
        cld_buffer text = {0};
        roll_text(&text, &dice, "abcdef0123456789\n", 200);
        cld_bytes *signature = cld_key_sign(ours, text.data);
        assert_true(cld_key_verify(trusted.keys[0], text.data, signature));
        char *byte = round % 2 ? &text.data[roll(&dice, text.size)]
                               : &signature->data[roll(&dice, signature->size)];
        *byte = (char)(*byte ^ 1 << roll(&dice, 8));
        assert_false(cld_key_verify(trusted.keys[0], text.data, signature));
        cld_bytes_release(&signature);
        cld_buffer_clear(&text);
    }
}

/* So a key that was copied badly is never passed over in silence. */
static void a_file_that_lost_any_lines_but_whole_keys_is_refused(void **state)
{
    struct fixture *f = *state;
    cld_list lines = {0};
    cld_list_add_split(&lines, keep(f, cld_key_public_pem(theirs)), "\n");
    cld_list_add_split(&lines, keep(f, cld_key_public_pem(ours)), "\n");
    assert_int_equal(lines.count, 8);
    for (size_t first = 0; first < lines.count; first++) {
        for (size_t count = 1; count < 4 && first + count <= lines.count; count++) {
            cld_buffer text = {0};
            for (size_t i = 0; i < lines.count; i++)
                if (i < first || i >= first + count)
                    cld_buffer_printf(&text, "%s\n", lines.items[i]);
            assert_int_equal(cld_keyring_add_pem(&trusted, text.data, &f->err), CLD_INVALID);
            assert_int_equal(trusted.count, 1);
            cld_buffer_clear(&text);
        }
    }
    cld_list_clear(&lines);
}

static void a_public_key_must_fill_its_bytes_and_be_a_point(void **state)
{
    struct fixture *f = *state;
    const cld_bytes *der = cld_key_der(ours);
    cld_key *key = NULL;
    assert_fails(f, cld_key_decode_public(&key, der->data, der->size + 1, &f->err), CLD_INVALID,
                 "damaged");
    static const unsigned char infinity[] = {0x30, 0x19, 0x30, 0x13, 0x06, 0x07, 0x2a, 0x86, 0x48,
                                             0xce, 0x3d, 0x02, 0x01, 0x06, 0x08, 0x2a, 0x86, 0x48,
                                             0xce, 0x3d, 0x03, 0x01, 0x07, 0x03, 0x02, 0x00, 0x00};
    assert_int_equal(cld_key_decode_public(&key, infinity, sizeof infinity, &f->err), CLD_INVALID);
    assert_null(key);
}

static void a_ring_holds_each_key_once(void **state)
{
    struct fixture *f = *state;
    char *one = keep(f, cld_key_public_pem(ours)), *other = keep(f, cld_key_public_pem(theirs));
    cld_keyring ring = {0};
    assert_ok(f,
              cld_keyring_add_pem(&ring, keep(f, cld_format("%s%s%s", one, other, one)), &f->err));
    cld_keyring_add(&ring, theirs);
    assert_int_equal(ring.count, 2);
    cld_keyring_clear(&ring);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_signed_texts_are_the_documented_ones),
        TEST(a_signature_vouches_for_its_own_statement_and_no_other),
        TEST(a_refusal_names_the_nearest_miss),
        TEST(a_flood_of_false_signatures_is_not_tried_to_its_end),
        TEST(a_malformed_signature_is_refused_by_its_member),
        TEST(no_changed_bit_leaves_a_signature_true),
        TEST(a_file_that_lost_any_lines_but_whole_keys_is_refused),
        TEST(a_public_key_must_fill_its_bytes_and_be_a_point),
        TEST(a_ring_holds_each_key_once),
    };
    return cmocka_run_group_tests(tests, make_keys, free_keys);
}
