/* What check, diff and publish --check share: their options, and how findings are printed. */
#ifndef CLI_FINDINGS_H
#define CLI_FINDINGS_H

#include "loader/base/buffer.h"
#include "loader/check/check.h"

struct check_arguments {
    const char *main_class;
    const char *java;
    cld_list ignore; /* Each may hold several patterns, with commas between. */
};

/* For a check made here. The caller frees both results with check_options_clear. */
cld_status check_options_read(cld_check_options *out, const struct check_arguments *arguments,
                              cld_error *err);
void check_options_clear(cld_check_options *options);

/* For a check made by a server: appends "&name=value" for each. */
void append_check_query(cld_buffer *path, const struct check_arguments *arguments);

/* Errors in full. Warnings too if `all`; else the first few, in brief. */
void print_findings(FILE *stream, const json_t *findings, bool all);

/* What to call the source that a part of a report names. */
const char *source_label_at(const json_t *place);

#endif
