#include "renderer/pipeline/camera/fit.h"
#include "renderer/pipeline/kernel_names.h"

void PER_ISA(measure_reach)(const Mesh *mesh, uint32_t first, uint32_t count,
                            const float directions[][3], size_t direction_count, float *reach) {
    Vec3 local_origin = mesh_local_origin(mesh);
    Triples origin =
        triples_of((float)local_origin.x, (float)local_origin.y, (float)local_origin.z);
    Floats best[MAX_REACH_DIRECTIONS];
    for (size_t i = 0; i < direction_count; i++)
        best[i] = floats_of(reach[i]);

    Positions positions = mesh->positions;
    for (uint32_t done = 0; done < count; done += LANES) {
        Words vertices =
            first + (Words)ints_min((int32_t)done + LANE_INDICES, ints_of((int32_t)count - 1));
        Words gaps = vertices / 3;
        Floats columns[4];
        GATHER(columns, 3,
               positions.data + (size_t)vertices[lane] * positions.stride +
                   (size_t)gaps[lane] * positions.gap);
        Triples point = triples_sub(triples_from_columns(columns), origin);
        if (mesh->is_used) {
            Ints is_used;
            for (int lane = 0; lane < LANES; lane++)
                is_used[lane] = mesh->is_used[vertices[lane]];
            point.x = lanes_select(is_used != 0, point.x, floats_of(NAN));
        }
        for (size_t i = 0; i < direction_count; i++) {
            const float *d = directions[i];
            best[i] = lanes_max(d[0] * point.x + d[1] * point.y + d[2] * point.z, best[i]);
        }
    }
    for (size_t i = 0; i < direction_count; i++)
        for (int lane = 0; lane < LANES; lane++)
            reach[i] = MAX(reach[i], best[i][lane]);
}
