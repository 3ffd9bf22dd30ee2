/* One JSON line for each request, when the server has an access log. */
#ifndef SERVER_HTTP_ACCESS_LOG_H
#define SERVER_HTTP_ACCESS_LOG_H

#include "server/http/request.h"

/* After routing. `path` is as it came. */
void access_log_begin(struct request *request, const char *method, const char *path);
void access_log_end(struct request *request, bool completed);

#endif
