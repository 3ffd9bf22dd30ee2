/* Whether two copies of a name have the same bytes. */
#ifndef CLD_MODEL_COMPARE_H
#define CLD_MODEL_COMPARE_H

#include "loader/model/resolve.h"

/* Compares the bytes, not just their checksums. A corrupt copy is identical to none. */
bool cld_copies_identical(const cld_copy *a, const cld_copy *b);

#endif
