"""The daemon under too many requests, a huge upload, and clients that never finish."""

import collections
import socket
import struct
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

from harness import Client, Daemon, memory_mb, percentile, ripples

HEALTH_LIMIT_MS = 10


def watch_health(daemon, is_over):
    """The 99th percentile of /healthz in ms, and the daemon's memory as time went by."""
    client, times, memory = daemon.client(), [], []
    while not is_over():
        start = time.perf_counter()
        client.json("GET", "/healthz")
        times.append(1e3 * (time.perf_counter() - start))
        memory.append(memory_mb(daemon.process.pid))
        time.sleep(0.003)
    return percentile(times, 0.99), memory


def post_at_pace(port, path, model, per_second, seconds, senders):
    """Counts the statuses. A sender that has been kept waiting catches up."""

    def send(index):
        client, statuses, start = Client(port), [], time.monotonic()
        while (elapsed := time.monotonic() - start) < seconds:
            time.sleep(max(0, (len(statuses) * senders + index) / per_second - elapsed))
            statuses.append(client.call("POST", path, model)[0])
        return collections.Counter(statuses)

    with ThreadPoolExecutor(senders) as pool:
        return sum(pool.map(send, range(senders)), collections.Counter())


def overload():
    model, path, seconds = ripples(30), "/v1/render?size=1024&samples=16", 10
    with Daemon("--queue-limit", 8) as daemon, ProcessPoolExecutor(1) as pool:
        slots = len(daemon.workers())
        capacity = post_at_pace(daemon.port, path, model, 1e6, 2, slots)[200] / 2
        load = pool.submit(
            post_at_pace, daemon.port, path, model, 12 * capacity, seconds, 16 * slots
        )
        slowest, memory = watch_health(daemon, load.done)
        statuses = load.result()
    early, late = max(memory[: len(memory) // 2]), max(memory[len(memory) // 2 :])
    report = (
        f"{statuses.total() / seconds / capacity:.1f} times capacity: {dict(statuses)}; "
        f"/healthz p99 {slowest:.1f} ms; memory {early:.0f} then {late:.0f} MB"
    )
    assert statuses.total() >= 10 * capacity * seconds and set(statuses) == {200, 429}, report
    assert slowest < HEALTH_LIMIT_MS and late < early + 8, report
    return report


def post_gigabyte(port, is_chunked):
    records, repeats = ripples(100)[84:], 1000
    head = struct.pack("<80xI", len(records) // 50 * repeats)
    headers = {} if is_chunked else {"Content-Length": len(head) + len(records) * repeats}
    return Client(port).call(
        "POST", "/v1/render?size=64", iter([head] + [records] * repeats), headers
    )


def huge_upload():
    reports = []
    for is_chunked in (False, True):
        with Daemon() as daemon, ProcessPoolExecutor(1) as pool:
            upload = pool.submit(post_gigabyte, daemon.port, is_chunked)
            slowest, _ = watch_health(daemon, upload.done)
            peak = memory_mb(daemon.process.pid, "VmHWM")
        reports.append(
            f"1 GB {'chunked' if is_chunked else 'sized'}: /healthz p99 {slowest:.1f} ms, "
            f"peak {peak:.0f} MB"
        )
        assert upload.result()[0] == 200, upload.result()
        assert slowest < HEALTH_LIMIT_MS and peak < 64, reports[-1]
    return "; ".join(reports)


def slow_clients():
    openings = [
        b"",
        b"GET /healthz HTTP/1.1\r\nX-Slow: ",
        b"POST /v1/render HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2000000000\r\n\r\n",
        b"POST /v1/render HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100000000\r\n\r\n",
    ]
    model, times = ripples(30), []
    with Daemon() as daemon:
        sockets = [socket.create_connection(("127.0.0.1", daemon.port)) for _ in range(1000)]
        dribblers = [one for index, one in enumerate(sockets) if openings[index % len(openings)]]
        for index, one in enumerate(sockets):
            one.sendall(openings[index % len(openings)])
        for _ in range(20):
            for one in dribblers:
                one.sendall(b"x")
            start = time.perf_counter()
            assert daemon.client().call("POST", "/v1/render", model)[0] == 200
            times.append(1e3 * (time.perf_counter() - start))
            time.sleep(0.1)
        memory = memory_mb(daemon.process.pid)
        for one in sockets:
            one.close()
    return (
        f"beside 1000 slow clients a render takes {percentile(times, 0.5):.0f} ms; {memory:.0f} MB"
    )
