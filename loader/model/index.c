#include "loader/model/index.h"

#include <assert.h>
#include <string.h>

#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"

#define VERSIONS "META-INF/versions/"

/* Each entry has two numbers: an even one for its base name, if it has one, and then its own. */
enum {
    FIRST_NUMBER = 2,
    ROWS_PER_BUCKET = 4,
};

static_assert(CLD_MAX_SOURCES <= UINT16_MAX, "a candidate holds its source in 16 bits");

struct cld_index_source {
    const cld_jar *jar;
    uint32_t end; /* Its numbers lie just below this. */
};

cld_index_key cld_index_key_of(const char *name)
{
    size_t length = strlen(name);
    bool names_directory = length > 0 && name[length - 1] == '/';
    length -= names_directory;
    return (cld_index_key){name, length, cld_hash(name, length), names_directory};
}

const char *cld_candidate_name(const cld_candidate *candidate)
{
    const char *name = candidate->entry->name;
    return candidate->version ? strchr(name + strlen(VERSIONS), '/') + 1 : name;
}

static bool has_key(const cld_candidate *candidate, const cld_index_key *key)
{
    const cld_entry *entry = candidate->entry;
    const char *name = cld_candidate_name(candidate);
    size_t length = entry->name_length - (size_t)(name - entry->name);
    return length - cld_entry_is_directory(entry) == key->length &&
           memcmp(name, key->text, key->length) == 0;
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

static bool is_of_base_name(uint32_t number)
{
    return number % 2 == 0;
}

static cld_candidate candidate_in(const cld_index *index, size_t position, uint32_t number)
{
    const struct cld_index_source *source = &index->sources[position];
    const cld_entry *entry = &source->jar->entries[(source->end - 1 - number) / 2];
    return (cld_candidate){
        .entry = entry,
        .number = number,
        .source = (uint16_t)position,
        .version = is_of_base_name(number) ? version_of(source->jar, entry) : 0,
    };
}

cld_candidate cld_index_at(const cld_index *index, uint32_t number)
{
    assert(number >= FIRST_NUMBER && number < index->number_limit);
    /* A binary search in the form that compiles without a branch to mispredict. */
    size_t position = 0;
    for (size_t count = index->source_count; count > 1; count -= count / 2)
        position += index->sources[position + count / 2 - 1].end <= number ? count / 2 : 0;
    return candidate_in(index, position, number);
}

bool cld_index_walk(const cld_index *index, cld_candidate *cursor)
{
    uint32_t number = cursor->entry ? cursor->number + 1 : FIRST_NUMBER;
    if (number >= index->number_limit)
        return false;
    size_t position = cursor->source;
    while (index->sources[position].end <= number)
        position++;
    *cursor = candidate_in(index, position, number);
    cursor->number += is_of_base_name(number) && !cursor->version;
    return true;
}

/* The high bits of a hash choose the bucket, and a row keeps the low ones. */
static uint32_t *bucket_of(const cld_index *index, uint32_t hash)
{
    return &index->buckets[(uint64_t)hash * index->bucket_count >> 32];
}

static uint32_t tag_of(const cld_index *index, uint32_t hash)
{
    return hash << index->number_bits;
}

/* The number in a row, or 0 if the row cannot be of a name with this hash. */
static uint32_t number_in(const cld_index *index, uint32_t row, uint32_t hash)
{
    uint32_t number = index->rows[row] ^ tag_of(index, hash);
    return number >> index->number_bits ? 0 : number;
}

static void number_sources(cld_index *index, const cld_jar *const *jars, size_t jar_count)
{
    index->sources = cld_alloc_zeroed(jar_count, sizeof *index->sources);
    index->source_count = jar_count;
    index->number_limit = FIRST_NUMBER;
    for (size_t i = 0; i < jar_count; i++) {
        index->number_limit += 2 * (uint32_t)jars[i]->entry_count;
        index->sources[i] = (struct cld_index_source){jars[i], index->number_limit};
    }
    while (index->number_limit >> index->number_bits)
        index->number_bits++;
}

static uint32_t hash_of(const cld_candidate *candidate)
{
    return candidate->version ? cld_index_key_of(cld_candidate_name(candidate)).hash
                              : candidate->entry->name_hash;
}

struct name {
    uint32_t hash, number;
};

/* What a walk would meet, at a fraction of its cost. Sets the count, and the newest version. */
static struct name *list_names(cld_index *index)
{
    struct name *names = cld_alloc(index->number_limit * sizeof *names), *next = names;
    uint32_t number = FIRST_NUMBER;
    for (size_t source = 0; source < index->source_count; source++) {
        const cld_jar *jar = index->sources[source].jar;
        for (size_t i = jar->entry_count; i-- > 0; number += 2) {
            cld_candidate base = {.entry = &jar->entries[i],
                                  .version = version_of(jar, &jar->entries[i])};
            if (base.version)
                *next++ = (struct name){hash_of(&base), number};
            *next++ = (struct name){base.entry->name_hash, number + 1};
            index->newest_version = CLD_MAX(index->newest_version, base.version);
        }
    }
    index->candidate_count = (uint32_t)(next - names);
    return names;
}

/* A counting sort, which takes as long for names that collide as for any others. */
void cld_index_build(cld_index *out, const cld_jar *const *jars, size_t jar_count)
{
    cld_index index = {0};
    number_sources(&index, jars, jar_count);
    struct name *names = list_names(&index);
    index.bucket_count = index.candidate_count / ROWS_PER_BUCKET + 1;
    index.buckets = cld_alloc_zeroed(index.bucket_count + 1, sizeof *index.buckets);
    index.rows = cld_alloc_zeroed(index.candidate_count, sizeof *index.rows);
    for (uint32_t i = 0; i < index.candidate_count; i++)
        ++*bucket_of(&index, names[i].hash);
    for (uint32_t i = 0; i < index.bucket_count; i++)
        index.buckets[i + 1] += index.buckets[i];
    /* Each bucket is filled from its end, and so is left with its beginning. */
    for (uint32_t i = index.candidate_count; i-- > 0;)
        index.rows[--*bucket_of(&index, names[i].hash)] =
            tag_of(&index, names[i].hash) | names[i].number;
    free(names);
    *out = index;
}

void cld_index_clear(cld_index *index)
{
    free(index->sources);
    free(index->rows);
    free(index->buckets);
    *index = (cld_index){0};
}

static cld_candidate find_from(const cld_index *index, uint32_t row, const cld_index_key *key)
{
    for (uint32_t end = bucket_of(index, key->hash)[1]; row < end; row++) {
        uint32_t number = number_in(index, row, key->hash);
        if (!number)
            continue;
        cld_candidate candidate = cld_index_at(index, number);
        candidate.row = row;
        if (has_key(&candidate, key))
            return candidate;
    }
    return (cld_candidate){0};
}

cld_candidate cld_index_find(const cld_index *index, const cld_index_key *key)
{
    return find_from(index, *bucket_of(index, key->hash), key);
}

cld_candidate cld_index_next(const cld_index *index, const cld_candidate *found,
                             const cld_index_key *key)
{
    return find_from(index, found->row + 1, key);
}

/* From the bucket's end, so that a name which every jar has is no slower than another. */
bool cld_index_is_last(const cld_index *index, const cld_candidate *candidate)
{
    uint32_t hash = hash_of(candidate);
    for (uint32_t row = bucket_of(index, hash)[1] - 1;; row--) {
        uint32_t number = number_in(index, row, hash);
        if (number == candidate->number)
            return true;
        if (!number)
            continue;
        cld_candidate later = cld_index_at(index, number);
        cld_index_key key = cld_index_key_of(cld_candidate_name(candidate));
        if (has_key(&later, &key))
            return false;
    }
}

/* A newer version beats an older one, and a file beats a directory of the same name. */
static unsigned rank_of(const cld_candidate *candidate)
{
    return 2U * candidate->version + !cld_entry_is_directory(candidate->entry);
}

cld_candidate cld_index_choose(const cld_index *index, cld_candidate *cursor,
                               const cld_index_key *key, unsigned java, bool *varies)
{
    cld_candidate best = {0};
    for (uint16_t source = cursor->source; cursor->entry && cursor->source == source;
         *cursor = cld_index_next(index, cursor, key)) {
        if (key->names_directory && !cld_entry_is_directory(cursor->entry))
            continue;
        *varies |= cursor->version != 0;
        /* Java 8 knows no versions, although later ones honour versions/8. */
        if (cursor->version && (java <= 8 || cursor->version > java))
            continue;
        if (!best.entry || rank_of(cursor) > rank_of(&best))
            best = *cursor;
    }
    return best;
}
