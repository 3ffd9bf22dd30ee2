/* One class, opened up. */
#ifndef CLD_REPORT_DETAILS_H
#define CLD_REPORT_DETAILS_H

#include "loader/model/resolve.h"

/*
 * Its version, supertypes and members, and where each class that it refers to resolves.
 * `jdk_home` stands in for a JDK that the snapshot lacks, and may be NULL.
 */
cld_status cld_class_details(json_t **report, const cld_loader *loader, const char *binary_name,
                             unsigned java, const char *jdk_home, cld_error *err);

#endif
