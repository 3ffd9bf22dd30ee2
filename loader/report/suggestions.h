/* What someone whose name was not found probably meant. */
#ifndef CLD_REPORT_SUGGESTIONS_H
#define CLD_REPORT_SUGGESTIONS_H

#include "loader/model/resolve.h"

/* A short JSON list, the likeliest first. The arguments are those of cld_explain. */
json_t *cld_suggest_names(const cld_loader *loader, const cld_query *query, const char *class_name);

#endif
