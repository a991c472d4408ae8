"""Where the programs are. The benchmark runs from the project's root."""

import os
from pathlib import Path

BUILD = Path(os.environ.get("FRUSTUM_TEST_BUILD", "build"))
DAEMON, COMMAND, PEER = BUILD / "frustumd", BUILD / "frustum", BUILD / "bench/peer"
