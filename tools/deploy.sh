# shellcheck shell=bash
# The .deb, and the programs that judge the deployment files.

# pack_deb BUILD_FOLDER: prints the package's path.
pack_deb() {
    rm -rf build/package &&
        cpack --config "$1/CPackConfig.cmake" -B "$PWD/build/package" >&2 &&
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
