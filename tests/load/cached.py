"""A cached thumbnail under wrk, beside nginx with the same file."""

import re
import socket
import subprocess
import tempfile
from pathlib import Path

from harness import Daemon, ripples, wait_until

NGINX_CONFIG = """
daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
http { access_log access.log; sendfile on; tcp_nopush on; keepalive_requests 1000000;
       client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .;
       scgi_temp_path .; server { listen 127.0.0.1:PORT; root .; } }
"""


def requests_per_second(port, path):
    output = subprocess.check_output(
        ["wrk", "-t1", "-c32", "-d4s", f"http://127.0.0.1:{port}{path}"], text=True
    )
    assert "Non-2xx" not in output and "Socket errors" not in output, output
    return float(re.search(r"Requests/sec:\s*(\S+)", output)[1])


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def nginx_rate(picture):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "picture.png").write_bytes(picture)
        Path(folder, "nginx.conf").write_text(NGINX_CONFIG.replace("PORT", str(port)))
        with subprocess.Popen(["/usr/sbin/nginx", "-p", folder, "-c", "nginx.conf"]) as nginx:
            try:
                wait_until(lambda: is_listening(port), "nginx listens")
                return requests_per_second(port, "/picture.png")
            finally:
                nginx.terminate()


def cached():
    with Daemon() as daemon:
        model = daemon.client().json("POST", "/v1/models", ripples(60))["id"]
        path = f"/v1/models/{model}/render.png?size=256"
        _, picture = daemon.client().call("GET", path)
        ours = requests_per_second(daemon.port, path)
    theirs = nginx_rate(picture)
    report = f"{len(picture) // 1000} kB: {ours:.0f} requests a second; nginx {theirs:.0f}"
    assert ours >= min(20000, theirs / 2), report
    return report
