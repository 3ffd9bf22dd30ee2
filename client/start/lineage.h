/* The part of a description that starts one loader: it and its ancestors, without any JDK. */
#ifndef CLIENT_START_LINEAGE_H
#define CLIENT_START_LINEAGE_H

#include "client/fetch/version.h"
#include "loader/store/description.h"

/* The result is settled, so parents come first. Any other loader in it is empty. */
cld_status lineage_parse(cld_description *out, const struct version *version, const char *loader,
                         cld_error *err);

#endif
