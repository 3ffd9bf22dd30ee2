/* What hides the entries of a source. */
#ifndef CLD_REPORT_SHADOWS_H
#define CLD_REPORT_SHADOWS_H

#include "loader/model/resolve.h"

/*
 * A JSON list of the sources that win names which `source` also has, as seen from its own loader:
 * loader, source, the number of names, and an example. Jars' own metadata does not count.
 */
json_t *cld_shadows_over(const cld_source *source);

#endif
