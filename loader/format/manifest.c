#include "loader/format/manifest.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "loader/base/memory.h"

enum {
    MAX_LINE_BYTES = 511, /* Without its end; a JVM reads lines into 512 bytes. */
    MAX_HEADER_NAME_BYTES = 70,
    WRAP_COLUMN = 72,
};

struct reader {
    const char *next;
    const char *end;
    unsigned line_number;
    bool saw_unwrapped_multi_release;
};

struct line {
    const char *text;
    size_t length;
};

/* False at the end. A last line without a line end stays unread, as it does in a JVM. */
static bool read_line(struct line *out, struct reader *reader)
{
    const char *stop = reader->next;
    while (stop < reader->end && *stop != '\n' && *stop != '\r')
        stop++;
    if (stop == reader->end && stop - reader->next <= MAX_LINE_BYTES)
        return false;
    *out = (struct line){reader->next, (size_t)(stop - reader->next)};
    /* When CR is the last byte that fits, a JVM reads the LF as an empty line of its own. */
    bool crlf = out->length < MAX_LINE_BYTES && stop[0] == '\r' && stop + 1 < reader->end &&
                stop[1] == '\n';
    reader->next = stop + (stop < reader->end) + crlf;
    reader->line_number++;
    return true;
}

static bool continues(const struct reader *reader)
{
    return reader->next < reader->end && *reader->next == ' ';
}

static cld_status fail_at(const struct reader *reader, const char *fault, cld_error *err)
{
    return cld_fail(err, CLD_CORRUPT, "line %u of the manifest %s", reader->line_number, fault);
}

/* Joins the continuation lines behind `first`. A header that the end cuts off comes back empty. */
static cld_status read_header(cld_buffer *header, struct line first, struct reader *reader,
                              cld_error *err)
{
    header->size = 0;
    for (struct line line = first;;) {
        if (line.length > MAX_LINE_BYTES)
            return fail_at(reader, "is too long; wrap it at 72 bytes", err);
        size_t indent = line.text == first.text ? 0 : 1;
        cld_buffer_append(header, line.text + indent, line.length - indent);
        if (!continues(reader))
            return CLD_OK;
        if (!read_line(&line, reader)) {
            header->size = 0;
            return CLD_OK;
        }
    }
}

/* The length of the name in "Name: value", or 0 when the line has another shape. */
static size_t header_name_length(struct line line)
{
    size_t length = 0;
    while (length < line.length && (isalnum((unsigned char)line.text[length]) ||
                                    line.text[length] == '-' || line.text[length] == '_'))
        length++;
    bool separated = line.length - length >= 2 && memcmp(line.text + length, ": ", 2) == 0;
    return separated && length <= MAX_HEADER_NAME_BYTES ? length : 0;
}

static void note_main_header(cld_manifest *manifest, const char *name, const char *value)
{
    static const char *const start_headers[] = {CLD_START_HEADERS};
    const struct {
        const char *name;
        char **field;
    } headers[] = {
        {"Class-Path", &manifest->class_path},
        {"Main-Class", &manifest->main_class},
        {"Start-Class", &manifest->start_class},
        {"Premain-Class", &manifest->premain_class},
        {"Boot-Class-Path", &manifest->boot_class_path},
        {"Automatic-Module-Name", &manifest->module_name},
        {"Launcher-Agent-Class", &manifest->launcher_agent_class},
        {"SplashScreen-Image", &manifest->splash_image},
        {"Add-Exports", &manifest->add_exports},
        {"Add-Opens", &manifest->add_opens},
    };
    if (strcasecmp(name, "Multi-Release") == 0)
        manifest->multi_release = strcasecmp(value, "true") == 0;
    for (size_t i = 0; i < CLD_COUNT_OF(start_headers); i++)
        manifest->has_start_headers |= strcasecmp(name, start_headers[i]) == 0;
    for (size_t i = 0; i < CLD_COUNT_OF(headers); i++) {
        if (strcasecmp(name, headers[i].name) == 0) {
            free(*headers[i].field);
            *headers[i].field = cld_copy_text(value);
        }
    }
}

static cld_status read_sections(cld_manifest *manifest, cld_buffer *header, struct reader *reader,
                                cld_error *err)
{
    static const char switch_text[] = "Multi-Release: true";
    bool in_main = true, at_section_start = false;
    struct line line;
    while (read_line(&line, reader)) {
        if (line.length == 0) {
            in_main = false;
            at_section_start = true;
            continue;
        }
        size_t name_length = header_name_length(line);
        if (name_length == 0)
            return fail_at(reader, "is not of the form \"Name: value\"", err);
        if (at_section_start && strncasecmp(line.text, "Name: ", 6) != 0)
            return fail_at(reader, "follows an empty line but does not begin with \"Name: \"", err);
        at_section_start = false;

        if (line.length == strlen(switch_text) &&
            strncasecmp(line.text, switch_text, line.length) == 0)
            reader->saw_unwrapped_multi_release = true;
        CLD_TRY(read_header(header, line, reader, err));
        if (in_main && header->size > 0) {
            header->data[name_length] = '\0';
            note_main_header(manifest, header->data, header->data + name_length + 2);
        }
    }
    manifest->lost_last_line = in_main && reader->next < reader->end;
    return CLD_OK;
}

cld_status cld_manifest_parse(cld_manifest *out, const char *text, size_t size, cld_error *err)
{
    cld_manifest manifest = {0};
    cld_buffer header = {0};
    struct reader reader = {.next = text, .end = text + size};
    cld_status status = read_sections(&manifest, &header, &reader, err);
    cld_buffer_clear(&header);
    if (status != CLD_OK) {
        cld_manifest_clear(&manifest);
        return status;
    }
    /* A JVM first searches the raw bytes for the switch, so a wrapped one does not count. */
    manifest.multi_release &= reader.saw_unwrapped_multi_release;
    *out = manifest;
    return CLD_OK;
}

void cld_manifest_clear(cld_manifest *manifest)
{
    free(manifest->class_path);
    free(manifest->main_class);
    free(manifest->start_class);
    free(manifest->premain_class);
    free(manifest->launcher_agent_class);
    free(manifest->boot_class_path);
    free(manifest->splash_image);
    free(manifest->module_name);
    free(manifest->add_exports);
    free(manifest->add_opens);
    *manifest = (cld_manifest){0};
}

static bool is_one_of(struct line line, const char *const *names)
{
    size_t length = header_name_length(line);
    for (; *names; names++)
        if (strlen(*names) == length && strncasecmp(line.text, *names, length) == 0)
            return true;
    return false;
}

size_t cld_manifest_copy_main(cld_buffer *out, const char *text, size_t size,
                              const char *const *excepted)
{
    struct reader reader = {.next = text, .end = text + size};
    for (struct line first, rest; read_line(&first, &reader);) {
        if (first.length == 0)
            return (size_t)(first.text - text);
        while (continues(&reader))
            if (!read_line(&rest, &reader))
                return size;
        if (!is_one_of(first, excepted))
            cld_buffer_append(out, first.text, (size_t)(reader.next - first.text));
    }
    return size;
}

void cld_manifest_write_header(cld_buffer *out, const char *name, const char *value)
{
    cld_buffer_printf(out, "%s: ", name);
    size_t room = WRAP_COLUMN - strlen(name) - 2;
    for (size_t left = strlen(value);; room = WRAP_COLUMN - 1) {
        size_t taken = CLD_MIN(left, room);
        cld_buffer_append(out, value, taken);
        value += taken;
        left -= taken;
        cld_buffer_append_text(out, left ? "\r\n " : "\r\n");
        if (!left)
            return;
    }
}
