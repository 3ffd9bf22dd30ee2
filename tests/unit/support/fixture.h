/*
 * What a unit test starts with: a private store, in the working directory, and a hierarchy to fill.
 * Whatever these functions return is the fixture's, and lasts until the test ends.
 */
#ifndef TESTS_SUPPORT_FIXTURE_H
#define TESTS_SUPPORT_FIXTURE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "loader/base/memory.h"
#include "loader/model/resolve.h"
#include "tests/unit/support/zip_builder.h"

struct fixture {
    cld_folder *folder;
    cld_store *store;
    cld_description description; /* Under construction, until freeze takes it. */
    cld_snapshot *snapshot;      /* What freeze made last. */
    cld_error err;

    cld_list kept;
    cld_jar **jars;
    size_t jar_count;
};

int fixture_setup(void **state);
int fixture_teardown(void **state);

#define TEST(name) cmocka_unit_test_setup_teardown(name, fixture_setup, fixture_teardown)

/* `words` is a part of the message that the call must leave in f->err. */
#define assert_ok(f, call) check_outcome((call), &(f)->err, CLD_OK, "", __FILE__, __LINE__)
#define assert_fails(f, call, status, words)                                                       \
    check_outcome((call), &(f)->err, (status), (words), __FILE__, __LINE__)
#define assert_contains(text, words) check_contains((text), (words), __FILE__, __LINE__)

void check_outcome(cld_status status, const cld_error *err, cld_status expected, const char *words,
                   const char *file, int line);
void check_contains(const char *text, const char *words, const char *file, int line);

/* Adopts allocated text. NULL becomes "none". */
char *keep(struct fixture *f, char *text);
char *keep_bytes(struct fixture *f, cld_bytes **bytes);
char *repeated(struct fixture *f, char byte, size_t count);
char *spaced(struct fixture *f, const cld_list *list);

/* Turns single quotes into double ones, which spares the backslashes. */
char *quoted(struct fixture *f, const char *json);

/* Writes a file of a new name, empties `bytes`, and returns the path. */
const char *save(struct fixture *f, cld_buffer *bytes);
cld_status open_jar(const cld_jar **out, struct fixture *f, const char *path);
const char *save_zip(struct fixture *f, struct zip_builder *zip);

/* Appends a source. An entry is "name=content", or "name" to have the jar's name as content. */
#define add_jar(f, loader, name, ...)                                                              \
    add_jar_of((f), (loader), (name), (const char *const[]){__VA_ARGS__, NULL})
#define MULTI_RELEASE CLD_MANIFEST_NAME "=Multi-Release: true\n"

void add_jar_of(struct fixture *f, const char *loader, const char *name,
                const char *const *entries);
void add_zip(struct fixture *f, const char *loader, const char *name, struct zip_builder *zip);

/* `settings` is a loader's JSON object, with single quotes. */
cld_status try_configure(struct fixture *f, const char *loader, const char *settings);
void configure(struct fixture *f, const char *loader, const char *settings);

/* Builds the next snapshot, and then releases the previous one. */
void freeze(struct fixture *f);
const cld_loader *loader_named(struct fixture *f, const char *name);

#endif
