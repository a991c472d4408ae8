#include "protocol/frame.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>

typedef union {
    struct cmsghdr header;
    char space[CMSG_SPACE(sizeof(int))];
} FileMessage;

static bool is_valid(FrameHeader header) {
    return header.kind >= FRAME_SETUP && header.kind < FRAME_KIND_END &&
           header.size <= MAX_FRAME_BYTES;
}

FrameStatus frame_take(Bytes *input, Frame *frame) {
    FrameHeader header;
    if (input->size < sizeof header)
        return FRAME_INCOMPLETE;
    memcpy(&header, input->data, sizeof header);
    if (!is_valid(header))
        return FRAME_INVALID;
    size_t length = sizeof header + header.size;
    if (input->size < length)
        return FRAME_INCOMPLETE;
    *frame = (Frame){header.kind, {input->data + sizeof header, header.size}};
    *input = (Bytes){input->data + length, input->size - length};
    return FRAME_WHOLE;
}

FrameStatus frame_send(int socket, Frame frame, int file, size_t *sent) {
    if (frame.payload.size > MAX_FRAME_BYTES)
        return FRAME_INVALID;
    FrameHeader header = {frame.kind, (uint32_t)frame.payload.size};
    while (*sent < sizeof header + header.size) {
        size_t of_header = MIN(*sent, sizeof header), of_payload = *sent - of_header;
        struct iovec pieces[] = {
            {(char *)&header + of_header, sizeof header - of_header},
            {(void *)(frame.payload.data + of_payload), header.size - of_payload}};
        struct msghdr message = {.msg_iov = pieces, .msg_iovlen = COUNT_OF(pieces)};
        FileMessage control = {.space = {0}};
        if (file >= 0 && *sent == 0) {
            control.header.cmsg_len = CMSG_LEN(sizeof file);
            control.header.cmsg_level = SOL_SOCKET;
            control.header.cmsg_type = SCM_RIGHTS;
            memcpy(CMSG_DATA(&control.header), &file, sizeof file);
            message.msg_control = &control;
            message.msg_controllen = sizeof control;
        }
        ssize_t count = sendmsg(socket, &message, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            return errno == EAGAIN ? FRAME_INCOMPLETE : FRAME_INVALID;
        *sent += (size_t)MAX(count, 0);
    }
    return FRAME_WHOLE;
}

static bool receive_exactly(int socket, void *data, size_t size, int *file) {
    for (size_t received = 0; received < size;) {
        FileMessage control;
        struct msghdr message = {.msg_iov =
                                     &(struct iovec){(char *)data + received, size - received},
                                 .msg_iovlen = 1,
                                 .msg_control = &control,
                                 .msg_controllen = sizeof control};
        ssize_t count = recvmsg(socket, &message, 0);
        if (count == 0 || (count < 0 && errno != EINTR))
            return false;
        if (count > 0 && CMSG_FIRSTHDR(&message))
            memcpy(file, CMSG_DATA(&control.header), sizeof *file);
        received += (size_t)MAX(count, 0);
    }
    return true;
}

bool frame_receive(int socket, Frame *frame, int *file) {
    FrameHeader header;
    *file = -1;
    if (!receive_exactly(socket, &header, sizeof header, file) || !is_valid(header))
        return false;
    uint8_t *payload = malloc(header.size + 1);
    if (!payload || !receive_exactly(socket, payload, header.size, file)) {
        free(payload);
        return false;
    }
    *frame = (Frame){header.kind, {payload, header.size}};
    return true;
}

json_t *frame_json(Frame frame) {
    return json_loadb((const char *)frame.payload.data, frame.payload.size, 0, NULL);
}
