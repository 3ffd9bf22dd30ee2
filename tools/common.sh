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

# is_among WORD CHOICE...
is_among() {
    local choice
    for choice in "${@:2}"; do
        [[ $choice != "$1" ]] || return 0
    done
    return 1
}

TIMES=build/times

# stage NAME COMMAND...: runs the command in a subshell, where "set -e" is suspended. It leaves the status, and the
# real, user and system seconds, for tools/summary.py.
stage() {
    local record=$TIMES/$1.stage status=0 TIMEFORMAT='%0R %0U %0S'
    shift
    mkdir -p $TIMES
    echo 0 0 0 1 >"$record" # The last four words count, so a stage that never ends has failed.
    { time { ("$@") 2>&3 3>&- || status=$?; }; } 3>&2 2>>"$record"
    echo "$status" >>"$record"
    return "$status"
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
