#!/bin/bash
# Adds NATS servers and nodes on loopback to what every test script has.
source tests/support/testing.sh
export nats_url nats_pid node_url node_pid
PATH=$PATH:/usr/sbin

# wait_for COMMAND...: for up to half a minute.
wait_for() {
    for _ in $(seq 600); do
        "$@" && return
        sleep 0.05
    done
    echo "Gave up waiting for: $*" >&2
    return 1
}

answers() {
    curl -sfo /dev/null "$1"
}

# Below the ports that the kernel hands out, for servers that cannot pick their own.
free_port() {
    local port
    while port=$((20000 + RANDOM % 10000)) && grep -qi ":$(printf %04x $port) " /proc/net/tcp; do :; done
    echo $port
}

# start_nats NAME FLAGS...: sets nats_url and nats_pid.
start_nats() {
    local name=$1
    shift
    nats-server -js -a 127.0.0.1 -p -1 -n "$name" -sd "$PWD/$name" -l "$name.log" "$@" &
    nats_pid=$!
    wait_for grep -qs 'Server is ready' "$name.log"
    nats_url=nats://$(grep -om1 'client connections on .*' "$name.log" | cut -d' ' -f4)
}

# start_node NAME FLAGS...: sets node_url and node_pid.
start_node() {
    local name=$1
    shift
    "$build/frustumd" --listen 127.0.0.1:0 --data-dir "$name" "$@" 2>"$name.log" &
    node_pid=$!
    node_url=$(daemon_url "$name.log")
    wait_for answers "$node_url/readyz"
}

# The ids in the JSON on standard input.
id_of() {
    grep -o '"id":"[0-9a-f]*' | cut -c7-
}

clean_up() {
    jobs -p | xargs -r kill 2>/dev/null || true
    wait
    jobs >/dev/null # only once they are reported does the shell forget them
}
