"""100,000 mixed requests, good and bad, after which nothing may have grown."""

import random
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import ASYNC, Daemon, memory_mb, relabel, ripples

REQUESTS, WARM_UP, CLIENTS = 100_000, 20_000, 4
MODEL = ripples(6)
FORM = (
    b'--b\r\nContent-Disposition: form-data; name="model"; filename="a.stl"\r\n\r\n'
    + MODEL
    + b"\r\n--b--\r\n",
    {"Content-Type": "multipart/form-data; boundary=b"},
)


def expect(status, reply):
    assert reply[0] == status, f"wanted {status}, got {reply[0]}: {reply[1][:200]}"


def hang_up(port, length):
    with socket.create_connection(("127.0.0.1", port)) as client:
        client.sendall(
            b"POST /v1/inspect HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"
            % len(MODEL)
            + MODEL[:length]
        )


def act(client, port, stored, chance):
    """Does one thing at random, and gives the number of requests that it took."""
    roll, view = chance.random(), f"render.png?size=16&azimuth={chance.randrange(3600) / 10}"
    if roll < 0.02:
        model = client.json("POST", "/v1/models", relabel(MODEL, chance.random()))["id"]
        expect(200, client.call("GET", f"/v1/models/{model}/{view}"))
        expect(204, client.call("DELETE", f"/v1/models/{model}"))
        return 3
    if roll < 0.05:
        job = client.json("POST", "/v1/render?size=16", MODEL, ASYNC)["id"]
        method, ending = chance.choice([("DELETE", ""), ("GET", "/result?wait=60")])
        assert client.call(method, f"/v1/jobs/{job}{ending}")[0] in (200, 204)
        return 2
    if roll < 0.1:
        hang_up(port, chance.choice([100, len(MODEL)]))
        return 1
    status, *call = chance.choice(
        [
            (200, "POST", "/v1/render?size=24", MODEL),
            (200, "POST", "/v1/inspect", *FORM),
            (200, "POST", "/v1/vertices?count=9", f'{{"objects": [{{"model": "{stored}"}}]}}'),
            (200, "GET", f"/v1/models/{stored}/{view}"),
            (200, "GET", "/metrics"),
            (200, "GET", "/v1/jobs?limit=5"),
            (422, "POST", "/v1/render", MODEL[:-7]),
            (415, "POST", "/v1/render", b"\1\2\3"),
            (400, "POST", "/v1/render?siez=1", MODEL),
            (400, "POST", "/v1/render", '{"objects": 1}'),
            (404, "GET", f"/v1/models/{'0' * 64}/{view}"),
            (403, "GET", "/v1/jobs", None, {"Origin": "null"}),
        ]
    )
    expect(status, client.call(*call))
    return 1


def send(daemon, stored, count, seed):
    def work(index):
        client, chance, sent = daemon.client(), random.Random(seed + index), 0
        while sent < count / CLIENTS:
            sent += act(client, daemon.port, stored, chance)

    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(work, range(CLIENTS)))


def measure(daemon):
    time.sleep(12)  # jobs expire, and idle buffers and the workers' spare heap are given back
    pids = [daemon.process.pid, *daemon.workers()]
    return {
        "daemon MB": memory_mb(pids[0]),
        "workers MB": sum(map(memory_mb, pids[1:])),
        "descriptors": sum(len(list(Path(f"/proc/{pid}/fd").iterdir())) for pid in pids),
        "disk MB": sum(path.stat().st_size for path in daemon.data_dir.rglob("*")) / 1e6,
    }


def soak():
    allowance = {"daemon MB": 3, "workers MB": 8, "descriptors": 0, "disk MB": 2}
    with Daemon("--cache-size", "500kB", "--job-retention", 3) as daemon:
        stored = daemon.client().json("POST", "/v1/models", MODEL)["id"]
        send(daemon, stored, WARM_UP, 0)
        before = measure(daemon)
        send(daemon, stored, REQUESTS, CLIENTS)
        after = measure(daemon)
    report = "; ".join(f"{name} {before[name]:.4g} then {after[name]:.4g}" for name in before)
    assert all(after[name] <= before[name] + allowance[name] for name in before), report
    return report
