/* The table of routes, and their handlers by file. www/openapi.json describes each. */
#ifndef SERVER_ROUTES_ROUTES_H
#define SERVER_ROUTES_ROUTES_H

#include "loader/check/check.h"
#include "loader/model/resolve.h"
#include "server/http/reply.h"

extern const struct route routes[];

/* class_view.c */
enum need get_resource(struct request *request);
enum need get_class(struct request *request);

/* The query for `name` under the request's ";own", ";java=N" and user agent. */
cld_query query_of(const struct request *request, const char *name);

/* jar_view.c */
enum need get_jar_view(struct request *request);

/* sources.c */
enum need get_blob(struct request *request);
enum need get_description(struct request *request);

/* patches.c */
enum need get_patch(struct request *request);

/* launcher.c */
enum need get_launcher(struct request *request);
enum need get_pack(struct request *request);

/* namespaces.c */
enum need list_namespaces(struct request *request);
enum need get_namespace(struct request *request);
enum need get_loader(struct request *request);

/* Whether it has a history that is the caller's to see: a deleted one's is only its publishers'. */
bool shows_history(struct request *request, struct namespace *ns);

/* explain.c */
enum need get_explanation(struct request *request);

/* analysis.c */
enum need get_check(struct request *request);
enum need get_diff(struct request *request);
enum need get_class_details(struct request *request);

/* Takes over the report, and gives its JSON. */
cld_bytes *take_report_text(json_t *report);

/* From the query. The caller clears `ignore`. Replies and returns false if it is malformed. */
bool read_check_options(cld_check_options *out, struct request *request);

/* inventory.c */
enum need get_sbom(struct request *request);
enum need get_whereabouts(struct request *request);

/* browsing.c */
enum need get_search(struct request *request);
enum need get_directory(struct request *request);
enum need get_loaded(struct request *request);

/* activity.c */
enum need get_activity(struct request *request);
enum need get_loader_activity(struct request *request);

/* console.c */
enum need get_console(struct request *request);
enum need get_openapi(struct request *request);
enum need get_session(struct request *request);

/* publish.c */
void put_namespace(struct request *request);
void patch_loader(struct request *request);
void delete_loader(struct request *request);
void delete_source(struct request *request);
void post_promotion(struct request *request);

/* uploads.c */
void put_blob(struct request *request);
void put_source(struct request *request);

/* archives.c */
void put_archive(struct request *request);
void delete_archives(struct request *request);

/* Replies and returns false unless the upload can be one. */
bool upload_is_archive(struct request *request);

json_t *archives_to_json(struct namespace *ns, const cld_digest *id);

/* Adds the header that lists those of the request's snapshot, if it has any. */
void reply_archives(struct request *request);

/* versions.c */
enum need get_history(struct request *request);
enum need get_snapshot(struct request *request);
void post_rollback(struct request *request);
void put_pin(struct request *request);
void delete_pin(struct request *request);
void put_canary(struct request *request);

/* signatures.c */
enum need get_signatures(struct request *request);
void post_signatures(struct request *request);
void put_trust(struct request *request);

/* The ids of the keys that have signed the snapshot or, unless that is NULL, the archive. */
json_t *signers_to_json(struct namespace *ns, const cld_digest *id, const char *archive);

/* fleet.c */
enum need get_fleet(struct request *request);

/* Notes that the request's instance, if it names one, starts the request's snapshot. */
void note_start(struct request *request);

/* maintenance.c */
void put_retention(struct request *request);
void post_gc(struct request *request);
void post_verify(struct request *request);
void delete_namespace(struct request *request);

/* metrics.c */
enum need get_metrics(struct request *request);

/* probes.c */
enum need get_probe(struct request *request);

#endif
