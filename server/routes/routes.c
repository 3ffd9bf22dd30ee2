#include "server/routes/routes.h"

#define NS "/api/v1/namespaces/{ns}"
#define LOADER NS "/loaders/{loader}"
#define PAGED "offset limit"
#define CHECKED "check java ignore"

/* The first match wins, and the class view has nearly all the traffic. */
/* clang-format off */
const struct route routes[] = {
    {"GET",    "/ns/{ns}/{loader}/{name...}",     get_resource,      ROLE_READER,    ROUTE_QUICK,  METER_CLASS,    ""},
    {"GET",    "/ns/{ns}/_jars/{sha256}/{file}",  get_source,        ROLE_READER,    ROUTE_QUICK,  METER_SOURCE,   ""},
    {"GET",    "/ns/{ns}/{loader}.jar",           get_jar_view,      ROLE_READER,    ROUTE_QUICK,  METER_JAR_VIEW, ""},
    {"GET",    "/ns/{ns}/{loader}",               get_jar_view,      ROLE_READER,    ROUTE_QUICK,  METER_JAR_VIEW, ""},
    {"GET",    "/ns/{ns}/_snapshot",              get_description,   ROLE_READER,    ROUTE_QUICK,  METER_SNAPSHOT, ""},
    {"GET",    "/ns/{ns}/_packs/{loader}",        get_pack,          ROLE_READER,    ROUTE_QUICK,  METER_PACK,     ""},

    {"GET",    "/api/v1/namespaces",              list_namespaces,   ROLE_LISTER,    ROUTE_QUICK,  METER_API,      ""},
    {"GET",    "/api/v1/session",                 get_session,       ROLE_LISTER,    ROUTE_QUICK,  METER_API,      ""},
    {"GET",    NS,                                get_namespace,     ROLE_READER,    ROUTE_SLOW,   METER_API,      ""},
    {"GET",    NS "/history",                     get_history,       ROLE_READER,    ROUTE_SLOW,   METER_API,      ""},
    {"GET",    LOADER,                            get_loader,        ROLE_READER,    ROUTE_SLOW,   METER_API,      ""},
    {"GET",    LOADER "/classes/{class}",         get_class,         ROLE_READER,    ROUTE_QUICK,  METER_API,      ""},
    {"GET",    LOADER "/explain",                 get_explanation,   ROLE_READER,    ROUTE_SLOW,   METER_API,      "name resource"},
    {"GET",    LOADER "/classes/{class}/details", get_class_details, ROLE_READER,    ROUTE_SLOW,   METER_API,      ""},
    {"GET",    NS "/check",                       get_check,         ROLE_READER,    ROUTE_REPORT, METER_API,      "main java ignore"},
    {"GET",    LOADER "/check",                   get_check,         ROLE_READER,    ROUTE_REPORT, METER_API,      "main java ignore"},
    {"GET",    NS "/diff",                        get_diff,          ROLE_READER,    ROUTE_REPORT, METER_API,      "from main java ignore"},
    {"GET",    LOADER "/diff",                    get_diff,          ROLE_READER,    ROUTE_REPORT, METER_API,      "from main java ignore"},
    {"GET",    NS "/search",                      get_search,        ROLE_READER,    ROUTE_SLOW,   METER_API,      "q " PAGED},
    {"GET",    LOADER "/search",                  get_search,        ROLE_READER,    ROUTE_SLOW,   METER_API,      "q " PAGED},
    {"GET",    NS "/browse",                      get_directory,     ROLE_READER,    ROUTE_SLOW,   METER_API,      "path " PAGED},
    {"GET",    LOADER "/browse",                  get_directory,     ROLE_READER,    ROUTE_SLOW,   METER_API,      "path " PAGED},
    {"GET",    LOADER "/loaded",                  get_loaded,        ROLE_READER,    ROUTE_SLOW,   METER_API,      PAGED},
    {"GET",    NS "/activity",                    get_activity,      ROLE_READER,    ROUTE_SLOW,   METER_API,      ""},

    {"PUT",    NS,                                put_namespace,     ROLE_PUBLISHER, ROUTE_JSON,   METER_WRITE,    CHECKED},
    {"DELETE", NS,                                delete_namespace,  ROLE_PUBLISHER, ROUTE_SLOW,   METER_WRITE,    ""},
    {"PUT",    NS "/blobs/{sha256}",              put_blob,          ROLE_PUBLISHER, ROUTE_UPLOAD, METER_WRITE,    ""},
    {"PATCH",  LOADER,                            patch_loader,      ROLE_PUBLISHER, ROUTE_JSON,   METER_WRITE,    CHECKED},
    {"DELETE", LOADER,                            delete_loader,     ROLE_PUBLISHER, ROUTE_SLOW,   METER_WRITE,    CHECKED},
    {"PUT",    LOADER "/sources/{file}",          put_source,        ROLE_PUBLISHER, ROUTE_UPLOAD, METER_WRITE,    "replaces sha256 " CHECKED},
    {"DELETE", LOADER "/sources/{file}",          delete_source,     ROLE_PUBLISHER, ROUTE_SLOW,   METER_WRITE,    CHECKED},
    {"POST",   NS "/rollback",                    post_rollback,     ROLE_PUBLISHER, ROUTE_JSON,   METER_WRITE,    ""},
    {"PUT",    NS "/pins/{pin}",                  put_pin,           ROLE_PUBLISHER, ROUTE_JSON,   METER_WRITE,    ""},
    {"DELETE", NS "/pins/{pin}",                  delete_pin,        ROLE_PUBLISHER, ROUTE_SLOW,   METER_WRITE,    ""},
    {"POST",   NS "/gc",                          post_gc,           ROLE_PUBLISHER, ROUTE_SLOW,   METER_WRITE,    "dry_run"},
    {"POST",   NS "/verify",                      post_verify,       ROLE_PUBLISHER, ROUTE_SLOW,   METER_WRITE,    ""},

    {"GET",    "/launcher.jar",                   get_launcher,      ROLE_ANYONE,    ROUTE_QUICK,  METER_OTHER,    ""},
    {"GET",    "/",                               get_console,       ROLE_ANYONE,    ROUTE_QUICK,  METER_OTHER,    ""},
    {"GET",    "/console/{name...}",              get_console,       ROLE_ANYONE,    ROUTE_QUICK,  METER_OTHER,    ""},
    {"GET",    "/api/v1/openapi.json",            get_openapi,       ROLE_ANYONE,    ROUTE_QUICK,  METER_API,      ""},
    {"GET",    "/healthz",                        get_probe,         ROLE_ANYONE,    ROUTE_QUICK,  METER_OTHER,    ""},
    {"GET",    "/readyz",                         get_probe,         ROLE_ANYONE,    ROUTE_QUICK,  METER_OTHER,    ""},
    {"GET",    "/metrics",                        get_metrics,       ROLE_LISTER,    ROUTE_QUICK,  METER_OTHER,    ""},
    {0},
};
/* clang-format on */
