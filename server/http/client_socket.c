#include "server/http/client_socket.h"

#include <linux/tcp.h>
#include <netinet/in.h>
#include <poll.h>
#include <string.h>

uint64_t client_bytes_taken(int socket) {
    struct tcp_info info = {0};
    getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info});
    return info.tcpi_bytes_acked;
}

bool client_has_vanished(int socket, bool *may_probe) {
    static const char PROBE[] = "HTTP/1.1 100 Continue\r\n\r\n";
    struct pollfd state = {.fd = socket, .events = POLLRDHUP};
    if (poll(&state, 1, 0) <= 0)
        return false;
    if (*may_probe) {
        *may_probe = false;
        send(socket, PROBE, strlen(PROBE), MSG_NOSIGNAL);
        poll(&state, 1, 0);
    }
    return state.revents & (POLLHUP | POLLERR);
}

void client_expect_bytes(int socket, uint64_t size) {
    enum { USUAL_WINDOW = 128 << 10, WIDEST_WINDOW = 4 << 20 };
    if (size <= USUAL_WINDOW)
        return;
    /* Linux makes room for a low-water mark and keeps it. SO_RCVBUF would be capped by rmem_max,
     * and would end the window's own growth. */
    int mark = size < WIDEST_WINDOW ? (int)size : WIDEST_WINDOW;
    setsockopt(socket, SOL_SOCKET, SO_RCVLOWAT, &mark, sizeof mark);
    setsockopt(socket, SOL_SOCKET, SO_RCVLOWAT, &(int){1}, sizeof(int));
}

bool client_has_finished(int socket) {
    return recv(socket, &(char){0}, 1, MSG_PEEK | MSG_DONTWAIT) == 0;
}
