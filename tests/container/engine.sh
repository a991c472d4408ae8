#!/bin/bash
# Builds and runs the image with Docker or Podman, whichever `engine` names.
: "${engine:?}" "${project:?}" "${image:?}"

base=debian:12-slim
container=frustum-test-$$

build_image() {
    "$engine" pull -q "$base"
    if [[ $engine == podman ]]; then set -- --format docker; fi # which has room for HEALTHCHECK
    "$engine" build "$@" -f "$project/docker/Dockerfile" -t "$image" "$project"
}

# run_once IMAGE COMMAND...: as root, with no key.
run_once() {
    "$engine" run --rm --user 0 --entrypoint "$2" "$1" "${@:3}"
}

# Sets `url`.
start_daemon() {
    "$engine" run -d --name "$container" --read-only --cap-drop ALL --security-opt no-new-privileges \
        -e FRUSTUM_API_KEY -p 127.0.0.1::8080 "$image" >/dev/null
    url=http://$("$engine" port "$container" 8080/tcp)
    export url
}

run_beside_daemon() {
    "$engine" exec "$container" "$@"
}

# Fails unless the daemon ends well on SIGTERM.
stop_daemon() {
    "$engine" stop "$container" >/dev/null
    [[ $("$engine" wait "$container") == 0 ]]
}

clean_up() {
    "$engine" rm -fv "$container" >/dev/null 2>&1 || true
}
