/* How two snapshots, or two loaders' views, differ. */
#ifndef CLD_REPORT_DIFF_H
#define CLD_REPORT_DIFF_H

#include "loader/check/check.h"

typedef struct {
    const cld_snapshot *snapshot;
    const cld_loader
        *loader; /* With its ancestors. NULL, on both sides, for every loader by name. */
} cld_side;

/* `options` are for the checks of both sides, which give the findings that are new. */
cld_status cld_diff(json_t **report, cld_side before, cld_side after,
                    const cld_check_options *options, cld_error *err);

#endif
