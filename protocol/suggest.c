#include "protocol/suggest.h"

#include <ctype.h>
#include <strings.h>

#include "renderer/base/bytes.h"

enum { MAX_NAME_LENGTH = 48 };

static bool same_letter(char a, char b) {
    return tolower((uint8_t)(a == '-' ? '_' : a)) == tolower((uint8_t)(b == '-' ? '_' : b));
}

/* The fewest letters to insert, delete, replace, or swap with a neighbour. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    uint8_t cost[MAX_NAME_LENGTH + 1][MAX_NAME_LENGTH + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            int least = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            int replaced = cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]);
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                least = MIN(least, cost[i - 2][j - 2] + 1);
            cost[i][j] = MIN(least, replaced);
        }
    }
    return cost[a_length][b_length];
}

void suggestion_offer(Suggestion *suggestion, const char *known) {
    const char *typed = suggestion->typed;
    size_t typed_length = strlen(typed), known_length = strlen(known);
    if (typed_length > MAX_NAME_LENGTH || known_length > MAX_NAME_LENGTH)
        return;
    size_t distance = edit_distance(typed, typed_length, known, known_length);
    size_t shorter = MIN(typed_length, known_length);
    bool is_slip = distance <= MAX(1, (typed_length + 1) / 3);
    bool is_part = shorter >= 3 && (strcasestr(known, typed) || strcasestr(typed, known));
    if ((is_slip || is_part) && (!suggestion->nearest || distance < suggestion->distance)) {
        suggestion->nearest = known;
        suggestion->distance = distance;
    }
}
