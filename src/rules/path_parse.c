#include "rules/path.h"

#include "base/error.h"

#include <string.h>

static bool parse_steps(ksettle__syntax *syntax, ksettle__path_step *last);

static ksettle__path_step *new_step(ksettle__syntax *syntax)
{
    return ksettle__syntax_alloc(syntax, sizeof(ksettle__path_step));
}

static bool at_one_of(const ksettle__syntax *syntax, const char *characters)
{
    return *syntax->at && strchr(characters, *syntax->at);
}

static const ksettle__path_step *parse_relative_path(ksettle__syntax *syntax)
{
    ksettle__syntax_skip_spaces(syntax);
    const bool from_root = ksettle__syntax_accept(syntax, "$");
    if (!from_root && !ksettle__syntax_accept(syntax, "@") && *syntax->at != '.') {
        ksettle__syntax_expected(syntax, "a path that starts with '@'");
        return NULL;
    }
    if (syntax->filter_depth == KSETTLE__SYNTAX_MAX_FILTER_DEPTH) {
        syntax->code = KSETTLE__FAIL(syntax->error, KSETTLE_ELIMIT,
                                     "an expression nests filters more than %d deep",
                                     KSETTLE__SYNTAX_MAX_FILTER_DEPTH);
        return NULL;
    }
    ksettle__path_step *first = new_step(syntax);
    if (!first)
        return NULL;
    first->type = from_root ? KSETTLE__STEP_ROOT : KSETTLE__STEP_SELF;
    syntax->filter_depth++;
    const bool parsed = parse_steps(syntax, first);
    syntax->filter_depth--;
    return parsed ? first : NULL;
}

static bool parse_filter_test(ksettle__syntax *syntax, ksettle__filter *filter)
{
    if (!(filter->left = parse_relative_path(syntax)))
        return false;
    if (!(filter->accepted = ksettle__syntax_operator(syntax)))
        return true;
    if (filter->accepted == KSETTLE__ORDER_CONTAINS && !at_one_of(syntax, "@.$"))
        return ksettle__syntax_phrase(syntax, &filter->literal);
    if (!at_one_of(syntax, "@.$"))
        return ksettle__syntax_literal(syntax, &filter->literal);
    filter->right = parse_relative_path(syntax);
    return filter->right != NULL;
}

static bool parse_filter(ksettle__syntax *syntax, ksettle__path_step *step)
{
    step->type = KSETTLE__STEP_FILTER;
    return parse_filter_test(syntax, &step->filter) && ksettle__syntax_require(syntax, ')');
}

static bool accept_integer(ksettle__syntax *syntax, int64_t *integer)
{
    size_t size = strspn(syntax->at, "-0123456789");
    ksettle__value number = ksettle__value_number(syntax->at, size);
    if (number.type != KSETTLE__VALUE_INTEGER)
        return false;
    *integer = number.integer;
    syntax->at += size;
    return true;
}

static bool parse_slice(ksettle__syntax *syntax, ksettle__path_step *step)
{
    ksettle__slice *slice = &step->slice;
    bool has_start = accept_integer(syntax, &slice->start);
    if (!ksettle__syntax_accept(syntax, ":")) {
        step->type = KSETTLE__STEP_INDEX;
        return has_start || ksettle__syntax_expected(syntax, "an index");
    }
    step->type = KSETTLE__STEP_SLICE;
    slice->has_end = accept_integer(syntax, &slice->end);
    slice->stride = 1;
    if (ksettle__syntax_accept(syntax, ":"))
        accept_integer(syntax, &slice->stride);
    return slice->stride > 0 || ksettle__syntax_expected(syntax, "a step above 0");
}

/* What stands between brackets, or between the commas of a union. */
static bool parse_selector(ksettle__syntax *syntax, ksettle__path_step *step)
{
    ksettle__syntax_skip_spaces(syntax);
    if (ksettle__syntax_accept(syntax, "?"))
        return ksettle__syntax_require(syntax, '(') && parse_filter(syntax, step);
    if (at_one_of(syntax, "$")) {
        step->type = KSETTLE__STEP_LOOKUP;
        step->lookup = parse_relative_path(syntax);
        return step->lookup != NULL;
    }
    if (at_one_of(syntax, "-:0123456789"))
        return parse_slice(syntax, step);
    if (ksettle__syntax_accept(syntax, "*")) {
        step->type = KSETTLE__STEP_CHILDREN;
        return true;
    }
    bool quoted = ksettle__syntax_at_quote(syntax);
    step->type = quoted ? KSETTLE__STEP_KEY : KSETTLE__STEP_TYPE;
    step->name = quoted ? ksettle__syntax_quoted(syntax) : ksettle__syntax_key(syntax);
    return step->name != NULL;
}

static bool parse_brackets(ksettle__syntax *syntax, ksettle__path_step *step)
{
    while (parse_selector(syntax, step)) {
        ksettle__syntax_skip_spaces(syntax);
        if (!ksettle__syntax_accept(syntax, ","))
            return ksettle__syntax_require(syntax, ']');
        ksettle__path_step *member = new_step(syntax);
        if (!member)
            break;
        step->also = member;
        step = member;
    }
    return false;
}

static bool parse_step(ksettle__syntax *syntax, ksettle__path_step *step)
{
    if (ksettle__syntax_accept(syntax, "..")) {
        step->type = KSETTLE__STEP_DESCEND;
        return true;
    }
    ksettle__syntax_accept(syntax, ".");
    if (ksettle__syntax_accept(syntax, "["))
        return parse_brackets(syntax, step);
    if (ksettle__syntax_accept(syntax, "*")) {
        step->type = KSETTLE__STEP_CHILDREN;
        return true;
    }
    step->type = KSETTLE__STEP_KEY;
    step->name = ksettle__syntax_key(syntax);
    return step->name != NULL;
}

static bool parse_steps(ksettle__syntax *syntax, ksettle__path_step *last)
{
    while (last->type == KSETTLE__STEP_DESCEND || at_one_of(syntax, ".[")) {
        ksettle__path_step *step = new_step(syntax);
        if (!step || !parse_step(syntax, step))
            return false;
        last->next = step;
        last = step;
    }
    return true;
}

const ksettle__path_step *ksettle__path_parse(ksettle__syntax *syntax)
{
    ksettle__syntax_skip_spaces(syntax);
    ksettle__syntax_accept(syntax, "$");
    ksettle__path_step *first = new_step(syntax);
    return first && parse_step(syntax, first) && parse_steps(syntax, first) ? first : NULL;
}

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
