#!/bin/bash
# Builds and runs the image where no engine or registry is at hand: the base comes from debootstrap,
# and Buildah runs it in a chroot. The daemon then shares the host's network and process ids.
: "${project:?}" "${scratch:?}" "${image:?}"

if [[ $(id -u) != 0 ]]; then
    echo 'Neither Docker nor Podman can run a container here, and the chroot needs root.' >&2
    exit 1
fi
"$project/config/packaging/ensure-packages" buildah debootstrap

base=localhost/frustum-base
buildah=(buildah --root "$scratch/storage" --runroot "$scratch/run" --storage-driver vfs)
export BUILDAH_ISOLATION=chroot

build_base() {
    local mirror empty
    # shellcheck disable=SC2016 # apt's own placeholder
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Codename: bookworm' 'Origin: Debian' | sed -n 1p)
    empty=$("${buildah[@]}" from scratch)
    local root
    root=$("${buildah[@]}" mount "$empty")
    debootstrap --variant=minbase bookworm "$root" "$mirror" >/dev/null
    rm -rf "$root"/var/cache/apt/archives/*.deb "$root"/var/lib/apt/lists/*
    "${buildah[@]}" config --env PATH=/usr/sbin:/usr/bin:/sbin:/bin "$empty"
    "${buildah[@]}" commit -q --rm --format docker "$empty" "$base"
}

build_image() {
    build_base
    "${buildah[@]}" build --format docker --network host --pull-never --build-arg BASE="$base" \
        -f "$project/docker/Dockerfile" -t "$image" "$project"
}

run_once() {
    "${buildah[@]}" run --user 0 "$("${buildah[@]}" from --pull-never "$1")" "${@:2}"
}

# As the image's user, with no capabilities. It listens on loopback, since the network is the host's.
run_beside_daemon() {
    "${buildah[@]}" run --cap-drop ALL --env FRUSTUM_API_KEY="$FRUSTUM_API_KEY" \
        --env FRUSTUM_LISTEN="${address:-127.0.0.1:0}" "$container" "$@"
}

start_daemon() {
    container=$("${buildah[@]}" from --pull-never "$image")
    # shellcheck disable=SC2016 # the inner shell's own id, which the daemon takes over
    run_beside_daemon sh -c 'echo $$ && exec frustumd' >"$scratch/pid" 2>"$scratch/log" &
    runner=$!
    url=$(daemon_url "$scratch/log")
    address=${url#http://}
}

stop_daemon() {
    kill "$(<"$scratch/pid")"
    rm "$scratch/pid"
    wait "$runner"
}

clean_up() {
    if [[ -s $scratch/pid ]]; then stop_daemon || true; fi
}
