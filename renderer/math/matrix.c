#include "renderer/math/matrix.h"

Mat4 mat4_mul(Mat4 a, Mat4 b) {
    Mat4 product;
    for (int row = 0; row < 4; row++)
        for (int column = 0; column < 4; column++)
            product.m[row][column] = a.m[row][0] * b.m[0][column] + a.m[row][1] * b.m[1][column] +
                                     a.m[row][2] * b.m[2][column] + a.m[row][3] * b.m[3][column];
    return product;
}

Mat4 mat4_transpose(Mat4 a) {
    Mat4 transposed;
    for (int row = 0; row < 4; row++)
        for (int column = 0; column < 4; column++)
            transposed.m[row][column] = a.m[column][row];
    return transposed;
}

double mat4_determinant3(Mat4 a) {
    return vec3_dot(vec4_xyz(mat4_row(&a, 0)),
                    vec3_cross(vec4_xyz(mat4_row(&a, 1)), vec4_xyz(mat4_row(&a, 2))));
}

static double cofactor(const Mat4 *a, int row, int column) {
    Mat4 minor = {0};
    for (int r = 0; r < 3; r++)
        for (int c = 0; c < 3; c++)
            minor.m[r][c] = a->m[r + (r >= row)][c + (c >= column)];
    return (row + column) % 2 ? -mat4_determinant3(minor) : mat4_determinant3(minor);
}

bool mat4_invert(Mat4 a, Mat4 *inverse) {
    double determinant = 0;
    for (int column = 0; column < 4; column++)
        determinant += a.m[0][column] * cofactor(&a, 0, column);
    bool is_finite = true;
    for (int row = 0; row < 4; row++)
        for (int column = 0; column < 4; column++) {
            inverse->m[column][row] = cofactor(&a, row, column) / determinant;
            is_finite = is_finite && isfinite(inverse->m[column][row]);
        }
    return is_finite;
}

Mat4 mat4_for_normals(Mat4 a) {
    double sign = mat4_determinant3(a) < 0 ? -1 : 1;
    Mat4 result = MAT4_IDENTITY;
    for (int row = 0; row < 3; row++) {
        Vec3 cofactors = vec3_cross(vec4_xyz(mat4_row(&a, (row + 1) % 3)),
                                    vec4_xyz(mat4_row(&a, (row + 2) % 3)));
        result.m[row][0] = sign * cofactors.x;
        result.m[row][1] = sign * cofactors.y;
        result.m[row][2] = sign * cofactors.z;
    }
    return result;
}

Box mat4_apply_box(const Mat4 *a, Box box) {
    if (box_is_empty(box))
        return box;
    Vec3 center = mat4_apply_point(a, box_center(box)), half = vec3_scale(box_size(box), 0.5);
    Vec3 reach = {vec3_dot(vec3_abs(vec4_xyz(mat4_row(a, 0))), half),
                  vec3_dot(vec3_abs(vec4_xyz(mat4_row(a, 1))), half),
                  vec3_dot(vec3_abs(vec4_xyz(mat4_row(a, 2))), half)};
    return (Box){vec3_sub(center, reach), vec3_add(center, reach)};
}

Mat4 mat4_translation(Vec3 offset) {
    return (Mat4){{{1, 0, 0, offset.x}, {0, 1, 0, offset.y}, {0, 0, 1, offset.z}, {0, 0, 0, 1}}};
}

Mat4 mat4_scaling(Vec3 factors) {
    return (Mat4){{{factors.x, 0, 0, 0}, {0, factors.y, 0, 0}, {0, 0, factors.z, 0}, {0, 0, 0, 1}}};
}

Mat4 mat4_rotation(Vec3 axis, double degrees) {
    double angle = radians_from_degrees(fmod(degrees, 360));
    double c = cos(angle), s = sin(angle);
    if (fmod(degrees, 90) == 0) {
        c = round(c);
        s = round(s);
    }
    Vec3 u = vec3_normalize(axis);
    double t = 1 - c;
    return (Mat4){{{t * u.x * u.x + c, t * u.x * u.y - s * u.z, t * u.x * u.z + s * u.y, 0},
                   {t * u.x * u.y + s * u.z, t * u.y * u.y + c, t * u.y * u.z - s * u.x, 0},
                   {t * u.x * u.z - s * u.y, t * u.y * u.z + s * u.x, t * u.z * u.z + c, 0},
                   {0, 0, 0, 1}}};
}

Mat4 mat4_from_quaternion(Vec4 q) {
    double norm = vec4_dot(q, q), s = norm > 0 ? 2 / norm : 0;
    double x = q.x, y = q.y, z = q.z, w = q.w;
    return (Mat4){{{1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w), 0},
                   {s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w), 0},
                   {s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y), 0},
                   {0, 0, 0, 1}}};
}
