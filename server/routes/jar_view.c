/*
 * A jar that holds only a manifest, whose Class-Path lists a loader's sources by digest. A stock
 * URLClassLoader reads it once, and so stays on one version for its whole life.
 */
#include <string.h>

#include "loader/base/memory.h"
#include "server/routes/routes.h"

enum {
    ESCAPED_DIGITS = 6, /* Of 64, which gives 75 million spellings. */
};

/*
 * A JVM keeps one open jar for each spelling of a URL, and a loader that is closed closes it for
 * all. So each loader's view spells a digest in its own way, by escaping the digits at these bits.
 * To any server it is still the same URL.
 */
static uint64_t spelling_of(const char *loader)
{
    if (strcmp(loader, "app") == 0)
        return 0;
    cld_digest chance = cld_digest_of(loader, strlen(loader));
    chance.hex[16] = '\0';
    uint64_t bits = 0, rest = strtoull(chance.hex, NULL, 16);
    for (int i = 0; i < ESCAPED_DIGITS; i++, rest /= CLD_DIGEST_LENGTH)
        bits |= UINT64_C(1) << rest % CLD_DIGEST_LENGTH;
    return bits;
}

/* Relative, and below the view's own directory: JDK 17 and later follow nothing else. */
static void list_source(cld_buffer *class_path, const cld_source *source, uint64_t spelling)
{
    cld_buffer_append_text(class_path, class_path->size ? " _jars/" : "_jars/");
    for (const char *digit = source->spec->blob.digest.hex; *digit; digit++, spelling >>= 1) {
        if (spelling & 1)
            cld_buffer_printf(class_path, "%%%02x", *digit);
        else
            cld_buffer_append(class_path, digit, 1);
    }
    cld_buffer_printf(class_path, "/%s", source->escaped_name);
}

static cld_status make_jar(cld_bytes **out, const cld_loader *loader, bool own, cld_error *err)
{
    cld_buffer class_path = {0}, manifest = {0};
    uint64_t spelling = spelling_of(loader->spec->name);
    for (size_t i = own ? loader->class_path_start : 0;
         i < (own ? loader->class_path_end : loader->flat.count); i++)
        list_source(&class_path, own ? &loader->sources[i] : loader->flat.sources[i], spelling);
    cld_manifest_write_header(&manifest, "Manifest-Version", "1.0");
    if (class_path.size)
        cld_manifest_write_header(&manifest, "Class-Path", class_path.data);
    cld_buffer_append_text(&manifest, "\r\n");

    cld_jar_writer writer = {0};
    cld_jar_writer_add_data(&writer, CLD_MANIFEST_NAME, manifest.data, manifest.size);
    cld_status status = cld_jar_writer_to_bytes(out, &writer, err);
    cld_jar_writer_clear(&writer);
    cld_buffer_clear(&manifest);
    cld_buffer_clear(&class_path);
    return status;
}

enum need get_jar_view(struct request *request)
{
    enum {
        QUICK_SOURCES = 1000
    };
    const cld_loader *loader = request->loader;
    if (loader->snapshot->source_count > QUICK_SOURCES && !request->may_block)
        return NEEDS_THREAD;
    cld_bytes *jar = NULL;
    cld_error err;
    if (loader->flat.conflict && !request->target.own) {
        reply_problem(request, MHD_HTTP_CONFLICT, "%s; use the class view, or ;own for each level",
                      loader->flat.conflict);
    } else if (make_jar(&jar, loader, request->target.own, &err) != CLD_OK) {
        return reply_failure(request, &err);
    } else {
        reply_document(request, "application/java-archive", jar);
        reply_header(request, "Classd-Loader", loader->spec->name);
    }
    return NEEDS_NOTHING;
}
