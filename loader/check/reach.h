/*
 * What a program can run, by rapid type analysis: a virtual call reaches the methods of the classes
 * that reachable code instantiates. The JDK's code is not followed; it is taken to call every
 * method that overrides one of its own. Reflection is not seen.
 */
#ifndef CLD_CHECK_REACH_H
#define CLD_CHECK_REACH_H

#include "loader/check/probes.h"

/* Set `table`, here and in `probes`, and zero the rest. The results are left in the classes. */
typedef struct {
    cld_class_table *table;
    cld_probes probes;
    cld_found *pending;
    size_t pending_count;
} cld_reach_walk;

/* A module's provider may have this factory in place of a constructor. */
cld_found cld_provider_method(cld_class *type);

/* Roots. */
void cld_reach_main(cld_reach_walk *walk, cld_class *type, cld_found method);
void cld_reach_provider(cld_reach_walk *walk, cld_class *type, cld_reach level);
void cld_reach_static(cld_reach_walk *walk, cld_class *type, cld_found method, cld_reach level);
/* False if the class has no such method as a JVM would call. */
bool cld_reach_agent(cld_reach_walk *walk, cld_class *type, const char *method_name);
void cld_reach_everything_in(cld_reach_walk *walk, cld_class *type);

/* Follows the roots given so far. False if there was nothing to follow. */
bool cld_reach_follow_pending(cld_reach_walk *walk);

/* How surely it is executed. */
cld_reach cld_reach_of_mention(cld_found method, const cld_mention *mention);

#endif
