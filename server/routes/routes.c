#include "server/routes/routes.h"

#define NAMESPACE "/api/v1/namespaces/{ns}"
#define LOADER NAMESPACE "/loaders/{loader}"

/* The first match wins, and the class view has nearly all the traffic. */
/* clang-format off */
const struct route routes[] = {
    {"GET", "/ns/{ns}/{loader}/{name...}",    ROUTE_QUICK,     get_resource},
    {"GET", "/ns/{ns}/_jars/{sha256}/{file}", ROUTE_QUICK,     get_source},
    {"GET", "/ns/{ns}/{loader}.jar",          ROUTE_QUICK,     get_jar_view},
    {"GET", "/ns/{ns}/{loader}",              ROUTE_QUICK,     get_jar_view},
    {"GET", "/ns/{ns}/_snapshot",             ROUTE_QUICK,     get_description},

    {"GET", "/api/v1/namespaces",             ROUTE_QUICK,     list_namespaces},
    {"GET", NAMESPACE,                        ROUTE_ON_WORKER, get_namespace},
    {"GET", LOADER,                           ROUTE_ON_WORKER, get_loader},
    {"GET", LOADER "/classes/{class}",        ROUTE_QUICK,     get_class},
    {"GET", LOADER "/explain",                ROUTE_ON_WORKER, get_explanation},

    {"GET", "/healthz",                       ROUTE_QUICK,     get_probe},
    {"GET", "/readyz",                        ROUTE_QUICK,     get_probe},
    {0},
};
/* clang-format on */
