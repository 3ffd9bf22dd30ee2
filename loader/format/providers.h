/* The files in which a jar lists the providers of a service, as ServiceLoader reads them. */
#ifndef CLD_FORMAT_PROVIDERS_H
#define CLD_FORMAT_PROVIDERS_H

#define CLD_SERVICES "META-INF/services/"

/* Cuts the next name out of the text, in place; NULL at its end. */
const char *cld_next_provider(char **rest);

#endif
