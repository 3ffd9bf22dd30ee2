/* Looking around among a namespace's names. */
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/report/listing.h"
#include "server/routes/routes.h"

enum {
    MATCHES_PER_PAGE = 50,
    ITEMS_PER_PAGE = 200,
};

static bool read_page(cld_page *page, struct request *request, size_t usual_limit)
{
    *page = (cld_page){.snapshot = request->snapshot,
                       .loader = request->loader,
                       .jdk = service_jdk(request->service),
                       .limit = usual_limit};
    return request_page(&page->offset, &page->limit, request);
}

static void reply_page(struct request *request, json_t *report)
{
    reply_json(request, MHD_HTTP_OK, report);
    reply_header(request, "Classd-Snapshot", request->snapshot->id.hex);
}

enum need get_search(struct request *request)
{
    cld_page page;
    const char *text = "";
    if (read_page(&page, request, MATCHES_PER_PAGE) && request_argument(&text, request, "q"))
        reply_page(request, cld_search(&page, text));
    return NEEDS_NOTHING;
}

enum need get_directory(struct request *request)
{
    cld_page page;
    const char *given = "";
    if (!read_page(&page, request, ITEMS_PER_PAGE) || !request_argument(&given, request, "path"))
        return NEEDS_NOTHING;
    char *path = cld_format("%s%s", given, !*given || cld_ends_with(given, "/") ? "" : "/");
    reply_page(request, cld_browse(&page, path));
    free(path);
    return NEEDS_NOTHING;
}

enum need get_loaded(struct request *request)
{
    cld_page page;
    if (read_page(&page, request, ITEMS_PER_PAGE))
        reply_page(request, cld_list_resolved(&page));
    return NEEDS_NOTHING;
}
