/*
 * Type descriptors, such as (Ljava/lang/String;[I)V. Malformed ones give odd text, nothing worse.
 */
#ifndef CLD_FORMAT_DESCRIPTOR_H
#define CLD_FORMAT_DESCRIPTOR_H

#include <stdbool.h>

#include "loader/base/buffer.h"

/* The next class that the descriptor names, for the caller to free; NULL at its end. */
char *cld_descriptor_next_class(const char **descriptor);

/* "com/acme/Cart" gives "com.acme.Cart". The caller frees it. */
char *cld_dotted(const char *name);

/* And the reverse. */
char *cld_internal_name(const char *binary_name);

/*
 * As a JVM's errors put it: "void com.acme.Cart.add(int, java.lang.String[])". `owner` may be NULL.
 */
char *cld_describe_member(const char *owner, const char *name, const char *descriptor);

/* Of "com/acme" in "com/acme/Cart"; 0 for a name in no package. */
size_t cld_package_length(const char *name);

/* With slashes; "" for the unnamed package. The caller frees it. */
char *cld_package_of(const char *name);

#endif
