/* The first half of a layout: a place for every jar. */
#ifndef CLIENT_START_PLACES_H
#define CLIENT_START_PLACES_H

#include "client/start/layout.h"

#define NO_JAR SIZE_MAX

/* Until places_finish, every place begins with as many folders as a Class-Path may climb. */
struct places {
    struct layout *layout;
    json_t *taken;     /* From a file's path to its jar's index, and from a folder's to null. */
    size_t spare_pads; /* So many of those folders no entry has climbed out of. */
};

void places_assign(struct places *out, struct layout *layout);

/*
 * The place that an entry of this jar's manifest stands for, or NULL if that is not in the tree.
 * A JVM tells jars apart by their URLs, so `*is_canonical` says whether the entry spells the place
 * as -cp would. The caller frees the result.
 */
char *places_locate(bool *is_canonical, struct places *places, size_t jar, const char *entry);

size_t places_jar_at(const struct places *places, const char *place);

/* Moves a jar to where its entries lead to no other. */
void places_isolate(struct places *places, size_t jar);

void places_finish(struct places *places);

#endif
