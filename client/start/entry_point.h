/* Which class starts a loader, and how new a Java it takes to get that far. */
#ifndef CLIENT_START_ENTRY_POINT_H
#define CLIENT_START_ENTRY_POINT_H

#include "client/start/plan.h"
#include "loader/model/snapshot.h"

/* Sets the plan's `main_class`, `java` and `java_cause`. `asked_main` may be NULL. */
cld_status entry_point_find(struct plan *plan, const cld_loader *loader, const char *asked_main,
                            cld_error *err);

/* Whether a manifest's header, which may be NULL, names this class. */
bool names_class(const char *header, const char *main_class);

#endif
