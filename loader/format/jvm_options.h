/* The options of java that a snapshot may hold. A value may be a secret, so errors quote none. */
#ifndef CLD_FORMAT_JVM_OPTIONS_H
#define CLD_FORMAT_JVM_OPTIONS_H

#include "loader/base/error.h"
#include "loader/base/list.h"

/* Makes one argument of an option and its value: "--add-opens X" becomes "--add-opens=X", whether
 * it was one item or two. */
void cld_join_jvm_options(cld_list *options);

/* Each must be one argument, and leave to classd what the snapshot's other keys say. */
cld_status cld_check_jvm_options(const cld_list *options, cld_error *err);
cld_status cld_check_agent_options(const char *options, cld_error *err);

/*
 * Adds the values of every option of that name, split at commas. With a `subject`, it is those of
 * NAME=SUBJECT=VALUES, as in --add-reads=com.acme.shop=java.sql,java.xml.
 */
void cld_jvm_option_values(cld_list *out, const cld_list *options, const char *name,
                           const char *subject);

/* How much of an option cannot be a secret: all but the value, unless it is about modules. */
size_t cld_jvm_option_public_length(const char *option);

#endif
