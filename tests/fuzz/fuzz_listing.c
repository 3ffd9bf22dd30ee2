#include "loader/base/memory.h"
#include "server/s3/answer.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct s3_listing listing = {0};
    cld_error err;
    cld_status status = s3_listing_parse(&listing, (const char *)data, size, &err);
    REQUIRE(status == CLD_OK || status == CLD_UNAVAILABLE);
    for (size_t i = 0; i < listing.count; i++)
        REQUIRE(listing.objects[i].key && !strpbrk(listing.objects[i].etag.text, "\"\r\n "));
    s3_listing_clear(&listing);

    struct s3_fault fault = s3_fault_parse((const char *)data, size);
    REQUIRE(status != CLD_OK || !*fault.code);
    return 0;
}

void generate_input(cld_buffer *out, struct dice *dice)
{
    size_t count = roll(dice, 5);
    bool is_last = roll(dice, 2);
    cld_buffer_printf(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<ListBucketResult "
        "xmlns=\"http://s3.amazonaws.com/doc/2006-03-01/\"><IsTruncated>%s</IsTruncated>%s",
        is_last ? "false" : "true",
        is_last ? "" : "<NextContinuationToken>a/b+c=</NextContinuationToken>");
    for (size_t i = 0; i < count; i++) {
        const char *quote = roll(dice, 2) ? "&quot;" : "&#34;";
        cld_buffer_printf(out,
                          "<Contents><Key>a&amp;%zu</Key><LastModified>1970-01-02T00:00:0%zu.000Z"
                          "</LastModified><ETag>%sf00%s</ETag><Size>%zu</Size><Owner><ID>7</ID></"
                          "Owner></Contents>\n",
                          i, i, quote, quote, 10 * i);
    }
    cld_buffer_append_text(out, "</ListBucketResult>");

    struct s3_listing listing = {0};
    cld_error err;
    REQUIRE(s3_listing_parse(&listing, out->data, out->size, &err) == CLD_OK);
    REQUIRE(listing.count == count && same_text(listing.continuation, is_last ? NULL : "a/b+c="));
    for (size_t i = 0; i < count; i++) {
        const struct s3_object *object = &listing.objects[i];
        REQUIRE(same_text(object->key, (char[]){'a', '&', (char)('0' + i), '\0'}));
        REQUIRE(same_text(object->etag.text, "f00"));
        REQUIRE(object->size == 10 * i && object->modified == 86400 + (time_t)i);
    }
    /* Collection must never take part of a listing for all of it. */
    REQUIRE(s3_listing_parse(&listing, out->data, roll(dice, out->size), &err) != CLD_OK);
    s3_listing_clear(&listing);
}
