/* Pointers by name, so that each module, material, file and shape is made once. */
#pragma once

#include <jansson.h>

#include "renderer/base/memory.h"

/* All zero is an empty table. */
typedef struct {
    json_t *positions; /* jansson's hash table: from a name to its place in `entries` */
    ARRAY(const void *) entries;
} Table;

/* NULL if there is none. A name is any bytes. */
void *table_find(const Table *table, Bytes name);
bool table_add(Context *context, Table *table, Bytes name, const void *entry);
void table_release(Context *context, Table *table);
