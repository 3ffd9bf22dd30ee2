# shellcheck shell=bash
# The .deb, and the tests of everything that deploys classd.

# Prints the package's path.
build_deb() {
    build_server &&
        rm -rf build/package &&
        cpack --config build/run/CPackConfig.cmake -B "$PWD/build/package" >&2 &&
        ls "$PWD"/build/package/classd_*.deb
}

have_orchestrators() {
    local program
    for program in docker-compose kube-apiserver kubectl etcd; do
        [[ -x build/orchestrators/bin/$program ]] || return 1
    done
}

# Compose and Kubernetes judge their own files. Debian 12 has only the first Compose, and no API server.
provide_orchestrators() {
    local packages=(docker-compose kubernetes-server kubernetes-client etcd)
    if have_orchestrators || { install_from_conda build/orchestrators "${packages[@]}" && have_orchestrators; }; then
        return
    fi
    [[ ${TEST_REQUIRE_ORCHESTRATORS:-} != 1 ]] ||
        die "TEST_REQUIRE_ORCHESTRATORS asks for Compose and Kubernetes, and they are missing: $CONDA_CURE."
    say "The tests that need Compose or Kubernetes are skipped. To run them, $CONDA_CURE."
}

test_deploy() {
    local deb
    provide_orchestrators
    deb=$(build_deb) || return
    # One process, so that the images are built once; Debian's Python, which sees python3-yaml.
    CLASSD_BIN=$PWD/build/run/classd CLASSD_DEB=$deb /usr/bin/python3 -B -m unittest discover -v -s tests/deploy
}
