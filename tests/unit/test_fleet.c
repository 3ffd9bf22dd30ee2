/* Servers that share a storage, in seeded orders of events that a scenario could not arrange. */
#include <stdio.h>

#include "server/fleet/journal.h"
#include "tests/unit/support/dice.h"
#include "tests/unit/support/fixture.h"

enum {
    SEEDS = 40,
    STEPS = 150,
    SERVERS = 3,
    INSTANCES = 25,
};

struct object {
    char *name;
    cld_bytes *text;
};

struct member {
    struct table *table;
    struct journal *journal;
    bool is_busy; /* In a call to the storage. */
};

struct cluster {
    struct dice dice;
    bool is_rough; /* Calls fail, and other servers act in the middle of one. */
    struct object *objects;
    size_t object_count;
    struct member members[SERVERS];
    uint64_t now;
    uint64_t last_start[INSTANCES]; /* 0 if it has none since the last purge. */
};

static void take_step(struct cluster *cluster);

/* Around each call, so that one can fail before it takes effect, or after. */
static cld_status disturb(struct cluster *cluster, cld_error *err)
{
    while (cluster->is_rough && roll(&cluster->dice, 4) == 0)
        take_step(cluster);
    if (cluster->is_rough && roll(&cluster->dice, 20) == 0)
        return cld_fail(err, CLD_UNAVAILABLE, "the storage is away");
    return CLD_OK;
}

static struct object *find_object(struct cluster *cluster, const char *name)
{
    for (size_t i = 0; i < cluster->object_count; i++)
        if (strcmp(cluster->objects[i].name, name) == 0)
            return &cluster->objects[i];
    return NULL;
}

static void drop_object(struct cluster *cluster, struct object *object)
{
    free(object->name);
    cld_bytes_release(&object->text);
    *object = cluster->objects[--cluster->object_count];
}

static cld_status list_objects(void *context, cld_list *out, cld_error *err)
{
    struct cluster *cluster = context;
    for (size_t i = 0; i < cluster->object_count; i++)
        cld_list_add(out, cluster->objects[i].name);
    return disturb(cluster, err);
}

static cld_status read_object(void *cluster, cld_bytes **out, const char *name, cld_error *err)
{
    CLD_TRY(disturb(cluster, err));
    const struct object *object = find_object(cluster, name);
    if (!object)
        return cld_fail(err, CLD_NOT_FOUND, "%s has gone", name);
    *out = cld_bytes_copy(object->text->data, object->text->size);
    return CLD_OK;
}

static cld_status write_object(void *context, const char *name, const cld_buffer *text,
                               cld_error *err)
{
    struct cluster *cluster = context;
    CLD_TRY(disturb(cluster, err));
    *CLD_PUSH(cluster->objects, cluster->object_count) =
        (struct object){cld_copy_text(name), cld_bytes_copy(text->data, text->size)};
    return disturb(cluster, err);
}

static cld_status remove_object(void *cluster, const char *name, cld_error *err)
{
    CLD_TRY(disturb(cluster, err));
    struct object *object = find_object(cluster, name);
    if (object)
        drop_object(cluster, object);
    return disturb(cluster, err);
}

static struct member member_new(struct cluster *cluster)
{
    struct table *table = table_new();
    struct storage storage = {cluster, list_objects, read_object, write_object, remove_object};
    return (struct member){.table = table, .journal = journal_new(table, storage)};
}

static void member_clear(struct member *member)
{
    journal_free(member->journal);
    table_free(member->table);
}

static void start_instance(struct cluster *cluster, struct member *member)
{
    size_t instance = roll(&cluster->dice, INSTANCES);
    char name[8];
    snprintf(name, sizeof name, "%zu", instance);
    cluster->last_start[instance] = ++cluster->now;
    table_note(member->table, "shop",
               &(struct start){name, "", "", cluster->now, cld_digest_of("", 0), false});
}

static void use_storage(struct cluster *cluster, struct member *member)
{
    cld_error err;
    switch (roll(&cluster->dice, 6)) {
    case 0:
        if (journal_read(member->journal, &err) == CLD_OK)
            journal_compact(member->journal, &err);
        break;
    case 1:
        journal_read(member->journal, &err);
        break;
    case 2: {
        /* A restart, unless a start came during the save and would be lost, as in a crash. */
        uint64_t edition = table_edition(member->table);
        if (journal_save(member->journal, &err) == CLD_OK &&
            table_edition(member->table) == edition) {
            member_clear(member);
            *member = member_new(cluster);
        }
        break;
    }
    default:
        journal_save(member->journal, &err);
    }
}

static void take_step(struct cluster *cluster)
{
    struct member *member = &PICK(&cluster->dice, cluster->members);
    if (roll(&cluster->dice, 150) == 0) {
        table_purge(member->table, "shop", ++cluster->now);
        memset(cluster->last_start, 0, sizeof cluster->last_start);
    } else if (member->is_busy || roll(&cluster->dice, 2) == 0) {
        start_instance(cluster, member);
    } else {
        member->is_busy = true;
        use_storage(cluster, member);
        member->is_busy = false;
    }
}

static void assert_knows_all(const struct cluster *cluster, struct member *member)
{
    cld_error err;
    assert_int_equal(journal_read(member->journal, &err), CLD_OK);
    uint64_t known[INSTANCES] = {0};
    struct extract extract = table_extract(member->table, "shop", 0);
    for (size_t i = 0; i < extract.count; i++)
        known[strtoul(extract.starts[i]->instance, NULL, 10)] = extract.starts[i]->time;
    extract_clear(&extract);
    assert_memory_equal(known, cluster->last_start, sizeof known);
}

static void settle_and_check(struct cluster *cluster)
{
    cld_error err;
    cluster->is_rough = false;
    for (size_t i = 0; i < SERVERS; i++)
        assert_int_equal(journal_save(cluster->members[i].journal, &err), CLD_OK);
    for (size_t i = 0; i < SERVERS; i++)
        assert_knows_all(cluster, &cluster->members[i]);

    /* Whatever the others have left, one newcomer can make one object of it. */
    struct member newcomer = member_new(cluster);
    assert_knows_all(cluster, &newcomer);
    assert_int_equal(journal_compact(newcomer.journal, &err), CLD_OK);
    assert_int_equal(cluster->object_count, 1);
    member_clear(&newcomer);
}

static void servers_agree_on_the_last_starts_however_their_calls_mingle_and_fail(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct cluster cluster = {.dice = {seed}, .is_rough = true, .now = start_clock()};
        for (size_t i = 0; i < SERVERS; i++)
            cluster.members[i] = member_new(&cluster);
        for (size_t i = 0; i < STEPS; i++)
            take_step(&cluster);
        settle_and_check(&cluster);

        for (size_t i = 0; i < SERVERS; i++)
            member_clear(&cluster.members[i]);
        drop_object(&cluster, &cluster.objects[0]);
        free(cluster.objects);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(servers_agree_on_the_last_starts_however_their_calls_mingle_and_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
