/* The table of routes, and their handlers by file. docs/http.md describes each. */
#ifndef SERVER_ROUTES_ROUTES_H
#define SERVER_ROUTES_ROUTES_H

#include "loader/check/check.h"
#include "loader/model/resolve.h"
#include "server/http/reply.h"

extern const struct route routes[];

/* class_view.c */
void get_resource(struct request *request);
void get_class(struct request *request);

/* The query for `name` under the request's ";own", ";java=N" and user agent. */
cld_query query_of(const struct request *request, const char *name);

/* jar_view.c */
void get_jar_view(struct request *request);

/* sources.c */
void get_source(struct request *request);
void get_description(struct request *request);

/* launcher.c */
void get_launcher(struct request *request);
void get_pack(struct request *request);

/* namespaces.c */
void list_namespaces(struct request *request);
void get_namespace(struct request *request);
void get_loader(struct request *request);

/* explain.c */
void get_explanation(struct request *request);

/* analysis.c */
void get_check(struct request *request);
void get_diff(struct request *request);
void get_class_details(struct request *request);

/* From the query. The caller clears `ignore`. Replies and returns false if it is malformed. */
bool read_check_options(cld_check_options *out, struct request *request);

/* browsing.c */
void get_search(struct request *request);
void get_directory(struct request *request);
void get_loaded(struct request *request);
void get_activity(struct request *request);

/* console.c */
void get_console(struct request *request);
void get_openapi(struct request *request);
void get_session(struct request *request);

/* publish.c */
void put_namespace(struct request *request);
void patch_loader(struct request *request);
void delete_loader(struct request *request);
void delete_source(struct request *request);

/* uploads.c */
void put_blob(struct request *request);
void put_source(struct request *request);

/* versions.c */
void get_history(struct request *request);
void post_rollback(struct request *request);
void put_pin(struct request *request);
void delete_pin(struct request *request);

/* maintenance.c */
void post_gc(struct request *request);
void post_verify(struct request *request);
void delete_namespace(struct request *request);

/* metrics.c */
void get_metrics(struct request *request);

/* probes.c */
void get_probe(struct request *request);

#endif
