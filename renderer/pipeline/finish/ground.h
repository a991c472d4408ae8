/* The plane that a model stands on, and the soft shadow that it casts there. */
#pragma once

#include "renderer/pipeline/camera/viewing.h"

typedef struct {
    Axes axes;
    Vec3 center;          /* on the plane, under the middle of the model */
    double half_width[2]; /* of the model, along `right` and `back` */
    double height;        /* of the model */
    double side;          /* of the square that the shadow and the grid lie in */
} Ground;

bool ground_find(Context *context, const Model *model, Vec3 up, Ground *ground);

/* As model_reach, for the part of the ground that a picture should show. */
double ground_reach(const Ground *ground, Vec3 origin, Vec3 direction);

/* World from ground coordinates: x along `right`, y along `back` and z up, in sides from the
 * centre. */
Mat4 ground_frame(const Ground *ground);

enum { SHADOW_SIDE = 128 };

typedef struct {
    Ground ground;
    const float *darkness; /* SHADOW_SIDE rows along `right`, over the square; or NULL */
} Shadow;

/* Looks straight up at the square from just under it. */
Camera shadow_camera(const Ground *ground);

/* Makes the darkness from that camera's depth pass. */
bool shadow_from_depths(Context *context, const float *depths, Shadow *shadow);
