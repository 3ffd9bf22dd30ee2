/* What is worth a warning about a snapshot that is otherwise fit to serve. */
#ifndef CLD_IMPORT_ADVICE_H
#define CLD_IMPORT_ADVICE_H

#include "loader/import/import.h"
#include "loader/model/snapshot.h"

/* Adds to the import's warnings: loaders without a jar view, and start-up lists that do not fit. */
void cld_advise(cld_import *import, const cld_snapshot *snapshot);

#endif
