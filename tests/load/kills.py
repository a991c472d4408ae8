"""Kills the daemon or a worker at random moments, under load, and looks for what was accepted."""

import hashlib
import http.client
import itertools
import json
import os
import random
import signal
import threading
import time

from harness import ASYNC, Daemon, is_alive, relabel, ripples, wait_until

ROUNDS = 50
RENDER = "/v1/render?size=256"


def submit(daemon, model, labels, jobs, models, stop):
    client = daemon.client()
    while not stop.is_set():
        try:
            status, answer = client.call("POST", RENDER, model, ASYNC)
            if status == 202:
                jobs.append(json.loads(answer)["id"])
            upload = relabel(model, next(labels))
            if client.call("POST", "/v1/models", upload)[0] == 201:
                models.append(hashlib.sha256(upload).hexdigest())
        except (OSError, http.client.HTTPException):
            time.sleep(0.01)


def kill_at_random(daemon, chance, doomed):
    """Adds the processes that must now end to `doomed`."""
    time.sleep(chance.uniform(0, 0.4))
    workers = wait_until(lambda: sorted(set(daemon.workers()) - doomed), "there is a worker")
    if chance.random() < 0.5:
        victim = chance.choice(workers)
        os.kill(victim, signal.SIGKILL)
        doomed.add(victim)
    else:
        daemon.process.kill()
        daemon.process.wait()
        doomed.update(workers)
        daemon.start()


def kills():
    model, labels, chance = ripples(40), itertools.count(), random.Random(1)
    jobs, models, doomed, stop = [], [], set(), threading.Event()
    with Daemon("--workers", 2) as daemon:
        clients = [
            threading.Thread(target=submit, args=(daemon, model, labels, jobs, models, stop))
            for _ in range(3)
        ]
        for thread in clients:
            thread.start()
        try:
            for _ in range(ROUNDS):
                kill_at_random(daemon, chance, doomed)
        finally:
            stop.set()
            for thread in clients:
                thread.join()

        client = daemon.client()
        picture = client.call("POST", RENDER, model)
        assert picture[0] == 200 and jobs and models
        for job in jobs:
            assert client.call("GET", f"/v1/jobs/{job}/result?wait=60") == picture, (
                f"lost job {job}"
            )
        for digest in models:
            client.json("GET", f"/v1/models/{digest}")
            stored = (daemon.data_dir / "models" / digest).read_bytes()
            assert hashlib.sha256(stored).hexdigest() == digest, f"damaged model {digest}"
        doomed.update(daemon.workers())
    assert not any(map(is_alive, doomed)), "a process was left behind"
    return f"{ROUNDS} kills; all {len(jobs)} jobs and {len(models)} models whole; no process left"
