/* Why a name resolves as it does. */
#include "loader/report/question.h"
#include "server/routes/routes.h"

enum need get_explanation(struct request *request)
{
    static const char *const arguments[] = {[CLD_ASKS_FOR_CLASS] = "name",
                                            [CLD_ASKS_FOR_RESOURCE] = "resource",
                                            [CLD_ASKS_FOR_EITHER] = "q"};
    cld_question question = {.jdk = service_jdk(request->service)};
    size_t given = 0;
    for (cld_question_kind kind = 0; kind <= CLD_ASKS_FOR_EITHER; kind++) {
        const char *text = NULL;
        if (!request_argument(&text, request, arguments[kind]))
            return NEEDS_NOTHING;
        if (text) {
            question.query = query_of(request, text);
            question.kind = kind;
            given++;
        }
    }
    if (given != 1 || !*question.query.name) {
        reply_problem(request, MHD_HTTP_BAD_REQUEST,
                      "ask for one thing: ?name=com.acme.Cart, ?resource=com/acme/cart.xml, or ?q= "
                      "for either");
        return NEEDS_NOTHING;
    }
    reply_json(request, MHD_HTTP_OK, cld_answer(request->loader, &question));
    reply_header(request, "Classd-Snapshot", request->snapshot->id.hex);
    if (!request->target.java)
        reply_header(request, MHD_HTTP_HEADER_VARY, MHD_HTTP_HEADER_USER_AGENT);
    return NEEDS_NOTHING;
}
