/*
 * What a snapshot consists of, as plain data that can be edited. Its canonical JSON is a stored
 * format, and the SHA-256 of that JSON is the snapshot's id.
 */
#ifndef CLD_STORE_DESCRIPTION_H
#define CLD_STORE_DESCRIPTION_H

#include "loader/base/json.h"
#include "loader/format/archive_list.h"
#include "loader/store/store.h"

/* The keys that cld_loader_spec_read_settings reads. */
#define CLD_LOADER_SETTING_KEYS                                                                    \
    "parent", "delegation", "parent_first", "merge", "main", "jvm_options", "module"

/* How java is given a source. */
typedef enum {
    CLD_ON_CLASS_PATH, /* A JDK's sources too. */
    CLD_ON_MODULE_PATH,
    CLD_AGENT, /* With `via` it is no agent, but a jar that an agent's manifest names. */
    CLD_ROLE_COUNT,
} cld_source_role;

typedef struct {
    char *name;
    cld_blob blob;
    char *via;   /* The source that brought this one, by Class-Path or by nesting; or NULL. */
    bool nested; /* It is a library from inside `via`. */
    bool jdk;    /* Such sources come first, and only in the standard loaders. */
    cld_source_role role;
    char *options; /* An agent's, as they follow the "="; or NULL. */
} cld_source_spec;

typedef struct {
    char *name;
    char *parent; /* NULL only for bootstrap. */
    bool child_first;
    cld_list parent_first; /* Packages, with dots. */
    cld_list merge;        /* Patterns, as for fnmatch. */
    char *main;
    char *module;         /* "NAME" or "NAME/CLASS"; or NULL. Never together with `main`. */
    cld_list jvm_options; /* In order, each one argument of java. They may hold secrets. */
    struct {
        cld_blob list;    /* Of size 0 when the loader has none. */
        cld_digest index; /* Of its pack. Empty until cld_snapshot_build has made one. */
    } startup;
    cld_source_spec *sources; /* Once settled: the JDK, the module path, the class path, agents. */
    size_t source_count;
    size_t depth; /* Set by cld_description_settle; 0 for bootstrap. */
} cld_loader_spec;

/* A zeroed description is empty. */
typedef struct {
    cld_loader_spec *loaders;
    size_t loader_count;
} cld_description;

/* Both lend a pointer that lasts until a loader is added. The second adds it if need be. */
cld_loader_spec *cld_description_find(const cld_description *description, const char *name);
cld_status cld_description_loader(cld_loader_spec **out, cld_description *description,
                                  const char *name, cld_error *err);

cld_status cld_loader_spec_read_settings(cld_loader_spec *loader, const json_t *object,
                                         cld_error *err);
/* Appends to the class path, and lends the source until another is added. */
cld_source_spec *cld_loader_spec_add_source(cld_loader_spec *loader, const char *name,
                                            cld_blob blob, const char *via);
/* The first source in that role that is not the JDK's, or NULL. */
const cld_source_spec *cld_loader_spec_first(const cld_loader_spec *loader, cld_source_role role);
/* The key under which JSON lists the sources in that role. */
const char *cld_source_role_key(cld_source_role role);
size_t cld_loader_spec_jdk_count(const cld_loader_spec *loader);
const char *cld_loader_spec_delegation(const cld_loader_spec *loader);
json_t *cld_loader_spec_to_json(const cld_loader_spec *loader);

/*
 * Adds the standard loaders, checks parents and limits, and sorts: bootstrap, ext and app, then
 * the rest by depth and name; and each loader's sources by role. An error begins "loaders.NAME".
 */
cld_status cld_description_settle(cld_description *description, cld_error *err);

/* The description is settled before the first and after the second. */
json_t *cld_description_to_json(const cld_description *description);
/* The canonical text. */
cld_bytes *cld_description_render(const cld_description *description);
bool cld_description_equal(const cld_description *a, const cld_description *b);
cld_status cld_description_parse(cld_description *out, const char *text, size_t size,
                                 cld_error *err);

/* Reads a stored snapshot's description, and checks it against its id. */
cld_status cld_description_load(cld_description *out, cld_store *store, const cld_digest *id,
                                cld_error *err);

/* Sets one loader from a JSON merge patch: a key replaces, null resets, and the rest stays. So do
 * the JDK's sources, unless the patch brings its own. */
cld_status cld_description_patch(cld_description *description, const char *name, json_t *patch,
                                 cld_error *err);

/* Every blob that the description names, perhaps more than once. The caller frees the array. */
cld_blob_use *cld_description_uses(size_t *count, const cld_description *description);

/* Appends to such an array. */
void cld_blob_uses_add_archives(cld_blob_use **uses, size_t *count,
                                const cld_archive_list *archives);

/* Adds their digests. */
void cld_description_blobs(cld_list *out, const cld_description *description);

/* CLD_CONFLICT if the name is not unique in the loader. */
cld_status cld_loader_spec_find_source(size_t *out, const cld_loader_spec *loader, const char *name,
                                       cld_error *err);

/*
 * Puts copies of the sources of `added`, perhaps none, in the place of one source and its nested
 * libraries. What its Class-Path brought stays, unless an agent goes. A `place` past the end
 * appends.
 */
void cld_loader_spec_replace_source(cld_loader_spec *loader, size_t place,
                                    const cld_loader_spec *added);
void cld_loader_spec_clear_sources(cld_loader_spec *loader);

/* Leaves the description unsettled. */
void cld_description_remove(cld_description *description, cld_loader_spec *loader);
void cld_description_clear(cld_description *description);

#endif
