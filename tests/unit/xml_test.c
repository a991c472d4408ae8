/* The fast lane against expat: a plain file's rows all go through expat, and a member's do not. */
#include <stdio.h>

#include "renderer/base/parallel.h"
#include "renderer/formats/xml/xml.h"
#include "tests/support/model_files.h"
#include "tests/support/zip_writing.h"

typedef ARRAY(char) Document;

typedef struct {
    Context *context;
    Document rows; /* written out, to be compared */
    size_t row_count, call_count;
    Error error;
} Reading;

static void append(Context *context, Document *document, const char *text) {
    size_t size = strlen(text);
    assert_true(array_reserve(context, document, size + 1));
    memcpy(document->items + document->count, text, size + 1);
    document->count += size;
}

static bool take_rows(void *state, const Row *rows, size_t count) {
    Reading *reading = state;
    reading->row_count += count;
    reading->call_count++;
    for (const Row *row = rows; row < rows + count; row++) {
        char line[160];
        snprintf(line, sizeof line, "%a %u %u %.*s\n", row->numbers[0], row->indices[0],
                 row->indices[1], (int)row->text.size,
                 row->text.size ? (const char *)row->text.data : "");
        append(reading->context, &reading->rows, line);
    }
    return true;
}

static const Field FIELDS[] = {{"x", FIELD_NUMBER, 0, true},
                               {"v", FIELD_INDEX, 0, true},
                               {"p", FIELD_INDEX, 1, false},
                               {"paint", FIELD_TEXT, 0, false},
                               {0}};
static const XmlRule ROOT = {
    "rows", .children = XML_RULES({"row", .fields = FIELDS, .take_rows = take_rows})};

/* Returns the member's reading, once it has been found equal to the file's. */
static Reading read_both_ways(Context *context, Document document) {
    File file = {"rows.xml", {(const uint8_t *)document.items, document.count}};
    Zip zip;
    assert_succeeds(context, zip_open(context, zip_of(context, &file, 1), &zip));
    Reading slow = {.context = context}, fast = slow;
    xml_read_file(context, file, &ROOT, &slow);
    slow.error = context->error;
    context->error = (Error){0};
    xml_read_member(context, zip.members.items, &ROOT, &fast);
    fast.error = context->error;
    context->error = (Error){0};

    assert_int_equal(slow.call_count, slow.row_count);
    assert_string_equal(fast.error.detail, slow.error.detail);
    assert_int_equal(fast.error.line, slow.error.line);
    assert_int_equal(fast.row_count, slow.row_count);
    assert_memory_equal(fast.rows.items, slow.rows.items, slow.rows.count);
    return fast;
}

/* The first three are what exporters write. */
static const char *const STYLES[] = {
    "\n     <row x=\"%.9g\" v=\"%u\"/>",
    "\r\n\t\t<row x=\"%f\" v=\"%u\" p=\"7\" />",
    "<row x='%e' v='%u' paint='1C0A'></row>",
    "\r<row q:extra=\"a b\" x = ' %g ' v=\"+%u\"/>",
    "<row x='%g' v='&#49;%u'/>",
    "<!-- > <row x=\"%g\" v=\"%u\"/> -->",
    "<![CDATA[\n     <row x=\"%g\" v=\"%u\"/>]]>",
    "<other>\n     <row x=\"%g\" v=\"%u\"/></other>",
    "<row x='%g' v='%u'><row x='1' v='2'/></row>",
    "it's \"text\" <row note='>' x='%g' v='%u'/>",
};

static Document random_document(Context *context, uint64_t *seed, size_t row_count,
                                uint32_t style_count) {
    Document document = {0};
    append(context, &document, "<rows>");
    for (size_t i = 0, style = 0; i < row_count; i++) {
        if (random_below(seed, 4) == 0)
            style = random_below(seed, MIN(style_count, COUNT_OF(STYLES)));
        char row[160];
        snprintf(row, sizeof row, STYLES[style], random_between(seed, -300, 300),
                 random_below(seed, 1U << random_below(seed, 29)));
        append(context, &document, row);
    }
    append(context, &document, "\n</rows>");
    return document;
}

static void exporters_rows_take_the_lane_across_blocks_and_threads(void **state) {
    Context *context = *state;
    uint64_t seed = 1;
    Document document = random_document(context, &seed, 20000, 3);
    context->pool = thread_pool_start(2);
    for (context->thread_count = 1; context->thread_count <= 2; context->thread_count++) {
        Reading reading = read_both_ways(context, document);
        assert_int_equal(reading.error.code, ERROR_NONE);
        assert_int_equal(reading.row_count, 20000);
        assert_true(reading.call_count < reading.row_count / 50);
    }
    thread_pool_stop(context->pool);
}

static void odd_markup_reads_alike(void **state) {
    uint64_t seed = 2;
    Reading reading = read_both_ways(*state, random_document(*state, &seed, 20000, UINT32_MAX));
    assert_int_equal(reading.error.code, ERROR_NONE);
}

static void damaged_markup_fails_alike_on_the_same_line(void **state) {
    static const char DAMAGE[] = "<>&\"'/=-.,e 09x\n\r\xFF";
    uint64_t seed = 3;
    size_t failures = 0;
    for (int round = 0; round < 1500; round++) {
        Document document = random_document(*state, &seed, 30, round % 2 ? 2 : UINT32_MAX);
        document.items[random_below(&seed, document.count)] =
            DAMAGE[random_below(&seed, sizeof DAMAGE)];
        failures += read_both_ways(*state, document).error.code != ERROR_NONE;
    }
    assert_true(failures > 500);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(exporters_rows_take_the_lane_across_blocks_and_threads),
        CONTEXT_TEST(odd_markup_reads_alike),
        CONTEXT_TEST(damaged_markup_fails_alike_on_the_same_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
