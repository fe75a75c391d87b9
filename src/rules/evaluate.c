#include "base/json.h"
#include "base/macros.h"
#include "base/text.h"
#include "object/codec/packed.h"
#include "object/kinds/conditions.h"
#include "object/object.h"
#include "rules/expression.h"

#include <assert.h>
#include <inttypes.h>
#include <ksettle/object.h>
#include <string.h>
#include <strings.h>

void ksettle__verdict_out_of_memory(ksettle_verdict *verdict)
{
    ksettle_verdict_set(verdict, KSETTLE_STATE_UNKNOWN, "OutOfMemory", "out of memory");
}

ksettle__test_subject ksettle__test_subject_of(const ksettle_object *object)
{
    assert(object && !ksettle__object_problem(object));
    return (ksettle__test_subject){.object = object,
                                   .scope =
                                       ksettle__search_scope_of(ksettle__object_packed(object),
                                                                ksettle_object_generation(object))};
}

int ksettle__test_failure(const ksettle__test_subject *subject, const ksettle_verdict *verdict)
{
    if (verdict->state == KSETTLE_STATE_UNKNOWN)
        return subject->failure;
    return 0;
}

/*
 * The API leaves out a count that is 0, but so it does a field that was mistyped or that belongs to
 * another kind. Only counts that a kind is known to have are taken for 0.
 */

typedef struct counted_kind {
    const char *api_prefix;
    const char *kind;
    bool has_replicas;
    const char *counts[9];
} counted_kind;

static const counted_kind counted_kinds[] = {
    {"apps/",
     "Deployment",
     true,
     {"replicas", "updatedReplicas", "readyReplicas", "availableReplicas", "unavailableReplicas"}},
    {"apps/",
     "StatefulSet",
     true,
     {"replicas", "currentReplicas", "updatedReplicas", "readyReplicas", "availableReplicas"}},
    {"apps/",
     "ReplicaSet",
     true,
     {"replicas", "fullyLabeledReplicas", "readyReplicas", "availableReplicas"}},
    {"v1",
     "ReplicationController",
     true,
     {"replicas", "fullyLabeledReplicas", "readyReplicas", "availableReplicas"}},
    {"apps/",
     "DaemonSet",
     false,
     {"desiredNumberScheduled", "currentNumberScheduled", "updatedNumberScheduled", "numberReady",
      "numberAvailable", "numberUnavailable", "numberMisscheduled"}},
    {"batch/", "Job", false, {"active", "ready", "succeeded", "failed", "terminating"}},
    {"autoscaling/", "HorizontalPodAutoscaler", false, {NULL}},
};

/* Any other kind may or may not have these. With 0 they hardly pass unless 0 was asked for. */
static const counted_kind other_kind = {
    "",
    "",
    true,
    {"replicas", "updatedReplicas", "upToDateReplicas", "readyReplicas", "availableReplicas"}};

static const counted_kind *find_kind(const ksettle_object *object)
{
    for (size_t i = 0; i < KSETTLE__COUNT(counted_kinds); i++) {
        const counted_kind *known = &counted_kinds[i];
        if (!strcmp(ksettle_object_kind(object), known->kind) &&
            ksettle__text_starts_with(ksettle_object_api_version(object), known->api_prefix))
            return known;
    }
    return &other_kind;
}

static bool is_field(const ksettle__path_step *path, const char *section, const char *key)
{
    return ksettle__path_starts_at(path, section) && path->next && !path->next->next &&
           ksettle__path_starts_at(path->next, key);
}

/* The value that an absent path stands for, which is mostly absent too. */
static ksettle__value implied_value(const ksettle__path_step *path,
                                    const ksettle__test_subject *subject, bool beside_a_field)
{
    const counted_kind *kind = find_kind(subject->object);
    if (kind == &other_kind && !beside_a_field)
        return ksettle__value_of(NULL);
    if (kind->has_replicas && is_field(path, "spec", "replicas"))
        return ksettle__value_integer(1);

    ksettle__packed_walk status =
        ksettle__packed_children(ksettle__object_value(subject->object, "status"));
    const bool has_status = status.has_keys && ksettle__packed_next(&status);
    for (const char *const *count = kind->counts; has_status && *count; count++)
        if (is_field(path, "status", *count))
            return ksettle__value_integer(0);
    return ksettle__value_of(NULL);
}

/* Testing an expression. */

/* One side of a comparison, as found in an object. */
typedef struct operand_value {
    const ksettle__operand *operand;
    ksettle__selection found;
    ksettle__value value;
    bool implied;
} operand_value;

enum {
    PHRASE_SIZE = 256,
    TYPES_NAMED = 12,
};

KSETTLE_PRINTF(3, 4)
static void set_outcome(ksettle_verdict *verdict, bool holds, const char *format, ...)
{
    char message[sizeof verdict->message];
    va_list args;
    va_start(args, format);
    ksettle__text_vformat(message, sizeof message, format, args);
    va_end(args);
    if (holds)
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "ExpressionMet", "%s", message);
    else
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "ExpressionNotMet", "%s", message);
}

static const ksettle_condition *find_condition(const ksettle_object *object, const char *type)
{
    const ksettle_condition *condition;
    for (size_t i = 0; (condition = ksettle_object_condition_at(object, i)); i++)
        if (!strcasecmp(condition->type, type) && *condition->status)
            break;
    return condition;
}

static void test_condition(const ksettle__expression *expression, const ksettle_object *object,
                           ksettle_verdict *verdict)
{
    const ksettle_condition *found = find_condition(object, expression->condition_type);
    if (!found) {
        set_outcome(verdict, false, "there is no %s condition", expression->condition_type);
        /* Naming the types that it has helps to spot a typing mistake. */
        const char *separator = "; it has ";
        for (size_t i = 0; i < TYPES_NAMED && (found = ksettle_object_condition_at(object, i));
             i++) {
            ksettle__verdict_append(verdict, separator, found->type);
            separator = ", ";
        }
        return;
    }
    if (ksettle__condition_is_behind(object, found)) {
        set_outcome(verdict, false, "the %s condition is for generation %" PRId64 ", not %" PRId64,
                    found->type, found->observed_generation, ksettle_object_generation(object));
        return;
    }
    const bool holds = !strcasecmp(found->status, expression->wanted);
    set_outcome(verdict, holds, "%s is %s", found->type, found->status);
    if (!holds)
        ksettle__verdict_append(verdict, ", not ", expression->wanted);
    ksettle__verdict_append(verdict, ": ", found->reason);
    ksettle__verdict_append(verdict, ": ", found->message);
}

static ksettle__value leading_integer(ksettle__value value)
{
    if (value.type == KSETTLE__VALUE_TEXT)
        return ksettle__value_number(value.text, strspn(value.text, "0123456789"));
    if (value.type != KSETTLE__VALUE_INTEGER)
        return ksettle__value_of(NULL);
    return value;
}

/* False, with a verdict of unknown, if the search came to no clear end. */
static bool search(operand_value *side, ksettle__test_subject *subject,
                   const ksettle__path_visitor *visitor, ksettle_verdict *verdict)
{
    const ksettle__operand *operand = side->operand;
    side->found = ksettle__path_select(operand->path, &subject->scope, visitor);
    if (side->found.exhausted) {
        subject->failure = KSETTLE_ELIMIT;
        ksettle_verdict_set(verdict, KSETTLE_STATE_UNKNOWN, "SearchTooLong",
                            "searching this object takes more than %d steps for each of its "
                            "bytes; write out the path in place of `..` or a union, in %s",
                            KSETTLE__STEPS_A_BYTE, operand->text);
    } else if (side->found.ambiguous) {
        ksettle_verdict_set(verdict, KSETTLE_STATE_UNKNOWN, "SeveralValues",
                            "a filter in %s has several values to compare", operand->text);
    }
    return !side->found.exhausted && !side->found.ambiguous;
}

/* False, with a verdict of unknown, if the operand does not come to one value or none. */
static bool read_operand(const ksettle__operand *operand, ksettle__test_subject *subject,
                         operand_value *side, ksettle_verdict *verdict)
{
    *side = (operand_value){.operand = operand, .value = operand->literal};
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
static bool is_secret(const operand_value *side, const ksettle__test_subject *subject)
{
    return side->found.count && side->operand->type != KSETTLE__OPERAND_COUNT &&
           !strcmp(ksettle_object_kind(subject->object), "Secret");
}

/* The path inside count(), all() or any(). */
static const char *inner_path(const ksettle__operand *operand, char out[PHRASE_SIZE])
{
    const char *path = strchr(operand->text, '(') + 1;
    path += *path == '.' && path[1] != '.';
    ksettle__text_format(out, PHRASE_SIZE, "%.*s", (int)strlen(path) - 1, path);
    return out;
}

static void describe_count(const operand_value *side, char out[PHRASE_SIZE])
{
    char path[PHRASE_SIZE];
    inner_path(side->operand, path);
    if (side->found.items > 1)
        ksettle__text_format(out, PHRASE_SIZE, "%s has %zu items", path, side->found.items);
    else
        ksettle__text_format(out, PHRASE_SIZE, "%s is %s", path,
                             side->found.items ? "set" : "absent");
}

static void describe(const operand_value *side, const ksettle__test_subject *subject,
                     char out[PHRASE_SIZE])
{
    char value[100] = "set";
    if (!is_secret(side, subject))
        ksettle__value_describe(side->value, value, sizeof value);
    if (side->found.outdated && side->operand->type != KSETTLE__OPERAND_COUNT)
        ksettle__text_format(out, PHRASE_SIZE, "%s is older than the spec", side->operand->text);
    else if (side->found.outdated)
        ksettle__text_format(out, PHRASE_SIZE, "%s is %s without conditions older than the spec",
                             side->operand->text, value);
    else if (subject->is_for_rule && side->operand->type == KSETTLE__OPERAND_COUNT)
        describe_count(side, out);
    else if (side->implied)
        ksettle__text_format(out, PHRASE_SIZE, "%s is absent, so %s", side->operand->text, value);
    else
        ksettle__text_format(out, PHRASE_SIZE, "%s is %s", side->operand->text, value);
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

static void test_jsonpath(const ksettle__expression *expression, ksettle__test_subject *subject,
                          ksettle_verdict *verdict)
{
    operand_value side;
    if (!read_operand(&expression->left, subject, &side, verdict))
        return;
    const char *wanted = expression->wanted;
    bool holds =
        side.found.count && !side.found.outdated && (!wanted || prints_as(side.value, wanted));
    char fact[PHRASE_SIZE];
    describe(&side, subject, fact);
    if (wanted && side.value.type == KSETTLE__VALUE_COMPOUND)
        set_incomparable(verdict, expression, fact);
    else if (holds && !wanted)
        set_outcome(verdict, holds, "%s is set", side.operand->text);
    else if (!holds && is_secret(&side, subject))
        set_outcome(verdict, holds, "%s to another value", fact);
    else if (!holds && wanted && !side.found.outdated)
        set_outcome(verdict, holds, "%s, not %s", fact, wanted);
    else
        set_outcome(verdict, holds, "%s", fact);
}

static void imply(operand_value *side, const operand_value *other,
                  const ksettle__test_subject *subject)
{
    if (side->operand->type != KSETTLE__OPERAND_PATH || side->found.count)
        return;
    side->value = implied_value(side->operand->path, subject, other->found.count > 0);
    side->implied = side->value.type != KSETTLE__VALUE_ABSENT;
}

static bool counts_nothing(const operand_value *side)
{
    return side->operand->type == KSETTLE__OPERAND_COUNT && !side->found.items;
}

/* A count that left out old conditions can only grow, so "at least" is still safe to say of it. */
static bool has_evidence(const operand_value *left, const operand_value *right, unsigned accepted)
{
    bool at_least = left->operand->type == KSETTLE__OPERAND_COUNT &&
                    (accepted & ~(unsigned)KSETTLE__ORDER_SAME) == KSETTLE__ORDER_ABOVE;
    if (right->found.outdated || (left->found.outdated && !at_least))
        return false;
    return !counts_nothing(left) || !counts_nothing(right);
}

/* What comparing one value with the right side gives. */
typedef enum match {
    DIFFERS,
    AGREES,
    INCOMPARABLE,
    NO_MEMORY,
    MATCH_COUNT
} match;

static match compare(ksettle__value value, const operand_value *right, unsigned accepted)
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
typedef struct match_counts {
    const operand_value *right;
    unsigned accepted;
    size_t counts[MATCH_COUNT];
    ksettle__value examples[MATCH_COUNT];
} match_counts;

static void count_value(const char *packed, void *arg)
{
    match_counts *sum = arg;
    const ksettle__value value = ksettle__value_of(packed);
    const match answer = compare(value, sum->right, sum->accepted);
    if (!sum->counts[answer]++)
        sum->examples[answer] = value;
}

static void test_each(const ksettle__expression *expression, ksettle__test_subject *subject,
                      ksettle_verdict *verdict)
{
    operand_value left = {.operand = &expression->left};
    operand_value right;
    match_counts sum = {.right = &right, .accepted = expression->accepted};
    if (!read_operand(&expression->right, subject, &right, verdict) ||
        !search(&left, subject, &(ksettle__path_visitor){count_value, &sum}, verdict))
        return;

    const bool all = left.operand->type == KSETTLE__OPERAND_ALL;
    match decisive = AGREES;
    if (all)
        decisive = DIFFERS;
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
    char path[PHRASE_SIZE];
    if (subject->is_for_rule && *example)
        set_outcome(verdict, holds, "one of %s is %s", inner_path(left.operand, path), example);
    else if (subject->is_for_rule && !left.found.items)
        set_outcome(verdict, holds, "%s is absent", inner_path(left.operand, path));
    else
        set_outcome(verdict, holds, "%s %s: true of %zu of %zu values%s%s", expression->text,
                    holds ? "holds" : "does not hold", sum.counts[AGREES], left.found.items, remark,
                    example);
}

/* Controllers copy a spec with its empty fields left out, so those make no difference. */
static match compare_compounds(const operand_value *left, const operand_value *right,
                               unsigned accepted, char facts[PHRASE_SIZE])
{
    if (left->value.type == KSETTLE__VALUE_ABSENT || right->value.type == KSETTLE__VALUE_ABSENT)
        return DIFFERS;
    if (left->value.type != right->value.type)
        return INCOMPARABLE;
    json_t *one = ksettle__packed_to_json(left->found.first);
    json_t *other = ksettle__packed_to_json(right->found.first);
    const bool unpacked = one && other;
    const bool alike = unpacked && ksettle__json_alike(one, other);
    json_decref(one);
    json_decref(other);
    if (!unpacked)
        return NO_MEMORY;
    ksettle__text_format(facts, PHRASE_SIZE, "%s %s %s", left->operand->text,
                         alike ? "is the same as" : "differs from", right->operand->text);
    return accepted & (alike ? KSETTLE__ORDER_SAME : KSETTLE__ORDER_UNLIKE) ? AGREES : DIFFERS;
}

static void test_comparison(const ksettle__expression *expression, ksettle__test_subject *subject,
                            ksettle_verdict *verdict)
{
    operand_value left;
    operand_value right;
    if (!read_operand(&expression->left, subject, &left, verdict) ||
        !read_operand(&expression->right, subject, &right, verdict))
        return;
    imply(&left, &right, subject);
    imply(&right, &left, subject);

    char facts[2 * PHRASE_SIZE + sizeof " and "];
    describe(&left, subject, facts);
    if (right.operand->path)
        describe(&right, subject, stpcpy(facts + strlen(facts), " and "));

    match answer = compare(left.value, &right, expression->accepted);
    if ((left.value.type == KSETTLE__VALUE_COMPOUND ||
         right.value.type == KSETTLE__VALUE_COMPOUND) &&
        right.operand->path && !ksettle__operator_ranks(expression->accepted))
        answer = compare_compounds(&left, &right, expression->accepted, facts);
    if (answer == NO_MEMORY) {
        subject->failure = KSETTLE_ENOMEM;
        ksettle__verdict_out_of_memory(verdict);
        return;
    }
    if (answer == INCOMPARABLE) {
        set_incomparable(verdict, expression, facts);
        return;
    }
    bool holds = answer == AGREES && has_evidence(&left, &right, expression->accepted);
    if (subject->is_for_rule)
        set_outcome(verdict, holds, "%s", facts);
    else
        set_outcome(verdict, holds, "%s %s: %s", expression->text,
                    holds ? "holds" : "does not hold", facts);
}

/* Of a status that is behind, only current conditions are left, so an absence proves nothing. */
static bool is_known(const ksettle__operand *operand, ksettle__test_subject *subject)
{
    if (!ksettle__path_may_reach_status(operand->path))
        return true;
    return (operand->type == KSETTLE__OPERAND_PATH || operand->type == KSETTLE__OPERAND_INT) &&
           ksettle__path_select(operand->path, &subject->scope, NULL).count > 0;
}

static bool reads_only_what_is_current(const ksettle__expression *expression,
                                       ksettle__test_subject *subject)
{
    if (expression->form != KSETTLE__FORM_CONDITION)
        return is_known(&expression->left, subject) && is_known(&expression->right, subject);
    const ksettle_condition *found = find_condition(subject->object, expression->condition_type);
    return found && ksettle__condition_is_current(subject->object, found);
}

void ksettle__expression_test(const ksettle__expression *expression, ksettle__test_subject *subject,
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
