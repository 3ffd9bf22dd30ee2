# shellcheck shell=bash
# Runs suites and lint checks in as little time as the cores allow.
#
# The suites run one after another, since some of their tests depend on time. They leave a core idle now and then,
# and only in those moments do the later builds and the lint run.

LOGS=build/logs

# report COMMAND...: prints its status. Its own output goes to stderr.
report() {
    local status=0
    "$@" >&2 || status=$?
    echo "$status"
}

build_stage() {
    stage "build $1" build_suite "$1"
}

# Prints a status for each of $suites and then for each of $checks.
work_ahead() {
    local item self=$BASHPID
    report build_stage "${suites[0]}"
    chrt --idle --pid 0 "$self" >&2 || renice 19 "$self" >&2 || true
    for item in "${suites[@]:1}"; do
        report build_stage "$item" 2>"$LOGS/build $item"
    done
    for item in "${checks[@]}"; do
        report lint_check "$item" 2>"$LOGS/lint $item"
    done
}

# await NAME: waits for the next stage of work_ahead, which has that name, and shows the output that it kept.
await() {
    local status=1
    read -r -u "$statuses" status
    [[ ! -e $LOGS/$1 ]] || cat "$LOGS/$1"
    [[ $status == 0 ]]
}

test_when_built() {
    rm -f "$TIMES/test $1".*
    await "build $1" && stage "test $1" run_suite "$1" {statuses}<&-
}

await_lint() {
    await "lint $1"
}

# test_and_lint SUITES CHECKS: each is a list of words, and the second may be empty.
test_and_lint() {
    local suites checks statuses status=0
    read -ra suites <<<"$1"
    read -ra checks <<<"$2"
    rm -rf $LOGS && mkdir -p $LOGS
    exec {statuses}< <(work_ahead </dev/null)
    (run_each test test_when_built "${suites[@]}") || status=1
    ((${#checks[@]} == 0)) || (run_each lint await_lint "${checks[@]}") || status=1
    return "$status"
}
