/* A thread guesses where its chunk's first statement begins, and parses from there in silence. When
 * its turn comes it knows the true place. If the guess was wrong, or the parse failed, it parses
 * again, and this time errors count. */
#include "renderer/base/text_chunks.h"

#include <sched.h>

/* What a chunk parses into is still in the cache when it is merged. */
enum { CHUNK_SIZE = 1 << 17 };

/* The wait for a turn is shorter than parsing a chunk, unless the other thread has lost its core.
 * On a busy machine, to yield at once would cost this thread its own. */
enum { POLLS_BEFORE_YIELD = 1 << 19 };

typedef struct {
    Text text;
    ChunkReader reader;
    _Atomic size_t turn;
    const uint8_t *_Atomic merged_up_to;
    _Atomic bool has_failed;
} ChunkJob;

static const uint8_t *nominal_start(const ChunkJob *job, size_t chunk) {
    return job->text.at + MIN(chunk * CHUNK_SIZE, (size_t)(job->text.end - job->text.at));
}

static const uint8_t *guess_start(const ChunkJob *job, size_t chunk) {
    Text text = job->text;
    text.at = text_find_line_end(nominal_start(job, chunk), nominal_start(job, chunk + 1));
    if (job->reader.seek)
        job->reader.seek(&text);
    else
        text_skip_space(&text);
    return text.at;
}

static void read_chunk(void *shared, size_t chunk, unsigned thread) {
    ChunkJob *job = shared;
    const ChunkReader *reader = &job->reader;
    Text text = job->text;
    const uint8_t *guess = NULL, *stop = NULL;
    /* One long statement may have run over this chunk and the next. */
    if (!job->has_failed && job->merged_up_to < nominal_start(job, chunk + 2))
        stop = guess_start(job, chunk + 1);
    if (stop && job->turn != chunk) {
        text.at = guess = guess_start(job, chunk);
        text.context = NULL;
        if (!reader->parse(reader->state, thread, &text, stop))
            guess = NULL;
    }
    for (size_t polls = 0; job->turn != chunk; polls++)
        if (polls > POLLS_BEFORE_YIELD)
            sched_yield();

    Text start = job->text;
    start.at = job->merged_up_to;
    if (stop && start.at < stop && !job->has_failed) {
        if (guess != start.at) {
            text = start;
            job->has_failed = !reader->parse(reader->state, thread, &text, stop);
        }
        job->has_failed = job->has_failed || !reader->merge(reader->state, thread, &start);
        job->merged_up_to = text.at;
    }
    job->turn++;
}

bool text_read_chunks(const Text *text, ChunkReader reader) {
    ChunkJob job = {.text = *text, .reader = reader, .merged_up_to = text->at};
    size_t chunk_count = howmany((size_t)(text->end - text->at), CHUNK_SIZE);
    return parallel_for(text->context, chunk_count, read_chunk, &job) && !job.has_failed;
}
