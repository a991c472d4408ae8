/* Positions, triangulation and bounds. */
#include "renderer/scene/positions.h"
#include "tests/support/model_files.h"

typedef ARRAY(Vec3) Outline;

static void add_corner(Context *context, Outline *outline, double x, double y) {
    assert_true(array_push(context, outline, (Vec3){(float)x, (float)y, 0}));
}

static Mesh polygon_of(Context *context, const Outline *outline) {
    PositionList positions = {.keeps_exact = true};
    uint32_t *starts = NEW_ZEROED(context, uint32_t, 2);
    starts[1] = (uint32_t)outline->count;
    Mesh mesh = {.polygon_count = 1, .polygon_starts = starts};
    assert_succeeds(
        context, positions_append(context, &positions, outline->items, outline->count) &&
                     positions_finish(context, &positions, &mesh) && mesh_finish(context, &mesh));
    assert_int_equal(mesh.triangle_count, outline->count - 2);
    return mesh;
}

/* The triangles' signed areas always add up to the outline's. So if none faces backwards, none
 * lies outside it or on another. */
static void assert_cut_inside(Context *context, const Outline *outline) {
    Mesh mesh = polygon_of(context, outline);
    Vec3 whole = {0}, sum = {0};
    for (size_t i = 0; i < outline->count; i++)
        whole = vec3_add(whole,
                         vec3_cross(outline->items[i], outline->items[(i + 1) % outline->count]));
    double area = 0;
    for (uint32_t corner = 0; corner < 3 * mesh.triangle_count; corner += 3) {
        Vec3 base = mesh_position(&mesh, mesh.triangles[corner]);
        Vec3 normal = vec3_cross(vec3_sub(mesh_position(&mesh, mesh.triangles[corner + 1]), base),
                                 vec3_sub(mesh_position(&mesh, mesh.triangles[corner + 2]), base));
        sum = vec3_add(sum, normal);
        area += vec3_length(normal);
    }
    assert_near(vec3_length(vec3_sub(sum, whole)) / area, 0, 1e-9);
    assert_near(area / vec3_length(whole), 1, 1e-6);
}

/* From each first corner, in each direction, in each of the three planes. */
static void assert_cut_inside_every_way(Context *context, const double (*xy)[2], size_t count) {
    for (size_t way = 0; way < 6 * count; way++) {
        Outline outline = {0};
        for (size_t i = 0; i < count; i++) {
            const double *point = xy[(way / 6 + (way % 2 ? count - i : i)) % count];
            Vec3 planes[] = {
                {point[0], point[1], 0}, {0, point[0], point[1]}, {point[1], 0, point[0]}};
            assert_true(array_push(context, &outline, planes[way % 3]));
        }
        assert_cut_inside(context, &outline);
    }
}

#define ASSERT_CUT_INSIDE(context, ...)                                                            \
    assert_cut_inside_every_way(context, (const double[][2]){__VA_ARGS__},                         \
                                COUNT_OF(((const double[][2]){__VA_ARGS__})))

static void concave_outlines_are_cut_inside(void **state) {
    ASSERT_CUT_INSIDE(*state, {0, 0}, {2, 1}, {4, 0}, {2, 4});
    ASSERT_CUT_INSIDE(*state, {0, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 2}, {0, 2});
    /* Corners on straight edges, and a repeated one. */
    ASSERT_CUT_INSIDE(*state, {0, 0}, {1, 0}, {2, 0}, {3, 0}, {3, 3}, {2, 3}, {2, 1}, {2, 1},
                      {1, 1}, {1, 3}, {0, 3}, {0, 1});
    /* One hole and two, each reached by a bridge. */
    ASSERT_CUT_INSIDE(*state, {0, 0}, {3, 0}, {3, 3}, {0, 3}, {0, 0}, {1, 1}, {1, 2}, {2, 2},
                      {2, 1}, {1, 1});
    ASSERT_CUT_INSIDE(*state, {0, 0}, {5, 0}, {4, 1}, {3, 1}, {3, 2}, {4, 2}, {4, 1}, {5, 0},
                      {5, 3}, {0, 3}, {0, 0}, {1, 1}, {1, 2}, {2, 2}, {2, 1}, {1, 1});
}

static Outline random_star(Context *context, uint64_t *seed, uint32_t count) {
    Outline outline = {0};
    for (uint32_t i = 0; i < count; i++) {
        double angle = 2 * M_PI * i / count, radius = random_between(seed, 0.1, 1);
        add_corner(context, &outline, radius * cos(angle), radius * sin(angle));
    }
    return outline;
}

/* Columns of random heights on a grid, where many corners lie in line. */
static Outline random_skyline(Context *context, uint64_t *seed, uint32_t columns) {
    Outline outline = {0};
    for (uint32_t i = 0; i < 2 * columns; i++) {
        double x = i < columns ? i : 2 * columns - i, step = i < columns ? 1 : -1;
        double y = -step * (1 + random_below(seed, 4));
        add_corner(context, &outline, x, y);
        add_corner(context, &outline, x + step, y);
    }
    return outline;
}

static void random_outlines_are_cut_inside(void **state) {
    uint64_t seed = 7;
    for (uint32_t round = 0; round < 500; round++) {
        Outline star = random_star(*state, &seed, 4 + round % 60);
        Outline skyline = random_skyline(*state, &seed, 2 + round % 20);
        assert_cut_inside(*state, &star);
        assert_cut_inside(*state, &skyline);
    }
}

/* The cutter gives up long before its work turns quadratic, so passing shows that it is not. */
static void huge_outlines_are_cut_inside(void **state) {
    uint64_t seed = 3;
    Outline star = random_star(*state, &seed, 20000), skyline = random_skyline(*state, &seed, 5000);
    Outline spiral = {0};
    for (int i = -10000; i < 10000; i++) {
        double angle = fabs(i + 0.5) * 0.1, radius = 10 + angle + (i < 0 ? 0 : 3);
        add_corner(*state, &spiral, radius * cos(angle), radius * sin(angle));
    }
    assert_cut_inside(*state, &star);
    assert_cut_inside(*state, &skyline);
    assert_cut_inside(*state, &spiral);
}

static void tangled_outlines_still_give_their_triangles(void **state) {
    uint64_t seed = 5;
    for (uint32_t count = 5; count < 200; count += 3) {
        Outline outline = {0};
        for (uint32_t i = 0; i < count; i++)
            add_corner(*state, &outline, random_below(&seed, 9),
                       count % 2 ? random_below(&seed, 9) : 0);
        Mesh mesh = polygon_of(*state, &outline);
        assert_null(mesh.is_used);
    }
}

static Mesh cloud_of(Context *context, bool keeps_exact, Vec3 stray) {
    PositionList positions = {.keeps_exact = keeps_exact};
    uint64_t seed = 11;
    assert_true(positions_push(context, &positions, stray));
    for (int i = 0; i < 200; i++)
        assert_true(positions_push(
            context, &positions, (Vec3){6e6 + 1e-3 * i, -4e6 + random_between(&seed, 0, 0.1), 3}));
    Mesh mesh = {0};
    assert_true(positions_finish(context, &positions, &mesh));
    return mesh;
}

static void floats_stay_precise_far_from_zero(void **state) {
    const Vec3 STRAYS[] = {{0, 0, 0}, {NAN, 0, 0}, {1e30, 0, 0}};
    for (size_t i = 0; i < COUNT_OF(STRAYS); i++) {
        Mesh plain = cloud_of(*state, false, STRAYS[i]), exact = cloud_of(*state, true, STRAYS[i]);
        assert_null(plain.exact_positions);
        assert_memory_equal(plain.positions.data, exact.positions.data, 201 * sizeof(Offset));
        for (uint32_t vertex = 1; vertex < 201; vertex++)
            assert_near(
                vec3_length(vec3_sub(mesh_position(&plain, vertex), exact.exact_positions[vertex])),
                0, 2e-8);
    }
}

static void bounds_cover_only_what_is_drawn(void **state) {
    Context *context = *state;
    static const float XYZ[] = {0, 0, 0, 1, 0, 0, 0, 2, 0, 9, 9, 9, NAN, 0, 0, -7, 0, 0, 0, 0, 3};
    Mesh mesh = {.vertex_count = 7,
                 .positions = packed_positions(XYZ),
                 .origin = {10, 0, 0},
                 .polygon_count = 2,
                 .corners = (uint32_t[]){0, 1, 2, 0, 4, 5},
                 .line_count = 1,
                 .lines = (uint32_t[]){0, 6}};
    assert_succeeds(context, mesh_finish(context, &mesh));
    assert_ptr_equal(mesh.triangles, mesh.corners);
    assert_memory_equal(mesh.is_used, ((uint8_t[]){1, 1, 1, 0, 0, 0, 1}), 7);
    assert_point(mesh.bounds.min, 10, 0, 0);
    assert_point(mesh.bounds.max, 11, 2, 3);
    assert_true(has_warning(context, "non_finite_vertex"));
}

static void each_cluster_has_its_own_box(void **state) {
    Context *context = *state;
    enum { COUNT = 5 * CLUSTER_VERTICES + 1 };
    float *xyz = NEW_ZEROED(context, float, 3 * COUNT);
    for (size_t i = 0; i < COUNT; i++)
        xyz[3 * i + 1] = (float)i;
    Mesh mesh = {
        .vertex_count = COUNT, .positions = packed_positions(xyz), .point_count = COUNT - 2};
    assert_succeeds(context, mesh_finish(context, &mesh));
    assert_near(mesh.clusters[1].min[1], CLUSTER_VERTICES, 0);
    assert_near(mesh.clusters[1].max[1], 2 * CLUSTER_VERTICES - 1, 0);
    assert_near(mesh.clusters[4].max[1], COUNT - 3, 0);
    assert_true(mesh.clusters[5].min[0] > mesh.clusters[5].max[0]);
}

static void bad_indices_are_refused(void **state) {
    Context *context = *state;
    static const float XYZ[9] = {0};
    const Mesh good = {.vertex_count = 3, .positions = packed_positions(XYZ), .polygon_count = 1};
    Mesh mesh = good;
    mesh.polygon_count = 2;
    assert_fails(context, mesh_finish(context, &mesh), ERROR_MALFORMED, "vertex 5");
    mesh.corners = (uint32_t[]){0, NO_INDEX, 2, 0, 1, 2};
    assert_fails(context, mesh_finish(context, &mesh), ERROR_MALFORMED, "vertex 4294967295");
    mesh = good;
    mesh.normals = (Attribute){XYZ, (uint32_t[]){0, NO_INDEX, 3}, 3};
    assert_fails(context, mesh_finish(context, &mesh), ERROR_MALFORMED, "normal 3");
    mesh = good;
    mesh.polygon_starts = (uint32_t[]){0, 2};
    assert_fails(context, mesh_finish(context, &mesh), ERROR_MALFORMED, "three corners");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(concave_outlines_are_cut_inside),
        CONTEXT_TEST(random_outlines_are_cut_inside),
        CONTEXT_TEST(huge_outlines_are_cut_inside),
        CONTEXT_TEST(tangled_outlines_still_give_their_triangles),
        CONTEXT_TEST(floats_stay_precise_far_from_zero),
        CONTEXT_TEST(bounds_cover_only_what_is_drawn),
        CONTEXT_TEST(each_cluster_has_its_own_box),
        CONTEXT_TEST(bad_indices_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
