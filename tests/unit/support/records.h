/* Records for the tests, whose snapshots are named by one character. */
#ifndef TESTS_UNIT_SUPPORT_RECORDS_H
#define TESTS_UNIT_SUPPORT_RECORDS_H

#include "loader/store/record.h"
#include "tests/unit/support/fixture.h"

/* A snapshot whose id is one digit, 64 times. */
cld_digest id_of(char digit);

#define AT(moment) (&(cld_author){.actor = "ci", .time = (moment)})
#define TO(id) (&(cld_place){.snapshot = (id)})

enum {
    DAY = 86400
};

time_t days(int count);

void publish(struct fixture *f, cld_record *record, char digit, time_t now);

void pin(struct fixture *f, cld_record *record, const char *name, char digit, time_t now);

char roll_back_ref(struct fixture *f, cld_record *record, const char *name);

char roll_back(struct fixture *f, cld_record *record);

const char *retained(struct fixture *f, const cld_record *record);

const char *retained_at(struct fixture *f, cld_record *record, time_t now);

cld_status parse(cld_record *out, struct fixture *f, const char *json);

void store_and_read_back(struct fixture *f, cld_record *record);

/* 1 is replaced on day 1, and 2 on day 2. */
cld_record three_versions(struct fixture *f, uint64_t retention_days);

#endif
