/*
 * A write whose answer was lost may have arrived, and then its own repetition gets the 412. Only
 * one change can have made each revision, and the entries of the log bear its number. So the log
 * tells whose it was, however many changes have followed.
 */
#include "server/replica/outcome.h"

#include <string.h>

/* It matches no record, so the next look takes up the later changes. */
static const record_version overtaken = {"overtaken"};

enum outcome {
    UNKNOWN,
    MADE,
    NOT_MADE,
};

static json_t *entries_numbered(const cld_log *log, uint64_t number)
{
    json_t *found = json_array();
    for (size_t i = 0; i < log->page_count; i++) {
        const cld_log_page *page = log->pages[i];
        if (page->count == 0 || page->entries[0].number > number ||
            page->entries[page->count - 1].number < number)
            continue;
        json_t *entries = cld_log_entries_to_json(page);
        for (size_t j = 0; j < page->count; j++)
            if (page->entries[j].number == number)
                json_array_append(found, json_array_get(entries, j));
        json_decref(entries);
    }
    return found;
}

static enum outcome compare_logs(const cld_record *stored, const cld_record *record)
{
    json_t *theirs = entries_numbered(&stored->log, record->revision);
    json_t *ours = entries_numbered(&record->log, record->revision);
    /* Without an entry, that revision was a collection, or one has dropped the entry since. */
    enum outcome outcome = json_array_size(theirs) == 0 ? UNKNOWN
                           : json_equal(theirs, ours)   ? MADE
                                                        : NOT_MADE;
    json_decref(ours);
    json_decref(theirs);
    return outcome;
}

static cld_status read_page(cld_bytes **out, void *context, const cld_digest *digest,
                            cld_error *err)
{
    struct origin *origin = context;
    return origin->kind->read(out, origin, digest, err);
}

/* `other` is the stored text, which is not that of `record`. */
static enum outcome judge(const cld_bytes *other, struct origin *origin, const cld_record *record)
{
    cld_record stored = {0};
    enum outcome outcome = UNKNOWN;
    if (cld_record_parse(&stored, other, record, &(cld_page_reader){read_page, origin},
                         &(cld_error){0}) == CLD_OK &&
        stored.revision >= record->revision)
        outcome = stored.revision == record->revision ? NOT_MADE : compare_logs(&stored, record);
    cld_record_clear(&stored);
    return outcome;
}

static cld_status fail_in_doubt(const cld_record *record, cld_error *err)
{
    const cld_log_entry *last = cld_log_last(&record->log);
    const char *pin =
        last && last->number == record->revision && cld_is_move(last) ? last->pin : NULL;
    cld_digest id = cld_record_ref(record, pin);
    const char *doubt = "the bucket did not confirm the change, which may or may not have been "
                        "made; see the history";
    if (!*id.hex)
        return cld_fail(err, CLD_UNAVAILABLE, "%s", doubt);
    return cld_fail(err, CLD_UNAVAILABLE,
                    "%s, and repeat a rollback only with its id: the change leaves %s%s at %s",
                    doubt, pin ? "@" : "the namespace", pin ? pin : "", id.hex);
}

cld_status find_outcome(record_version *version, struct origin *origin, const cld_record *record,
                        const cld_bytes *text, cld_error *err)
{
    cld_bytes *stored = NULL;
    record_version stored_version = {""};
    origin->kind->read_record(&stored, &stored_version, origin, &(cld_error){0});
    bool is_ours = stored && strcmp(stored->data, text->data) == 0;
    enum outcome outcome = is_ours ? MADE : stored ? judge(stored, origin, record) : UNKNOWN;
    cld_bytes_release(&stored);
    if (outcome == MADE) {
        *version = is_ours ? stored_version : overtaken;
        return CLD_OK;
    }
    if (outcome == NOT_MADE)
        return cld_fail(err, CLD_STALE, "the namespace changed meanwhile");
    return fail_in_doubt(record, err);
}
