#include "server/cluster/link.h"

#include <stdatomic.h>

#include "server/base/blob.h"
#include "server/base/log.h"

enum {
    MAX_SERVERS = 32,
    MAX_TOPICS = 8,
    PING_MS = 2000,
    MAX_UNANSWERED_PINGS = 3,
    RECONNECT_MS = 250,
    HEADER_ROOM = 4096,
};

/* libnats reconnects by itself, but gives up on a server that keeps refusing our credentials. We
 * then begin anew, and keep the old session since other threads may still hold it. */
typedef struct OpenSession {
    Session session;
    natsSubscription *subscriptions[MAX_TOPICS];
    struct OpenSession *earlier;
} OpenSession;

typedef struct {
    const Topic *topic;
    Link *link;
} Hearer;

struct Link {
    natsOptions *options;
    Hearer hearers[MAX_TOPICS];
    size_t hearer_count;
    void *data;
    pthread_rwlock_t hearing; /* read while a topic is heard, written to set `is_closing` */
    bool is_closing;
    OpenSession *_Atomic current;
    /* natsConnection_Status would wait for a thread that is writing to the socket. */
    atomic_bool is_up;
};

/* What libnats knows of the last failure, without the source position that it puts first. */
static const char *last_failure(natsStatus status) {
    natsStatus last = NATS_OK;
    const char *text = nats_GetLastError(&last);
    const char *start = text && last == status ? strstr(text, "): ") : NULL;
    return start ? start + strlen("): ") : natsStatus_GetText(status);
}

bool link_check(Context *context, natsStatus status, jsErrCode code) {
    if (status == NATS_OK)
        return true;
    if (status == NATS_MAX_PAYLOAD)
        return fail(context, ERROR_STORAGE_FULL,
                    "The record of this model or job does not fit in a NATS message. Send fewer "
                    "files, or raise the max_payload of NATS.");
    if (code == JSAccountResourcesExceededErr || code == JSInsufficientResourcesErr ||
        code == JSStorageResourcesExceededErr)
        return fail(context, ERROR_STORAGE_FULL,
                    "JetStream has no room. Delete models or jobs, or raise its max_file_store.");
    return fail(context, ERROR_UNAVAILABLE, "JetStream does not serve us: %s. Try again shortly.",
                last_failure(status));
}

static void on_lost(natsConnection *connection, void *data) {
    Link *link = data;
    link->is_up = false;
    if (!natsConnection_IsClosed(connection))
        log_event("error", "nats_lost", NULL);
}

static void on_connected(natsConnection *connection, void *data) {
    Link *link = data;
    link->is_up = natsConnection_Status(connection) == NATS_CONN_STATUS_CONNECTED;
    log_event("info", "nats_connected", NULL);
}

/* Without this, libnats would print to standard error, in the middle of our log. */
static void on_trouble(natsConnection *connection, natsSubscription *subscription,
                       natsStatus status, void *data) {
    (void)connection, (void)subscription, (void)data;
    log_event("error", "nats_trouble", json_pack("{s:s}", "detail", natsStatus_GetText(status)));
}

static void on_message(natsConnection *connection, natsSubscription *subscription, natsMsg *message,
                       void *data) {
    (void)connection, (void)subscription;
    const Hearer *hearer = data;
    Link *link = hearer->link;
    pthread_rwlock_rdlock(&link->hearing);
    if (!link->is_closing)
        hearer->topic->hear(link->data, natsMsg_GetData(message) ?: "");
    pthread_rwlock_unlock(&link->hearing);
    natsMsg_Destroy(message);
}

static bool set_servers(Context *context, natsOptions *options, const char *list) {
    const char *urls[MAX_SERVERS];
    int count = 0;
    char *rest = memory_string(context, bytes_of_string(list));
    for (const char *url; rest && (url = strtok_r(NULL, ", ", &rest));) {
        if (count == MAX_SERVERS)
            return fail(context, ERROR_BAD_OPTION,
                        "nats names over %d servers. A few will do: they tell of the others.",
                        MAX_SERVERS);
        if (strncasecmp(url, "tls://", strlen("tls://")) == 0)
            natsOptions_SetSecure(options, true);
        urls[count++] = url;
    }
    return (count && natsOptions_SetServers(options, urls, count) == NATS_OK) ||
           fail(context, ERROR_BAD_OPTION, "nats names no server. Give a URL like nats://host.");
}

static bool check_setting(Context *context, const char *name, natsStatus status) {
    return status == NATS_OK ||
           fail(context, ERROR_BAD_OPTION, "Cannot use %s: %s.", name, last_failure(status));
}

/* libnats reads the file at each connection, and would take a wrong one for a server's absence. */
static bool set_credentials(Context *context, natsOptions *options, const char *path) {
    Bytes text;
    if (!settings_read_file(context, path, &text))
        return false;
    if (!memmem(text.data, text.size, "NKEY SEED", strlen("NKEY SEED")))
        return fail(context, ERROR_BAD_OPTION,
                    "nats_credentials must be a .creds file, with a JWT and a seed. A password "
                    "goes in the URL.");
    return check_setting(context, "nats_credentials",
                         natsOptions_SetUserCredentialsFromFiles(options, path, NULL));
}

static bool set_security(Context *context, natsOptions *options, const Settings *settings) {
    if (!settings->nats_certificate != !settings->nats_key)
        return fail(context, ERROR_BAD_OPTION,
                    "Set both nats_certificate and nats_key, or neither.");
    if (settings->nats_ca || settings->nats_certificate)
        natsOptions_SetSecure(options, true);
    if (settings->nats_ca)
        check_setting(context, "nats_ca",
                      natsOptions_LoadCATrustedCertificates(options, settings->nats_ca));
    if (settings->nats_certificate)
        check_setting(context, "nats_certificate with nats_key",
                      natsOptions_LoadCertificatesChain(options, settings->nats_certificate,
                                                        settings->nats_key));
    if (settings->nats_credentials)
        set_credentials(context, options, settings->nats_credentials);
    return is_sound(context);
}

/* These fail only for a bad argument. */
static void set_behaviour(Link *link) {
    natsOptions *options = link->options;
    natsOptions_SetName(options, "frustumd");
    natsOptions_SetSendAsap(options, true);
    natsOptions_SetWriteDeadline(options, LINK_PATIENCE_MS);
    natsOptions_SetPingInterval(options, PING_MS);
    natsOptions_SetMaxPingsOut(options, MAX_UNANSWERED_PINGS);
    natsOptions_SetMaxReconnect(options, -1);
    natsOptions_SetReconnectWait(options, RECONNECT_MS);
    /* Calls fail while NATS is away, and do not pile up. 0 would mean the default, 8 MB. */
    natsOptions_SetReconnectBufSize(options, 1);
    natsOptions_SetFailRequestsOnDisconnect(options, true);
    natsOptions_SetDisconnectedCB(options, on_lost, link);
    natsOptions_SetReconnectedCB(options, on_connected, link);
    natsOptions_SetErrorHandler(options, on_trouble, link);
}

Link *link_new(Context *context, const Settings *settings, const Topic *topics, size_t topic_count,
               void *data) {
    Link *link = ALLOCATE(Link);
    link->data = data;
    pthread_rwlock_init(&link->hearing, NULL);
    link->hearer_count = MIN(topic_count, MAX_TOPICS);
    for (size_t i = 0; i < link->hearer_count; i++)
        link->hearers[i] = (Hearer){&topics[i], link};
    if (check_setting(context, "nats", natsOptions_Create(&link->options)) &&
        set_servers(context, link->options, settings->nats) &&
        set_security(context, link->options, settings)) {
        set_behaviour(link);
        return link;
    }
    link_free(link);
    return NULL;
}

static void close_session(OpenSession *open) {
    for (size_t i = 0; i < MAX_TOPICS; i++)
        natsSubscription_Destroy(open->subscriptions[i]);
    jsCtx_Destroy(open->session.jetstream);
    natsConnection_Destroy(open->session.connection);
    free(open);
}

void link_free(Link *link) {
    if (!link)
        return;
    pthread_rwlock_wrlock(&link->hearing);
    link->is_closing = true;
    pthread_rwlock_unlock(&link->hearing);
    for (OpenSession *open = link->current, *earlier; open; open = earlier) {
        earlier = open->earlier;
        close_session(open);
    }
    natsOptions_Destroy(link->options);
    nats_CloseAndWait(0); /* for the threads that call us back */
    pthread_rwlock_destroy(&link->hearing);
    free(link);
}

/* Where libnats would quote the URL, with its password, we give its plain status instead. */
static bool check_greeting(Context *context, natsStatus status) {
    switch (status) {
    case NATS_OK:
        return true;
    case NATS_CONNECTION_AUTH_FAILED:
        return fail(context, ERROR_UNAUTHORIZED,
                    "NATS refuses our credentials. Check the user and password in nats, or "
                    "nats_credentials.");
    case NATS_SSL_ERROR:
    case NATS_SECURE_CONNECTION_WANTED:
    case NATS_SECURE_CONNECTION_REQUIRED:
        return fail(
            context, ERROR_UNAUTHORIZED,
            "TLS with NATS failed: %s. Check nats_ca, nats_certificate and the host's name.",
            last_failure(status));
    case NATS_INVALID_ARG:
        return fail(context, ERROR_BAD_OPTION,
                    "nats is not a list of URLs like nats://USER:PASSWORD@HOST:4222.");
    case NATS_PROTOCOL_ERROR: /* TLS 1.3 refuses a client only after the handshake */
        return fail(context, ERROR_UNAVAILABLE,
                    "The server broke off its greeting. Check that it is NATS, and whether it "
                    "wants another nats_certificate.");
    default:
        return fail(context, ERROR_UNAVAILABLE, "Cannot connect to NATS: %s.",
                    natsStatus_GetText(status));
    }
}

static bool prepare_session(Context *context, Link *link, OpenSession *open) {
    natsConnection *connection = open->session.connection;
    if (natsConnection_GetMaxPayload(connection) < BLOB_PIECE_BYTES + HEADER_ROOM)
        return fail(context, ERROR_BAD_OPTION,
                    "The max_payload of NATS is too small. Leave it at 1MB, or raise it.");
    jsOptions options;
    jsOptions_Init(&options);
    options.Wait = LINK_PATIENCE_MS;
    natsStatus status = natsConnection_JetStream(&open->session.jetstream, connection, &options);
    for (size_t i = 0; status == NATS_OK && i < link->hearer_count; i++) {
        Hearer *hearer = &link->hearers[i];
        const Topic *topic = hearer->topic;
        status = topic->group ? natsConnection_QueueSubscribe(&open->subscriptions[i], connection,
                                                              topic->subject, topic->group,
                                                              on_message, hearer)
                              : natsConnection_Subscribe(&open->subscriptions[i], connection,
                                                         topic->subject, on_message, hearer);
    }
    return link_check(context, status, 0);
}

bool link_connect(Context *context, Link *link) {
    OpenSession *earlier = link->current;
    natsConnStatus status =
        earlier ? natsConnection_Status(earlier->session.connection) : NATS_CONN_STATUS_CLOSED;
    link->is_up = status == NATS_CONN_STATUS_CONNECTED; /* a callback may have come late */
    if (status != NATS_CONN_STATUS_CLOSED)
        return link_is_up(context, link);
    OpenSession *open = ALLOCATE(OpenSession);
    if (!check_greeting(context,
                        natsConnection_Connect(&open->session.connection, link->options)) ||
        !prepare_session(context, link, open)) {
        close_session(open);
        return false;
    }
    open->earlier = earlier;
    link->current = open;
    on_connected(open->session.connection, link);
    return true;
}

bool link_is_up(Context *context, const Link *link) {
    return link->is_up ||
           fail(context, ERROR_UNAVAILABLE, "NATS cannot be reached. Try again shortly.");
}

const Session *link_session(Context *context, const Link *link) {
    return is_sound(context) && link_is_up(context, link) ? &link->current->session : NULL;
}

void link_tell(const Link *link, const char *subject, const char *text) {
    if (link->is_up)
        natsConnection_PublishString(link->current->session.connection, subject, text);
}

natsMsg *link_ask(Context *context, const Link *link, const char *subject, const char *text) {
    const Session *session = link_session(context, link);
    natsMsg *answer = NULL;
    if (session)
        link_check(context,
                   natsConnection_RequestString(&answer, session->connection, subject, text,
                                                LINK_PATIENCE_MS),
                   0);
    return answer;
}
