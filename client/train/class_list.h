/* The file in which a JVM notes the classes that it loads, and from which it makes an archive. */
#ifndef CLIENT_TRAIN_CLASS_LIST_H
#define CLIENT_TRAIN_CLASS_LIST_H

#include "loader/base/error.h"
#include "loader/base/limits.h"
#include "loader/base/list.h"

#define MAX_JVM_RECORD_BYTES (256 * CLD_MIB)

/* Adds the names, and sorts. It also reads the log of class loading, if that has no decorations. */
cld_status class_list_read(cld_list *out, const char *path, cld_error *err);

cld_status class_list_write(const char *path, const cld_list *names, cld_error *err);

/* Takes out the sorted `unwanted`, and the classes that the JVM would generate. */
cld_status class_list_prune(const char *path, const cld_list *unwanted, cld_error *err);

#endif
