#include "rules/expression.h"

#include "base/text.h"

#include <inttypes.h>
#include <ksettle/object.h>
#include <string.h>
#include <strings.h>

/* One side of a comparison, as found in an object. */
typedef struct reading {
    const ksettle__operand *operand;
    ksettle__selection found;
    ksettle__value value;
    bool implied;
} reading;

enum {
    PHRASE_SIZE = 256,
    TYPES_NAMED = 12,
};

static void set_outcome(ksettle_verdict *verdict, bool holds, const char *message)
{
    ksettle_verdict_set(verdict, holds ? KSETTLE_STATE_READY : KSETTLE_STATE_PROGRESSING,
                        holds ? "ExpressionMet" : "ExpressionNotMet", "%s", message);
}

static const ksettle_condition *find_condition(const ksettle_object *object, const char *type)
{
    const ksettle_condition *condition;
    for (size_t i = 0; (condition = ksettle_object_condition_at(object, i)); i++)
        if (!strcasecmp(condition->type, type) && *condition->status)
            break;
    return condition;
}

/* The types that there are show up a slip of the hand. */
static void describe_absence(const ksettle_object *object, const char *type, char *out, size_t size)
{
    const ksettle_condition *condition;
    ksettle__text_format(out, size, "there is no %s condition", type);
    for (size_t i = 0; i < TYPES_NAMED && (condition = ksettle_object_condition_at(object, i));
         i++) {
        const size_t used = strlen(out);
        ksettle__text_format(out + used, size - used, "%s%s", i ? ", " : "; it has ",
                             condition->type);
    }
}

static void test_condition(const ksettle__expression *expression, const ksettle_object *object,
                           ksettle_verdict *verdict)
{
    const ksettle_condition *found = find_condition(object, expression->condition_type);
    int64_t generation = ksettle_object_generation(object);
    char message[sizeof verdict->message];
    bool holds = false;

    if (!found) {
        describe_absence(object, expression->condition_type, message, sizeof message);
    } else if (ksettle__condition_is_old(found, object)) {
        ksettle__text_format(message, sizeof message,
                             "the %s condition is for generation %" PRId64 ", not %" PRId64,
                             found->type, found->observed_generation, generation);
    } else {
        holds = !strcasecmp(found->status, expression->wanted);
        ksettle__text_format(message, sizeof message, "%s is %s%s%s%s%s%s%s", found->type,
                             found->status, holds ? "" : ", not ", holds ? "" : expression->wanted,
                             *found->reason ? ": " : "", found->reason, *found->message ? ": " : "",
                             found->message);
    }
    set_outcome(verdict, holds, message);
}

static ksettle__value leading_integer(ksettle__value value)
{
    if (value.type == KSETTLE__VALUE_TEXT)
        return ksettle__value_number(value.text, strspn(value.text, "0123456789"));
    return value.type == KSETTLE__VALUE_INTEGER ? value : ksettle__value_of(NULL);
}

/* False, with a verdict of unknown, if the search came to no clear end. */
static bool search(reading *side, ksettle__subject *subject, const ksettle__visitor *visitor,
                   ksettle_verdict *verdict)
{
    const ksettle__operand *operand = side->operand;
    side->found = ksettle__path_select(operand->path, &subject->scope, visitor);
    subject->exhausted |= side->found.exhausted;
    if (side->found.exhausted)
        ksettle_verdict_set(verdict, KSETTLE_STATE_UNKNOWN, "SearchTooLong",
                            "searching this object takes more than %d steps for each of its "
                            "values; write out the path in place of `..` or a union, in %s",
                            KSETTLE__STEPS_A_VALUE, operand->text);
    else if (side->found.ambiguous)
        ksettle_verdict_set(verdict, KSETTLE_STATE_UNKNOWN, "SeveralValues",
                            "a filter in %s has several values to compare", operand->text);
    return !side->found.exhausted && !side->found.ambiguous;
}

/* False, with a verdict of unknown, if the operand does not come to one value or none. */
static bool read_operand(const ksettle__operand *operand, ksettle__subject *subject, reading *side,
                         ksettle_verdict *verdict)
{
    *side = (reading){.operand = operand, .value = operand->literal};
    if (operand->type == KSETTLE__OPERAND_LITERAL)
        return true;

    if (!search(side, subject, NULL, verdict))
        return false;
    if (operand->type == KSETTLE__OPERAND_COUNT) {
        side->value = ksettle__value_integer((int64_t)side->found.items);
        return true;
    }
    if (side->found.count > 1) {
        ksettle_verdict_set(verdict, KSETTLE_STATE_UNKNOWN, "SeveralValues",
                            "%s gives %zu values; select one, or use count(), all() or any()",
                            operand->text, side->found.count);
        return false;
    }
    side->value = ksettle__value_of(side->found.first);
    if (operand->type == KSETTLE__OPERAND_INT)
        side->value = leading_integer(side->value);
    return true;
}

/* Messages go to logs, which a Secret's data must not reach. */
static bool is_secret(const reading *side, const ksettle__subject *subject)
{
    return side->found.count && side->operand->type != KSETTLE__OPERAND_COUNT &&
           !strcmp(ksettle_object_kind(subject->object), "Secret");
}

static void describe(const reading *side, const ksettle__subject *subject, char out[PHRASE_SIZE])
{
    char value[100] = "set";
    if (!is_secret(side, subject))
        ksettle__value_describe(side->value, value, sizeof value);
    if (side->found.outdated && side->operand->type != KSETTLE__OPERAND_COUNT)
        ksettle__text_format(out, PHRASE_SIZE, "%s is older than the spec", side->operand->text);
    else
        ksettle__text_format(out, PHRASE_SIZE, "%s is %s%s%s", side->operand->text,
                             side->implied ? "absent, so " : "", value,
                             side->found.outdated ? " without conditions older than the spec" : "");
}

static size_t trim(const char **text)
{
    static const char spaces[] = " \t\n\v\f\r";
    *text += strspn(*text, spaces);
    size_t size = strlen(*text);
    while (size && strchr(spaces, (*text)[size - 1]))
        size--;
    return size;
}

/* kubectl compares the value's printed form, less the spaces around it. */
static bool prints_as(ksettle__value value, const char *wanted)
{
    size_t wanted_size = trim(&wanted);
    if (value.type == KSETTLE__VALUE_REAL)
        return ksettle__value_order(value, ksettle__value_number(wanted, wanted_size), false) ==
               KSETTLE__ORDER_SAME;
    char digits[24];
    const char *text = value.text;
    if (value.type == KSETTLE__VALUE_INTEGER) {
        ksettle__value_describe(value, digits, sizeof digits);
        text = digits;
    }
    return text && trim(&text) == wanted_size && !memcmp(text, wanted, wanted_size);
}

static void set_incomparable(ksettle_verdict *verdict, const ksettle__expression *expression,
                             const char *facts)
{
    ksettle_verdict_set(verdict, KSETTLE_STATE_UNKNOWN, "NotComparable", "cannot decide %s: %s",
                        expression->text, facts);
}

static void test_jsonpath(const ksettle__expression *expression, ksettle__subject *subject,
                          ksettle_verdict *verdict)
{
    reading side;
    if (!read_operand(&expression->left, subject, &side, verdict))
        return;
    const char *wanted = expression->wanted;
    bool holds =
        side.found.count && !side.found.outdated && (!wanted || prints_as(side.value, wanted));
    bool differs = !holds && wanted && !side.found.outdated && !is_secret(&side, subject);

    char fact[PHRASE_SIZE];
    char message[sizeof verdict->message];
    describe(&side, subject, fact);
    if (holds && !wanted)
        ksettle__text_format(message, sizeof message, "%s is set", side.operand->text);
    else if (differs)
        ksettle__text_format(message, sizeof message, "%s, not %s", fact, wanted);
    else
        ksettle__text_format(message, sizeof message, "%s%s", fact,
                             !holds && is_secret(&side, subject) ? " to another value" : "");

    if (wanted && side.value.type == KSETTLE__VALUE_COMPOUND)
        set_incomparable(verdict, expression, fact);
    else
        set_outcome(verdict, holds, message);
}

static void imply(reading *side, const reading *other, const ksettle__subject *subject)
{
    if (side->operand->type != KSETTLE__OPERAND_PATH || side->found.count)
        return;
    side->value = ksettle__implied_value(side->operand->path, subject, other->found.count > 0);
    side->implied = side->value.type != KSETTLE__VALUE_ABSENT;
}

static bool counts_nothing(const reading *side)
{
    return side->operand->type == KSETTLE__OPERAND_COUNT && !side->found.items;
}

/* A count that left out old conditions can only grow, so "at least" is still safe to say of it. */
static bool has_evidence(const reading *left, const reading *right, unsigned accepted)
{
    bool at_least = left->operand->type == KSETTLE__OPERAND_COUNT &&
                    (accepted & ~(unsigned)KSETTLE__ORDER_SAME) == KSETTLE__ORDER_ABOVE;
    if (right->found.outdated || (left->found.outdated && !at_least))
        return false;
    return !counts_nothing(left) || !counts_nothing(right);
}

/* What comparing one value with the right side gives. */
typedef enum comparison {
    DIFFERS,
    AGREES,
    INCOMPARABLE,
    COMPARISON_COUNT
} comparison;

static comparison compare(ksettle__value value, const reading *right, unsigned accepted)
{
    const unsigned order = ksettle__value_compare(value, right->value, accepted);
    if (value.type == KSETTLE__VALUE_COMPOUND || right->value.type == KSETTLE__VALUE_COMPOUND ||
        (ksettle__operator_ranks(accepted) && order == KSETTLE__ORDER_UNLIKE))
        return INCOMPARABLE;
    if (order & accepted)
        return AGREES;
    for (const ksettle__operand *other = right->operand->also; other; other = other->also)
        if (ksettle__value_compare(value, other->literal, accepted) & accepted)
            return AGREES;
    return DIFFERS;
}

/* How the values of all() or any() compare, with the first value for each answer. */
typedef struct tally {
    const reading *right;
    unsigned accepted;
    size_t counts[COMPARISON_COUNT];
    ksettle__value examples[COMPARISON_COUNT];
} tally;

static void count_value(const json_t *json, void *arg)
{
    tally *sum = arg;
    const ksettle__value value = ksettle__value_of(json);
    const comparison answer = compare(value, sum->right, sum->accepted);
    if (!sum->counts[answer]++)
        sum->examples[answer] = value;
}

static void test_each(const ksettle__expression *expression, ksettle__subject *subject,
                      ksettle_verdict *verdict)
{
    reading left = {.operand = &expression->left};
    reading right;
    tally sum = {.right = &right, .accepted = expression->accepted};
    if (!read_operand(&expression->right, subject, &right, verdict) ||
        !search(&left, subject, &(ksettle__visitor){count_value, &sum}, verdict))
        return;

    const bool all = left.operand->type == KSETTLE__OPERAND_ALL;
    const comparison decisive = all ? DIFFERS : AGREES;
    if (!sum.counts[decisive] && sum.counts[INCOMPARABLE]) {
        set_incomparable(verdict, expression, "a value is of another type");
        return;
    }
    bool holds = sum.counts[AGREES] > 0 && !right.found.outdated;
    if (all && (sum.counts[DIFFERS] || left.found.has_gap || left.found.outdated))
        holds = false;

    char example[100] = "";
    const char *remark = "";
    if (sum.counts[decisive] && !is_secret(&left, subject)) {
        remark = "; one is ";
        ksettle__value_describe(sum.examples[decisive], example, sizeof example);
    } else if (!holds && (left.found.outdated || right.found.outdated)) {
        remark = "; a condition is older than the spec";
    } else if (!holds && left.found.has_gap) {
        remark = "; a value is absent";
    }
    char message[sizeof verdict->message];
    ksettle__text_format(message, sizeof message, "%s %s: true of %zu of %zu values%s%s",
                         expression->text, holds ? "holds" : "does not hold", sum.counts[AGREES],
                         left.found.items, remark, example);
    set_outcome(verdict, holds, message);
}

static void test_comparison(const ksettle__expression *expression, ksettle__subject *subject,
                            ksettle_verdict *verdict)
{
    reading left;
    reading right;
    if (!read_operand(&expression->left, subject, &left, verdict) ||
        !read_operand(&expression->right, subject, &right, verdict))
        return;
    imply(&left, &right, subject);
    imply(&right, &left, subject);

    char left_fact[PHRASE_SIZE];
    char right_fact[PHRASE_SIZE] = "";
    char facts[2 * PHRASE_SIZE];
    describe(&left, subject, left_fact);
    if (right.operand->path)
        describe(&right, subject, right_fact);
    ksettle__text_format(facts, sizeof facts, "%s%s%s", left_fact, *right_fact ? " and " : "",
                         right_fact);

    const comparison answer = compare(left.value, &right, expression->accepted);
    if (answer == INCOMPARABLE) {
        set_incomparable(verdict, expression, facts);
        return;
    }
    bool holds = answer == AGREES && has_evidence(&left, &right, expression->accepted);
    char message[sizeof verdict->message];
    ksettle__text_format(message, sizeof message, "%s %s: %s", expression->text,
                         holds ? "holds" : "does not hold", facts);
    set_outcome(verdict, holds, message);
}

/* What was dropped from the status may be there, so its absence proves nothing. Nor does a count.
 */
static bool is_known(const ksettle__operand *operand, ksettle__subject *subject)
{
    if (!ksettle__path_may_reach_status(operand->path))
        return true;
    return (operand->type == KSETTLE__OPERAND_PATH || operand->type == KSETTLE__OPERAND_INT) &&
           ksettle__path_select(operand->path, &subject->scope, NULL).count > 0;
}

static bool reads_only_what_is_current(const ksettle__expression *expression,
                                       ksettle__subject *subject)
{
    if (expression->form != KSETTLE__FORM_CONDITION)
        return is_known(&expression->left, subject) && is_known(&expression->right, subject);
    const ksettle_condition *found = find_condition(subject->object, expression->condition_type);
    return found && ksettle__condition_is_current(found, subject->object);
}

void ksettle__expression_test(const ksettle__expression *expression, ksettle__subject *subject,
                              ksettle_verdict *verdict)
{
    if (subject->is_behind && !reads_only_what_is_current(expression, subject)) {
        ksettle_verdict_set(verdict, KSETTLE_STATE_UNKNOWN, "NotObserved",
                            "%s reads a status that is older than the spec", expression->text);
        return;
    }
    switch (expression->form) {
    case KSETTLE__FORM_CONDITION:
        test_condition(expression, subject->object, verdict);
        break;
    case KSETTLE__FORM_JSONPATH:
        test_jsonpath(expression, subject, verdict);
        break;
    case KSETTLE__FORM_COMPARISON:
        if (expression->left.type == KSETTLE__OPERAND_ALL ||
            expression->left.type == KSETTLE__OPERAND_ANY)
            test_each(expression, subject, verdict);
        else
            test_comparison(expression, subject, verdict);
        break;
    }
}
