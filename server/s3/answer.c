#include "server/s3/answer.h"

#include <ctype.h>
#include <expat.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "loader/base/buffer.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"

/* Called at each element's end, with its path from the root, like "/Error/Code". */
typedef void element_handler(void *context, const char *path, const char *text);

struct walk {
    XML_Parser parser;
    cld_buffer path;
    cld_buffer text;
    element_handler *handle;
    void *context;
};

static void on_start(void *context, const char *name, const char **attributes)
{
    (void)attributes;
    struct walk *walk = context;
    cld_buffer_printf(&walk->path, "/%s", name);
    cld_buffer_clear(&walk->text);
}

static void on_text(void *context, const char *text, int length)
{
    cld_buffer_append(&((struct walk *)context)->text, text, (size_t)length);
}

static void on_end(void *context, const char *name)
{
    struct walk *walk = context;
    walk->handle(walk->context, walk->path.data, walk->text.data ? walk->text.data : "");
    walk->path.size -= 1 + strlen(name);
    walk->path.data[walk->path.size] = '\0';
    cld_buffer_clear(&walk->text);
}

/* False unless the document is well-formed. */
static bool walk_xml(const char *xml, size_t size, element_handler *handle, void *context)
{
    struct walk walk = {cld_must(XML_ParserCreate(NULL)), .handle = handle, .context = context};
    XML_SetUserData(walk.parser, &walk);
    XML_SetElementHandler(walk.parser, on_start, on_end);
    XML_SetCharacterDataHandler(walk.parser, on_text);
    bool is_whole = size > 0 && size <= INT_MAX &&
                    XML_Parse(walk.parser, xml, (int)size, XML_TRUE) == XML_STATUS_OK;
    XML_ParserFree(walk.parser);
    cld_buffer_clear(&walk.path);
    cld_buffer_clear(&walk.text);
    return is_whole;
}

bool s3_etag_parse(s3_etag *out, const char *text)
{
    text += *text == '"';
    size_t length = strcspn(text, "\"");
    for (size_t i = 0; i < length; i++)
        if (!isgraph((unsigned char)text[i]))
            return false;
    if (length == 0 || length >= sizeof out->text)
        return false;
    *(char *)mempcpy(out->text, text, length) = '\0';
    return true;
}

struct page {
    struct s3_listing *listing;
    struct s3_object object; /* Under construction. */
    bool says_last;
    bool is_flawed;
};

static void replace_text(char **place, const char *text)
{
    free(*place);
    *place = cld_copy_text(text);
}

static void read_object_field(struct page *page, const char *field, const char *text)
{
    struct s3_object *object = &page->object;
    struct tm parts = {0};
    if (strcmp(field, "/Key") == 0) {
        replace_text(&object->key, text);
    } else if (strcmp(field, "/ETag") == 0) {
        s3_etag_parse(&object->etag, text);
    } else if (strcmp(field, "/Size") == 0) {
        page->is_flawed |= !cld_parse_number(&object->size, text, INT64_MAX);
    } else if (strcmp(field, "/LastModified") == 0) {
        page->is_flawed |= !strptime(text, "%Y-%m-%dT%H:%M:%S", &parts);
        object->modified = timegm(&parts);
    } else if (!*field && object->key) {
        *CLD_PUSH(page->listing->objects, page->listing->count) = *object;
        *object = (struct s3_object){0};
    } else if (!*field) {
        page->is_flawed = true;
    }
}

static void read_page_element(void *context, const char *path, const char *text)
{
    static const char contents[] = "/ListBucketResult/Contents";
    struct page *page = context;
    if (cld_starts_with(path, contents))
        read_object_field(page, path + strlen(contents), text);
    else if (strcmp(path, "/ListBucketResult/IsTruncated") == 0)
        page->says_last = strcmp(text, "false") == 0;
    else if (strcmp(path, "/ListBucketResult/NextContinuationToken") == 0)
        replace_text(&page->listing->continuation, *text ? text : NULL);
}

cld_status s3_listing_parse(struct s3_listing *listing, const char *xml, size_t size,
                            cld_error *err)
{
    struct page page = {.listing = listing};
    replace_text(&listing->continuation, NULL);
    bool is_whole = walk_xml(xml, size, read_page_element, &page);
    free(page.object.key);
    if (page.says_last)
        replace_text(&listing->continuation, NULL);
    if (!is_whole || page.is_flawed || (!page.says_last && !listing->continuation))
        return cld_fail(err, CLD_UNAVAILABLE, "the bucket's listing is not that of S3");
    return CLD_OK;
}

void s3_listing_clear(struct s3_listing *listing)
{
    for (size_t i = 0; i < listing->count; i++)
        free(listing->objects[i].key);
    free(listing->objects);
    free(listing->continuation);
    *listing = (struct s3_listing){0};
}

/* Only these two: other elements repeat the key's id, the token and the text that was signed. */
static void read_fault_element(void *context, const char *path, const char *text)
{
    struct s3_fault *fault = context;
    if (strcmp(path, "/Error/Code") == 0)
        snprintf(fault->code, sizeof fault->code, "%s", text);
    else if (strcmp(path, "/Error/Message") == 0)
        snprintf(fault->message, sizeof fault->message, "%s", text);
}

struct s3_fault s3_fault_parse(const char *xml, size_t size)
{
    struct s3_fault fault = {0};
    walk_xml(xml, size, read_fault_element, &fault);
    return fault;
}
