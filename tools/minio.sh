# shellcheck shell=bash
# The replicas' scenarios need an S3 server.

# Looks where the scenarios look.
have_minio() {
    command -v minio >/dev/null || [[ -x build/minio/bin/minio ]]
}

provide_minio() {
    if have_minio || { install_from_conda build/minio minio-server && have_minio; }; then
        return
    fi
    local cure="put minio on PATH, or $CONDA_CURE"
    [[ ${TEST_REQUIRE_MINIO:-} != 1 ]] || die "TEST_REQUIRE_MINIO asks for MinIO, and there is none: $cure."
    say "The tests that need MinIO are skipped. To run them, $cure."
}
