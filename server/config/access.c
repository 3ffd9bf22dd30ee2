#include "server/config/access.h"

#include <ctype.h>
#include <string.h>

#include "loader/base/memory.h"
#include "loader/base/text.h"

static cld_status read_namespaces(cld_list *out, const json_t *json, const char *key,
                                  cld_error *err)
{
    CLD_TRY(cld_json_read_list(out, json, key, err));
    for (size_t i = 0; i < out->count; i++)
        if (strcmp(out->items[i], EVERY_NAMESPACE) != 0 &&
            cld_check_label(out->items[i], "namespace", err) != CLD_OK)
            return cld_fail_in(err, "%s", key);
    cld_list_sort_unique(out);
    return CLD_OK;
}

static const struct token *find_token(const struct rules *rules, const cld_digest *hash)
{
    /* Comparing hashes, not tokens, leaves the timing of a comparison nothing to give away. */
    for (size_t i = 0; i < rules->token_count; i++)
        if (cld_digest_equal(&rules->tokens[i].hash, hash))
            return &rules->tokens[i];
    return NULL;
}

/* No message repeats a value: one that is wrong may be the token itself. */
static cld_status read_token(struct rules *rules, json_t *json, cld_error *err)
{
    static const char *const keys[] = {"name", "sha256", "read", "publish", NULL};
    const char *name = NULL, *written = "";
    CLD_TRY(cld_json_expect_keys(json, keys, err));
    CLD_TRY(cld_json_read_text(&name, json, "name", err));
    CLD_TRY(cld_json_read_text(&written, json, "sha256", err));

    char lowercase[CLD_DIGEST_LENGTH + 2] = "";
    for (size_t i = 0; written[i] && i <= CLD_DIGEST_LENGTH; i++)
        lowercase[i] = (char)tolower((unsigned char)written[i]);
    cld_digest hash;
    if (!cld_digest_parse(&hash, lowercase))
        return cld_fail(err, CLD_INVALID,
                        "\"sha256\" must be the token's hash, 64 hex digits, and not the token; "
                        "classd token prints the whole entry");
    if (find_token(rules, &hash))
        return cld_fail(err, CLD_INVALID, "this token is listed twice; join the two entries");
    if (name && cld_check_label(name, "token", err) != CLD_OK)
        return cld_fail(err, CLD_INVALID, "\"name\" takes up to %d letters, digits, _ and -",
                        CLD_MAX_LABEL_LENGTH);

    struct token *token = CLD_PUSH(rules->tokens, rules->token_count);
    token->name = name ? cld_copy_text(name) : cld_format("token-%.8s", hash.hex);
    token->hash = hash;
    CLD_TRY(read_namespaces(&token->read, json, "read", err));
    CLD_TRY(read_namespaces(&token->publish, json, "publish", err));
    if (token->read.count + token->publish.count == 0)
        return cld_fail(err, CLD_INVALID,
                        "grants nothing; add \"read\" or \"publish\", like \"read\": [\"shop\"]");
    return CLD_OK;
}

static void add_admin_token(struct rules *rules)
{
    char *secret = cld_copy_trimmed(getenv("CLASSD_ADMIN_TOKEN"));
    if (!secret)
        return;
    struct token *token = CLD_PUSH(rules->tokens, rules->token_count);
    token->name = cld_copy_text("admin");
    token->hash = cld_digest_of(secret, strlen(secret));
    cld_list_add(&token->publish, EVERY_NAMESPACE);
    free(secret);
}

static bool has_key(const json_t *json, const char *key)
{
    return json_object_get(json, key) && !json_is_null(json_object_get(json, key));
}

cld_status rules_read(struct rules *rules, const json_t *json, bool is_public, cld_error *err)
{
    add_admin_token(rules);
    json_t *tokens = json_object_get(json, "tokens"), *token;
    if (has_key(json, "tokens") && !json_is_array(tokens))
        return cld_fail(err, CLD_INVALID,
                        "\"tokens\" must be a list of the entries that classd token prints");
    size_t i;
    json_array_foreach (tokens, i, token)
        if (read_token(rules, token, err) != CLD_OK)
            return cld_fail_in(err, "tokens[%zu]", i);
    if (is_public)
        cld_list_add(&rules->anonymous_read, EVERY_NAMESPACE);
    rules->has_tokens_key = has_key(json, "tokens");
    rules->has_anonymous_key = has_key(json, "anonymous_read");
    rules->is_decided = is_public || rules->has_tokens_key || rules->has_anonymous_key;
    return read_namespaces(&rules->anonymous_read, json, "anonymous_read", err);
}

cld_status rules_decide(struct rules *rules, bool is_loopback, cld_error *err)
{
    if (!rules->is_decided && !is_loopback)
        return cld_fail(err, CLD_INVALID,
                        "the address is not loopback, so say who may read the jars: put \"tokens\" "
                        "or \"anonymous_read\" in the configuration, or pass --public for anyone");
    rules->trusts_loopback = !rules->is_decided;
    return CLD_OK;
}

void rules_clear(struct rules *rules)
{
    for (size_t i = 0; i < rules->token_count; i++) {
        free(rules->tokens[i].name);
        cld_list_clear(&rules->tokens[i].read);
        cld_list_clear(&rules->tokens[i].publish);
    }
    free(rules->tokens);
    cld_list_clear(&rules->anonymous_read);
    *rules = (struct rules){0};
}

static bool covers(const cld_list *namespaces, const char *ns)
{
    return cld_sorted_list_contains(namespaces, EVERY_NAMESPACE) ||
           cld_sorted_list_contains(namespaces, ns);
}

void access_init(struct access *access)
{
    *access = (struct access){.edition = 1};
    pthread_rwlock_init(&access->lock, NULL);
}

void access_set(struct access *access, struct rules *rules)
{
    pthread_rwlock_wrlock(&access->lock);
    struct rules previous = access->rules;
    access->rules = *rules;
    access->anyone_reads_all = covers(&rules->anonymous_read, EVERY_NAMESPACE);
    access->trusts_loopback = rules->trusts_loopback;
    access->edition++;
    pthread_rwlock_unlock(&access->lock);
    *rules = (struct rules){0};
    rules_clear(&previous);
}

bool access_would_lose_key(struct access *access, const struct rules *rules)
{
    pthread_rwlock_rdlock(&access->lock);
    bool loses = (access->rules.has_tokens_key && !rules->has_tokens_key) ||
                 (access->rules.has_anonymous_key && !rules->has_anonymous_key);
    pthread_rwlock_unlock(&access->lock);
    return loses;
}

bool access_has_tokens(struct access *access)
{
    pthread_rwlock_rdlock(&access->lock);
    bool has_tokens = access->rules.token_count > 0;
    pthread_rwlock_unlock(&access->lock);
    return has_tokens;
}

bool access_is_open(struct access *access, const char *ns)
{
    if (access->anyone_reads_all)
        return true;
    pthread_rwlock_rdlock(&access->lock);
    bool open = covers(&access->rules.anonymous_read, ns);
    pthread_rwlock_unlock(&access->lock);
    return open;
}

struct rights access_rights(struct access *access, const cld_digest *token_hash, const char *ns)
{
    struct rights rights = {0};
    pthread_rwlock_rdlock(&access->lock);
    const struct token *token = find_token(&access->rules, token_hash);
    if (token) {
        rights.is_known = true;
        rights.can_publish = covers(&token->publish, ns);
        rights.can_read = rights.can_publish || covers(&token->read, ns);
        rights.publishes_anywhere = token->publish.count > 0;
        snprintf(rights.name, sizeof rights.name, "%s", token->name);
    }
    pthread_rwlock_unlock(&access->lock);
    return rights;
}

json_t *access_describe(struct access *access, const cld_digest *token_hash, bool is_trusted)
{
    pthread_rwlock_rdlock(&access->lock);
    const struct token *token = token_hash ? find_token(&access->rules, token_hash) : NULL;
    token = token ? token : &(struct token){0};
    json_t *report = json_pack("{s:s?, s:o, s:o, s:o}", "token", token->name, "read",
                               cld_json_from_list(&token->read), "publish",
                               cld_json_from_list(&token->publish), "anonymous_read",
                               is_trusted ? json_pack("[s]", EVERY_NAMESPACE)
                                          : cld_json_from_list(&access->rules.anonymous_read));
    pthread_rwlock_unlock(&access->lock);
    return report;
}
