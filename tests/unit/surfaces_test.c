/* Smooth normals, measures and facts. */
#include "tests/support/testing.h"

#include "protocol/dump/dump.h"
#include "renderer/scene/measures/measure.h"
#include "renderer/scene/normals.h"

static const float CUBE_POSITIONS[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0,
                                       0, 0, 1, 1, 0, 1, 0, 1, 1, 1, 1, 1};
static const uint32_t CUBE_QUADS[] = {0, 2, 3, 1, 4, 5, 7, 6, 0, 1, 5, 4,
                                      2, 6, 7, 3, 0, 4, 6, 2, 1, 3, 7, 5};
static const uint32_t QUAD_STARTS[] = {0, 4, 8, 12, 16, 20, 24};

static const Mesh *finished(Context *context, Mesh mesh) {
    Mesh *copy = NEW(context, Mesh, 1);
    *copy = mesh;
    assert_succeeds(context, mesh_finish(context, copy));
    return copy;
}

/* The first few faces of the unit cube, starting with the one at z = 0. */
static Mesh cube_faces(uint32_t count) {
    return (Mesh){.vertex_count = 8,
                  .positions = packed_positions(CUBE_POSITIONS),
                  .polygon_count = count,
                  .corners = CUBE_QUADS,
                  .polygon_starts = QUAD_STARTS};
}

/* The unit cube as separate triangles, with some zeros negative. */
static float *cube_soup_positions(Context *context) {
    const Mesh *cube = finished(context, cube_faces(6));
    float *xyz = NEW(context, float, 3 * 36);
    for (uint32_t i = 0; i < 3 * 36; i++) {
        float value = CUBE_POSITIONS[3 * mesh_triangle_vertex(cube, i / 3) + i % 3];
        xyz[i] = value == 0 && i % 2 ? -0.0F : value;
    }
    return xyz;
}

static const Mesh *soup_of(Context *context, const float *xyz, uint32_t triangle_count) {
    return finished(context, (Mesh){.vertex_count = 3 * triangle_count,
                                    .positions = packed_positions(xyz),
                                    .polygon_count = triangle_count});
}

static Attribute smoothed(Context *context, const Mesh *mesh, double crease_angle) {
    Attribute normals;
    assert_succeeds(context, mesh_smooth_normals(context, mesh, crease_angle, &normals));
    return normals;
}

static void assert_normal(const Attribute *normals, uint32_t corner, Vec3 wanted,
                          double tolerance) {
    assert_true(normals->indices[corner] < normals->count);
    const float *xyz = normals->values + 3 * (size_t)normals->indices[corner];
    Vec3 found = {xyz[0], xyz[1], xyz[2]};
    assert_near(vec3_length(vec3_sub(found, vec3_normalize(wanted))), 0, tolerance);
}

static void normals_ignore_triangulation_and_keep_creases(void **state) {
    Context *context = *state;
    const Mesh *meshes[] = {finished(context, cube_faces(6)),
                            soup_of(context, cube_soup_positions(context), 12)};
    for (size_t i = 0; i < COUNT_OF(meshes); i++) {
        const Mesh *mesh = meshes[i];
        Attribute round = smoothed(context, mesh, 90), sharp = smoothed(context, mesh, 89);
        assert_int_equal(smoothed(context, mesh, 180).count, 8);
        for (uint32_t corner = 0; corner < 36; corner++) {
            Vec3 position = mesh_position(mesh, mesh_triangle_vertex(mesh, corner));
            assert_normal(&round, corner, vec3_sub(position, (Vec3){0.5, 0.5, 0.5}), 1e-6);
            assert_normal(&sharp, corner, mesh_polygon_area_vector(meshes[0], corner / 6), 1e-6);
        }
    }
}

static void normals_stay_within_a_surface(void **state) {
    Mesh cube = cube_faces(6);
    cube.surfaces = (const uint32_t[]){0, 0, 7, 7, 7, 7};
    const Mesh *mesh = finished(*state, cube);
    Attribute normals = smoothed(*state, mesh, 180);
    for (uint32_t corner = 0; corner < 36; corner++) {
        Vec3 out = vec3_sub(mesh_position(mesh, mesh_triangle_vertex(mesh, corner)),
                            (Vec3){0.5, 0.5, 0.5});
        assert_normal(&normals, corner, corner < 12 ? (Vec3){0, 0, out.z} : (Vec3){out.x, out.y, 0},
                      1e-6);
    }
}

static void normals_hold_at_the_apex_of_a_huge_fan(void **state) {
    Context *context = *state;
    enum { FACES = 100000 };
    float *xyz = NEW_ZEROED(context, float, 9 * FACES);
    for (size_t face = 0; face < FACES; face++) {
        xyz[9 * face + 2] = 1;
        for (size_t end = 0; end < 2; end++) {
            double angle = 2 * M_PI * (double)((face + end) % FACES) / FACES;
            xyz[9 * face + 3 + 3 * end] = (float)cos(angle);
            xyz[9 * face + 4 + 3 * end] = (float)sin(angle);
        }
    }
    Attribute normals = smoothed(context, soup_of(context, xyz, FACES), 30);
    for (uint32_t face = 0; face < FACES; face += 97)
        for (uint32_t i = 0; i < 3; i++)
            assert_normal(&normals, 3 * face + i, (Vec3){xyz[9 * face + 3], xyz[9 * face + 4], 1},
                          0.02);
}

static Measures measure(Context *context, const Mesh *mesh, const Mat4 *placements, size_t count) {
    Model model = {0};
    for (size_t i = 0; i < count; i++)
        assert_true(model_add_instance(
            context, &model, (Instance){.mesh = mesh, .world_from_model = placements[i]}));
    Measures measures;
    context->warnings.count = 0;
    assert_succeeds(context, model_measure(context, &model, &measures));
    return measures;
}

static void soups_close_by_position(void **state) {
    Context *context = *state;
    float *xyz = cube_soup_positions(context);
    Measures whole = measure(context, soup_of(context, xyz, 12), &MAT4_IDENTITY, 1);
    assert_true(whole.is_closed);
    assert_near(whole.area, 6, 1e-12);
    assert_near(whole.volume, 1, 1e-12);
    assert_int_equal(context->warnings.count, 0);

    Measures holed = measure(context, soup_of(context, xyz, 11), &MAT4_IDENTITY, 1);
    assert_true(!holed.is_closed && isnan(holed.volume));
    xyz[2] = 1e-6F;
    assert_false(measure(context, soup_of(context, xyz, 12), &MAT4_IDENTITY, 1).is_closed);
}

static void reverse_triangle(float *xyz, size_t triangle) {
    float first[3], *corners = xyz + 9 * triangle;
    memcpy(first, corners, sizeof first);
    memcpy(corners, corners + 3, sizeof first);
    memcpy(corners + 3, first, sizeof first);
}

static void wrong_winding_is_named(void **state) {
    Context *context = *state;
    float *xyz = cube_soup_positions(context);
    for (size_t reversed = 1; reversed <= 12; reversed++) {
        reverse_triangle(xyz, reversed - 1);
        Measures measures = measure(context, soup_of(context, xyz, 12), &MAT4_IDENTITY, 1);
        assert_true(measures.is_closed);
        assert_int_equal(context->warnings.count, 1);
        assert_true(has_warning(context, reversed < 12 ? "mixed_winding" : "inside_out"));
        assert_true(reversed < 12 ? isnan(measures.volume) : fabs(measures.volume - 1) < 1e-12);
    }
}

static void instances_count_under_any_transform(void **state) {
    Context *context = *state;
    Mat4 far_away = mat4_translation((Vec3){4e6, 0, 0});
    Mat4 placements[] = {mat4_mul(far_away, mat4_scaling((Vec3){-1, 2, 3})),
                         mat4_mul(far_away, mat4_mul(mat4_rotation((Vec3){0, 0, 1}, -45),
                                                     mat4_scaling((Vec3){2, 2, 2})))};
    Measures measures = measure(context, finished(context, cube_faces(6)), placements, 2);
    assert_int_equal(measures.triangles, 24);
    assert_true(measures.is_closed);
    assert_near(measures.area, 22 + 24, 1e-7);
    assert_near(measures.volume, 6 + 8, 1e-7);
    assert_near(measures.bounds.max.x, 4e6 + 2 * M_SQRT2, 1e-7);
    assert_int_equal(context->warnings.count, 0);

    /* Of a turned face, neither the box's corners nor the unused vertices count. */
    Mesh triangle = {.vertex_count = 8,
                     .positions = packed_positions(CUBE_POSITIONS),
                     .polygon_count = 1,
                     .corners = (const uint32_t[]){0, 1, 2}};
    measures = measure(context, finished(context, triangle), placements + 1, 1);
    assert_near(measures.bounds.max.x, 4e6 + M_SQRT2, 1e-7);
    assert_near(measures.bounds.max.z, 0, 0);
}

static void open_instances_close_each_other(void **state) {
    Context *context = *state;
    Mat4 centred = mat4_translation((Vec3){-0.5, -0.5, -0.5}), sides[6];
    Mat4 tilt = mat4_rotation((Vec3){1, 2, 3}, 31);
    for (int axis = 0; axis < 3; axis++) {
        sides[axis] = mat4_mul(mat4_mul(tilt, mat4_rotation((Vec3){1, 1, 1}, 120 * axis)), centred);
        sides[axis + 3] = mat4_mul(mat4_scaling((Vec3){-1, -1, -1}), sides[axis]);
    }
    const Mesh *square = finished(context, cube_faces(1));
    assert_false(measure(context, square, sides, 5).is_closed);
    Measures measures = measure(context, square, sides, 6);
    assert_true(measures.is_closed);
    assert_near(measures.volume, 1, 1e-12);
    assert_int_equal(context->warnings.count, 0);
}

static void a_sheet_laid_twice_is_not_closed(void **state) {
    Context *context = *state;
    const Mesh *square = finished(context, cube_faces(1));
    Mat4 same_way[] = {MAT4_IDENTITY, MAT4_IDENTITY};
    Mat4 back_to_back[] = {MAT4_IDENTITY, mat4_scaling((Vec3){1, 1, -1})};
    assert_false(measure(context, square, same_way, 2).is_closed);
    assert_false(measure(context, square, back_to_back, 2).is_closed);
    assert_int_equal(context->warnings.count, 0);
}

static void faulty_polygons_are_named(void **state) {
    Context *context = *state;
    Mesh mesh = cube_faces(4);
    mesh.corners = (const uint32_t[]){0, 1, 3, 2, 0, 1, 1, 0, 0, 1, 7, 2, 4, 5, 3, 6};
    measure(context, finished(context, mesh), &MAT4_IDENTITY, 1);
    assert_int_equal(context->warnings.count, 2);
    const Warning *warnings = context->warnings.items;
    assert_string_equal(warnings[0].code, "non_planar_polygon");
    assert_non_null(strstr(warnings[0].detail,
                           "Polygon 3 (counting from one) is not planar, and so is 1 more"));
    assert_string_equal(warnings[1].code, "degenerate_polygon");
    assert_non_null(strstr(warnings[1].detail, "Polygon 2 "));
}

static void facts_show_floats_as_typed(void **state) {
    Context *context = *state;
    const float xyz[] = {0, 0, 0, 20.1F, 0, 0, 0, 2, 0, NAN, 0, 0, 1, 1, 1, 2, 2, 2};
    Model model = {.format = "stl"};
    assert_true(model_add_instance(
        context, &model,
        (Instance){.mesh = soup_of(context, xyz, 2), .world_from_model = MAT4_IDENTITY}));
    context->warnings.count = 0;
    add_warning(context, "odd", "A \"name\"\\\n");
    MemorySink out = memory_sink();
    assert_succeeds(context, facts_write(context, &model, (Vec3){0, 0, -1}, &out.sink));
    assert_string_equal(
        memory_string(context, memory_sink_bytes(&out)),
        "{\"format\":\"stl\",\"triangles\":2,\"vertices\":6,\"polygons\":2,\"lines\":0,"
        "\"points\":0,\"objects\":1,\"bounds\":{\"min\":[0,0,0],\"max\":[20.1,2,0]},"
        "\"size\":[20.1,2,0],\"unit\":null,\"up\":\"-z\",\"area\":20.1000004,"
        "\"volume\":null,\"closed\":false,\"warnings\":[{\"code\":\"odd\","
        "\"detail\":\"A \\\"name\\\"\\\\\\u000a\"}]}\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(normals_ignore_triangulation_and_keep_creases),
        CONTEXT_TEST(normals_stay_within_a_surface),
        CONTEXT_TEST(normals_hold_at_the_apex_of_a_huge_fan),
        CONTEXT_TEST(soups_close_by_position),
        CONTEXT_TEST(wrong_winding_is_named),
        CONTEXT_TEST(instances_count_under_any_transform),
        CONTEXT_TEST(open_instances_close_each_other),
        CONTEXT_TEST(a_sheet_laid_twice_is_not_closed),
        CONTEXT_TEST(faulty_polygons_are_named),
        CONTEXT_TEST(facts_show_floats_as_typed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
