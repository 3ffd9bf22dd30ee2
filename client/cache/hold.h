/*
 * A tree's file "hold" lists the items that its snapshot needs. While anybody has a shared lock on
 * it, or its time is in the future, neither the tree nor those items are evicted. The locks are
 * those of fcntl, since the launcher can take no other kind.
 */
#ifndef CLIENT_CACHE_HOLD_H
#define CLIENT_CACHE_HOLD_H

#include "loader/base/error.h"
#include "loader/base/list.h"

/* The lock lasts while `*fd` is open, and `*fd` stays open across exec. */
cld_status hold_take(int *fd, const char *tree, const cld_list *items, cld_error *err);

/* Keeps the tree for an hour, for a java that is yet to start and will take no lock. */
void hold_promise(int fd);

/* An exclusive lock, which the caller closes; or -1 if the tree is held or promised. */
int hold_seize(const char *tree);

void hold_add_items(cld_list *out, const char *tree);

#endif
