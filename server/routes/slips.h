/* Warnings about a change that is allowed, and may not be what was meant. */
#ifndef SERVER_ROUTES_SLIPS_H
#define SERVER_ROUTES_SLIPS_H

#include "server/namespace/publication.h"

/* Before the edit. A loader that does not exist yet is also how a misspelt name looks. */
void warn_of_new_loader(struct publication *publication, const char *name);

/* After the edit, which may be a `patch` of the `loader`. A pin that is reused would undo a hotfix.
 */
void warn_of_old_base(struct publication *publication, const char *loader, json_t *patch);

/* These append to a JSON array. The second is for a ref that has just moved. */
void warn_of_lost_signature(json_t *warnings, const cld_record *record, const cld_digest *id,
                            const cld_digest *replaced);
void warn_of_move(json_t *warnings, const struct change *change, const char *pin,
                  const cld_digest *previous);

#endif
