/* Lays out one loader's jars as java will run them: links to the cache, under their own names. */
#ifndef CLIENT_START_TREE_H
#define CLIENT_START_TREE_H

#include "client/cache/jars.h"
#include "client/start/plan.h"
#include "loader/model/snapshot.h"

/* Any number of processes may do this at once, since all write the same. The plan comes last. */
cld_status tree_lay_out(struct plan *plan, const char *tree, const cld_loader *loader,
                        const struct jars *jars, const char *asked_main, cld_error *err);

#endif
