#include "renderer/base/pointer_map.h"

struct PointerMapEntry {
    const void *first, *second, *value;
};

static PointerMapEntry *find_slot(const PointerMap *map, const void *first, const void *second) {
    const uint64_t golden = 0x9E3779B97F4A7C15;
    size_t slot = ((uintptr_t)first * golden + (uintptr_t)second) * golden >> 32;
    for (;; slot++) {
        PointerMapEntry *entry = &map->entries[slot & (map->capacity - 1)];
        if (!entry->value || (entry->first == first && entry->second == second))
            return entry;
    }
}

void *pointer_map_get(const PointerMap *map, const void *first, const void *second) {
    return map->count ? (void *)find_slot(map, first, second)->value : NULL;
}

static bool grow(Context *context, PointerMap *map) {
    PointerMap grown = {.count = map->count, .capacity = MAX(16, 2 * map->capacity)};
    grown.entries = NEW_ZEROED(context, PointerMapEntry, grown.capacity);
    if (!grown.entries)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].value)
            *find_slot(&grown, map->entries[i].first, map->entries[i].second) = map->entries[i];
    memory_free(context, map->entries);
    *map = grown;
    return true;
}

bool pointer_map_put(Context *context, PointerMap *map, const void *first, const void *second,
                     const void *value) {
    if (!value || (2 * map->count >= map->capacity && !grow(context, map)))
        return false;
    *find_slot(map, first, second) = (PointerMapEntry){first, second, value};
    map->count++;
    return true;
}
