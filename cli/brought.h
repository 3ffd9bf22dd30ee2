/* The jars that a snapshot has although nobody named them. */
#ifndef CLI_BROUGHT_H
#define CLI_BROUGHT_H

#include <stdio.h>

#include "loader/model/snapshot.h"

/* A line for each source whose Class-Path brought any, after `indent`. */
void print_brought(FILE *stream, const cld_loader *loader, int indent);

#endif
