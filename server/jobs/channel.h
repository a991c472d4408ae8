/* Frames over a socket, without ever blocking the loop. */
#pragma once

#include "protocol/frame.h"
#include "server/base/blob.h"

typedef struct Channel Channel;

struct Channel {
    uv_poll_t poll;
    int socket;
    void *owner;
    /* If the owner pauses the channel, it gets `frame` again, as it left it, on resuming. */
    void (*on_frame)(void *owner, Frame *frame);
    /* The other end has gone, or has broken the protocol. */
    void (*on_failure)(void *owner);

    bool is_paused, is_closed;
    uint8_t *received;
    Bytes unread; /* within `received` */
    Frame frame;  /* has no kind, once it has been dealt with */

    Frame outgoing; /* owns its payload; one at a time */
    Blob *outgoing_file;
    size_t sent;
};

/* The callbacks and `owner` must be set. Takes over the socket. */
void channel_open(Channel *channel, uv_loop_t *loop, int socket);
/* `closed` is given `poll`, whose data is the owner. */
void channel_close(Channel *channel, uv_close_cb closed);

/* Takes over the payload, which is from malloc. `file` may be NULL. */
bool channel_send(Channel *channel, FrameKind kind, void *payload, size_t size, Blob *file);
/* Takes over the message. */
bool channel_send_json(Channel *channel, FrameKind kind, json_t *message, Blob *file);

void channel_pause(Channel *channel);
void channel_resume(Channel *channel);
