#include "server/cluster/objects.h"

#include <inttypes.h>

enum {
    AUDIT_AGE_MS = 3600 * 1000,
    LONGEST_WRITE_MS = AUDIT_AGE_MS / 2,
    AUDIT_PAUSE_MS = 60 * 1000,
    TIME_DIGITS = 12, /* with which a unique_id begins */
};

typedef struct {
    const Link *link;
    Stream stream;
    const char *owner;
    char name[JOB_ID_LENGTH + 1];
    double deadline;
    uint64_t piece_count, last_sequence;
} Writer;

static Name piece_key(const char *owner, const char *name, uint64_t index) {
    return name_of("%s.%s.%" PRIu64, owner, name, index);
}

static bool purge_pieces(Context *context, const Link *link, Stream stream, const char *owner,
                         const char *name) {
    return stream_purge(context, link, stream, name_of("%s.%s.*", owner, name).text);
}

static bool send_piece(Context *context, void *data, Bytes piece) {
    Writer *writer = data;
    if (steady_clock_ms() > writer->deadline)
        return fail(context, ERROR_UNAVAILABLE, "NATS takes the bytes too slowly. Try again.");
    Name key = piece_key(writer->owner, writer->name, writer->piece_count++);
    return (writer->last_sequence =
                stream_write(context, writer->link, writer->stream, key.text, piece, ANY_ENTRY));
}

json_t *object_write(Context *context, const Link *link, Stream stream, const char *owner,
                     BlobRange bytes) {
    if (!is_sound(context))
        return NULL;
    Writer writer = {link, stream, owner, .deadline = steady_clock_ms() + LONGEST_WRITE_MS};
    unique_id(writer.name);
    if (blob_read(context, bytes, send_piece, &writer))
        return json_pack("{s:s, s:s, s:I, s:I}", "owner", owner, "name", writer.name, "size",
                         (json_int_t)bytes.size, "sequence", (json_int_t)writer.last_sequence);
    AT_BEST(purge_pieces(aside, link, stream, owner, writer.name));
    return NULL;
}

/* From any replica, and as plain bytes. NULL if it has no such piece. */
static natsMsg *fetch_directly(Context *context, const Link *link, Stream stream,
                               jsDirectGetMsgOptions wanted) {
    const Session *session = link_session(context, link);
    if (!session)
        return NULL;
    natsMsg *piece = NULL;
    natsStatus status =
        js_DirectGetMsg(&piece, session->jetstream, stream_name(stream).text, NULL, &wanted);
    if (status != NATS_NOT_FOUND && status != NATS_NO_RESPONDERS)
        link_check(context, status, 0);
    return piece;
}

/* A replica may lag, so only the leader, whose answers are slower, can say that a piece is gone. */
static natsMsg *fetch_piece(Context *context, const Link *link, Stream stream, const char *key) {
    Name subject = stream_subject(stream, key);
    natsMsg *piece = fetch_directly(context, link, stream,
                                    (jsDirectGetMsgOptions){.LastBySubject = subject.text});
    const Session *session = piece ? NULL : link_session(context, link);
    if (!session)
        return piece;
    jsErrCode code = 0;
    natsStatus status = js_GetLastMsg(&piece, session->jetstream, stream_name(stream).text,
                                      subject.text, NULL, &code);
    if (code == JSNoMessageFoundErr)
        context_fail(context, ERROR_NOT_FOUND, (Place){0},
                     "The bytes of %.*s are no longer in the store. Send it again.",
                     (int)strcspn(key, "."), key);
    link_check(context, status, code);
    return piece;
}

bool object_read(Context *context, const Link *link, Stream stream, const json_t *object,
                 int file) {
    const char *owner = member_string(object, "owner"), *name = member_string(object, "name");
    uint64_t size = (uint64_t)member_integer(object, "size");
    for (uint64_t index = 0, done = 0; is_sound(context) && done < size; index++) {
        natsMsg *piece = fetch_piece(context, link, stream, piece_key(owner, name, index).text);
        if (piece && write_piece(context, &file, message_bytes(piece)))
            done += message_bytes(piece).size;
        natsMsg_Destroy(piece);
    }
    return is_sound(context);
}

/* A purge visits the whole stream, so a lone piece goes by its number. */
bool object_remove(Context *context, const Link *link, Stream stream, const json_t *object) {
    if (member_integer(object, "size") <= BLOB_PIECE_BYTES)
        return stream_remove(context, link, stream, (uint64_t)member_integer(object, "sequence"));
    return purge_pieces(context, link, stream, member_string(object, "owner"),
                        member_string(object, "name"));
}

bool record_holds(const json_t *record, const char *name) {
    return name && (member_is(json_object_get(record, "body"), "name", name) ||
                    member_is(json_object_get(record, "result"), "name", name));
}

/* False if the object is too young to judge. */
static bool audit_object(Context *context, const Link *link, Audit *audit, const char *subject) {
    char owner[MODEL_ID_LENGTH + 1], name[JOB_ID_LENGTH + 1];
    if (sscanf(subject, "frustum.%*[^.].%64[0-9a-f].%32[0-9a-f].", owner, name) != 2)
        return true;
    int64_t due = strtoll(name_of("%.*s", TIME_DIGITS, name).text, NULL, 16) + AUDIT_AGE_MS;
    if (due > wall_clock_ms())
        return false;
    if (!audit->is_held(context, link, owner, name))
        purge_pieces(context, link, audit->stream, owner, name);
    return is_sound(context);
}

/* Moves the shared place past one object, unless another daemon is quicker. */
static bool audit_next(Context *context, const Link *link, Audit *audit) {
    Name key = name_of("audit.%s", stream_label(audit->stream));
    Name first_pieces = stream_subject(audit->stream, "*.*.0");
    Entry place = entry_read(context, link, STREAM_NOTES, key.text);
    natsMsg *piece = fetch_directly(
        context, link, audit->stream,
        (jsDirectGetMsgOptions){.Sequence = (uint64_t)MAX(member_integer(place.value, "next"), 1),
                                .NextBySubject = first_pieces.text});
    bool has_moved = piece && audit_object(context, link, audit, natsMsg_GetSubject(piece));
    if (has_moved) {
        json_t *next = json_pack("{s:I}", "next", (json_int_t)natsMsg_GetSequence(piece) + 1);
        has_moved = entry_write(context, link, STREAM_NOTES, key.text, next, place.sequence);
        json_decref(next);
    }
    natsMsg_Destroy(piece);
    json_decref(place.value);
    return has_moved;
}

bool objects_audit(Context *context, const Link *link, Audit *audit, double deadline) {
    while (is_sound(context) && wall_clock_ms() >= audit->resumes && steady_clock_ms() < deadline)
        if (!audit_next(context, link, audit) && is_sound(context))
            audit->resumes = wall_clock_ms() + AUDIT_PAUSE_MS;
    return is_sound(context);
}
