/* For LD_PRELOAD: a resolver that takes 5 seconds to say that bucket.invalid is loopback. */
#include <dlfcn.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

__attribute__((constructor)) static void announce(void)
{
    fputs("resolver: loaded\n", stderr);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int getaddrinfo(const char *name, const char *service, const struct addrinfo *hints,
                struct addrinfo **out)
{
    __typeof__(getaddrinfo) *next = dlsym(RTLD_NEXT, "getaddrinfo");
    if (name && strcmp(name, "bucket.invalid") == 0) {
        fputs("resolver: asked\n", stderr);
        sleep(5);
        name = "127.0.0.1";
    }
    return next(name, service, hints, out);
}
