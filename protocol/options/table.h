/* The table behind options.h, for the code that reads and describes options. */
#pragma once

#include "protocol/options/options.h"

typedef enum {
    OPTION_BOOLEAN,   /* bool */
    OPTION_SWITCH,    /* Switch */
    OPTION_INTEGER,   /* of 32 or 64 bits */
    OPTION_SIDE,      /* each uint32_t of the field, up to the limit on a picture's side */
    OPTION_VIEWS,     /* Views */
    OPTION_NUMBER,    /* double */
    OPTION_CHOICE,    /* an enum */
    OPTION_SET,       /* the bits of several choices */
    OPTION_VECTOR,    /* Vec3 */
    OPTION_DIRECTION, /* Vec3, which may also be given as an axis */
    OPTION_MATRIX,    /* Mat4, in JSON only */
    OPTION_COLOR,     /* Color */
    OPTION_TEXT,      /* const char * */
} OptionType;

/* A scene holds the first group in `camera`, and the next four in `render`. */
typedef enum {
    GROUP_CAMERA,
    GROUP_PICTURE,
    GROUP_OUTPUT,
    GROUP_INPUT,
    GROUP_DUMP,
    GROUP_QUEUE,
    GROUP_COUNT
} OptionGroup;

typedef struct {
    const char *name; /* NULL ends a list */
    unsigned value;   /* a name that repeats the value before it is another spelling */
} Choice;

typedef struct {
    double min, max;
    bool is_open; /* neither end is allowed */
} Range;

typedef struct {
    const char *name;
    OptionGroup group;
    OptionType type;
    size_t offset, size; /* of its field in Options */
    Range range;
    const Choice *choices;
    const char *preset; /* the default as a user would type it; NULL if it is worked out */
    /* Options that would defeat this one, ending in NULL. Where a weaker source gave them, as a
     * scene does under a query, they are dropped. */
    const char *const *displaces;
    const char *help;
} Option;

enum { MAX_OPTIONS = 64 };

/* Within one source, options are applied in this order. */
extern const Option OPTIONS[];
extern const size_t OPTION_COUNT;

/* NULL for an unknown name. */
const Option *option_find(const char *name);

bool option_applies_to(const Option *option, Operation operation);

static inline bool choice_is_alias(const Option *option, const Choice *choice) {
    return choice > option->choices && choice[-1].value == choice->value;
}
