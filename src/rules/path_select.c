#include "rules/path.h"

#include "base/macros.h"

#include <string.h>
#include <strings.h>

typedef struct search {
    const ksettle__scope *scope;
    const ksettle__visitor *visitor;
    const ksettle__selection *result; /* as against those of the paths inside a filter */
    size_t visits;
    size_t max_visits;
    unsigned descents; /* how many `..` are under way */
    bool outdated;
    bool ambiguous;
} search;

/* A value, and whether it is a list of conditions. */
typedef struct place {
    json_t *json;
    bool has_conditions;
} place;

static void follow(search *state, const ksettle__path_step *path, place at,
                   ksettle__selection *found);

static place member(const char *key, json_t *json)
{
    return (place){json, !strcmp(key, "conditions")};
}

static bool is_outdated(const search *state, const json_t *condition)
{
    ksettle__value observed = ksettle__value_as_number(
        ksettle__value_of(json_object_get(condition, "observedGeneration")));
    return observed.type == KSETTLE__VALUE_INTEGER && observed.integer < state->scope->generation;
}

static void follow_item(search *state, const ksettle__path_step *path, place list, size_t index,
                        ksettle__selection *found)
{
    json_t *item = json_array_get(list.json, index);
    if (!list.has_conditions || !is_outdated(state, item)) {
        follow(state, path, (place){item, false}, found);
        return;
    }
    /* A search with `..` passes through conditions that it wants nothing from. */
    ksettle__selection ignored = {0};
    follow(state, path, (place){item, false}, &ignored);
    if (ignored.count)
        state->outdated = true;
}

static void follow_children(search *state, const ksettle__path_step *path, place at,
                            ksettle__selection *found)
{
    const char *key;
    json_t *child;
    json_object_foreach (at.json, key, child)
        follow(state, path, member(key, child), found);
    for (size_t i = 0; i < json_array_size(at.json); i++)
        follow_item(state, path, at, i, found);
}

/* `..` looks everywhere, so what it does not find is no gap. */
static void note_gap(const search *state, ksettle__selection *found)
{
    if (!state->descents)
        found->has_gap = true;
}

/* As in kubectl, a slice that reaches outside the list is not cut to fit. */
static void follow_slice(search *state, const ksettle__path_step *step,
                         const ksettle__path_step *rest, place list, ksettle__selection *found)
{
    const ksettle__slice *slice = &step->slice;
    int64_t size = (int64_t)json_array_size(list.json);
    int64_t start = slice->start < 0 ? slice->start + size : slice->start;
    int64_t end = size;
    int64_t stride = slice->stride;
    if (step->type == KSETTLE__STEP_INDEX) {
        end = start + 1;
        stride = 1;
    } else if (slice->has_end) {
        end = slice->end < 0 ? slice->end + size : slice->end;
    }
    if (start < 0 || end > size) {
        note_gap(state, found);
        return;
    }
    for (int64_t i = start; i < end; i += stride)
        follow_item(state, rest, list, (size_t)i, found);
}

static ksettle__value only_value(search *state, const ksettle__path_step *path, json_t *item)
{
    ksettle__selection found = {0};
    follow(state, path, (place){item, false}, &found);
    if (found.count > 1)
        state->ambiguous = true;
    return ksettle__value_of(found.first);
}

static unsigned order_in_filter(ksettle__value left, ksettle__value right, unsigned accepted)
{
    if (left.type != KSETTLE__VALUE_TEXT || right.type != KSETTLE__VALUE_TEXT ||
        accepted == KSETTLE__ORDER_CONTAINS)
        return ksettle__value_compare(left, right, accepted);
    /* kubectl's filters rank any text, by its bytes. */
    return ksettle__value_order(ksettle__value_integer(strcmp(left.text, right.text)),
                                ksettle__value_integer(0), true);
}

static bool passes(search *state, const ksettle__path_step *step, json_t *item)
{
    if (step->type == KSETTLE__STEP_TYPE) {
        const char *type = json_string_value(json_object_get(item, "type"));
        state->visits++;
        return type && !strcasecmp(type, step->name);
    }
    const ksettle__filter *filter = &step->filter;
    if (!filter->accepted) {
        ksettle__selection found = {0};
        follow(state, filter->left, (place){item, false}, &found);
        return found.count > 0;
    }
    ksettle__value left = only_value(state, filter->left, item);
    ksettle__value right = filter->right ? only_value(state, filter->right, item) : filter->literal;
    return (order_in_filter(left, right, filter->accepted) & filter->accepted) != 0;
}

static void follow_matches(search *state, const ksettle__path_step *step,
                           const ksettle__path_step *rest, place list, ksettle__selection *found)
{
    bool matched = false;
    for (size_t i = 0; i < json_array_size(list.json) && state->visits <= state->max_visits; i++) {
        if (!passes(state, step, json_array_get(list.json, i)))
            continue;
        matched = true;
        follow_item(state, rest, list, i, found);
    }
    if (!matched && step->type == KSETTLE__STEP_TYPE)
        note_gap(state, found);
}

static void follow_lookup(search *state, const ksettle__path_step *step,
                          const ksettle__path_step *rest, place at, ksettle__selection *found)
{
    const ksettle__value key = only_value(state, step->lookup, at.json);
    if (key.type == KSETTLE__VALUE_TEXT)
        follow(state, rest, member(key.text, json_object_get(at.json, key.text)), found);
    else if (key.type == KSETTLE__VALUE_INTEGER && key.integer >= 0 &&
             key.integer < (int64_t)json_array_size(at.json))
        follow_item(state, rest, at, (size_t)key.integer, found);
    else
        note_gap(state, found);
}

static void take_step(search *state, const ksettle__path_step *step, const ksettle__path_step *rest,
                      place at, ksettle__selection *found)
{
    switch (step->type) {
    case KSETTLE__STEP_SELF:
        follow(state, rest, at, found);
        break;
    case KSETTLE__STEP_ROOT:
        follow(state, rest, (place){state->scope->root, false}, found);
        break;
    case KSETTLE__STEP_LOOKUP:
        follow_lookup(state, step, rest, at, found);
        break;
    case KSETTLE__STEP_KEY:
        follow(state, rest, member(step->name, json_object_get(at.json, step->name)), found);
        break;
    case KSETTLE__STEP_CHILDREN:
        follow_children(state, rest, at, found);
        break;
    case KSETTLE__STEP_DESCEND:
        state->descents++;
        follow(state, rest, at, found);
        follow_children(state, step, at, found);
        state->descents--;
        break;
    case KSETTLE__STEP_INDEX:
    case KSETTLE__STEP_SLICE:
        follow_slice(state, step, rest, at, found);
        break;
    case KSETTLE__STEP_TYPE:
    case KSETTLE__STEP_FILTER:
        follow_matches(state, step, rest, at, found);
        break;
    }
}

static void collect_item(const search *state, const json_t *item, ksettle__selection *found)
{
    found->items++;
    if (state->visitor && found == state->result)
        state->visitor->visit(item, state->visitor->arg);
}

static void collect(search *state, place at, ksettle__selection *found)
{
    if (!found->count++)
        found->first = at.json;
    if (!json_is_array(at.json))
        collect_item(state, at.json, found);
    for (size_t i = 0; i < json_array_size(at.json); i++, state->visits++) {
        if (at.has_conditions && is_outdated(state, json_array_get(at.json, i)))
            state->outdated = true;
        else
            collect_item(state, json_array_get(at.json, i), found);
    }
}

static void follow(search *state, const ksettle__path_step *path, place at,
                   ksettle__selection *found)
{
    if (++state->visits > state->max_visits)
        return;
    if (!at.json || json_is_null(at.json)) {
        note_gap(state, found);
        return;
    }
    if (!path)
        collect(state, at, found);
    for (const ksettle__path_step *step = path; step && state->visits <= state->max_visits;
         step = step->also)
        take_step(state, step, path->next, at, found);
}

static size_t count_values(json_t *json)
{
    size_t count = 1;
    const char *key;
    json_t *child;
    json_object_foreach (json, key, child)
        count += count_values(child);
    for (size_t i = 0; i < json_array_size(json); i++)
        count += count_values(json_array_get(json, i));
    return count;
}

/*
 * Each `..` or union multiplies the work, and the loop's other watches wait meanwhile. A limit that
 * follows the object's size keeps the cost of a fleet in step with the cost of reading it.
 */
ksettle__scope ksettle__scope_of(json_t *root, int64_t generation)
{
    const size_t steps = KSETTLE__STEPS_AT_LEAST + KSETTLE__STEPS_A_VALUE * count_values(root);
    return (ksettle__scope){root, generation, KSETTLE__MIN(steps, (size_t)KSETTLE__STEPS_AT_MOST)};
}

ksettle__selection ksettle__path_select(const ksettle__path_step *path, ksettle__scope *scope,
                                        const ksettle__visitor *visitor)
{
    ksettle__selection found = {0};
    search state = {.scope = scope,
                    .visitor = visitor,
                    .result = &found,
                    .max_visits = scope->steps_left + KSETTLE__STEPS_FREE};
    follow(&state, path, (place){scope->root, false}, &found);
    found.outdated = state.outdated;
    found.ambiguous = state.ambiguous;
    found.exhausted = state.visits > state.max_visits;
    if (found.exhausted)
        scope->steps_left = 0;
    else
        scope->steps_left = KSETTLE__MIN(scope->steps_left, state.max_visits - state.visits);
    return found;
}
