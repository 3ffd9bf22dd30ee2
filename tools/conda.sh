# shellcheck shell=bash
# Programs that the tests need and Debian 12 does not ship come from conda-forge, each set in a folder under build/.

# shellcheck disable=SC2034  # Read by the files that call install_from_conda.
CONDA_CURE="put a working micromamba, mamba or conda on PATH"

# install_from_conda FOLDER PACKAGE...: fails if there is no installer, or if it does.
install_from_conda() {
    local folder=$1 installer
    shift
    for installer in micromamba mamba conda; do
        if command -v "$installer" >/dev/null; then
            say "Installing conda-forge's $* in $folder with $installer"
            rm -rf "$folder" # what an interrupted installation left
            "$installer" create -q -y -p "$PWD/$folder" --override-channels -c conda-forge "$@" >&2
            return
        fi
    done
    return 1
}
