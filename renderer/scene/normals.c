/* The polygon corners at one position, in one surface, form a fan. Each corner's normal is the mean
 * of its fan's faces that lie within the crease angle of its own, weighted by their angles there.
 * All of this works on polygons, so the triangulation has no say in it. */
#include "renderer/scene/normals.h"

#include "renderer/base/parallel.h"

enum {
    POLYGONS_PER_TASK = 8192,
    /* Comparing each face with each is quadratic, so a creased fan goes in pieces of this size. */
    MAX_COMPARED_FACES = 64,
    /* How many corners ahead of their use the hash table's slots are fetched. */
    LOOKAHEAD = 32,
};

typedef struct {
    float x, y, z;
} Direction;

typedef struct {
    const Mesh *mesh;
    uint32_t corner_count, slot_count;
    bool has_creases;
    float crease_cosine, half_crease_cosine;

    Direction *face_normals; /* for each polygon; zero if it has no area */
    float *angles;           /* for each corner */
    uint32_t *polygons;      /* for each corner; NULL if all are triangles */
    /* For each corner, in turn: its home slot in the hash table of fans; the next corner of its
     * fan, or NO_INDEX; and the index of its normal. */
    uint32_t *links;
    ARRAY(uint32_t) fans; /* the first corner of each */
    ARRAY(Direction) normals;
} Smoother;

static inline Vec3 corner_position(const Mesh *mesh, uint32_t corner) {
    return mesh_position(mesh, mesh_polygon_vertex(mesh, corner));
}

Vec3 mesh_polygon_area_vector(const Mesh *mesh, uint32_t polygon) {
    uint32_t start = mesh_polygon_start(mesh, polygon), end = mesh_polygon_start(mesh, polygon + 1);
    Vec3 pivot = corner_position(mesh, start);
    Vec3 spoke = vec3_sub(corner_position(mesh, start + 1), pivot);
    Vec3 sum = {0};
    for (uint32_t corner = start + 2; corner < end; corner++) {
        Vec3 next = vec3_sub(corner_position(mesh, corner), pivot);
        sum = vec3_add(sum, vec3_cross(spoke, next));
        spoke = next;
    }
    return vec3_scale(sum, 0.5);
}

static float direction_dot(Direction a, Direction b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static Direction direction_add(Direction sum, Direction term, float weight) {
    return (Direction){sum.x + weight * term.x, sum.y + weight * term.y, sum.z + weight * term.z};
}

/* Opposite faces can cancel, and then leave no direction worth the name. */
static Direction unit_or(Direction sum, Direction fallback) {
    float length = sqrtf(direction_dot(sum, sum));
    return length > 1e-6F ? (Direction){sum.x / length, sum.y / length, sum.z / length} : fallback;
}

static uint32_t polygon_of(const Smoother *smoother, uint32_t corner) {
    return smoother->polygons ? smoother->polygons[corner] : corner / 3;
}

static Direction face_normal_at(const Smoother *smoother, uint32_t corner) {
    return smoother->face_normals[polygon_of(smoother, corner)];
}

/* What the corners of a fan have in common: x and y, then z and the surface. */
typedef struct {
    uint64_t low, high;
} FanKey;

static inline FanKey fan_key(const Smoother *smoother, uint32_t corner) {
    const Mesh *mesh = smoother->mesh;
    uint32_t bits[3];
    memcpy(bits, position_address(mesh->positions, mesh_polygon_vertex(mesh, corner)), sizeof bits);
    for (int axis = 0; axis < 3; axis++)
        bits[axis] = bits[axis] << 1 ? bits[axis] : 0; /* -0 is 0 */
    uint64_t surface = mesh->surfaces ? mesh->surfaces[polygon_of(smoother, corner)] : 1;
    return (FanKey){bits[0] | (uint64_t)bits[1] << 32, bits[2] | surface << 32};
}

static uint32_t home_slot(FanKey key, uint32_t slot_count) {
    uint64_t hash = key.low * 0x9E3779B97F4A7C15;
    hash = (hash ^ hash >> 32 ^ key.high) * 0xD6E8FEB86659FD93;
    hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93;
    return (hash >> 32) * slot_count >> 32;
}

/* The angle at a corner, between the edge that arrives there and the one that leaves. */
static inline float corner_angle(Vec3 arriving, Vec3 leaving) {
    double lengths = sqrt(vec3_dot(arriving, arriving) * vec3_dot(leaving, leaving));
    float cosine = (float)(-vec3_dot(arriving, leaving) / lengths);
    if (fabsf(cosine) < 1)
        return acosf(cosine);
    /* An edge of no length makes a right angle, so that a repeated vertex still counts. */
    return cosine >= 1 ? 0 : cosine <= -1 ? (float)M_PI : (float)M_PI / 2;
}

/* Both give the face's area vector or a multiple of it, and fill in its angles. */
static Vec3 measure_triangle(const Mesh *mesh, uint32_t start, float *angles) {
    Vec3 a = corner_position(mesh, start), b = corner_position(mesh, start + 1),
         c = corner_position(mesh, start + 2);
    Vec3 ab = vec3_sub(b, a), bc = vec3_sub(c, b), ca = vec3_sub(a, c);
    angles[start] = corner_angle(ca, ab);
    angles[start + 1] = corner_angle(ab, bc);
    angles[start + 2] = (float)M_PI - angles[start] - angles[start + 1];
    return vec3_cross(ab, bc);
}

static Vec3 measure_polygon(const Mesh *mesh, uint32_t polygon, float *angles) {
    uint32_t start = mesh_polygon_start(mesh, polygon), end = mesh_polygon_start(mesh, polygon + 1);
    Vec3 normal = mesh_polygon_area_vector(mesh, polygon), here = corner_position(mesh, start);
    Vec3 arriving = vec3_sub(here, corner_position(mesh, end - 1));
    for (uint32_t corner = start; corner < end; corner++) {
        Vec3 next = corner_position(mesh, corner + 1 < end ? corner + 1 : start);
        Vec3 leaving = vec3_sub(next, here);
        float angle = corner_angle(arriving, leaving);
        bool is_reflex = vec3_dot(vec3_cross(arriving, leaving), normal) < 0;
        angles[corner] = is_reflex ? 2 * (float)M_PI - angle : angle;
        here = next;
        arriving = leaving;
    }
    return normal;
}

static void measure_face(Smoother *smoother, uint32_t polygon) {
    const Mesh *mesh = smoother->mesh;
    uint32_t start = mesh_polygon_start(mesh, polygon), end = mesh_polygon_start(mesh, polygon + 1);
    Vec3 normal = end - start == 3 ? measure_triangle(mesh, start, smoother->angles)
                                   : measure_polygon(mesh, polygon, smoother->angles);
    normal = vec3_scale(normal, 1 / vec3_length(normal));
    smoother->face_normals[polygon] =
        vec3_is_finite(normal) ? (Direction){normal.x, normal.y, normal.z} : (Direction){0};
    for (uint32_t corner = start; corner < end; corner++) {
        if (smoother->polygons)
            smoother->polygons[corner] = polygon;
        smoother->links[corner] = home_slot(fan_key(smoother, corner), smoother->slot_count);
    }
}

static void measure_faces(void *shared, size_t task, unsigned thread) {
    (void)thread;
    Smoother *smoother = shared;
    size_t end = MIN((task + 1) * POLYGONS_PER_TASK, smoother->mesh->polygon_count);
    for (size_t polygon = task * POLYGONS_PER_TASK; polygon < end; polygon++)
        measure_face(smoother, polygon);
}

/* Returns the slot that holds the corner's fan, or the empty one where that belongs. */
static uint32_t *find_fan(const Smoother *smoother, uint32_t *slots, uint32_t corner) {
    FanKey key = fan_key(smoother, corner);
    uint32_t slot = smoother->links[corner], slot_count = smoother->slot_count;
    for (; slots[slot] != NO_INDEX; slot = slot + 1 < slot_count ? slot + 1 : 0) {
        FanKey other = fan_key(smoother, slots[slot]);
        if (other.low == key.low && other.high == key.high)
            break;
    }
    return &slots[slot];
}

static bool link_fans(Context *context, Smoother *smoother) {
    const Mesh *mesh = smoother->mesh;
    uint32_t corner_count = smoother->corner_count, *links = smoother->links;
    size_t slot_count = smoother->slot_count;
    uint32_t *slots = NEW(context, uint32_t, slot_count);
    if (!slots)
        return false;
    memset(slots, 0xFF, slot_count * sizeof *slots);

    for (uint32_t corner = 0; corner < corner_count; corner++) {
        if (corner_count - corner > LOOKAHEAD)
            __builtin_prefetch(slots + links[corner + LOOKAHEAD]);
        bool is_flat = mesh->surfaces && mesh->surfaces[polygon_of(smoother, corner)] == 0;
        uint32_t alone = NO_INDEX;
        uint32_t *first = is_flat ? &alone : find_fan(smoother, slots, corner);
        if (*first == NO_INDEX) {
            *first = corner;
            links[corner] = NO_INDEX;
            if (!array_push(context, &smoother->fans, corner))
                return false;
        } else {
            links[corner] = links[*first];
            links[*first] = corner;
        }
    }
    memory_free(context, slots);
    return true;
}

/* Whether the fan is so even that no two of its faces can be a crease apart. */
static bool find_common_normal(const Smoother *smoother, uint32_t first, Direction *normal) {
    Direction sum = {0};
    for (uint32_t corner = first; corner != NO_INDEX; corner = smoother->links[corner])
        sum = direction_add(sum, face_normal_at(smoother, corner), smoother->angles[corner]);
    *normal = unit_or(sum, (Direction){0});
    if (direction_dot(*normal, *normal) == 0)
        return false;
    if (!smoother->has_creases)
        return true;
    for (uint32_t corner = first; corner != NO_INDEX; corner = smoother->links[corner])
        if (direction_dot(*normal, face_normal_at(smoother, corner)) < smoother->half_crease_cosine)
            return false;
    return true;
}

/* Gives normals to the corners from `*next` on, as many as are compared at once, and moves on. */
static bool smooth_creased_piece(Context *context, Smoother *smoother, uint32_t *next) {
    uint32_t corners[MAX_COMPARED_FACES];
    Direction faces[MAX_COMPARED_FACES];
    uint64_t neighbours[MAX_COMPARED_FACES]; /* a bit for each face within the crease angle */
    size_t count = 0;
    for (; *next != NO_INDEX && count < MAX_COMPARED_FACES; *next = smoother->links[*next]) {
        corners[count] = *next;
        faces[count++] = face_normal_at(smoother, *next);
    }
    for (size_t i = 0; i < count; i++) {
        Direction sum = {0};
        bool has_area = direction_dot(faces[i], faces[i]) > 0; /* else it goes with all */
        neighbours[i] = 0;
        for (size_t j = 0; j < count; j++)
            if (i == j || !has_area ||
                direction_dot(faces[i], faces[j]) >= smoother->crease_cosine) {
                neighbours[i] |= 1ULL << j;
                sum = direction_add(sum, faces[j], smoother->angles[corners[j]]);
            }
        size_t twin = (size_t)__builtin_ctzll(neighbours[i]);
        if (twin < i && neighbours[twin] == neighbours[i]) {
            smoother->links[corners[i]] = smoother->links[corners[twin]];
            continue;
        }
        smoother->links[corners[i]] = smoother->normals.count;
        Direction normal = unit_or(sum, unit_or(faces[i], (Direction){0, 0, 1}));
        if (!array_push(context, &smoother->normals, normal))
            return false;
    }
    return true;
}

static bool smooth_fan(Context *context, Smoother *smoother, uint32_t corner) {
    Direction normal;
    if (!find_common_normal(smoother, corner, &normal)) {
        while (corner != NO_INDEX)
            if (!smooth_creased_piece(context, smoother, &corner))
                return false;
        return true;
    }
    while (corner != NO_INDEX) {
        uint32_t next = smoother->links[corner];
        smoother->links[corner] = smoother->normals.count;
        corner = next;
    }
    return array_push(context, &smoother->normals, normal);
}

/* Consumes indices by polygon corner, and gives them by triangle corner. */
static uint32_t *index_by_triangle(Context *context, const Mesh *mesh, uint32_t *by_polygon) {
    if (!mesh->polygon_starts)
        return by_polygon;
    uint32_t *by_triangle = NEW(context, uint32_t, 3 * (size_t)mesh->triangle_count);
    uint32_t *by_vertex = NEW(context, uint32_t, mesh->vertex_count);
    if (!by_triangle || !by_vertex)
        return NULL;
    uint32_t corner = 0, triangle_corner = 0;
    for (uint32_t next = 1; next <= mesh->polygon_count; next++) {
        for (; corner < mesh_polygon_start(mesh, next); corner++)
            by_vertex[mesh_polygon_vertex(mesh, corner)] = by_polygon[corner];
        for (; triangle_corner < 3 * mesh_first_triangle(mesh, next); triangle_corner++)
            by_triangle[triangle_corner] = by_vertex[mesh_triangle_vertex(mesh, triangle_corner)];
    }
    memory_free(context, by_vertex);
    memory_free(context, by_polygon);
    return by_triangle;
}

static bool smooth_all(Context *context, Smoother *smoother) {
    size_t task_count = smoother->mesh->polygon_count / POLYGONS_PER_TASK + 1;
    if (!parallel_for(context, task_count, measure_faces, smoother) ||
        !link_fans(context, smoother) ||
        !array_reserve(context, &smoother->normals, smoother->fans.count))
        return false;
    for (size_t fan = 0; fan < smoother->fans.count; fan++)
        if (!smooth_fan(context, smoother, smoother->fans.items[fan]))
            return false;
    return true;
}

bool mesh_smooth_normals(Context *context, const Mesh *mesh, double crease_angle,
                         Attribute *normals) {
    *normals = (Attribute){0};
    if (mesh->polygon_count == 0)
        return true;
    /* The slack keeps faces that are exactly the crease angle apart together, despite rounding. */
    double crease = radians_from_degrees(crease_angle + 0.01);
    uint32_t corner_count = mesh_polygon_start(mesh, mesh->polygon_count);
    Smoother smoother = {
        .mesh = mesh,
        .corner_count = corner_count,
        .slot_count = MIN(corner_count + corner_count / 4ULL + 1, UINT32_MAX),
        .has_creases = crease_angle < 180,
        .crease_cosine = (float)cos(crease),
        .half_crease_cosine = (float)cos(crease / 2),
        .face_normals = NEW(context, Direction, mesh->polygon_count),
        .angles = NEW(context, float, corner_count),
        .polygons = mesh->polygon_starts ? NEW(context, uint32_t, corner_count) : NULL,
        .links = NEW(context, uint32_t, corner_count),
    };
    if (!smoother.face_normals || !smoother.angles || !smoother.links ||
        (mesh->polygon_starts && !smoother.polygons) || !smooth_all(context, &smoother))
        return false;
    memory_free(context, smoother.face_normals);
    memory_free(context, smoother.angles);
    memory_free(context, smoother.polygons);
    memory_free(context, smoother.fans.items);

    *normals = (Attribute){.values = (const float *)smoother.normals.items,
                           .indices = index_by_triangle(context, mesh, smoother.links),
                           .count = smoother.normals.count};
    return normals->indices != NULL;
}
