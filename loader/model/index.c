#include "loader/model/index.h"

#include <assert.h>
#include <string.h>

#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"

#define VERSIONS "META-INF/versions/"

static_assert(CLD_MAX_SOURCES <= UINT16_MAX, "a candidate holds its source in 16 bits");

struct cld_index_slot {
    uint32_t hash;
    uint32_t first; /* 0 while the slot is free. */
};

cld_key cld_key_of(const char *name)
{
    size_t length = strlen(name);
    bool names_directory = length > 0 && name[length - 1] == '/';
    length -= names_directory;
    return (cld_key){name, length, cld_hash(name, length), names_directory};
}

const char *cld_candidate_name(const cld_candidate *candidate)
{
    const char *name = candidate->entry->name;
    return candidate->version ? strchr(name + strlen(VERSIONS), '/') + 1 : name;
}

static bool has_key(const cld_candidate *candidate, const cld_key *key)
{
    const cld_entry *entry = candidate->entry;
    const char *name = cld_candidate_name(candidate);
    size_t length = entry->name_length - (size_t)(name - entry->name);
    return length - cld_entry_is_directory(entry) == key->length &&
           memcmp(name, key->text, key->length) == 0;
}

static struct cld_index_slot *slot_for(const cld_index *index, const cld_key *key)
{
    for (uint32_t at = key->hash;; at++) {
        struct cld_index_slot *slot = &index->slots[at & index->slot_mask];
        if (!slot->first ||
            (slot->hash == key->hash && has_key(&index->candidates[slot->first], key)))
            return slot;
    }
}

/* The N under which a JVM would find the entry by its base name, or 0. */
static uint16_t version_of(const cld_jar *jar, const cld_entry *entry)
{
    if (!jar->manifest.multi_release || !cld_starts_with(entry->name, VERSIONS) ||
        cld_entry_is_directory(entry))
        return 0;
    const char *digits = entry->name + strlen(VERSIONS);
    if (*digits < '1' || *digits > '9')
        return 0;
    char *rest;
    unsigned long version = strtoul(digits, &rest, 10);
    bool usable = *rest == '/' && version >= 8 && version <= CLD_MAX_JAVA &&
                  !cld_starts_with(rest + 1, "META-INF/");
    return usable ? (uint16_t)version : 0;
}

static void put_first(cld_index *index, cld_candidate candidate)
{
    cld_key key = cld_key_of(cld_candidate_name(&candidate));
    struct cld_index_slot *slot = slot_for(index, &key);
    candidate.next = slot->first;
    *slot = (struct cld_index_slot){key.hash, ++index->candidate_count};
    index->candidates[slot->first] = candidate;
    index->newest_version = CLD_MAX(index->newest_version, candidate.version);
}

void cld_index_build(cld_index *out, const cld_jar *const *jars, size_t jar_count)
{
    size_t count = 0, slot_count = 1;
    for (size_t i = 0; i < jar_count; i++)
        for (size_t j = 0; j < jars[i]->entry_count; j++)
            count += version_of(jars[i], &jars[i]->entries[j]) ? 2 : 1;
    while (slot_count <= count + count / 2)
        slot_count *= 2;
    *out = (cld_index){
        .candidates = cld_alloc_zeroed(count + 1, sizeof *out->candidates),
        .slots = cld_alloc_zeroed(slot_count, sizeof *out->slots),
        .slot_mask = (uint32_t)slot_count - 1,
    };

    /* Sources backwards and entries forwards: the first source leads, with its last duplicate. */
    for (size_t source = jar_count; source-- > 0;) {
        for (size_t j = 0; j < jars[source]->entry_count; j++) {
            cld_candidate candidate = {&jars[source]->entries[j], 0, (uint16_t)source, 0};
            put_first(out, candidate);
            candidate.version = version_of(jars[source], candidate.entry);
            if (candidate.version)
                put_first(out, candidate);
        }
    }
}

void cld_index_clear(cld_index *index)
{
    free(index->candidates);
    free(index->slots);
    *index = (cld_index){0};
}

static const cld_candidate *numbered(const cld_index *index, uint32_t number)
{
    return number ? &index->candidates[number] : NULL;
}

const cld_candidate *cld_index_find(const cld_index *index, const cld_key *key)
{
    return numbered(index, slot_for(index, key)->first);
}

const cld_candidate *cld_index_next(const cld_index *index, const cld_candidate *candidate)
{
    return numbered(index, candidate->next);
}

/* A newer version beats an older one, and a file beats a directory of the same name. */
static unsigned rank_of(const cld_candidate *candidate)
{
    return 2U * candidate->version + !cld_entry_is_directory(candidate->entry);
}

const cld_candidate *cld_index_choose(const cld_index *index, const cld_candidate **cursor,
                                      const cld_key *key, unsigned java, bool *varies)
{
    const cld_candidate *best = NULL, *candidate = *cursor;
    for (uint16_t source = candidate->source; candidate && candidate->source == source;
         candidate = numbered(index, candidate->next)) {
        if (key->names_directory && !cld_entry_is_directory(candidate->entry))
            continue;
        *varies |= candidate->version != 0;
        /* Java 8 knows no versions, although later ones honour versions/8. */
        if (candidate->version && (java <= 8 || candidate->version > java))
            continue;
        if (!best || rank_of(candidate) > rank_of(best))
            best = candidate;
    }
    *cursor = candidate;
    return best;
}
