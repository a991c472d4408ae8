#pragma once

/* Draws what Assimp has read with OpenGL, at 4 samples a pixel. Any failure ends the program. */

#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>
#include <assimp/scene.h>
#include <cglm/cglm.h>

typedef struct {
    GLuint array, buffers[4], texture;
    GLsizei index_count;
    int has_normals;
} Part;

typedef struct {
    Part *parts;
    unsigned part_count, texture_count;
    GLuint *textures;
    vec3 low, high;
    vec3 eye, target; /* of the last drawing */
} Model;

void start_gl(int picture_size);
Model upload(const struct aiScene *scene);
void release(Model *model);

/* Fills `pixels` with RGBA, from the bottom row up. */
void draw(Model *model, unsigned char *pixels);
