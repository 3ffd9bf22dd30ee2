#!/usr/bin/env bash
# Builds the jars that classd.json names, in build/. One JDK always gives the same bytes, and so the same snapshot id.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

classes=$(mktemp -d)
trap 'rm -rf "$classes"' EXIT

# build_jar NAME [JAR_OPTION...]: compiles the folder NAME against those before it and packs it with its resources.
build_jar() {
    local name=$1 sources
    shift
    mapfile -d '' -t sources < <(find "$name" -name '*.java' -print0)
    cp -R "$name" "$classes/"
    find "$classes/$name" -name '*.java' -delete
    javac --release 8 -Xlint:-options -encoding UTF-8 -cp "$classes/money:$classes/shop" -d "$classes/$name" \
        "${sources[@]}"
    jar --create --file "build/$name.jar" --date 2024-01-01T00:00:00Z "$@" -C "$classes/$name" .
}

mkdir -p build
build_jar money
build_jar shop --main-class com.acme.Shop
build_jar sale
