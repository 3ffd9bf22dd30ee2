/* The thread that reloads, watches files, collects garbage, samples traffic and closes what is
 * idle. */
#ifndef SERVER_SERVICE_BACKGROUND_H
#define SERVER_SERVICE_BACKGROUND_H

#include "server/service/reload.h"

/* The reloader is the keeper's alone until it stops. */
struct keeper *keeper_start(struct reloader *reloader);

/* Requests made during a reload lead to one more. */
void keeper_request_reload(struct keeper *keeper);

void keeper_stop(struct keeper *keeper);

#endif
