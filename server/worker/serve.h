/* `frustum worker`: the sandboxed process in which the daemon runs its jobs. */
#pragma once

/* Serves the daemon on WORKER_SOCKET until that closes. The arguments are not used. */
int serve_jobs(int argc, char **argv);
