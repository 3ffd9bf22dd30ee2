/* Who may read and publish where. Tokens are known only by their SHA-256. */
#ifndef SERVER_CONFIG_ACCESS_H
#define SERVER_CONFIG_ACCESS_H

#include <pthread.h>
#include <stdatomic.h>

#include "loader/base/digest.h"
#include "loader/base/json.h"
#include "loader/format/names.h"

/* As a namespace: all of them. */
#define EVERY_NAMESPACE "*"

struct token {
    char *name;
    cld_digest hash;
    cld_list read;
    cld_list publish; /* Implies read. */
};

/* What a configuration says. Zeroed, it grants nothing. */
struct rules {
    struct token *tokens;
    size_t token_count;
    cld_list anonymous_read;
    bool has_tokens_key;
    bool has_anonymous_key;
    bool is_decided;      /* False if nothing says who may read; the address then decides. */
    bool trusts_loopback; /* It has: a request that is plainly local may read everything. */
};

/* Reads "tokens", "anonymous_read" and CLASSD_ADMIN_TOKEN. `json` may be NULL. */
cld_status rules_read(struct rules *rules, const json_t *json, bool is_public, cld_error *err);

/* Lets undecided rules trust loopback, and refuses them on any other address. */
cld_status rules_decide(struct rules *rules, bool is_loopback, cld_error *err);
void rules_clear(struct rules *rules);

/* The rules in force. Thread-safe. */
struct access {
    atomic_uint edition;          /* Grows after each change, and is never 0. */
    atomic_bool anyone_reads_all; /* These two spare the common cases the lock. */
    atomic_bool trusts_loopback;
    pthread_rwlock_t lock; /* Guards rules. */
    struct rules rules;
};

/* What one caller may do in one namespace. */
struct rights {
    bool is_known; /* The token is one of ours. */
    bool can_read;
    bool can_publish;
    bool publishes_anywhere;
    char name[CLD_MAX_LABEL_LENGTH + 1];
};

void access_init(struct access *access);

/* Takes over the rules. */
void access_set(struct access *access, struct rules *rules);

/* Whether `rules` come from a file that lacks a key which those in force came from. */
bool access_would_lose_key(struct access *access, const struct rules *rules);

bool access_has_tokens(struct access *access);

/* To anyone, from anywhere. */
bool access_is_open(struct access *access, const char *ns);
struct rights access_rights(struct access *access, const cld_digest *token_hash, const char *ns);

/* The token's name and grants, and what its holder reads without it. `token_hash` may be NULL. */
json_t *access_describe(struct access *access, const cld_digest *token_hash, bool is_trusted);

#endif
