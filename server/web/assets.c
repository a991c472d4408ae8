/* web.mk defines EXAMPLE_NAMES, and WEB_FILES as a list of WEB_FILE(symbol, file, path). */
#include "server/web/assets.h"

#define WEB_FILE(symbol, file, path)                                                               \
    __asm__(".pushsection .rodata\n" #symbol ": .incbin \"" file "\"\n" #symbol "_end:\n"          \
            ".popsection");                                                                        \
    extern const uint8_t symbol[], symbol##_end[];
WEB_FILES
#undef WEB_FILE

static const char EXAMPLE_INDEX[] = EXAMPLE_NAMES;

static const struct {
    const char *path;
    const uint8_t *start, *end;
} FILES[] = {{"/examples/index.txt", (const uint8_t *)EXAMPLE_INDEX,
              (const uint8_t *)EXAMPLE_INDEX + sizeof EXAMPLE_INDEX - 1},
#define WEB_FILE(symbol, file, path) {path, symbol, symbol##_end},
             WEB_FILES};

static WebAsset assets[COUNT_OF(FILES)];

static const char *content_type_of(const char *path) {
    static const char *const TYPES[][2] = {
        {"/", "text/html; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".json", "application/json"},
        {".svg", "image/svg+xml"},
    };
    const char *ending = strrchr(path, '.');
    for (size_t i = 0; i < COUNT_OF(TYPES); i++)
        if (strcmp(ending ? ending : path, TYPES[i][0]) == 0)
            return TYPES[i][1];
    return "text/plain; charset=utf-8";
}

/* The sizes are known only to the assembler, so C cannot fill this table at compile time. */
__attribute__((constructor)) static void list_assets(void) {
    for (size_t i = 0; i < COUNT_OF(FILES); i++)
        assets[i] = (WebAsset){FILES[i].path,
                               content_type_of(FILES[i].path),
                               {FILES[i].start, (size_t)(FILES[i].end - FILES[i].start)}};
}

const WebAsset *web_asset_find(const char *path) {
    for (size_t i = 0; i < COUNT_OF(assets); i++)
        if (strcmp(assets[i].path, path) == 0)
            return &assets[i];
    return NULL;
}
