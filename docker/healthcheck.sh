#!/bin/sh
# The image's health check: asks the server at CLASSD_LISTEN. Status 0 is healthy and 1 is not; Docker reserves 2.

probe() {
    # No certificate names this address, and nothing secret is sent.
    curl --disable --fail --silent --show-error --globoff --insecure --noproxy '*' --max-time 2 \
        "$1://$CLASSD_LISTEN/healthz"
}

# A configuration file may have turned TLS on.
probe http || probe https || exit 1
