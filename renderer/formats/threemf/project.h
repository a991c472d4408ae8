/* What a slicer keeps beside the model: which parts are printed, in what filament, and on which
 * plate. PrusaSlicer has one dialect, and Bambu Studio, OrcaSlicer and their kin another. */
#pragma once

#include "renderer/formats/threemf/filaments.h"

/* A piece of an object: in the first dialect a range of its triangles, in the other a component. */
typedef struct {
    uint32_t component_id;
    uint32_t first_triangle, last_triangle; /* NO_INDEX for a component */
    uint32_t filament;                      /* from 1; 0 for the object's */
    bool is_hidden; /* a modifier, a negative part, or a hint for supports */
    const char *name;
} Volume;

typedef struct {
    uint32_t id; /* of an object in the root part */
    uint32_t filament;
    const char *name;
    ARRAY(Volume) volumes;
} ObjectSettings;

/* The nth item of the build that uses an object. */
typedef struct {
    uint32_t object_id, instance;
} Copy;

typedef struct {
    Context *context;
    ARRAY(ObjectSettings) objects;
    Filaments filaments;

    uint32_t plate; /* the one wanted; 0 for all */
    uint32_t plate_count;
    bool has_plate, is_reading_plate;
    ARRAY(Copy) copies; /* on that plate */
} Project;

/* A package that no slicer wrote gives an empty project, of one plate. */
bool project_read(const Package *package, uint32_t plate, Project *project);

/* Both give NULL if the project says nothing of it. */
const ObjectSettings *project_object(const Project *project, uint32_t id);
const Volume *project_component(const ObjectSettings *settings, size_t position, uint32_t id);
/* NULL for filament 0, and if the project does not give its colour. */
const Material *project_filament(const Project *project, uint32_t filament);
bool project_shows(const Project *project, Copy copy);
