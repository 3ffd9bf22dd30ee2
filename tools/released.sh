# shellcheck shell=bash
# The upgrade scenarios run the last release beside this version. It is built from the project's own history.

RELEASED_COMMIT=6a8a3d754f76bd7eb7a50e826523fe0c6c0a74bb

have_released() {
    [[ -f build/released/commit && $(<build/released/commit) == "$RELEASED_COMMIT" ]]
}

# Its speed does not matter, so it is not optimised. Only the rule itself can put a flag after the release's own -flto.
build_released() {
    local folder=build/released
    say "Building the last release in $folder"
    rm -rf $folder && mkdir -p $folder/source &&
        git archive "$RELEASED_COMMIT" | tar -x -C $folder/source --exclude=tests &&
        cmake -S $folder/source -B $folder -G Ninja -DBUILD_TESTING=OFF -DCMAKE_BUILD_TYPE=Debug \
            -DCMAKE_C_COMPILE_OBJECT='<CMAKE_C_COMPILER> <DEFINES> <INCLUDES> <FLAGS> -g0 -fno-lto -o <OBJECT> -c <SOURCE>' \
            >/dev/null &&
        cmake --build $folder -- --quiet &&
        rm -rf $folder/source &&
        echo "$RELEASED_COMMIT" >$folder/commit
}

provide_released() {
    if have_released; then
        return
    elif git cat-file -e "$RELEASED_COMMIT" 2>/dev/null; then
        build_released || die "The last release does not build."
        return
    fi
    local cure="use a clone with its whole history (git fetch --unshallow)"
    [[ ${TEST_REQUIRE_RELEASED:-} != 1 ]] || die "TEST_REQUIRE_RELEASED asks for the last release: $cure."
    rm -rf build/released
    say "The tests that need the last release are skipped. To run them, $cure."
}
