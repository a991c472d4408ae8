#include "renderer/base/parallel.h"

#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>

/* A job's loops follow each other within microseconds, which is less than a wake-up costs, so a
 * helper polls for a while before it sleeps. Each poll yields, and so delays nobody else. */
enum { POLLS_BEFORE_SLEEP = 600 };

typedef enum { HELPER_ASLEEP, HELPER_IDLE, HELPER_INVITED, HELPER_WORKING, HELPER_STOPPED } State;

typedef struct {
    _Alignas(64) _Atomic State state;
    sem_t wake;
    pthread_t thread;
    ThreadPool *pool;
} Helper;

struct ThreadPool {
    Helper helpers[MAX_THREADS - 1];
    unsigned helper_count;
    atomic_bool is_busy;

    ParallelBody *body;
    void *shared;
    size_t count;
    atomic_size_t next;
};

static bool change_state(Helper *helper, State from, State to) {
    return atomic_compare_exchange_strong(&helper->state, &from, to);
}

static void take_turns(ThreadPool *pool, unsigned thread) {
    for (size_t index; (index = pool->next++) < pool->count;)
        pool->body(pool->shared, index, thread);
}

static void *help(void *argument) {
    Helper *helper = argument;
    ThreadPool *pool = helper->pool;
    for (unsigned polls = POLLS_BEFORE_SLEEP; helper->state != HELPER_STOPPED; polls++) {
        if (change_state(helper, HELPER_INVITED, HELPER_WORKING)) {
            take_turns(pool, (unsigned)(helper - pool->helpers) + 1);
            helper->state = HELPER_IDLE;
            polls = 0;
        } else if (polls < POLLS_BEFORE_SLEEP) {
            sched_yield();
        } else if (change_state(helper, HELPER_IDLE, HELPER_ASLEEP)) {
            while (sem_wait(&helper->wake) != 0)
                continue;
            polls = 0;
        }
    }
    return NULL;
}

static void signal_helper(Helper *helper, State state) {
    if (atomic_exchange(&helper->state, state) == HELPER_ASLEEP)
        sem_post(&helper->wake);
}

ThreadPool *thread_pool_start(unsigned thread_count) {
    ThreadPool *pool = thread_count > 1 ? aligned_alloc(64, sizeof *pool) : NULL;
    if (!pool)
        return NULL;
    memset(pool, 0, sizeof *pool);
    while (pool->helper_count + 1 < MIN(thread_count, MAX_THREADS)) {
        Helper *helper = &pool->helpers[pool->helper_count];
        helper->pool = pool;
        helper->state = HELPER_IDLE;
        sem_init(&helper->wake, 0, 0);
        if (pthread_create(&helper->thread, NULL, help, helper) != 0)
            break;
        pool->helper_count++;
    }
    return pool;
}

void thread_pool_stop(ThreadPool *pool) {
    for (unsigned i = 0; pool && i < pool->helper_count; i++) {
        signal_helper(&pool->helpers[i], HELPER_STOPPED);
        pthread_join(pool->helpers[i].thread, NULL);
        sem_destroy(&pool->helpers[i].wake);
    }
    free(pool);
}

static void share_loop(ThreadPool *pool, unsigned helper_count) {
    for (unsigned i = 0; i < helper_count; i++)
        signal_helper(&pool->helpers[i], HELPER_INVITED);
    take_turns(pool, 0);
    /* A helper that has not woken by now is not waited for. */
    for (unsigned i = 0; i < helper_count; i++)
        if (!change_state(&pool->helpers[i], HELPER_INVITED, HELPER_IDLE))
            while (pool->helpers[i].state == HELPER_WORKING)
                sched_yield();
}

bool parallel_for(Context *context, size_t count, ParallelBody *body, void *shared) {
    ThreadPool *pool = context->pool;
    size_t thread_count = MIN(count, context->thread_count);
    if (pool && thread_count > 1 && !atomic_exchange(&pool->is_busy, true)) {
        pool->body = body;
        pool->shared = shared;
        pool->count = count;
        pool->next = 0;
        share_loop(pool, MIN(pool->helper_count, (unsigned)thread_count - 1));
        pool->is_busy = false;
    } else {
        for (size_t index = 0; index < count; index++)
            body(shared, index, 0);
    }
    pthread_mutex_lock(&context->lock);
    bool is_sound = context->error.code == ERROR_NONE;
    pthread_mutex_unlock(&context->lock);
    return is_sound;
}
