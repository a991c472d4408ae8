#!/bin/bash
# Runs every example, and every command in the manual, against a real daemon.
#
# The blocks of a page that are fenced as `sh` run in order, as one script, in a folder that holds
# docs/, build/ and the files of make_samples. A block that cannot run in a test, because it installs
# something or starts a server, is fenced as `shell`.
#
# Given pages, such as docs/api.md, it tests those alone.
source tests/support/testing.sh

pages=("$@")
((${#pages[@]})) || mapfile -t pages < <(cd "$project" && printf '%s\n' README.md docs/*.md)
export PATH=$build:$PATH HOME=$scratch XDG_STATE_HOME=$scratch

frustumd --listen 127.0.0.1:0 --workers 2 --data-dir data 2>log &
url=$(daemon_url log)
export daemon_address=${url#http://}

# Reaches only this test's daemon, and fails on an HTTP error unless -i says that one is on show.
curl() {
    local strictness=--fail-with-body
    [[ " $* " == *" -i "* ]] && strictness=--no-fail
    command curl -sS "$strictness" --noproxy '*' --connect-to "::$daemon_address" "$@"
}
export -f curl

# The files that the pages speak of without making them.
make_samples() {
    local corners=('0 0 0' '20 0 0' '0 20 0' '0 0 20') face
    {
        echo 'solid part'
        for face in 021 013 032 123; do
            printf 'facet normal 0 0 0\nouter loop\nvertex %s\nvertex %s\nvertex %s\nendloop\nendfacet\n' \
                "${corners[${face:0:1}]}" "${corners[${face:1:1}]}" "${corners[${face:2:1}]}"
        done
        echo 'endsolid part'
    } | tee part.stl >model.stl
    printf 'mtllib chair.mtl\nusemtl wood\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n' >chair.obj
    printf 'newmtl wood\nmap_Kd wood.png\n' >chair.mtl
    frustum render part.stl --size 4 --background peru -o wood.png
    cp -r "$project/docs" .
    cp docs/examples/* .
    ln -s "$build" build
}

commands_of() {
    awk -v address="$daemon_address" '
        /^ *```/ { is_inside = /^ *```(sh|bash)$/; indent = index($0, "`"); next }
        is_inside { gsub(/(localhost|127\.0\.0\.1):8080/, address); print substr($0, indent) }' "$1"
}

test_each_example_draws_without_a_warning() {
    for scene in "$project"/docs/examples/*.json; do
        curl --data-binary "@$scene" "$url/v1/render?strict=true&size=96" -o served.png
        frustum render "$scene" --strict --size 96 -o drawn.png
        is_file drawn.png 'PNG image'
        cmp served.png drawn.png
        is_file "${scene%.json}.png" 'PNG image'
    done
}

test_each_command_in_the_manual_works() {
    local page folder status=0
    mkdir samples && (cd samples && make_samples)
    for page in "${pages[@]}"; do
        folder=${page//\//_}
        cp -r samples "$folder"
        commands_of "$project/$page" >"$folder.sh"
        (cd "$folder" && timeout 120 bash -euxo pipefail "../$folder.sh") </dev/null &>output && continue
        echo "A command in $page failed:" >&2
        tail -n 8 output | cut -c-400 | cat -v >&2
        status=1
    done
    return $status
}

test_each_link_in_the_manual_leads_to_a_file() {
    local page target status=0
    for page in "${pages[@]}"; do
        while read -r target; do
            [[ $target == *:* || -e $project/$(dirname "$page")/$target ]] && continue
            echo "$page links to $target, which is not there." >&2
            status=1
        done < <(grep -oP '\]\(\K[^)#]+' "$project/$page" || true)
    done
    return $status
}

run_tests
