/*
 * The threads that work unasked. One reloads and watches files, one collects garbage, and one
 * samples traffic and closes what is idle, so that none of these waits for another.
 */
#ifndef SERVER_SERVICE_BACKGROUND_H
#define SERVER_SERVICE_BACKGROUND_H

#include "server/service/reload.h"

struct background *background_start(struct reloader *reloader);

/* Requests made during a reload lead to one more. */
void background_request_reload(struct background *background);

void background_stop(struct background *background);

#endif
