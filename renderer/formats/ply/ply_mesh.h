/* Builds a mesh from the runs of a PLY file's elements, in whatever order those come. */
#pragma once

#include "renderer/formats/common/mesh_builder.h"
#include "renderer/formats/formats.h"
#include "renderer/formats/ply/ply_run.h"

typedef struct {
    Context *context;
    const PlyHeader *header;
    MeshBuilder builder;
    Mesh mesh;
    float full_vertex_color, full_face_color;
    FloatArray normals, vertex_uvs, corner_uvs;
    IndexArray uv_indices;            /* into `corner_uvs`, for the first corners at least */
    ARRAY(const Material *) textured; /* for each of the header's textures; NULL if it is missing */
    ARRAY(MeshPart) parts;
    IndexArray indices; /* of the last run */
    size_t bad_record;  /* in that run, after a failure that left no error */
} PlyMesh;

bool ply_mesh_start(Context *context, const Source *source, const PlyHeader *header, PlyMesh *mesh);
/* `is_first` tells that the run starts its element. A record that cites a vertex that is not there
 * fails without an error, since only the caller knows the place. */
bool ply_mesh_add(PlyMesh *mesh, const PlyElement *element, const PlyRun *run, bool is_first);
bool ply_mesh_finish(PlyMesh *mesh, Model *model);
