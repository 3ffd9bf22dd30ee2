/* An archive that arrived over the network. Nothing that it says leads to the server's disk. */
#ifndef CLD_IMPORT_UPLOAD_H
#define CLD_IMPORT_UPLOAD_H

#include "loader/import/import.h"

/* Opens a finished draft and checks every entry, so that a damaged jar is never published. */
cld_status cld_upload_open(cld_jar **out, const cld_folder *folder, const cld_draft *draft,
                           cld_error *err);

/*
 * Puts the upload into the loader as `name`: in the place of `replaces` if that is given, else in
 * the place of a source called `name`, else last on the class path. It takes over the role of
 * the source that it replaces. `jar` is the draft, opened.
 */
cld_status cld_import_upload(cld_import *import, cld_loader_spec *loader, const char *name,
                             const char *replaces, cld_draft *draft, const cld_jar *jar,
                             cld_error *err);

#endif
