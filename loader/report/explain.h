/* Why a name resolves as it does, as the JSON that the API and the command both report. */
#ifndef CLD_REPORT_EXPLAIN_H
#define CLD_REPORT_EXPLAIN_H

#include "loader/check/platform.h"
#include "loader/model/resolve.h"

/*
 * `class_name` is the binary name that the query's name was made from, or NULL for a resource.
 * A snapshot without a JDK gets `installed`, which may be NULL, in front of it.
 * Reads entries and may scan the whole snapshot, so it is work for a worker.
 */
json_t *cld_explain(const cld_loader *loader, const cld_query *query, const char *class_name,
                    const cld_platform *installed);

#endif
