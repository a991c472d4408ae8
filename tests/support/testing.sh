#!/bin/bash
# What every test script sources, from the project's root. It moves to a scratch folder.
set -euo pipefail

project=$PWD
build=$(cd "${FRUSTUM_TEST_BUILD:-build}" && pwd)
scratch=$(mktemp -d)
export project build
cd "$scratch"

# A script that leaves more behind defines this again.
clean_up() { :; }
trap 'clean_up; jobs -p | xargs -r kill; rm -rf "$scratch"' EXIT
trap 'echo "FAILED at ${BASH_SOURCE[0]}:$LINENO: $BASH_COMMAND" >&2' ERR
set -o errtrace

# expect STATUS WORDS COMMAND...: the command exits so, and says the words on standard error.
expect() {
    local wanted=$1 words=$2 status=0
    shift 2
    "$@" >"$scratch/stdout" 2>"$scratch/stderr" || status=$?
    [[ $status == "$wanted" && $(<"$scratch/stderr") == *"$words"* ]] && return
    echo "$* should exit with $wanted and say \"$words\". It exited with $status and said:" >&2
    cat "$scratch/stderr" >&2
    return 1
}

# is_file PATH WORDS: file(1) describes it with these words.
is_file() {
    [[ $(file -b "$1") == *"$2"* ]] || { file "$1" >&2 && return 1; }
}

differ() {
    [[ -s $1 && -s $2 ]] && ! cmp -s "$1" "$2"
}

tetrahedron() {
    printf 'v 0 0 0\nv 2 0 0\nv 0 3 0\nv 0 0 4\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n'
}

# daemon_url LOG: waits until a daemon that listens on port 0 has said which port it got.
daemon_url() {
    for _ in $(seq 300); do
        grep -som1 'http://127\.0\.0\.1:[0-9]*' "$1" && return
        sleep 0.1
    done
    cat "$1" >&2
    return 1
}

# Runs each function whose name begins with test_, in a folder of its own.
run_tests() {
    for running_test in $(compgen -A function test_); do
        mkdir "$scratch/$running_test"
        cd "$scratch/$running_test"
        "$running_test"
        echo "[       OK ] ${running_test#test_}"
    done
}
