/* Which daemon runs which job. Each lane is a work queue with a ticket, {id, created}, for every
 * unfinished job. JetStream lends a ticket to one daemon, and to another if that one falls silent.
 * A ticket is only a reason to look: the job's record decides. */
#pragma once

#include <stdatomic.h>

#include "server/cluster/streams.h"

/* News of a ticket goes to one daemon, so that not all ask at once; and to all if that is busy. */
#define SUBJECT_OFFER "frustum.news.offer"
#define SUBJECT_OPEN_OFFER "frustum.news.open-offer"

typedef struct {
    const Link *link;

    pthread_mutex_t taking; /* held for a look through the lanes, and over `empty_lanes` */
    atomic_uint_fast64_t look_count;
    Lane empty_lanes; /* how many the last look found empty */

    uv_mutex_t interest_lock; /* over these */
    uv_cond_t interest;
    bool has_open_offer; /* no worker has asked for a ticket since the last offer */
} Queue;

void queue_init(Queue *queue, const Link *link);
void queue_destroy(Queue *queue);

/* Gives the ticket's number; 0 is an error. */
uint64_t queue_add(Context *context, Queue *queue, const json_t *record);

typedef struct {
    char id[JOB_ID_LENGTH + 1];
    uint64_t number;
    Name receipt;
} Ticket;

/* False, and no error, if none is waiting in the lanes up to `last_lane`. */
bool queue_take(Context *context, Queue *queue, Lane last_lane, Ticket *ticket);
bool queue_give_back(Context *context, Queue *queue, const char *receipt);
bool queue_finish(Context *context, Queue *queue, const char *receipt);

/* Calls `wake`, and passes the offer on unless a worker then asks for a ticket. */
void queue_consider_offer(Queue *queue, Step *wake, void *data);

typedef struct {
    uint64_t waiting[LANE_COUNT];
    uint64_t unfinished;
    uint64_t last_lent[LANE_COUNT]; /* ticket numbers */
} QueueLengths;

QueueLengths queue_lengths(Context *context, const Queue *queue);
/* How many wait in the lanes before this one. */
uint64_t queue_waiting_before(const QueueLengths *lengths, Lane lane);
/* From 1, among the jobs that wait. */
uint64_t queue_position(Context *context, const Queue *queue, Lane lane, uint64_t number);

/* When the oldest unfinished job came, or INT64_MAX. */
int64_t queue_oldest(Context *context, const Queue *queue);
