#include "server/routes/routes.h"

#define NS "/api/v1/namespaces/{ns}"
#define LOADER NS "/loaders/{loader}"
#define PAGED "offset limit"
#define CHECKED "check java ignore"

/* The first match wins, and the class view has nearly all the traffic. */
/* clang-format off */
const struct route routes[] = {
    {"GET",    "/ns/{ns}/{loader}/{name...}",     get_resource,      ROLE_READER,    ROUTE_QUICK,  ""},
    {"GET",    "/ns/{ns}/_jars/{sha256}/{file}",  get_source,        ROLE_READER,    ROUTE_QUICK,  ""},
    {"GET",    "/ns/{ns}/{loader}.jar",           get_jar_view,      ROLE_READER,    ROUTE_QUICK,  ""},
    {"GET",    "/ns/{ns}/{loader}",               get_jar_view,      ROLE_READER,    ROUTE_QUICK,  ""},
    {"GET",    "/ns/{ns}/_snapshot",              get_description,   ROLE_READER,    ROUTE_QUICK,  ""},
    {"GET",    "/ns/{ns}/_packs/{loader}",        get_pack,          ROLE_READER,    ROUTE_QUICK,  ""},

    {"GET",    "/api/v1/namespaces",              list_namespaces,   ROLE_LISTER,    ROUTE_QUICK,  ""},
    {"GET",    "/api/v1/session",                 get_session,       ROLE_LISTER,    ROUTE_QUICK,  ""},
    {"GET",    NS,                                get_namespace,     ROLE_READER,    ROUTE_SLOW,   ""},
    {"GET",    NS "/history",                     get_history,       ROLE_READER,    ROUTE_SLOW,   ""},
    {"GET",    LOADER,                            get_loader,        ROLE_READER,    ROUTE_SLOW,   ""},
    {"GET",    LOADER "/classes/{class}",         get_class,         ROLE_READER,    ROUTE_QUICK,  ""},
    {"GET",    LOADER "/explain",                 get_explanation,   ROLE_READER,    ROUTE_SLOW,   "name resource"},
    {"GET",    LOADER "/classes/{class}/details", get_class_details, ROLE_READER,    ROUTE_SLOW,   ""},
    {"GET",    NS "/check",                       get_check,         ROLE_READER,    ROUTE_REPORT, "main java ignore"},
    {"GET",    LOADER "/check",                   get_check,         ROLE_READER,    ROUTE_REPORT, "main java ignore"},
    {"GET",    NS "/diff",                        get_diff,          ROLE_READER,    ROUTE_REPORT, "from main java ignore"},
    {"GET",    LOADER "/diff",                    get_diff,          ROLE_READER,    ROUTE_REPORT, "from main java ignore"},
    {"GET",    NS "/search",                      get_search,        ROLE_READER,    ROUTE_SLOW,   "q " PAGED},
    {"GET",    LOADER "/search",                  get_search,        ROLE_READER,    ROUTE_SLOW,   "q " PAGED},
    {"GET",    NS "/browse",                      get_directory,     ROLE_READER,    ROUTE_SLOW,   "path " PAGED},
    {"GET",    LOADER "/browse",                  get_directory,     ROLE_READER,    ROUTE_SLOW,   "path " PAGED},
    {"GET",    LOADER "/loaded",                  get_loaded,        ROLE_READER,    ROUTE_SLOW,   PAGED},
    {"GET",    NS "/activity",                    get_activity,      ROLE_READER,    ROUTE_SLOW,   ""},

    {"PUT",    NS,                                put_namespace,     ROLE_PUBLISHER, ROUTE_JSON,   CHECKED},
    {"DELETE", NS,                                delete_namespace,  ROLE_PUBLISHER, ROUTE_SLOW,   ""},
    {"PUT",    NS "/blobs/{sha256}",              put_blob,          ROLE_PUBLISHER, ROUTE_UPLOAD, ""},
    {"PATCH",  LOADER,                            patch_loader,      ROLE_PUBLISHER, ROUTE_JSON,   CHECKED},
    {"DELETE", LOADER,                            delete_loader,     ROLE_PUBLISHER, ROUTE_SLOW,   CHECKED},
    {"PUT",    LOADER "/sources/{file}",          put_source,        ROLE_PUBLISHER, ROUTE_UPLOAD, "replaces sha256 " CHECKED},
    {"DELETE", LOADER "/sources/{file}",          delete_source,     ROLE_PUBLISHER, ROUTE_SLOW,   CHECKED},
    {"POST",   NS "/rollback",                    post_rollback,     ROLE_PUBLISHER, ROUTE_JSON,   ""},
    {"PUT",    NS "/pins/{pin}",                  put_pin,           ROLE_PUBLISHER, ROUTE_JSON,   ""},
    {"DELETE", NS "/pins/{pin}",                  delete_pin,        ROLE_PUBLISHER, ROUTE_SLOW,   ""},
    {"POST",   NS "/gc",                          post_gc,           ROLE_PUBLISHER, ROUTE_SLOW,   "dry_run"},
    {"POST",   NS "/verify",                      post_verify,       ROLE_PUBLISHER, ROUTE_SLOW,   ""},

    {"GET",    "/launcher.jar",                   get_launcher,      ROLE_ANYONE,    ROUTE_QUICK,  ""},
    {"GET",    "/",                               get_console,       ROLE_ANYONE,    ROUTE_QUICK,  ""},
    {"GET",    "/console/{name...}",              get_console,       ROLE_ANYONE,    ROUTE_QUICK,  ""},
    {"GET",    "/api/v1/openapi.json",            get_openapi,       ROLE_ANYONE,    ROUTE_QUICK,  ""},
    {"GET",    "/healthz",                        get_probe,         ROLE_ANYONE,    ROUTE_QUICK,  ""},
    {"GET",    "/readyz",                         get_probe,         ROLE_ANYONE,    ROUTE_QUICK,  ""},
    {0},
};
/* clang-format on */
