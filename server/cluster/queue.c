#include "server/cluster/queue.h"

enum { TAKE_PATIENCE_MS = 2000, OFFER_PATIENCE_NS = 10 * 1000 * 1000 };

void queue_init(Queue *queue, const Link *link) {
    queue->link = link;
    pthread_mutex_init(&queue->taking, NULL);
    if (uv_mutex_init(&queue->interest_lock) != 0 || uv_cond_init(&queue->interest) != 0)
        abort();
}

void queue_destroy(Queue *queue) {
    pthread_mutex_destroy(&queue->taking);
    uv_mutex_destroy(&queue->interest_lock);
    uv_cond_destroy(&queue->interest);
}

uint64_t queue_add(Context *context, Queue *queue, const json_t *record) {
    json_t *ticket = json_pack("{s:s, s:I}", "id", member_string(record, "id"), "created",
                               (json_int_t)member_integer(record, "created"));
    uint64_t number =
        entry_write(context, queue->link, STREAM_QUEUE + member_integer(record, "lane"), "ticket",
                    ticket, ANY_ENTRY);
    json_decref(ticket);
    return number;
}

/* A ticket comes under the subject that it was stored with, by which libnats cannot match it to a
 * request. So each request gets an inbox of its own. The answer may also be a bare status. */
static natsMsg *pull(Context *context, const Link *link, Lane lane) {
    const Session *session = link_session(context, link);
    if (!session)
        return NULL;
    Name subject = name_of("$JS.API.CONSUMER.MSG.NEXT.%s." QUEUE_CONSUMER,
                           stream_name(STREAM_QUEUE + lane).text);
    natsInbox *inbox = NULL;
    natsSubscription *subscription = NULL;
    natsMsg *answer = NULL;
    natsStatus status = natsInbox_Create(&inbox);
    if (status == NATS_OK)
        status = natsConnection_SubscribeSync(&subscription, session->connection, inbox);
    if (status == NATS_OK)
        status = natsConnection_PublishRequestString(session->connection, subject.text, inbox,
                                                     "{\"batch\":1,\"no_wait\":true}");
    if (status == NATS_OK)
        status = natsSubscription_NextMsg(&answer, subscription, TAKE_PATIENCE_MS);
    link_check(context, status, 0);
    natsSubscription_Destroy(subscription);
    natsInbox_Destroy(inbox);
    return answer;
}

static bool take_from_lane(Context *context, const Link *link, Lane lane, Ticket *ticket) {
    natsMsg *message = pull(context, link, lane);
    jsMsgMetaData *about = NULL;
    bool is_ticket = message && natsMsg_GetDataLength(message) > 0 &&
                     link_check(context, natsMsg_GetMetaData(&about, message), 0);
    if (is_ticket) {
        json_t *value = json_loads(natsMsg_GetData(message), 0, NULL);
        snprintf(ticket->id, sizeof ticket->id, "%s", member_string(value, "id") ?: "none");
        ticket->number = about->Sequence.Stream;
        ticket->receipt = name_of("%s", natsMsg_GetReply(message));
        json_decref(value);
        if (about->NumPending) /* several offers may have come to us alone */
            link_tell(link, SUBJECT_OFFER, "");
    }
    jsMsgMetaData_Destroy(about);
    natsMsg_Destroy(message);
    return is_ticket;
}

bool queue_take(Context *context, Queue *queue, Lane last_lane, Ticket *ticket) {
    uv_mutex_lock(&queue->interest_lock);
    queue->has_open_offer = false;
    uv_cond_signal(&queue->interest);
    uv_mutex_unlock(&queue->interest_lock);

    /* Idle workers all ask at once. A look that began after this call did speaks for it too. */
    uint64_t earlier_looks = queue->look_count;
    pthread_mutex_lock(&queue->taking);
    bool is_taken = false;
    if (queue->look_count == earlier_looks || queue->empty_lanes <= last_lane) {
        queue->look_count++;
        Lane lane = 0;
        while (lane <= last_lane &&
               !(is_taken = take_from_lane(context, queue->link, lane, ticket)))
            lane++;
        queue->empty_lanes = lane;
    }
    pthread_mutex_unlock(&queue->taking);
    return is_taken;
}

void queue_consider_offer(Queue *queue, Step *wake, void *data) {
    uv_mutex_lock(&queue->interest_lock);
    bool was_busy = queue->has_open_offer;
    queue->has_open_offer = true;
    wake(data);
    if (!was_busy) /* waking too early only passes on an offer needlessly */
        (void)uv_cond_timedwait(&queue->interest, &queue->interest_lock, OFFER_PATIENCE_NS);
    bool is_declined = queue->has_open_offer;
    uv_mutex_unlock(&queue->interest_lock);
    if (is_declined)
        link_tell(queue->link, SUBJECT_OPEN_OFFER, "");
}

bool queue_give_back(Context *context, Queue *queue, const char *receipt) {
    natsMsg_Destroy(link_ask(context, queue->link, receipt, "-NAK"));
    return is_sound(context);
}

bool queue_finish(Context *context, Queue *queue, const char *receipt) {
    natsMsg_Destroy(link_ask(context, queue->link, receipt, "+ACK"));
    return is_sound(context);
}

QueueLengths queue_lengths(Context *context, const Queue *queue) {
    QueueLengths lengths = {0};
    const Session *session = link_session(context, queue->link);
    for (Lane lane = 0; is_sound(context) && lane < LANE_COUNT; lane++) {
        jsConsumerInfo *info = NULL;
        jsErrCode code = 0;
        natsStatus status =
            js_GetConsumerInfo(&info, session->jetstream, stream_name(STREAM_QUEUE + lane).text,
                               QUEUE_CONSUMER, NULL, &code);
        if (link_check(context, status, code)) {
            lengths.waiting[lane] = info->NumPending;
            lengths.unfinished += info->NumPending + (uint64_t)info->NumAckPending;
            lengths.last_lent[lane] = info->Delivered.Stream;
        }
        jsConsumerInfo_Destroy(info);
    }
    return lengths;
}

uint64_t queue_waiting_before(const QueueLengths *lengths, Lane lane) {
    uint64_t count = 0;
    for (Lane earlier = 0; earlier < lane; earlier++)
        count += lengths->waiting[earlier];
    return count;
}

uint64_t queue_position(Context *context, const Queue *queue, Lane lane, uint64_t number) {
    QueueLengths lengths = queue_lengths(context, queue);
    uint64_t last_lent = lengths.last_lent[lane], ahead = 0;
    if (number > last_lent + 1) {
        Stream stream = STREAM_QUEUE + lane;
        ahead = number - last_lent - 1;
        bool has_cancelled_jobs =
            stream_state(context, queue->link, stream).last - last_lent > lengths.waiting[lane];
        if (has_cancelled_jobs)
            ahead -= stream_count_gaps(context, queue->link, stream, last_lent, number);
    }
    return queue_waiting_before(&lengths, lane) + ahead + 1;
}

int64_t queue_oldest(Context *context, const Queue *queue) {
    int64_t oldest = INT64_MAX;
    for (Lane lane = 0; lane < LANE_COUNT; lane++) {
        Entry first = entry_from(context, queue->link, STREAM_QUEUE + lane, ">", 1);
        if (first.sequence)
            oldest = MIN(oldest, member_integer(first.value, "created"));
        json_decref(first.value);
    }
    return oldest;
}
