#include "server/jobs/channel.h"

#include <errno.h>
#include <unistd.h>

enum {
    BUFFER_BYTES = sizeof(FrameHeader) + MAX_FRAME_BYTES,
    READ_BYTES = 2 * MAX_DATA_FRAME_BYTES
};

static void on_socket(uv_poll_t *poll, int status, int events);

static void watch(Channel *channel) {
    if (!channel->is_closed)
        uv_poll_start(&channel->poll,
                      (channel->is_paused ? 0 : UV_READABLE) |
                          (channel->outgoing.kind ? UV_WRITABLE : 0),
                      on_socket);
}

static void drop_outgoing(Channel *channel) {
    free((void *)channel->outgoing.payload.data);
    blob_release(channel->outgoing_file);
    channel->outgoing = (Frame){0};
    channel->outgoing_file = NULL;
    channel->sent = 0;
}

static FrameStatus send_more(Channel *channel) {
    int file = channel->outgoing_file ? channel->outgoing_file->file : -1;
    FrameStatus status = frame_send(channel->socket, channel->outgoing, file, &channel->sent);
    if (status != FRAME_INCOMPLETE)
        drop_outgoing(channel);
    return status;
}

static bool deliver_frames(Channel *channel) {
    while (!channel->is_paused && !channel->is_closed) {
        FrameStatus status =
            channel->frame.kind ? FRAME_WHOLE : frame_take(&channel->unread, &channel->frame);
        if (status != FRAME_WHOLE)
            return status == FRAME_INCOMPLETE;
        channel->on_frame(channel->owner, &channel->frame);
        if (!channel->is_paused)
            channel->frame = (Frame){0};
    }
    return true;
}

static bool receive_more(Channel *channel) {
    size_t size = channel->unread.size;
    if (channel->unread.data != channel->received)
        memmove(channel->received, channel->unread.data, size);
    ssize_t count =
        read(channel->socket, channel->received + size, MIN(READ_BYTES, BUFFER_BYTES - size));
    channel->unread = (Bytes){channel->received, size + (size_t)MAX(count, 0)};
    return count > 0 ? deliver_frames(channel) : count < 0 && errno == EAGAIN;
}

static void on_socket(uv_poll_t *poll, int status, int events) {
    Channel *channel = (Channel *)poll;
    bool is_sound = status == 0;
    if (is_sound && (events & UV_WRITABLE)) {
        is_sound = send_more(channel) != FRAME_INVALID;
        watch(channel);
    }
    if (!is_sound || ((events & UV_READABLE) && !receive_more(channel)))
        channel->on_failure(channel->owner);
}

void channel_open(Channel *channel, uv_loop_t *loop, int socket) {
    channel->socket = socket;
    channel->received = must_have(malloc(BUFFER_BYTES));
    channel->unread = (Bytes){channel->received, 0};
    uv_poll_init_socket(loop, &channel->poll, socket);
    channel->poll.data = channel->owner;
    watch(channel);
}

void channel_close(Channel *channel, uv_close_cb closed) {
    channel->is_closed = true;
    uv_close((uv_handle_t *)&channel->poll, closed);
    close(channel->socket);
    drop_outgoing(channel);
    free(channel->received);
}

bool channel_send(Channel *channel, FrameKind kind, void *payload, size_t size, Blob *file) {
    if (channel->is_closed || channel->outgoing.kind) {
        free(payload);
        return false;
    }
    channel->outgoing = (Frame){kind, {payload, size}};
    channel->outgoing_file = blob_retain(file);
    FrameStatus status = send_more(channel);
    if (status == FRAME_INCOMPLETE)
        watch(channel);
    return status != FRAME_INVALID;
}

bool channel_send_json(Channel *channel, FrameKind kind, json_t *message, Blob *file) {
    char *text = json_to_text(message);
    json_decref(message);
    return channel_send(channel, kind, text, strlen(text), file);
}

void channel_pause(Channel *channel) {
    channel->is_paused = true;
    watch(channel);
}

void channel_resume(Channel *channel) {
    channel->is_paused = false;
    watch(channel);
    if (!deliver_frames(channel))
        channel->on_failure(channel->owner);
}
