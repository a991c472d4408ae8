#include "protocol/scene/table.h"

void *table_find(const Table *table, Bytes name) {
    const json_t *position = json_object_getn(table->positions, (const char *)name.data, name.size);
    return position ? (void *)table->entries.items[json_integer_value(position)] : NULL;
}

bool table_add(Context *context, Table *table, Bytes name, const void *entry) {
    if (!table->positions)
        table->positions = json_object();
    if (!array_push(context, &table->entries, entry))
        return false;
    json_t *position = json_integer((json_int_t)table->entries.count - 1);
    return json_object_setn_new_nocheck(table->positions, (const char *)name.data, name.size,
                                        position) == 0 ||
           fail(context, ERROR_OUT_OF_MEMORY, "The scene needs too much memory. Simplify it.");
}

void table_release(Context *context, Table *table) {
    json_decref(table->positions);
    memory_free(context, (const void *)table->entries.items);
    *table = (Table){0};
}
