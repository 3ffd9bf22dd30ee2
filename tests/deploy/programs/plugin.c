/* A library of the image's, which says so when a program loads it. */
#include <stdio.h>

__attribute__((constructor)) static void announce(void)
{
    puts("plugin loaded");
}
