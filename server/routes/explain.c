/* Why a name resolves as it does. */
#include "loader/report/explain.h"

#include "loader/base/memory.h"
#include "loader/format/names.h"
#include "server/routes/routes.h"

enum need get_explanation(struct request *request)
{
    const char *class_name = NULL, *resource = NULL;
    const cld_loader *loader = request->loader;
    if (!request_argument(&class_name, request, "name") ||
        !request_argument(&resource, request, "resource"))
        return NEEDS_NOTHING;
    if (!class_name == !resource || !*(class_name ? class_name : resource)) {
        reply_problem(request, MHD_HTTP_BAD_REQUEST,
                      "ask for one thing: ?name=com.acme.Cart or ?resource=com/acme/cart.xml");
        return NEEDS_NOTHING;
    }
    char *name = class_name ? cld_class_resource(class_name) : cld_copy_text(resource);
    cld_query query = query_of(request, name);
    reply_json(request, MHD_HTTP_OK, cld_explain(loader, &query, class_name));
    reply_header(request, "Classd-Snapshot", loader->snapshot->id.hex);
    if (!request->target.java)
        reply_header(request, MHD_HTTP_HEADER_VARY, MHD_HTTP_HEADER_USER_AGENT);
    free(name);
    return NEEDS_NOTHING;
}
