#include "server/routes/routes.h"

#define NS "/api/v1/namespaces/{ns}"
#define LOADER NS "/loaders/{loader}"
#define SNAPSHOT NS "/snapshots/{sha256}"
#define ARCHIVES SNAPSHOT "/archives"
#define PAGED "offset limit"
#define SIGNED "key signature"
#define PUBLISHED "check java ignore message " SIGNED

/* clang-format off */
#define READ(pattern, handler, role, kind, subject, meter, arguments) \
    {"GET", pattern, handler, NULL, role, kind, subject, meter, arguments, false}

/* A write that may create its namespace is OF_NOTHING. */
#define WRITE(method, pattern, handler, kind, subject, arguments) \
    {method, pattern, NULL, handler, ROLE_PUBLISHER, kind, subject, METER_WRITE, arguments, false}

/* A write to one ref: the pin after "@", or else the current one. */
#define MOVE(method, pattern, handler, kind, subject, arguments) \
    {method, pattern, NULL, handler, ROLE_PUBLISHER, kind, subject, METER_WRITE, arguments, true}

/* The first match wins, and the class view has nearly all the traffic. */
const struct route routes[] = {
    READ("/ns/{ns}/{loader}/{name...}",     get_resource,      ROLE_READER, ROUTE_QUICK,  OF_SNAPSHOT,  METER_CLASS,    ""),
    READ("/ns/{ns}/_jars/{sha256}/{file}",  get_blob,          ROLE_READER, ROUTE_QUICK,  OF_NAMESPACE, METER_SOURCE,   ""),
    READ("/ns/{ns}/_blobs/{sha256}",        get_blob,          ROLE_READER, ROUTE_QUICK,  OF_NAMESPACE, METER_SOURCE,   ""),
    READ("/ns/{ns}/_patches/{base}/{sha256}", get_patch,       ROLE_READER, ROUTE_QUICK,  OF_NAMESPACE, METER_PATCH,    ""),
    READ("/ns/{ns}/{loader}.jar",           get_jar_view,      ROLE_READER, ROUTE_QUICK,  OF_START,     METER_JAR_VIEW, ""),
    READ("/ns/{ns}/{loader}",               get_jar_view,      ROLE_READER, ROUTE_QUICK,  OF_START,     METER_JAR_VIEW, ""),
    READ("/ns/{ns}/_snapshot",              get_description,   ROLE_READER, ROUTE_QUICK,  OF_START,     METER_SNAPSHOT, ""),
    READ("/ns/{ns}/_signatures",            get_signatures,    ROLE_READER, ROUTE_QUICK,  OF_SNAPSHOT,  METER_SNAPSHOT, ""),
    READ("/ns/{ns}/_packs/{loader}",        get_pack,          ROLE_READER, ROUTE_QUICK,  OF_START,     METER_PACK,     ""),

    READ("/api/v1/namespaces",              list_namespaces,   ROLE_LISTER, ROUTE_QUICK,  OF_NOTHING,   METER_API,      ""),
    READ("/api/v1/session",                 get_session,       ROLE_LISTER, ROUTE_QUICK,  OF_NOTHING,   METER_API,      ""),
    READ("/api/v1/find",                    get_whereabouts,   ROLE_LISTER, ROUTE_REPORT, OF_NOTHING,   METER_API,      "q older after"),
    READ(NS,                                get_namespace,     ROLE_READER, ROUTE_FRESH,  OF_SNAPSHOT,  METER_API,      ""),
    READ(NS "/history",                     get_history,       ROLE_READER, ROUTE_FRESH,  OF_NAMESPACE, METER_API,      "all " PAGED),
    READ(SNAPSHOT,                          get_snapshot,      ROLE_READER, ROUTE_SLOW,   OF_NAMESPACE, METER_API,      ""),
    READ(NS "/fleet",                       get_fleet,         ROLE_READER, ROUTE_SLOW,   OF_NAMESPACE, METER_API,      PAGED),
    READ(LOADER,                            get_loader,        ROLE_READER, ROUTE_SLOW,   OF_SNAPSHOT,  METER_API,      ""),
    READ(LOADER "/classes/{class}",         get_class,         ROLE_READER, ROUTE_QUICK,  OF_SNAPSHOT,  METER_API,      ""),
    READ(LOADER "/explain",                 get_explanation,   ROLE_READER, ROUTE_SLOW,   OF_SNAPSHOT,  METER_API,      "name resource q"),
    READ(LOADER "/classes/{class}/details", get_class_details, ROLE_READER, ROUTE_SLOW,   OF_SNAPSHOT,  METER_API,      ""),
    READ(NS "/check",                       get_check,         ROLE_READER, ROUTE_REPORT, OF_SNAPSHOT,  METER_API,      "main java ignore"),
    READ(LOADER "/check",                   get_check,         ROLE_READER, ROUTE_REPORT, OF_SNAPSHOT,  METER_API,      "main java ignore"),
    READ(NS "/diff",                        get_diff,          ROLE_READER, ROUTE_REPORT, OF_SNAPSHOT,  METER_API,      "from main java ignore"),
    READ(LOADER "/diff",                    get_diff,          ROLE_READER, ROUTE_REPORT, OF_SNAPSHOT,  METER_API,      "from main java ignore"),
    READ(NS "/sbom",                        get_sbom,          ROLE_READER, ROUTE_REPORT, OF_SNAPSHOT,  METER_API,      ""),
    READ(LOADER "/sbom",                    get_sbom,          ROLE_READER, ROUTE_REPORT, OF_SNAPSHOT,  METER_API,      ""),
    READ(NS "/find",                        get_whereabouts,   ROLE_READER, ROUTE_REPORT, OF_NAMESPACE, METER_API,      "q older"),
    READ(NS "/search",                      get_search,        ROLE_READER, ROUTE_SLOW,   OF_SNAPSHOT,  METER_API,      "q " PAGED),
    READ(LOADER "/search",                  get_search,        ROLE_READER, ROUTE_SLOW,   OF_SNAPSHOT,  METER_API,      "q " PAGED),
    READ(NS "/browse",                      get_directory,     ROLE_READER, ROUTE_SLOW,   OF_SNAPSHOT,  METER_API,      "path " PAGED),
    READ(LOADER "/browse",                  get_directory,     ROLE_READER, ROUTE_SLOW,   OF_SNAPSHOT,  METER_API,      "path " PAGED),
    READ(LOADER "/loaded",                  get_loaded,        ROLE_READER, ROUTE_SLOW,   OF_SNAPSHOT,  METER_API,      PAGED),
    READ(LOADER "/activity",                get_loader_activity, ROLE_READER, ROUTE_SLOW, OF_SNAPSHOT,  METER_API,      PAGED),
    READ(NS "/activity",                    get_activity,      ROLE_READER, ROUTE_SLOW,   OF_SNAPSHOT,  METER_API,      ""),

    MOVE("PUT",     NS,                       put_namespace,    ROUTE_JSON,   OF_NOTHING,   PUBLISHED),
    MOVE("PUT",     NS "/blobs/{sha256}",     put_blob,         ROUTE_UPLOAD, OF_NOTHING,   ""),
    MOVE("PATCH",   LOADER,                   patch_loader,     ROUTE_JSON,   OF_NOTHING,   PUBLISHED),
    MOVE("DELETE",  LOADER,                   delete_loader,    ROUTE_SLOW,   OF_NAMESPACE, PUBLISHED),
    MOVE("PUT",     LOADER "/sources/{file}", put_source,       ROUTE_UPLOAD, OF_NOTHING,   "replaces sha256 " PUBLISHED),
    MOVE("DELETE",  LOADER "/sources/{file}", delete_source,    ROUTE_SLOW,   OF_NAMESPACE, PUBLISHED),
    MOVE("POST",    NS "/promote",            post_promotion,   ROUTE_JSON,   OF_NOTHING,   "check java ignore message"),
    MOVE("POST",    NS "/rollback",           post_rollback,    ROUTE_JSON,   OF_NAMESPACE, "message"),
    WRITE("DELETE", NS,                       delete_namespace, ROUTE_SLOW,   OF_NAMESPACE, "purge message"),
    WRITE("PUT",    NS "/pins/{pin}",         put_pin,          ROUTE_JSON,   OF_NAMESPACE, "message"),
    WRITE("DELETE", NS "/pins/{pin}",         delete_pin,       ROUTE_SLOW,   OF_NAMESPACE, "message"),
    WRITE("PUT",    NS "/canary",             put_canary,       ROUTE_JSON,   OF_NAMESPACE, "message"),
    WRITE("PUT",    NS "/trust",              put_trust,        ROUTE_JSON,   OF_NAMESPACE, ""),
    WRITE("POST",   SNAPSHOT "/signatures",   post_signatures,  ROUTE_JSON,   OF_NAMESPACE, ""),
    WRITE("PUT",    ARCHIVES "/{archive}",    put_archive,      ROUTE_UPLOAD, OF_NAMESPACE, "digest " SIGNED),
    WRITE("DELETE", ARCHIVES,                 delete_archives,  ROUTE_SLOW,   OF_NAMESPACE, ""),
    WRITE("PUT",    NS "/retention",          put_retention,    ROUTE_JSON,   OF_NAMESPACE, "purge"),
    WRITE("POST",   NS "/gc",                 post_gc,          ROUTE_SWEEP,  OF_NAMESPACE, "dry_run"),
    WRITE("POST",   NS "/verify",             post_verify,      ROUTE_REPORT, OF_NAMESPACE, ""),

    READ("/launcher.jar",                   get_launcher,      ROLE_ANYONE, ROUTE_QUICK,  OF_NOTHING,   METER_OTHER,    ""),
    READ("/",                               get_console,       ROLE_ANYONE, ROUTE_QUICK,  OF_NOTHING,   METER_OTHER,    ""),
    READ("/console/{name...}",              get_console,       ROLE_ANYONE, ROUTE_QUICK,  OF_NOTHING,   METER_OTHER,    ""),
    READ("/api/v1/openapi.json",            get_openapi,       ROLE_ANYONE, ROUTE_QUICK,  OF_NOTHING,   METER_API,      ""),
    READ("/healthz",                        get_probe,         ROLE_ANYONE, ROUTE_QUICK,  OF_NOTHING,   METER_OTHER,    ""),
    READ("/readyz",                         get_probe,         ROLE_ANYONE, ROUTE_QUICK,  OF_NOTHING,   METER_OTHER,    ""),
    READ("/metrics",                        get_metrics,       ROLE_LISTER, ROUTE_QUICK,  OF_NOTHING,   METER_OTHER,    ""),
    {0},
};
/* clang-format on */
