#include "client/cache/checksum.h"

#include <fcntl.h>
#include <libdeflate.h>
#include <string.h>
#include <unistd.h>

#include "client/cache/part.h"
#include "loader/base/file.h"
#include "loader/base/limits.h"
#include "loader/base/memory.h"

bool checksum_of_file(struct checksum *out, const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    *out = (struct checksum){0};
    char block[64 * 1024];
    ssize_t got;
    while ((got = read(fd, block, sizeof block)) > 0) {
        out->crc = libdeflate_crc32(out->crc, block, (size_t)got);
        out->size += (uint64_t)got;
    }
    close(fd);
    return got == 0;
}

bool file_has_checksum(const char *path, struct checksum expected)
{
    struct checksum found;
    return checksum_of_file(&found, path) && found.size == expected.size &&
           found.crc == expected.crc;
}

static char *with_checksum(const char *text)
{
    return cld_format("%x\n%s", libdeflate_crc32(0, text, strlen(text)), text);
}

cld_status put_checked_text(const char *path, const char *text, cld_error *err)
{
    char *content = with_checksum(text);
    cld_status status = put_file(path, content, strlen(content), err);
    free(content);
    return status;
}

cld_bytes *read_checked_text(const char *path)
{
    cld_bytes *content = NULL, *text = NULL;
    cld_error ignored;
    if (cld_file_read(&content, path, 4 * CLD_MAX_DOCUMENT_BYTES, &ignored) != CLD_OK)
        return NULL;
    const char *line_end = strchr(content->data, '\n');
    char *expected = with_checksum(line_end ? line_end + 1 : "");
    if (line_end && strcmp(expected, content->data) == 0)
        text = cld_bytes_copy(line_end + 1, strlen(line_end + 1));
    free(expected);
    cld_bytes_release(&content);
    return text;
}
