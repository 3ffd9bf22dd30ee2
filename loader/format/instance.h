/* What a client says of itself when it asks which snapshot to start. docs/http.md has the rules. */
#ifndef CLD_FORMAT_INSTANCE_H
#define CLD_FORMAT_INSTANCE_H

#include "loader/base/error.h"

#define CLD_INSTANCE_HEADER "Classd-Instance" /* Its name, percent-encoded. */
#define CLD_JAVA_HEADER "Classd-Java"         /* Such as 17.0.12. */
#define CLD_CLIENT_HEADER "Classd-Client"     /* Such as run/0.1.0, or launcher/0.1.0. */
#define CLD_ARCHIVE_HEADER "Classd-Archive"   /* A snapshot that it starts with an archive. */
#define CLD_TRUST_HEADER "Classd-Trust"       /* The short ids of the keys that it insists on. */

#define CLD_MAX_INSTANCE_BYTES 255
#define CLD_SHORT_KEY_ID_LENGTH 12

/* A client with more names none, so that its request stays small. */
#define CLD_MAX_NAMED_KEYS 64

/* A name is UTF-8 text without control characters, and is not empty. The error never quotes it. */
cld_status cld_check_instance_name(const char *name, cld_error *err);

#endif
