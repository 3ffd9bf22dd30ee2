/* A snapshot keeps no paths, so a/util.jar and b/util.jar both have the name util.jar. */
#ifndef CLD_MODEL_NAMESAKES_H
#define CLD_MODEL_NAMESAKES_H

#include "loader/model/snapshot.h"

/* Sets `label` and `has_namesake_elsewhere` of each source. A JDK's sources do not count. */
void cld_label_namesakes(cld_snapshot *snapshot);

#endif
