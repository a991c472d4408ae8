/* The commands of a module file that stand by themselves: primitives, transforms and colours.
 *
 * Each reader starts after the command's word, and stops after its last argument. */
#pragma once

#include "renderer/base/text.h"
#include "renderer/math/matrix.h"
#include "renderer/scene/positions.h"

/* For "%.*s". */
#define QUOTED(word) (int)MIN((word).size, 40), (const char *)(word).data

typedef struct {
    Text text;
    uint64_t line;
} Script;

/* Whether the line has nothing more, or only a comment. */
bool script_line_is_done(Script *script);
/* Moves to the next line that is not blank or a comment, from the end of this one. False at the end
 * of the file. */
bool script_find_command(Script *script);
/* Takes the line's next word, which is empty if there is none. */
Bytes script_word(Script *script);
/* Reports that the line goes on where it should end. Always false. */
bool script_refuse_rest(Script *script);

typedef struct {
    const char *word;
    /* One of these two is set. A primitive fills in all of a zeroed mesh but its positions. */
    bool (*read_primitive)(Script *script, PositionList *points, Mesh *mesh);
    bool (*read_transform)(Script *script, Mat4 *matrix);
} Command;

/* NULL if the word is no primitive or transform. */
const Command *command_named(Bytes word);

bool command_read_color(Script *script, Color *color);
