#include "tests/bench/peer/drawing.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <err.h>
#include <stb/stb_image.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLES = 4, FOV_DEGREES = 30 };

static int size;
static GLuint program, multisampled, resolved;

static const char *VERTEX =
    "#version 330\n"
    "layout(location=0) in vec3 p; layout(location=1) in vec3 n; layout(location=2) in vec2 t;\n"
    "uniform mat4 clip, view; out vec3 vp, vn; out vec2 vt;\n"
    "void main(){ vp=(view*vec4(p,1)).xyz; vn=mat3(view)*n; vt=vec2(t.x,1.-t.y);\n"
    "  gl_Position=clip*vec4(p,1); }\n";
static const char *FRAGMENT =
    "#version 330\n"
    "in vec3 vp, vn; in vec2 vt; uniform bool normals, textured; uniform sampler2D map;\n"
    "out vec4 c;\n"
    "void main(){ vec3 n=normalize(normals?vn:cross(dFdx(vp),dFdy(vp)));\n"
    "  n=faceforward(n,vp,n); vec3 l=normalize(vec3(.4,.6,1)), base=vec3(.5,.55,.62);\n"
    "  if(textured) base=texture(map,vt).rgb;\n"
    "  float s=pow(max(dot(reflect(-l,n),normalize(-vp)),0.),32.);\n"
    "  c=vec4(base*(.25+.9*max(dot(n,l),0.))+.25*s,1); }\n";

static void attach_shader(GLenum kind, const char *source) {
    GLuint shader = glCreateShader(kind);
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
}

static void attach_storage(GLenum point, GLenum format, int sample_count) {
    GLuint buffer;
    glGenRenderbuffers(1, &buffer);
    glBindRenderbuffer(GL_RENDERBUFFER, buffer);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, sample_count, format, size, size);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, point, GL_RENDERBUFFER, buffer);
}

void start_gl(int picture_size) {
    size = picture_size;
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    EGLint wanted[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
    if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API))
        errx(EXIT_FAILURE, "EGL: no surfaceless display");
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, wanted);
    if (!eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context))
        errx(EXIT_FAILURE, "EGL: no OpenGL 3.3 context");

    GLint linked;
    program = glCreateProgram();
    attach_shader(GL_VERTEX_SHADER, VERTEX);
    attach_shader(GL_FRAGMENT_SHADER, FRAGMENT);
    glLinkProgram(program);
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (!linked)
        errx(EXIT_FAILURE, "OpenGL: the shaders did not link");
    glUseProgram(program);

    glGenFramebuffers(1, &resolved);
    glBindFramebuffer(GL_FRAMEBUFFER, resolved);
    attach_storage(GL_COLOR_ATTACHMENT0, GL_RGBA8, 0);
    glGenFramebuffers(1, &multisampled);
    glBindFramebuffer(GL_FRAMEBUFFER, multisampled);
    attach_storage(GL_COLOR_ATTACHMENT0, GL_RGBA8, SAMPLES);
    attach_storage(GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT24, SAMPLES);
    glViewport(0, 0, size, size);
    glEnable(GL_DEPTH_TEST);
}

static void upload_attribute(Part *part, int slot, const struct aiVector3D *data, unsigned count) {
    if (!data)
        return;
    glBindBuffer(GL_ARRAY_BUFFER, part->buffers[slot]);
    glBufferData(GL_ARRAY_BUFFER, count * sizeof *data, data, GL_STATIC_DRAW);
    glVertexAttribPointer(slot, 3, GL_FLOAT, GL_FALSE, 0, NULL);
    glEnableVertexAttribArray(slot);
}

/* Embedded base-colour textures only, each decoded once. */
static GLuint base_texture(Model *model, const struct aiScene *scene, const struct aiMesh *mesh) {
    struct aiString name;
    if (aiGetMaterialString(scene->mMaterials[mesh->mMaterialIndex], AI_MATKEY_TEXTURE_DIFFUSE(0),
                            &name) != aiReturn_SUCCESS ||
        name.data[0] != '*')
        return 0;
    unsigned index = strtoul(name.data + 1, NULL, 10);
    if (index >= scene->mNumTextures)
        return 0;
    if (!model->textures[index]) {
        int width, height, channels;
        const struct aiTexture *packed = scene->mTextures[index];
        stbi_uc *texels = stbi_load_from_memory((const stbi_uc *)packed->pcData, packed->mWidth,
                                                &width, &height, &channels, 4);
        if (!texels)
            return 0;
        glGenTextures(1, &model->textures[index]);
        glBindTexture(GL_TEXTURE_2D, model->textures[index]);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                     texels);
        glGenerateMipmap(GL_TEXTURE_2D);
        stbi_image_free(texels);
    }
    return model->textures[index];
}

Model upload(const struct aiScene *scene) {
    Model model = {.parts = calloc(scene->mNumMeshes, sizeof(Part)),
                   .part_count = scene->mNumMeshes,
                   .textures = calloc(scene->mNumTextures + 1, sizeof(GLuint)),
                   .texture_count = scene->mNumTextures,
                   .low = {INFINITY, INFINITY, INFINITY},
                   .high = {-INFINITY, -INFINITY, -INFINITY}};
    for (unsigned m = 0; m < scene->mNumMeshes; m++) {
        const struct aiMesh *mesh = scene->mMeshes[m];
        Part *part = &model.parts[m];
        unsigned *indices = malloc(mesh->mNumFaces * 3 * sizeof *indices);
        for (unsigned f = 0; f < mesh->mNumFaces; f++) {
            if (mesh->mFaces[f].mNumIndices != 3)
                continue;
            memcpy(indices + part->index_count, mesh->mFaces[f].mIndices, 3 * sizeof *indices);
            part->index_count += 3;
        }
        for (unsigned v = 0; v < mesh->mNumVertices; v++) {
            vec3 p = {mesh->mVertices[v].x, mesh->mVertices[v].y, mesh->mVertices[v].z};
            glm_vec3_minv(model.low, p, model.low);
            glm_vec3_maxv(model.high, p, model.high);
        }
        part->has_normals = mesh->mNormals != NULL;
        part->texture = base_texture(&model, scene, mesh);
        glGenVertexArrays(1, &part->array);
        glBindVertexArray(part->array);
        glGenBuffers(4, part->buffers);
        upload_attribute(part, 0, mesh->mVertices, mesh->mNumVertices);
        upload_attribute(part, 1, mesh->mNormals, mesh->mNumVertices);
        upload_attribute(part, 2, mesh->mTextureCoords[0], mesh->mNumVertices);
        glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, part->buffers[3]);
        glBufferData(GL_ELEMENT_ARRAY_BUFFER, part->index_count * sizeof *indices, indices,
                     GL_STATIC_DRAW);
        free(indices);
    }
    return model;
}

void release(Model *model) {
    for (unsigned m = 0; m < model->part_count; m++) {
        glDeleteVertexArrays(1, &model->parts[m].array);
        glDeleteBuffers(4, model->parts[m].buffers);
    }
    glDeleteTextures(model->texture_count, model->textures);
    free(model->parts);
    free(model->textures);
}

static void aim_camera(Model *model) {
    float radius = glm_vec3_distance(model->low, model->high) / 2;
    float distance = 0.85f * radius / sinf(glm_rad(FOV_DEGREES) / 2);
    glm_vec3_center(model->low, model->high, model->target);
    glm_vec3_scale_as((vec3){1, 0.7f, 1.4f}, distance, model->eye);
    glm_vec3_add(model->eye, model->target, model->eye);
    mat4 view, clip;
    glm_lookat(model->eye, model->target, GLM_YUP, view);
    glm_perspective(glm_rad(FOV_DEGREES), 1, distance - 1.5f * radius, distance + 1.5f * radius,
                    clip);
    glm_mat4_mul(clip, view, clip);
    glUniformMatrix4fv(glGetUniformLocation(program, "clip"), 1, GL_FALSE, clip[0]);
    glUniformMatrix4fv(glGetUniformLocation(program, "view"), 1, GL_FALSE, view[0]);
}

void draw(Model *model, unsigned char *pixels) {
    aim_camera(model);
    glBindFramebuffer(GL_FRAMEBUFFER, multisampled);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    for (unsigned m = 0; m < model->part_count; m++) {
        const Part *part = &model->parts[m];
        glUniform1i(glGetUniformLocation(program, "normals"), part->has_normals);
        glUniform1i(glGetUniformLocation(program, "textured"), part->texture != 0);
        glBindTexture(GL_TEXTURE_2D, part->texture);
        glBindVertexArray(part->array);
        glDrawElements(GL_TRIANGLES, part->index_count, GL_UNSIGNED_INT, NULL);
    }
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, resolved);
    glBlitFramebuffer(0, 0, size, size, 0, 0, size, size, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, resolved);
    glReadPixels(0, 0, size, size, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
}
