#include "server/fleet/segment.h"

#include <inttypes.h>

#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/format/instance.h"
#include "loader/format/names.h"

#define MAGIC "classd-fleet\t"
#define FORMAT "1"

enum {
    TIME_DIGITS = 20,
    NAMESPACE_FIELDS = 4,
    START_FIELDS = 7,
};

void segment_add_namespace(struct segment *segment, const char *ns, struct cutoffs cutoffs)
{
    if (segment->text.size == 0)
        cld_buffer_append_text(&segment->text, MAGIC FORMAT "\n");
    cld_buffer_printf(&segment->text, "namespace\t%s\t%" PRIu64 "\t%" PRIu64 "\n", ns,
                      cutoffs.purged, cutoffs.dropped);
}

/* No field can hold a tab or a line end, so none is escaped. */
void segment_add_start(struct segment *segment, const struct start *start)
{
    cld_buffer_printf(&segment->text, "start\t%" PRIu64 "\t%s\t%d\t%s\t%s\t%s\n", start->time,
                      start->snapshot.hex, start->has_archive, start->java, start->client,
                      start->instance);
    segment->starts++;
}

char *segment_name(const struct segment *segment)
{
    return cld_format("%0*" PRIu64 "-%s", TIME_DIGITS, start_clock(),
                      cld_digest_of(segment->text.data, segment->text.size).hex);
}

bool is_segment_name(const char *name)
{
    return strspn(name, "0123456789") == TIME_DIGITS && name[TIME_DIGITS] == '-' &&
           cld_digest_parse(&(cld_digest){0}, name + TIME_DIGITS + 1);
}

cld_status segment_check(const char *name, const cld_bytes *text, cld_error *err)
{
    if (cld_ends_with(name, cld_digest_of(text->data, text->size).hex))
        return CLD_OK;
    return cld_fail(err, CLD_CORRUPT, "its bytes do not match its name");
}

static bool read_time(uint64_t *out, const char *field)
{
    return cld_parse_number(out, field, INT64_MAX);
}

static bool read_namespace(struct cutoffs *out, char *const fields[], size_t count)
{
    cld_error ignored;
    return count == NAMESPACE_FIELDS && strcmp(fields[0], "namespace") == 0 &&
           cld_check_label(fields[1], "namespace", &ignored) == CLD_OK &&
           read_time(&out->purged, fields[2]) && read_time(&out->dropped, fields[3]);
}

static bool read_start(struct start *out, char *const fields[], size_t count)
{
    if (count != START_FIELDS || strcmp(fields[0], "start") != 0)
        return false;
    *out = (struct start){.has_archive = strcmp(fields[3], "1") == 0,
                          .java = start_version(fields[4]),
                          .client = start_version(fields[5]),
                          .instance = fields[6]};
    cld_error ignored;
    return read_time(&out->time, fields[1]) && cld_digest_parse(&out->snapshot, fields[2]) &&
           cld_check_instance_name(out->instance, &ignored) == CLD_OK;
}

cld_status segment_merge(size_t *starts, struct table *table, cld_bytes *text, cld_error *err)
{
    if (!cld_starts_with(text->data, MAGIC))
        return cld_fail(err, CLD_CORRUPT, "it is no part of a fleet table");
    char *rest = text->data + strlen(MAGIC);
    if (strcmp(strsep(&rest, "\n"), FORMAT) != 0)
        return cld_fail(err, CLD_INVALID, "a newer classd wrote it");

    const char *ns = NULL;
    for (size_t number = 2; rest && *rest; number++) {
        char *line = strsep(&rest, "\n"), *fields[START_FIELDS + 1];
        size_t count = 0;
        while (line && count < CLD_COUNT_OF(fields))
            fields[count++] = strsep(&line, "\t");
        struct start start;
        struct cutoffs cutoffs;
        if (ns && read_start(&start, fields, count)) {
            table_merge_start(table, ns, &start);
            ++*starts;
        } else if (read_namespace(&cutoffs, fields, count)) {
            ns = fields[1];
            table_merge_cutoffs(table, ns, cutoffs);
        } else {
            return cld_fail(err, CLD_CORRUPT, "line %zu is malformed", number);
        }
    }
    return CLD_OK;
}
