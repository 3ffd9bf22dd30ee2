#include "server/namespace/leases.h"
#include "tests/unit/support/records.h"

static size_t leased(struct lease **leases, time_t now)
{
    cld_list blobs = {0};
    leases_blobs(&blobs, leases, now);
    size_t count = blobs.count;
    cld_list_clear(&blobs);
    return count;
}

static void a_lease_lapses_an_hour_after_the_last_upload(void **state)
{
    (void)state;
    struct lease *leases = NULL;
    cld_digest holder = id_of('f'), old = id_of('1'), fresh = id_of('2');
    leases_take(&leases, &holder, &(cld_list){(char *[]){old.hex, fresh.hex}, 2}, 0);
    leases_note_upload(&leases, &fresh, 3000);
    assert_int_equal(leased(&leases, 6599), 2);
    assert_int_equal(leased(&leases, 6600), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_lease_lapses_an_hour_after_the_last_upload),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
