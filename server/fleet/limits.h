/* The bounds of the fleet table. docs/limits.md states the same figures. */
#ifndef SERVER_FLEET_LIMITS_H
#define SERVER_FLEET_LIMITS_H

enum {
    FLEET_MAX_NAMESPACE_INSTANCES = 50000,
    FLEET_MAX_SERVER_INSTANCES = 250000,
    FLEET_ASSURED_INSTANCES = 100, /* A namespace may have so many even on a server that is full. */
    FLEET_MAX_AGE_DAYS = 30,
    FLEET_MAX_VERSION_BYTES = 64, /* Of a JDK's version, and of a client's. */
};

#endif
