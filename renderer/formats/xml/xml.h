/* Streams XML through a tree of rules. */
#pragma once

#include "renderer/formats/archive/zip.h"
#include "renderer/formats/xml/rows.h"

typedef struct Xml Xml;

/* Rules come in lists that end in one with no name. An element that has no rule is skipped, with
 * all that it holds. A plain name needs the root element's prefix, and ":name" takes any. Rules
 * nest at most eight deep. */
typedef struct XmlRule {
    const char *name;
    bool (*start)(Xml *xml, void *state); /* may look at the attributes */
    bool (*end)(Xml *xml, void *state);   /* may look at the text */
    const struct XmlRule *children;
    bool (*take_text)(void *state, Bytes piece); /* for text too long for xml_text */
    int tag;                                     /* tells apart rules that share a function */

    /* For rows, in place of the above. The list of fields ends in one with no name. */
    const Field *fields;
    RowTaker *take_rows;
} XmlRule;

#define XML_RULES(...) ((const XmlRule[]){__VA_ARGS__, {0}})

/* Whether the text is XML, and has `tag` near its start. */
bool xml_opens_with(Bytes text, const char *tag);

/* The root element must match `root`, and may have any prefix. Only a member's rows take the fast
 * lane. */
bool xml_read_member(Context *context, const ZipMember *member, const XmlRule *root, void *state);
bool xml_read_file(Context *context, File file, const XmlRule *root, void *state);

/* NULL if it is absent. "name" has no prefix, and ":name" may have any. */
const char *xml_attribute(const Xml *xml, const char *name);
bool xml_attribute_is(const Xml *xml, const char *name, const char *value);
bool xml_require(const Xml *xml, const char *name);
/* NO_INDEX if it is absent. */
bool xml_index(Xml *xml, const char *name, uint32_t *index);
bool xml_required_index(Xml *xml, const char *name, uint32_t *index);
/* A list with spaces between. What is beyond `capacity` is counted but not kept. */
bool xml_numbers(Xml *xml, const char *name, double *numbers, size_t capacity, size_t *count);
/* A copy, or NULL if it is absent. */
bool xml_string(Xml *xml, const char *name, const char **string);

/* The start of the text since the last start tag, without the space around it. */
const char *xml_text(const Xml *xml);
bool xml_text_number(const Xml *xml, double *number);
/* Of the rule whose function is being called. */
int xml_tag(const Xml *xml);

Place xml_place(const Xml *xml);
