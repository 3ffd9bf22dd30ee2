/* What is worth a warning about a snapshot that is otherwise fit to serve. */
#ifndef CLD_IMPORT_ADVICE_H
#define CLD_IMPORT_ADVICE_H

#include "loader/import/import.h"
#include "loader/model/snapshot.h"

/* Adds to the import's warnings: loaders without a jar view, and start-up lists that do not fit. */
void cld_advise(cld_import *import, const cld_snapshot *snapshot);

/* Warns if reading the jar has shown that its directory misstates an entry. */
void cld_advise_on_checksums(cld_import *import, const cld_loader_spec *loader, const char *name,
                             const cld_jar *jar);

#endif
