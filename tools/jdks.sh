# shellcheck shell=bash
# The scenarios run on the oldest Java that classd serves, on the one that builds it, and on the newest with long
# support. No Debian ships all three.

TESTED_JDKS=(8 17 25)

# jdk_home MAJOR: looks where the scenarios look.
jdk_home() {
    local home extra
    IFS=: read -ra extra <<<"${TEST_JDKS:-}"
    for home in "build/jdk-$1" /usr/lib/jvm/* "${JAVA_HOME:-}" "${extra[@]}"; do
        if [[ -n $home && -x $home/bin/javac && $("$home/bin/java" -version 2>&1) =~ version\ \"(1\.)?$1[.\"] ]]; then
            echo "$home"
            return 0
        fi
    done
    return 1
}

have_jdk() {
    jdk_home "$1" >/dev/null
}

provide_jdks() {
    local major cure="name one in TEST_JDKS, or $CONDA_CURE"
    for major in "${TESTED_JDKS[@]}"; do
        if have_jdk "$major" || { install_from_conda "build/jdk-$major" "openjdk=$major" && have_jdk "$major"; }; then
            continue
        fi
        [[ " ${TEST_REQUIRE_JDKS:-} " != *" $major "* ]] ||
            die "TEST_REQUIRE_JDKS asks for JDK $major, and there is none: $cure."
        say "JDK $major is skipped. To test on it, $cure."
    done
}
