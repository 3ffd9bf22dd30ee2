/*
 * Replies that are built once and sent many times, since adding headers is much of what a warm
 * request costs. Nothing can be added to one, so dispatch.c says which requests may have one.
 */
#ifndef SERVER_HTTP_PREBUILT_H
#define SERVER_HTTP_PREBUILT_H

#include "loader/model/resolve.h"
#include "server/http/request.h"

/* What one event loop keeps. Starts zeroed. */
struct prebuilts {
    cld_derived *miss;
    time_t miss_date;
    unsigned offers;
};

void prebuilts_clear(struct prebuilts *prebuilts);

/* As reply_miss, but no header may follow. */
void prebuilt_miss(struct request *request);

/* Replies and returns true if the cache has the whole answer to this request. */
bool prebuilt_send(struct request *request, const cld_hit *hit);

/* Offers the request's reply, which must be complete and the entry's bytes, to the cache. */
void prebuilt_keep(struct request *request, const cld_hit *hit);

#endif
