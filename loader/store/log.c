#include "loader/store/log.h"

#include <string.h>

#include "loader/base/memory.h"

static cld_log_entry copy_entry(const cld_log_entry *entry)
{
    cld_log_entry copy = *entry;
    copy.action = cld_copy_text(entry->action);
    copy.actor = cld_copy_text(entry->actor);
    copy.message = cld_copy_text(entry->message);
    copy.pin = cld_copy_text(entry->pin);
    if (entry->attachment) {
        cld_attachment *attachment = cld_alloc(sizeof *attachment);
        *attachment =
            (cld_attachment){cld_copy_text(entry->attachment->kind),
                             cld_copy_text(entry->attachment->name), entry->attachment->blob};
        copy.attachment = attachment;
    }
    return copy;
}

static void clear_entry(cld_log_entry *entry)
{
    free((char *)entry->action);
    free((char *)entry->actor);
    free((char *)entry->message);
    free((char *)entry->pin);
    if (entry->attachment) {
        free((char *)entry->attachment->kind);
        free((char *)entry->attachment->name);
        free((cld_attachment *)entry->attachment);
    }
}

static int by_snapshot_and_age(const void *left, const void *right)
{
    const cld_log_entry *a = *(const cld_log_entry *const *)left;
    const cld_log_entry *b = *(const cld_log_entry *const *)right;
    int order = strcmp(a->snapshot.hex, b->snapshot.hex);
    return order ? order : (a > b) - (a < b);
}

cld_log_page *cld_log_page_new(const cld_log_entry *entries, size_t count)
{
    cld_log_page *page = cld_alloc_zeroed(1, sizeof *page);
    atomic_init(&page->references, 1);
    page->entries = cld_alloc_zeroed(count, sizeof *page->entries);
    page->by_snapshot = cld_alloc_zeroed(count, sizeof *page->by_snapshot);
    page->count = count;
    for (size_t i = 0; i < count; i++) {
        page->entries[i] = copy_entry(&entries[i]);
        page->by_snapshot[i] = &page->entries[i];
        page->history_count += cld_is_history(&entries[i]);
    }
    qsort(page->by_snapshot, count, sizeof *page->by_snapshot, by_snapshot_and_age);
    return page;
}

void cld_log_page_release(cld_log_page **reference)
{
    cld_log_page *page = *reference;
    *reference = NULL;
    if (!page || atomic_fetch_sub(&page->references, 1) > 1)
        return;
    for (size_t i = 0; i < page->count; i++)
        clear_entry(&page->entries[i]);
    free(page->by_snapshot);
    free(page->entries);
    free(page);
}

void cld_log_add_page(cld_log *log, cld_log_page *page)
{
    if (page->count == 0)
        return;
    atomic_fetch_add_explicit(&page->references, 1, memory_order_relaxed);
    *CLD_PUSH(log->pages, log->page_count) = page;
    log->count += page->count;
    log->history_count += page->history_count;
}

cld_log cld_log_copy(const cld_log *log)
{
    cld_log copy = {0};
    for (size_t i = 0; i < log->page_count; i++)
        cld_log_add_page(&copy, log->pages[i]);
    return copy;
}

void cld_log_clear(cld_log *log)
{
    for (size_t i = 0; i < log->page_count; i++)
        cld_log_page_release(&log->pages[i]);
    free(log->pages);
    *log = (cld_log){0};
}

/* Makes a log from the pages and entries of another. */
struct builder {
    cld_log log;
    cld_log_entry *loose; /* Room for a page of borrowed entries. */
    size_t loose_count;
};

static struct builder start_building(void)
{
    return (struct builder){.loose = cld_alloc(CLD_LOG_PAGE_ENTRIES * sizeof(cld_log_entry))};
}

static void bind_loose_entries(struct builder *builder, bool seal)
{
    if (builder->loose_count == 0)
        return;
    cld_log_page *page = cld_log_page_new(builder->loose, builder->loose_count);
    if (seal) {
        cld_bytes *text = cld_log_page_render(page);
        page->digest = cld_digest_of(text->data, text->size);
        cld_bytes_release(&text);
    }
    cld_log_add_page(&builder->log, page);
    cld_log_page_release(&page);
    builder->loose_count = 0;
}

static void add_entry(struct builder *builder, const cld_log_entry *entry)
{
    if (builder->loose_count == CLD_LOG_PAGE_ENTRIES)
        bind_loose_entries(builder, true);
    builder->loose[builder->loose_count++] = *entry;
}

static void add_sealed_page(struct builder *builder, cld_log_page *page)
{
    bind_loose_entries(builder, true);
    cld_log_add_page(&builder->log, page);
}

static void replace_with_built(cld_log *log, struct builder *builder)
{
    bind_loose_entries(builder, false);
    free(builder->loose);
    cld_log_clear(log);
    *log = builder->log;
}

void cld_log_append(cld_log *log, const cld_log_entry *entry)
{
    struct builder builder = start_building();
    for (size_t i = 0; i < log->page_count; i++) {
        cld_log_page *page = log->pages[i];
        if (*page->digest.hex)
            add_sealed_page(&builder, page);
        else
            for (size_t j = 0; j < page->count; j++)
                add_entry(&builder, &page->entries[j]);
    }
    add_entry(&builder, entry);
    replace_with_built(log, &builder);
}

/*
 * A page that loses nothing keeps its blob, unless it is small: the few entries that pins hold on
 * to would otherwise leave ever more pages behind.
 */
void cld_log_keep(cld_log *log, const bool *stays)
{
    if (!memchr(stays, false, log->count))
        return;
    struct builder builder = start_building();
    for (size_t i = 0; i < log->page_count; stays += log->pages[i++]->count) {
        cld_log_page *page = log->pages[i];
        if (*page->digest.hex && page->count >= CLD_LOG_PAGE_ENTRIES / 2 &&
            !memchr(stays, false, page->count)) {
            add_sealed_page(&builder, page);
            continue;
        }
        for (size_t j = 0; j < page->count; j++)
            if (stays[j])
                add_entry(&builder, &page->entries[j]);
    }
    replace_with_built(log, &builder);
}

const cld_log_entry *cld_log_last(const cld_log *log)
{
    cld_log_cursor cursor = cld_log_walk(log);
    return cld_log_next(&cursor);
}

uint64_t cld_log_last_number(const cld_log *log)
{
    const cld_log_entry *last = cld_log_last(log);
    return last ? last->number : 0;
}

void cld_log_list_snapshots_since(cld_list *out, const cld_log *log, uint64_t number)
{
    json_t *seen = json_object();
    cld_log_cursor cursor = cld_log_walk(log);
    for (const cld_log_entry *entry; (entry = cld_log_next(&cursor)) && entry->number > number;) {
        if (*entry->snapshot.hex && !json_object_get(seen, entry->snapshot.hex))
            cld_list_add(out, entry->snapshot.hex);
        json_object_set_new(seen, entry->snapshot.hex, json_true());
    }
    json_decref(seen);
}

bool cld_log_extends(const cld_log *log, const cld_log *earlier)
{
    if (log->count < earlier->count)
        return false;
    cld_log_cursor ours = cld_log_walk(log), theirs = cld_log_walk(earlier);
    for (size_t added = log->count - earlier->count; added > 0; added--)
        cld_log_next(&ours);
    for (const cld_log_entry *old; (old = cld_log_next(&theirs));) {
        const cld_log_entry *now = cld_log_next(&ours);
        if (now == old)
            ours.high = theirs.high = 0; /* They share the page, and so the rest of it. */
        else if (now->number != old->number || !cld_digest_equal(&now->snapshot, &old->snapshot))
            return false;
    }
    return true;
}

cld_log_page *cld_log_find_page(const cld_log *log, const cld_digest *digest, size_t hint)
{
    for (size_t i = 0; i < log->page_count; i++) {
        cld_log_page *page = log->pages[(hint + i) % log->page_count];
        if (cld_digest_equal(&page->digest, digest))
            return page;
    }
    return NULL;
}

cld_log_cursor cld_log_walk(const cld_log *log)
{
    return cld_log_search(log, NULL);
}

cld_log_cursor cld_log_search(const cld_log *log, const char *prefix)
{
    return (cld_log_cursor){.log = log, .prefix = prefix, .page = log->page_count};
}

/* How many of the page's entries sort before the prefix; or before it and within it. */
static size_t count_before(const cld_log_page *page, const char *prefix, bool and_within)
{
    size_t low = 0, high = page->count, length = strlen(prefix);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        int order = strncmp(page->by_snapshot[middle]->snapshot.hex, prefix, length);
        if (order < 0 || (order == 0 && and_within))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const cld_log_entry *cld_log_next(cld_log_cursor *cursor)
{
    while (cursor->high == cursor->low) {
        if (cursor->page == 0)
            return NULL;
        const cld_log_page *page = cursor->log->pages[--cursor->page];
        cursor->low = cursor->prefix ? count_before(page, cursor->prefix, false) : 0;
        cursor->high = cursor->prefix ? count_before(page, cursor->prefix, true) : page->count;
    }
    const cld_log_page *page = cursor->log->pages[cursor->page];
    cursor->high--;
    return cursor->prefix ? page->by_snapshot[cursor->high] : &page->entries[cursor->high];
}
