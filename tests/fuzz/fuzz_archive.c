/* The input is a file that claims to be a jar. */
#include <libdeflate.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "loader/archive/amend.h"
#include "loader/archive/entry.h"
#include "loader/archive/survey.h"
#include "loader/base/file.h"
#include "loader/base/limits.h"
#include "loader/base/text.h"
#include "tests/fuzz/fuzz.h"
#include "tests/unit/support/zip_builder.h"

#define DROPPED "A.class"

struct opened {
    int fd;
    cld_cache *cache;
    cld_jar *jar; /* NULL when it was refused. */
};

static struct opened open_input(const void *data, size_t size)
{
    struct opened opened = {.fd = memfd_create("jar", MFD_CLOEXEC), .cache = cld_cache_new(4096)};
    cld_error err;
    REQUIRE(opened.fd >= 0 && cld_file_write_all(opened.fd, data, size, &err) == CLD_OK);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", opened.fd);
    cld_status status = cld_jar_open(&opened.jar, path, opened.cache, &err);
    /* The disk is sound, so any other status would blame the server for the jar's fault. */
    REQUIRE(status == CLD_OK || status == CLD_CORRUPT || status == CLD_TOO_LARGE);
    REQUIRE((status == CLD_OK) == (opened.jar != NULL));
    return opened;
}

static void close_input(struct opened *opened)
{
    cld_jar_close(opened->jar);
    REQUIRE(cld_cache_measure(opened->cache).bytes == 0);
    cld_cache_free(opened->cache);
    close(opened->fd);
}

static cld_status collect(void *buffer, const void *data, size_t size, cld_error *err)
{
    (void)err;
    cld_buffer_append(buffer, data, size);
    return CLD_OK;
}

static bool matches(const cld_jar *jar, const cld_entry *entry, const cld_bytes *bytes)
{
    cld_measure measure = cld_survey_measure(jar, entry);
    bool is_as_stated = measure.size == entry->size && measure.crc == entry->crc;
    return bytes->size == measure.size &&
           libdeflate_crc32(0, bytes->data, bytes->size) == measure.crc &&
           (is_as_stated || cld_survey_misstated(jar));
}

static void require_sound_entry(const cld_jar *jar, const cld_entry *entry)
{
    REQUIRE(strlen(entry->name) == entry->name_length);
    REQUIRE(cld_is_utf8(entry->name, entry->name_length));
    REQUIRE(cld_jar_find(jar, entry->name) >= entry);
    if (entry->size > CLD_MIB)
        return;

    cld_bytes *bytes = NULL;
    cld_buffer poured = {0};
    cld_error err;
    cld_status status = cld_entry_inflate(&bytes, jar, entry, CLD_MIB, &err);
    if (status == CLD_TOO_LARGE)
        return;
    /* The file is sound, so only the survey may fault an entry. */
    REQUIRE(status == CLD_OK ? matches(jar, entry, bytes)
                             : status == CLD_CORRUPT && cld_survey_fault(jar, entry));
    REQUIRE(cld_entry_copy_to(jar, entry, collect, &poured, &err) == status);
    REQUIRE(status != CLD_OK || (poured.size == bytes->size &&
                                 (!poured.size || !memcmp(poured.data, bytes->data, poured.size))));
    cld_bytes_release(&bytes);
    cld_buffer_clear(&poured);
}

/* Every other entry of the copy is the same, in the same order. Returns false if it is refused. */
static bool require_sound_amendment(const struct opened *original, bool is_valid)
{
    static char text[] = "Main-Class: Amended\n";
    const cld_amendment amendment = {&(cld_buffer){text, strlen(text), sizeof text}, DROPPED};
    const cld_jar *jar = original->jar;
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", original->fd);
    int fd = memfd_create("copy", MFD_CLOEXEC);
    cld_error err;
    cld_status status = cld_jar_amend(fd, jar, path, amendment, &err);
    REQUIRE(status == CLD_OK || status == CLD_CORRUPT);
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    cld_jar *copy = NULL;
    bool is_copied = status == CLD_OK && cld_jar_open(&copy, path, original->cache, &err) == CLD_OK;

    size_t count = 0;
    for (const cld_entry *old = jar->entries; is_copied && old < jar->entries + jar->entry_count;
         old++) {
        if (same_text(old->name, amendment.dropped))
            continue;
        REQUIRE(count < copy->entry_count);
        const cld_entry *entry = &copy->entries[count++];
        REQUIRE(same_text(entry->name, old->name));
        if (old == jar->manifest_entry)
            REQUIRE(same_text(copy->manifest.main_class, "Amended"));
        else
            REQUIRE(entry->crc == old->crc && entry->size == old->size);
        REQUIRE(!is_valid || cld_entry_verify(copy, entry, &err) == CLD_OK);
    }
    REQUIRE(!is_copied || count == copy->entry_count);
    cld_jar_close(copy);
    close(fd);
    return is_copied;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct opened opened = open_input(data, size);
    cld_archive_span span;
    cld_error err;
    if (cld_archive_span_find(&span, opened.fd, size, &err) == CLD_OK)
        REQUIRE(span.start <= size && span.directory_offset <= size - span.start &&
                span.directory_size <= size - span.start - span.directory_offset);
    else
        REQUIRE(err.status == CLD_CORRUPT && !opened.jar);
    for (size_t i = 0; opened.jar && i < opened.jar->entry_count; i++)
        require_sound_entry(opened.jar, &opened.jar->entries[i]);
    if (opened.jar)
        require_sound_amendment(&opened, false);
    close_input(&opened);
    return 0;
}

void generate_input(cld_buffer *out, struct dice *dice)
{
    static const char *const names[] = {DROPPED, "p/", "caf\xc3\xa9", CLD_MANIFEST_NAME};
    struct zip_builder zip = {.zip64 = roll(dice, 4) == 0};
    struct zip_member members[4];
    cld_list texts = {0};
    zip.comment = roll(dice, 2) ? "PK\5\6 is no end record in this comment" : NULL;
    if (roll(dice, 2))
        roll_text(zip.zip64 || roll(dice, 2) ? &zip.bytes : out, dice, "#!/bin sh\n", 40);
    for (size_t i = 0, count = 1 + roll(dice, CLD_COUNT_OF(members)); i < count; i++) {
        cld_buffer text = {0};
        cld_buffer_append_text(&text, "Class-Path: ");
        roll_text(&text, dice, "ab ", 100);
        cld_buffer_append_text(&text, "\n");
        members[i] = (struct zip_member){.name = PICK(dice, names), .text = text.data};
        members[i].deflated = roll(dice, 2);
        members[i].false_crc = roll(dice, 4) == 0;
        zip_builder_add(&zip, members[i]);
        cld_list_adopt(&texts, cld_buffer_take_text(&text));
    }
    zip_builder_finish(out, &zip);
    if (roll(dice, 2))
        roll_text(out, dice, "PK\n", 30);

    struct opened opened = open_input(out->data, out->size);
    REQUIRE(opened.jar && opened.jar->entry_count == texts.count);
    for (size_t i = 0; i < texts.count; i++) {
        const cld_entry *entry = &opened.jar->entries[i];
        cld_bytes *bytes = NULL;
        cld_error err;
        REQUIRE(cld_entry_read(&bytes, opened.jar, entry, &err) == CLD_OK);
        REQUIRE(same_text(entry->name, members[i].name) && same_text(bytes->data, texts.items[i]));
        cld_bytes_release(&bytes);
    }
    REQUIRE(require_sound_amendment(&opened, true));
    close_input(&opened);
    cld_list_clear(&texts);
}
