/* A formula becomes a program for a stack machine. Each instruction works on a batch of points, so
 * that little time goes into choosing it. */
#include "renderer/scene/builtin/expression.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "renderer/scene/builtin/expression_functions.h"

enum { MAX_LENGTH = 4096, MAX_NESTING = 64, STACK_SIZE = 32 };

typedef enum {
    PUSH_NUMBER,
    PUSH_X,
    PUSH_Y,
    NEGATE,
    SQUARE,
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    CALL
} Opcode;

typedef struct {
    Opcode opcode;
    int operand_count;
    int slot; /* of the stack: holds the first operand, and then the result */
    double number;
    const ExpressionFunction *function;
} Instruction;

struct Expression {
    ARRAY(Instruction) program;
};

/* Parsing, by this grammar:
 *
 *     sum     = product {("+" | "-") product}
 *     product = factor {("*" | "/") factor}
 *     factor  = ("+" | "-") factor | atom [("^" | "**") factor]
 *     atom    = number | name | name "(" sum ["," sum] ")" | "(" sum ")"
 */

typedef struct {
    Context *context;
    Place place;
    const char *text, *at;
    Expression *expression;
    int nesting, stack_depth;
} Parser;

static bool expected(const Parser *parser, const char *what) {
    if (!*parser->at)
        return fail_at(parser->context, ERROR_BAD_SCENE, parser->place,
                       "Expected %s at the end of the formula.", what);
    return fail_at(parser->context, ERROR_BAD_SCENE, parser->place,
                   "Expected %s at character %td of the formula, but found \"%.16s\".", what,
                   parser->at - parser->text + 1, parser->at);
}

static bool too_deep(const Parser *parser) {
    return fail_at(parser->context, ERROR_BAD_SCENE, parser->place,
                   "The formula is nested too deeply at character %td. Simplify it.",
                   parser->at - parser->text + 1);
}

static void skip_space(Parser *parser) {
    parser->at += strspn(parser->at, " \t\r\n");
}

static bool take(Parser *parser, const char *token) {
    skip_space(parser);
    bool is_there = strncmp(parser->at, token, strlen(token)) == 0;
    if (is_there)
        parser->at += strlen(token);
    return is_there;
}

static bool emit(Parser *parser, Instruction instruction) {
    instruction.slot = parser->stack_depth - instruction.operand_count;
    parser->stack_depth = instruction.slot + 1;
    if (parser->stack_depth > STACK_SIZE)
        return too_deep(parser);
    return array_push(parser->context, &parser->expression->program, instruction);
}

static bool emit_operator(Parser *parser, Opcode opcode, int operand_count) {
    return emit(parser, (Instruction){.opcode = opcode, .operand_count = operand_count});
}

static bool emit_number(Parser *parser, double number) {
    return emit(parser, (Instruction){.opcode = PUSH_NUMBER, .number = number});
}

static bool emit_call(Parser *parser, const ExpressionFunction *function) {
    return emit(parser, (Instruction){.opcode = CALL,
                                      .operand_count = function->argument_count,
                                      .function = function});
}

/* Nearly every power is a square, which costs far less than pow. */
static bool emit_power(Parser *parser) {
    Expression *expression = parser->expression;
    const Instruction *last = &expression->program.items[expression->program.count - 1];
    if (last->opcode != PUSH_NUMBER || last->number != 2)
        return emit_call(parser, expression_function_find(bytes_of_string("pow")));
    expression->program.count--;
    parser->stack_depth--;
    return emit_operator(parser, SQUARE, 1);
}

static bool parse_sum(Parser *parser);

static bool parse_until_bracket(Parser *parser) {
    return parse_sum(parser) && (take(parser, ")") || expected(parser, "an operator or \")\""));
}

static bool parse_call(Parser *parser, const ExpressionFunction *function) {
    if (!take(parser, "("))
        return expected(parser, "\"(\" after the function's name");
    if (function->argument_count == 2 &&
        !(parse_sum(parser) && (take(parser, ",") || expected(parser, "a second argument"))))
        return false;
    return parse_until_bracket(parser) && emit_call(parser, function);
}

static bool expected_known_name(const Parser *parser) {
    char names[256] = "x, y, pi, e or a function (";
    for (size_t i = 0, length = strlen(names); i < EXPRESSION_FUNCTION_COUNT; i++)
        length +=
            snprintf(names + length, sizeof names - length, "%s%s", EXPRESSION_FUNCTIONS[i].name,
                     i + 1 < EXPRESSION_FUNCTION_COUNT ? ", " : ")");
    return expected(parser, names);
}

static bool parse_name(Parser *parser) {
    const char *name = parser->at;
    while (isalnum((unsigned char)*parser->at))
        parser->at++;
    size_t length = parser->at - name;
    int letter = length == 1 ? tolower((unsigned char)*name) : 0;
    if (letter == 'x' || letter == 'y')
        return emit_operator(parser, letter == 'x' ? PUSH_X : PUSH_Y, 0);
    if (letter == 'e')
        return emit_number(parser, M_E);
    if (length == 2 && strncasecmp(name, "pi", 2) == 0)
        return emit_number(parser, M_PI);
    const ExpressionFunction *function =
        expression_function_find((Bytes){(const uint8_t *)name, length});
    if (function)
        return parse_call(parser, function);
    parser->at = name;
    return expected_known_name(parser);
}

static bool parse_atom(Parser *parser) {
    if (take(parser, "("))
        return parse_until_bracket(parser);
    if (isalpha((unsigned char)*parser->at))
        return parse_name(parser);
    char *end = NULL;
    double number = strtod(parser->at, &end);
    if (end == parser->at)
        return expected(parser, "a number, a name or \"(\"");
    parser->at = end;
    return emit_number(parser, number);
}

static bool parse_factor(Parser *parser);

static bool parse_power(Parser *parser) {
    if (!parse_atom(parser))
        return false;
    return !(take(parser, "^") || take(parser, "**")) ||
           (parse_factor(parser) && emit_power(parser));
}

static bool parse_factor(Parser *parser) {
    if (++parser->nesting > MAX_NESTING)
        return too_deep(parser);
    bool is_parsed = take(parser, "-")   ? parse_factor(parser) && emit_operator(parser, NEGATE, 1)
                     : take(parser, "+") ? parse_factor(parser)
                                         : parse_power(parser);
    parser->nesting--;
    return is_parsed;
}

static bool parse_product(Parser *parser) {
    bool is_parsed = parse_factor(parser);
    while (is_parsed && (take(parser, "*") || take(parser, "/"))) {
        Opcode opcode = parser->at[-1] == '*' ? MULTIPLY : DIVIDE;
        is_parsed = parse_factor(parser) && emit_operator(parser, opcode, 2);
    }
    return is_parsed;
}

static bool parse_sum(Parser *parser) {
    bool is_parsed = parse_product(parser);
    while (is_parsed && (take(parser, "+") || take(parser, "-"))) {
        Opcode opcode = parser->at[-1] == '+' ? ADD : SUBTRACT;
        is_parsed = parse_product(parser) && emit_operator(parser, opcode, 2);
    }
    return is_parsed;
}

static bool parse_formula(Parser *parser) {
    if (strlen(parser->text) > MAX_LENGTH)
        return fail_at(parser->context, ERROR_BAD_SCENE, parser->place,
                       "The formula is longer than %d characters. Shorten it, or give heights.",
                       MAX_LENGTH);
    return parse_sum(parser) &&
           (!*parser->at || expected(parser, "an operator (a product needs its *)"));
}

const Expression *expression_parse(Context *context, const char *text, Place place) {
    Parser parser = {context, place, text, text, NEW_ZEROED(context, Expression, 1), 0, 0};
    return parser.expression && parse_formula(&parser) ? parser.expression : NULL;
}

/* Evaluation */

/* Zero wins over an undefined factor: the slope of sqrt(x^2) at 0 is 0, and that of x^3 does not
 * involve the logarithm of a negative x. */
static double chain(double outer, double inner) {
    return outer == 0 || inner == 0 ? 0 : outer * inner;
}

static Dual call(const ExpressionFunction *function, Dual a, Dual b) {
    Partials f = function->apply(a.value, b.value);
    return (Dual){f.value, chain(f.by_first, a.dx) + chain(f.by_second, b.dx),
                  chain(f.by_first, a.dy) + chain(f.by_second, b.dy)};
}

static Dual multiply(Dual a, Dual b) {
    return (Dual){a.value * b.value, a.dx * b.value + a.value * b.dx,
                  a.dy * b.value + a.value * b.dy};
}

static Dual divide(Dual a, Dual b) {
    double quotient = a.value / b.value;
    return (Dual){quotient, (a.dx - quotient * b.dx) / b.value, (a.dy - quotient * b.dy) / b.value};
}

/* The result replaces the first operand, `a`. With one operand, `b` is the same as `a`. */
static void execute(const Instruction *instruction, const double *x, double y, size_t count,
                    Dual *a, const Dual *b) {
#define FOR_EACH_POINT(...)                                                                        \
    for (size_t i = 0; i < count; i++)                                                             \
        a[i] = (__VA_ARGS__);                                                                      \
    break

    switch (instruction->opcode) {
    case PUSH_NUMBER:
        FOR_EACH_POINT((Dual){instruction->number, 0, 0});
    case PUSH_X:
        FOR_EACH_POINT((Dual){x[i], 1, 0});
    case PUSH_Y:
        FOR_EACH_POINT((Dual){y, 0, 1});
    case NEGATE:
        FOR_EACH_POINT((Dual){-a[i].value, -a[i].dx, -a[i].dy});
    case ADD:
        FOR_EACH_POINT((Dual){a[i].value + b[i].value, a[i].dx + b[i].dx, a[i].dy + b[i].dy});
    case SUBTRACT:
        FOR_EACH_POINT((Dual){a[i].value - b[i].value, a[i].dx - b[i].dx, a[i].dy - b[i].dy});
    case SQUARE:
    case MULTIPLY:
        FOR_EACH_POINT(multiply(a[i], b[i]));
    case DIVIDE:
        FOR_EACH_POINT(divide(a[i], b[i]));
    case CALL:
        FOR_EACH_POINT(call(instruction->function, a[i], b[i]));
    }
#undef FOR_EACH_POINT
}

void expression_evaluate(const Expression *expression, const double *x, double y, size_t count,
                         Dual *results) {
    Dual stack[STACK_SIZE][EXPRESSION_BATCH];
    for (size_t i = 0; i < expression->program.count; i++) {
        const Instruction *instruction = &expression->program.items[i];
        execute(instruction, x, y, count, stack[instruction->slot],
                stack[instruction->slot + (instruction->operand_count == 2)]);
    }
    memcpy(results, stack[0], count * sizeof *results);
}
