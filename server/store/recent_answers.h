/* The few cached answers that are kept in memory, so that the loop can send them at once. */
#pragma once

#include "server/store/records.h"

typedef struct {
    void *by_key;                                 /* a tree of <search.h> */
    TAILQ_HEAD(RecentOrder, RecentAnswer) by_use; /* the most recent first */
    uint64_t bytes, byte_limit;
} RecentAnswers;

void recent_answers_init(RecentAnswers *recent, uint64_t cache_size);

/* Lends the answer; its report is NULL if there is none. */
Answer recent_answers_find(RecentAnswers *recent, const char *key);
void recent_answers_add(RecentAnswers *recent, const char *key, const char *model_id,
                        Answer answer);
/* With NULL, forgets all. */
void recent_answers_forget(RecentAnswers *recent, const char *model_id);
