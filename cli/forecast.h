/* The snapshot that a server will make of a publish, for what must be done to it beforehand. */
#ifndef CLI_FORECAST_H
#define CLI_FORECAST_H

#include "client/signer.h"
#include "loader/check/check.h"

/* A publish as the server will get it: `body` patches `loader`, or else is a whole description. */
struct proposal {
    const cld_snapshot *local;
    const char *loader;
    json_t *body;
};

/* A zeroed one may be cleared. */
struct forecast {
    const struct proposal *proposal;

    /* The rest is only for a patch. */
    struct release base; /* Without its description; zeroed for a new namespace. */
    bool is_new_ref;     /* The URL stands for nothing yet. A pin then starts from the current. */
    char revision[24];   /* The base's, as text. */
    cld_bytes *text;     /* Of the result, but with the base's digests of start-up packs. */
    bool has_jdk;        /* The result has its own, which a server without one can check against. */
};

/* The caller clears it in any case. */
cld_status forecast_open(struct forecast *out, struct remote *remote,
                         const struct proposal *proposal, cld_error *err);
void forecast_clear(struct forecast *forecast);

/* Lets the call succeed only on the same base. It borrows from the forecast. */
void forecast_set_condition(struct call *call, const struct forecast *forecast);

/* Builds the result here, and checks it. Errors go to stderr, and fail. */
cld_status forecast_check(const struct forecast *forecast, struct remote *remote,
                          const cld_check_options *options, cld_error *err);

/* Fails if the result keeps anything of a base that no trusted key has signed. */
cld_status forecast_sign(json_t **signature, const struct forecast *forecast, struct remote *remote,
                         const struct signer *signer, cld_error *err);

#endif
