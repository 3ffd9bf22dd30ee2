# shellcheck shell=bash
# Messages and control flow for ./dev, which sources every file here from the project's root.

say() {
    printf 'dev: %s\n' "$*" >&2
}

die() {
    say "$@"
    exit 1
}

wrong_use() {
    say "$* (see ./dev help)"
    exit 2
}

# run_each LABEL FUNCTION ITEM...: calls the function on every item, even after a failure, and fails if any did.
# Bash suspends "set -e" inside the function, so it must return its own status.
run_each() {
    local label=$1 function=$2 item failed=()
    shift 2
    for item; do
        say "$label $item"
        "$function" "$item" || failed+=("$item")
    done
    ((${#failed[@]} == 0)) || die "$label FAILED: ${failed[*]}"
    say "$label passed: $*"
}
