# shellcheck shell=bash
# The scenarios also run on JDK 8, which Debian 12 does not ship.

# Looks where the scenarios look.
have_jdk8() {
    local home extra
    IFS=: read -ra extra <<<"${TEST_JDKS:-}"
    for home in build/jdk-8 /usr/lib/jvm/* "${JAVA_HOME:-}" "${extra[@]}"; do
        if [[ -n $home && -x $home/bin/javac && $("$home/bin/java" -version 2>&1) == *'version "1.8.'* ]]; then
            return 0
        fi
    done
    return 1
}

provide_jdk8() {
    if have_jdk8 || { install_from_conda build/jdk-8 openjdk=8 && have_jdk8; }; then
        return
    fi
    local cure="name one in TEST_JDKS, or $CONDA_CURE"
    [[ " ${TEST_REQUIRE_JDKS:-} " != *" 8 "* ]] || die "TEST_REQUIRE_JDKS asks for JDK 8, and there is none: $cure."
    say "JDK 8 is skipped. To test on it, $cure."
}
