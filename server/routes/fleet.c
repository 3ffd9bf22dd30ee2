/* Which instances last started which snapshot. */
#include "server/routes/routes.h"

enum need get_fleet(struct request *request)
{
    reply_problem(request, MHD_HTTP_NOT_IMPLEMENTED, "the fleet is not recorded");
    return NEEDS_NOTHING;
}

void note_start(struct request *request)
{
    (void)request;
}
