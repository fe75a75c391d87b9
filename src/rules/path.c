#include "rules/path.h"

#include "base/macros.h"
#include "object/codec/packed.h"

#include <string.h>
#include <strings.h>

bool ksettle__path_starts_at(const ksettle__path_step *path, const char *key)
{
    return path->type == KSETTLE__STEP_KEY && !path->also && !strcmp(path->name, key);
}

/* Whether a filter or a look-up on the way may reach the status, through `$`. */
static bool refers_to_status(const ksettle__path_step *path)
{
    if (!path)
        return false;
    if (path->type == KSETTLE__STEP_ROOT)
        return ksettle__path_may_reach_status(path->next);
    if (path->type == KSETTLE__STEP_LOOKUP && refers_to_status(path->lookup))
        return true;
    if (path->type == KSETTLE__STEP_FILTER &&
        (refers_to_status(path->filter.left) || refers_to_status(path->filter.right)))
        return true;
    return refers_to_status(path->also) || refers_to_status(path->next);
}

bool ksettle__path_may_reach_status(const ksettle__path_step *path)
{
    return path && (path->type != KSETTLE__STEP_KEY || path->also ||
                    ksettle__path_starts_at(path, "status") || refers_to_status(path->next));
}

/* Searching. follow() takes a path from one position, and adds what it reaches to `found`. */

typedef struct path_search {
    const ksettle__search_scope *scope;
    const ksettle__path_visitor *visitor;
    const ksettle__selection *result; /* as against those of the paths inside a filter */
    size_t visits;
    size_t max_visits;
    unsigned descents; /* how many `..` are under way */
    bool outdated;
    bool ambiguous;
} path_search;

enum {
    CHILDREN_A_STEP = 16 /* that are passed over on the way to another */
};

typedef enum role {
    PLAIN,
    CONDITIONS,
    CONDITIONS_OF_OLD_STATUS,
} role;

/* A packed value or NULL, and what it is to the object. */
typedef struct position {
    const char *value;
    role role;
} position;

static void follow(path_search *state, const ksettle__path_step *path, position at,
                   ksettle__selection *found);

static bool is_list(const char *value)
{
    return value && *value == '[';
}

/* Anything but a list has no items. */
static ksettle__packed_walk items_of(const char *value)
{
    return ksettle__packed_children(is_list(value) ? value : NULL);
}

static const char *find_member(path_search *state, const char *map, const char *key)
{
    const char *last = NULL;
    size_t count = 0;
    for (ksettle__packed_walk member = ksettle__packed_children(map);
         member.has_keys && ksettle__packed_next(&member); count++)
        if (!strcmp(member.key, key))
            last = member.value;
    state->visits += count / CHILDREN_A_STEP;
    return last;
}

static position member_at(const path_search *state, const char *map, const char *key,
                          const char *value)
{
    const bool has_conditions = is_list(value) && !strcmp(key, "conditions");
    if (map != state->scope->old_status)
        return (position){value, has_conditions ? CONDITIONS : PLAIN};
    return (position){has_conditions ? value : NULL, CONDITIONS_OF_OLD_STATUS};
}

static void follow_key(path_search *state, const ksettle__path_step *path, const char *map,
                       const char *key, ksettle__selection *found)
{
    follow(state, path, member_at(state, map, key, find_member(state, map, key)), found);
}

/* A condition that names no generation, or 0, is taken to be as new as the status around it. */
static bool is_outdated(path_search *state, position list, const char *item)
{
    if (list.role == PLAIN)
        return false;
    const ksettle__value observed =
        ksettle__value_as_number(ksettle__value_of(find_member(state, item, "observedGeneration")));
    return (observed.integer || list.role == CONDITIONS_OF_OLD_STATUS) &&
           observed.integer < state->scope->generation;
}

static void follow_item(path_search *state, const ksettle__path_step *path, position list,
                        const char *item, ksettle__selection *found)
{
    if (!is_outdated(state, list, item)) {
        follow(state, path, (position){item, PLAIN}, found);
    } else if (list.role == CONDITIONS) {
        /* A search with `..` passes through conditions that it wants nothing from. */
        ksettle__selection ignored = {0};
        follow(state, path, (position){item, PLAIN}, &ignored);
        state->outdated |= ignored.count > 0;
    }
}

static bool is_exhausted(const path_search *state)
{
    return state->visits > state->max_visits;
}

static void follow_children(path_search *state, const ksettle__path_step *path, position at,
                            ksettle__selection *found)
{
    KSETTLE__PACKED_EACH (child, at.value) {
        if (child.has_keys)
            follow(state, path, member_at(state, at.value, child.key, child.value), found);
        else
            follow_item(state, path, at, child.value, found);
    }
}

/* `..` looks everywhere, so what it does not find is no gap. */
static void note_gap(const path_search *state, ksettle__selection *found)
{
    if (!state->descents)
        found->has_gap = true;
}

/* As in kubectl, a slice that reaches outside the list is not cut to fit. */
static void follow_slice(path_search *state, const ksettle__path_step *step,
                         const ksettle__path_step *rest, position list, ksettle__selection *found)
{
    const ksettle__slice *slice = &step->slice;
    int64_t size = 0;
    for (ksettle__packed_walk item = items_of(list.value); ksettle__packed_next(&item);)
        size++;
    state->visits += (size_t)size / CHILDREN_A_STEP;
    int64_t start = slice->start;
    if (start < 0)
        start += size;
    int64_t end = size;
    int64_t stride = slice->stride;
    if (step->type == KSETTLE__STEP_INDEX) {
        end = start + 1;
        stride = 1;
    } else if (slice->has_end) {
        end = slice->end;
        if (end < 0)
            end += size;
    }
    if (start < 0 || end > size) {
        note_gap(state, found);
        return;
    }
    ksettle__packed_walk item = items_of(list.value);
    for (int64_t i = 0; i < end && ksettle__packed_next(&item); i++)
        if (i >= start && (i - start) % stride == 0)
            follow_item(state, rest, list, item.value, found);
}

static ksettle__value only_value(path_search *state, const ksettle__path_step *path,
                                 const char *item)
{
    ksettle__selection found = {0};
    follow(state, path, (position){item, PLAIN}, &found);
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

static bool passes(path_search *state, const ksettle__path_step *step, const char *item)
{
    if (step->type == KSETTLE__STEP_TYPE) {
        const char *type = ksettle__packed_string(find_member(state, item, "type"), NULL);
        state->visits++;
        return type && !strcasecmp(type, step->name);
    }
    const ksettle__path_filter *filter = &step->filter;
    if (!filter->accepted) {
        ksettle__selection found = {0};
        follow(state, filter->left, (position){item, PLAIN}, &found);
        return found.count > 0;
    }
    ksettle__value left = only_value(state, filter->left, item);
    ksettle__value right = filter->literal;
    if (filter->right)
        right = only_value(state, filter->right, item);
    return (order_in_filter(left, right, filter->accepted) & filter->accepted) != 0;
}

static void follow_matches(path_search *state, const ksettle__path_step *step,
                           const ksettle__path_step *rest, position list, ksettle__selection *found)
{
    bool matched = false;
    for (ksettle__packed_walk item = items_of(list.value);
         !is_exhausted(state) && ksettle__packed_next(&item);) {
        if (!passes(state, step, item.value))
            continue;
        matched = true;
        follow_item(state, rest, list, item.value, found);
    }
    if (!matched && step->type == KSETTLE__STEP_TYPE)
        note_gap(state, found);
}

static void follow_lookup(path_search *state, const ksettle__path_step *step,
                          const ksettle__path_step *rest, position at, ksettle__selection *found)
{
    const ksettle__value key = only_value(state, step->lookup, at.value);
    const ksettle__path_step index = {.type = KSETTLE__STEP_INDEX, .slice.start = key.integer};
    if (key.type == KSETTLE__VALUE_TEXT)
        follow_key(state, rest, at.value, key.text, found);
    else if (key.type == KSETTLE__VALUE_INTEGER && key.integer >= 0 && key.integer < INT32_MAX)
        follow_slice(state, &index, rest, at, found);
    else
        note_gap(state, found);
}

static void take_step(path_search *state, const ksettle__path_step *step,
                      const ksettle__path_step *rest, position at, ksettle__selection *found)
{
    switch (step->type) {
    case KSETTLE__STEP_SELF:
        follow(state, rest, at, found);
        break;
    case KSETTLE__STEP_ROOT:
        follow(state, rest, (position){state->scope->root, PLAIN}, found);
        break;
    case KSETTLE__STEP_LOOKUP:
        follow_lookup(state, step, rest, at, found);
        break;
    case KSETTLE__STEP_KEY:
        follow_key(state, rest, at.value, step->name, found);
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

static void collect_item(const path_search *state, const char *item, ksettle__selection *found)
{
    found->items++;
    if (state->visitor && found == state->result)
        state->visitor->visit(item, state->visitor->arg);
}

static void collect(path_search *state, position at, ksettle__selection *found)
{
    if (!found->count++)
        found->first = at.value;
    if (!is_list(at.value))
        collect_item(state, at.value, found);
    for (ksettle__packed_walk item = items_of(at.value); ksettle__packed_next(&item);
         state->visits++) {
        if (is_outdated(state, at, item.value))
            state->outdated = true;
        else
            collect_item(state, item.value, found);
    }
}

static void follow(path_search *state, const ksettle__path_step *path, position at,
                   ksettle__selection *found)
{
    state->visits++;
    if (is_exhausted(state))
        return;
    if (!ksettle__packed_is_set(at.value)) {
        note_gap(state, found);
        return;
    }
    if (!path)
        collect(state, at, found);
    for (const ksettle__path_step *step = path; step && !is_exhausted(state); step = step->also)
        take_step(state, step, path->next, at, found);
}

/*
 * Each `..` or union multiplies the work, and the loop's other watches wait meanwhile. A limit that
 * follows the object's size keeps the cost of a fleet in step with the cost of reading it.
 */
ksettle__search_scope ksettle__search_scope_of(const char *root, int64_t generation)
{
    const ksettle__packed_walk all = ksettle__packed_children(root);
    size_t steps = KSETTLE__STEPS_AT_LEAST;
    if (root)
        steps += KSETTLE__STEPS_A_BYTE * (size_t)(all.end - root);
    return (ksettle__search_scope){.root = root,
                                   .generation = generation,
                                   .steps_left =
                                       KSETTLE__MIN(steps, (size_t)KSETTLE__STEPS_AT_MOST)};
}

ksettle__selection ksettle__path_select(const ksettle__path_step *path,
                                        ksettle__search_scope *scope,
                                        const ksettle__path_visitor *visitor)
{
    ksettle__selection found = {0};
    path_search state = {.scope = scope,
                         .visitor = visitor,
                         .result = &found,
                         .max_visits = scope->steps_left + KSETTLE__STEPS_FREE};
    follow(&state, path, (position){scope->root, PLAIN}, &found);
    found.outdated = state.outdated;
    found.ambiguous = state.ambiguous;
    found.exhausted = is_exhausted(&state);
    if (found.exhausted)
        scope->steps_left = 0;
    else
        scope->steps_left = KSETTLE__MIN(scope->steps_left, state.max_visits - state.visits);
    return found;
}
