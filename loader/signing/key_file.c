/* Keys in PEM files, and what to tell someone who names a file of another kind. */
#include <errno.h>
#include <fcntl.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <unistd.h>

#include "loader/base/file.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/signing/key.h"

#define BOM "\xef\xbb\xbf"
#define BEGIN "-----BEGIN "
#define END "-----END "
#define BEGIN_IN_BASE64 "LS0tLS1CRUdJTi" /* As CI systems and Kubernetes keep a secret. */

/* What stands between a BEGIN line and its END line. */
struct block {
    char *label;
    char *headers;
    unsigned char *der;
    long size;
};

struct blocks {
    struct block *items;
    size_t count;
};

static void blocks_clear(struct blocks *blocks)
{
    for (size_t i = 0; i < blocks->count; i++) {
        OPENSSL_free(blocks->items[i].label);
        OPENSSL_free(blocks->items[i].headers);
        OPENSSL_clear_free(blocks->items[i].der, (size_t)blocks->items[i].size);
    }
    free(blocks->items);
}

/* A file's lines as OpenSSL needs them. */
struct tidied {
    BIO *stream;
    size_t begins, ends;
    bool has_joined_lines;
};

/*
 * OpenSSL takes an indented key, as one copied from YAML is, for a comment. So it does one after a
 * byte-order mark, which files that were joined have in the middle.
 */
static void add_line(struct tidied *tidied, const char *untrimmed)
{
    char *line = cld_copy_trimmed(untrimmed + (cld_starts_with(untrimmed, BOM) ? strlen(BOM) : 0));
    if (!line)
        return;
    bool is_begin = cld_starts_with(line, BEGIN);
    tidied->begins += is_begin;
    tidied->ends += cld_starts_with(line, END);
    tidied->has_joined_lines |= is_begin && strstr(line, END);
    /* The one empty line that belongs in a block follows the headers of an encrypted key. */
    BIO_printf(tidied->stream, "%s\n%s", line, cld_starts_with(line, "DEK-Info:") ? "\n" : "");
    free(line);
}

static struct tidied tidy(const char *text)
{
    struct tidied tidied = {.stream = cld_must(BIO_new(BIO_s_mem()))};
    BIO_set_mem_eof_return(tidied.stream, 0);
    char *copy = cld_copy_text(text), *rest = copy;
    for (const char *line; (line = strsep(&rest, "\r\n"));)
        add_line(&tidied, line);
    free(copy);
    return tidied;
}

/* The caller clears `out`, whatever the result. */
static cld_status read_blocks(struct blocks *out, const char *text, cld_error *err)
{
    struct tidied tidied = tidy(text);
    ERR_clear_error();
    for (struct block next;
         PEM_read_bio(tidied.stream, &next.label, &next.headers, &next.der, &next.size);)
        *CLD_PUSH(out->items, out->count) = next;
    bool is_at_end = ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
    ERR_clear_error();
    BIO_free(tidied.stream);
    if (tidied.has_joined_lines)
        return cld_fail(err, CLD_INVALID, "a PEM block has lost its line ends; copy the key again");
    if (!is_at_end)
        return cld_fail(err, CLD_INVALID,
                        "PEM block %zu is damaged or cut short; copy the key again",
                        out->count + 1);
    /* OpenSSL would pass over such a key in silence. */
    if (tidied.begins != out->count || tidied.ends != out->count)
        return cld_fail(err, CLD_INVALID,
                        "a PEM block lacks its BEGIN line or its END line; copy the key again");
    return CLD_OK;
}

static bool is_private(const struct block *block)
{
    return cld_ends_with(block->label, "PRIVATE KEY");
}

static cld_status fail_without_key(const char *text, const char *wanted, cld_error *err)
{
    if (cld_starts_with(text, BEGIN_IN_BASE64))
        return cld_fail(err, CLD_INVALID, "it is a PEM file in base64; decode it with base64 -d");
    if (strstr(text, "ssh-") || strstr(text, "ecdsa-sha2-") || strstr(text, "SSH2 PUBLIC KEY"))
        return cld_fail(err, CLD_INVALID,
                        "it is a public key in OpenSSH's format, and a %s in PEM is needed",
                        wanted);
    return cld_fail(err, CLD_INVALID, "it holds no %s in PEM; classd key FILE makes a pair",
                    wanted);
}

static cld_status decode_private(cld_key **out, const struct block *block, cld_error *err)
{
    if (strcmp(block->label, PEM_STRING_PKCS8) == 0 || strstr(block->headers, "ENCRYPTED"))
        return cld_fail(err, CLD_INVALID,
                        "the key is encrypted, and classd asks for no passphrase; in bash, give "
                        "it as <(openssl pkey -in FILE)");
    if (cld_starts_with(block->label, "OPENSSH"))
        return cld_fail(err, CLD_INVALID,
                        "the key is in OpenSSH's format; make one with classd key FILE");
    return cld_key_decode_private(out, block->der, (size_t)block->size, err);
}

/* Whatever stands beside it is left alone, such as its curve's parameters or its certificate. */
static cld_status find_private(cld_key **out, const struct blocks *blocks, const char *text,
                               cld_error *err)
{
    const struct block *found = NULL;
    for (size_t i = 0; i < blocks->count; i++) {
        if (!is_private(&blocks->items[i]))
            continue;
        if (found)
            return cld_fail(err, CLD_INVALID, "it holds several private keys; keep one in a file");
        found = &blocks->items[i];
    }
    if (found)
        return decode_private(out, found, err);
    const char *label = blocks->count ? blocks->items[0].label : "";
    if (cld_ends_with(label, "PUBLIC KEY") || strcmp(label, PEM_STRING_X509) == 0)
        return cld_fail(err, CLD_INVALID, "it holds a %s, and signing needs the private key",
                        strcmp(label, PEM_STRING_X509) == 0 ? "certificate" : "public key");
    return fail_without_key(text, "private key", err);
}

cld_status cld_key_parse_private(cld_key **out, const char *text, cld_error *err)
{
    struct blocks blocks = {0};
    cld_status status = read_blocks(&blocks, text, err);
    if (status == CLD_OK)
        status = find_private(out, &blocks, text, err);
    blocks_clear(&blocks);
    return status;
}

/* A key that cannot be used is refused: whoever put it there takes it to be trusted. */
static cld_status add_public(cld_keyring *ring, const struct block *block, cld_error *err)
{
    if (strcmp(block->label, PEM_STRING_ECPARAMETERS) == 0)
        return CLD_OK;
    if (is_private(block))
        return cld_fail(err, CLD_INVALID,
                        "it holds a private key, which only the signer should have; the public "
                        "one is printed by: openssl pkey -pubout -in FILE");
    if (strcmp(block->label, PEM_STRING_X509) == 0)
        return cld_fail(err, CLD_INVALID,
                        "it holds a certificate, not a public key; that is printed by: openssl "
                        "x509 -pubkey -noout -in FILE");
    if (strcmp(block->label, PEM_STRING_RSA_PUBLIC) == 0)
        return cld_fail(err, CLD_INVALID,
                        "it holds an RSA key in the older form; convert it with: openssl rsa "
                        "-RSAPublicKey_in -pubout -in FILE");
    if (strcmp(block->label, PEM_STRING_PUBLIC) != 0)
        return cld_fail(err, CLD_INVALID, "it holds a PEM block that is not a PUBLIC KEY");
    cld_key *key = NULL;
    CLD_TRY(cld_key_decode_public(&key, block->der, (size_t)block->size, err));
    cld_keyring_adopt(ring, key);
    return CLD_OK;
}

cld_status cld_keyring_add_pem(cld_keyring *ring, const char *text, cld_error *err)
{
    struct blocks blocks = {0};
    cld_keyring found = {0};
    cld_status status = read_blocks(&blocks, text, err);
    for (size_t i = 0; status == CLD_OK && i < blocks.count; i++) {
        status = add_public(&found, &blocks.items[i], err);
        if (status != CLD_OK && blocks.count > 1)
            status = cld_fail_in(err, "PEM block %zu", i + 1);
    }
    if (status == CLD_OK && !found.count)
        status = fail_without_key(text, "public key", err);
    for (size_t i = 0; status == CLD_OK && i < found.count; i++) {
        cld_keyring_adopt(ring, found.keys[i]);
        found.keys[i] = NULL;
    }
    cld_keyring_clear(&found);
    blocks_clear(&blocks);
    return status;
}

static cld_status read_text(cld_bytes **out, const char *path, cld_error *err)
{
    /* A message names the file, and this "name" may be a secret. */
    if (strstr(path, BEGIN) || strstr(path, BEGIN_IN_BASE64) || strchr(path, '\n'))
        return cld_fail(err, CLD_INVALID, "give the name of a key's file, not the key itself");
    cld_status status = cld_file_read_text(out, path, err);
    if (status == CLD_INVALID)
        return cld_fail(err, CLD_INVALID,
                        "%s is not UTF-8 text, as PEM is; save it as UTF-8, or convert a key in "
                        "DER with openssl pkey -inform DER",
                        path);
    return status;
}

cld_status cld_key_read_private(cld_key **out, const char *path, cld_error *err)
{
    cld_bytes *text = NULL;
    CLD_TRY(read_text(&text, path, err));
    cld_status status = cld_key_parse_private(out, text->data, err);
    cld_bytes_release(&text);
    return status == CLD_OK ? CLD_OK : cld_fail_in(err, "%s", path);
}

cld_status cld_keyring_add_file(cld_keyring *ring, const char *path, cld_error *err)
{
    cld_bytes *text = NULL;
    CLD_TRY(read_text(&text, path, err));
    cld_status status = cld_keyring_add_pem(ring, text->data, err);
    cld_bytes_release(&text);
    return status == CLD_OK ? CLD_OK : cld_fail_in(err, "%s", path);
}

cld_status cld_key_write_private(const cld_key *key, const char *path, cld_error *err)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0 && errno == EEXIST)
        return cld_fail(err, CLD_CONFLICT,
                        "%s exists, and a key is never replaced; its public key is printed by: "
                        "openssl pkey -pubout -in %s",
                        path, path);
    if (fd < 0)
        return cld_fail_errno(err, "cannot create %s", path);

    char *pem = cld_key_private_pem(key);
    cld_status status = cld_file_write_all(fd, pem, strlen(pem), err);
    if (status == CLD_OK && fsync(fd) != 0)
        status = cld_fail_errno(err, "cannot sync");
    free(pem);
    close(fd);
    if (status == CLD_OK)
        return CLD_OK;
    unlink(path);
    return cld_fail_in(err, "%s", path);
}
