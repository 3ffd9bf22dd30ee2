/* The grammar of names: of namespaces, loaders, pins, sources and classes. */
#ifndef CLD_FORMAT_NAMES_H
#define CLD_FORMAT_NAMES_H

#include <stdbool.h>

#include <stddef.h>

#include "loader/base/error.h"

#define CLD_MAX_LABEL_LENGTH 63
#define CLD_MIN_ID_PREFIX_LENGTH 12

/* A label names a namespace or a loader; `kind` says which, for the message. */
cld_status cld_check_label(const char *label, const char *kind, cld_error *err);
cld_status cld_check_pin_name(const char *name, cld_error *err);
cld_status cld_check_source_name(const char *name, cld_error *err);

/* A source's name as URLs and headers have it. The caller frees it. */
char *cld_escape_source_name(const char *name);

/* Refuses what is surely a mistake, and not the name of a main class. */
cld_status cld_check_main_class(const char *name, cld_error *err);
/* "NAME" or "NAME/CLASS", as java -m takes it. */
cld_status cld_check_main_module(const char *text, cld_error *err);

/* Whether what follows "@" selects by snapshot id rather than by pin. */
bool cld_is_id_prefix(const char *selector);

/* The selector, which may be NULL, unless it is such an id; else NULL. */
static inline const char *cld_pin_in(const char *selector)
{
    return selector && !cld_is_id_prefix(selector) ? selector : NULL;
}

/* "com.acme.Cart" gives "com/acme/Cart.class". The caller frees it. */
char *cld_class_resource(const char *binary_name);

#endif
