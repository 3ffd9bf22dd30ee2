/*
 * The portable folder holds classd with its own C library and dynamic linker. Its bin/classd is the
 * starter (packaging/portable/starter.c), and this is the other half.
 */
#ifndef CLIENT_PORTABLE_H
#define CLIENT_PORTABLE_H

/*
 * The starter's environment is this and the folder of the libraries, and then the user's variables,
 * each behind the mask. So LD_PRELOAD and the like, which are meant for the system's programs, do
 * not reach our dynamic linker.
 */
#define PORTABLE_VARIABLE "CLASSD_PORTABLE="
#define PORTABLE_MASK '-'

/*
 * Call it first in main. If the starter started this process, it gives back the user's environment
 * exactly, and keeps our libraries from loading the system's plug-ins.
 */
void portable_enter(void);

/* Lends the folder of the libraries. NULL for an ordinary classd. */
const char *portable_folder(void);

#endif
