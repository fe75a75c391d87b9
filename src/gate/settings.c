#include "gate/settings.h"

#include "base/error.h"
#include "base/macros.h"
#include "base/text.h"
#include "base/time.h"
#include "client/kube/selector.h"
#include "gate/pods/image.h"
#include "gate/sources/parent.h"
#include "rules/judge.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    DEFAULT_FAIL_AFTER_MS = 2 * 60 * 1000,
    DEFAULT_MIN_UPTIME_MS = 10 * 1000,
};

static int add_matcher(ksettle__gate_settings *settings, enum ksettle__matcher_type type,
                       const char *text, ksettle_error **error)
{
    static const char *const nouns[] = {"image", "revision", "annotation", "commit"};
    const size_t key_size = strcspn(text, "=");
    if (settings->matcher_count == KSETTLE__MAX_MATCHERS)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "a release can be named by at most %d images and annotations",
                             KSETTLE__MAX_MATCHERS);
    if (!*text)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "the %s to wait for is empty", nouns[type]);
    if (type == KSETTLE__MATCH_ANNOTATION &&
        (!key_size || !text[key_size] || key_size >= KSETTLE__ANNOTATION_KEY_SIZE))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "the annotation \"%s\" is not KEY=VALUE", text);
    if (type == KSETTLE__MATCH_IMAGE && !ksettle__image_valid(text))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "the image \"%s\" is not NAME, NAME:TAG or NAME@DIGEST", text);
    if (type == KSETTLE__MATCH_COMMIT && !ksettle__is_commit(text))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "the commit \"%s\" is not 7 to 64 hexadecimal digits", text);
    char *copy = strdup(text);
    if (!copy)
        return KSETTLE__NOMEM(error);
    settings->matchers[settings->matcher_count++] = (ksettle__matcher){type, nouns[type], copy};
    return 0;
}

static int read_release(ksettle__gate_settings *settings, const ksettle_gate_opts *opts,
                        ksettle_error **error)
{
    int rc = 0;
    for (size_t i = 0; !rc && opts->images && opts->images[i]; i++)
        rc = add_matcher(settings, KSETTLE__MATCH_IMAGE, opts->images[i], error);
    for (size_t i = 0; !rc && opts->annotations && opts->annotations[i]; i++)
        rc = add_matcher(settings, KSETTLE__MATCH_ANNOTATION, opts->annotations[i], error);
    if (!rc && opts->commit)
        rc = add_matcher(settings, KSETTLE__MATCH_COMMIT, opts->commit, error);
    if (!rc && opts->commit)
        settings->commit = settings->matchers[settings->matcher_count - 1].text;
    if (!rc && opts->git && (!opts->commit || !*opts->git))
        rc = KSETTLE__FAIL(error, KSETTLE_EINVAL,
                           "a Git checkout needs a path, and a commit to look for");
    if (!rc && !ksettle__text_copy(&settings->git, opts->git))
        rc = KSETTLE__NOMEM(error);
    /* To kubectl, revision 0 is the latest. */
    if (!rc && opts->revision && strcmp(opts->revision, "0") != 0)
        rc = add_matcher(settings, KSETTLE__MATCH_REVISION, opts->revision, error);
    return rc;
}

static int add_expression(ksettle__vector *expressions, const char *text, ksettle_error **error)
{
    ksettle__expression *expression;
    const int rc = ksettle__expression_parse(text, &expression, error);
    if (rc)
        return rc;
    if (ksettle__vector_push(expressions, expression))
        return 0;
    ksettle__expression_free(expression);
    return KSETTLE__NOMEM(error);
}

static bool is_readiness_condition(const char *goal)
{
    static const char *const goals[] = {"condition=Available", "condition=Available=True",
                                        "condition=Ready", "condition=Ready=True"};
    for (size_t i = 0; i < KSETTLE__COUNT(goals); i++)
        if (strcasecmp(goal, goals[i]) == 0)
            return true;
    return false;
}

static int read_goal(ksettle__gate_settings *settings, const char *goal, ksettle_error **error)
{
    if (strcasecmp(goal, "ready") == 0) {
        settings->until_ready = true;
    } else if (strcasecmp(goal, "updated") == 0) {
        settings->until_updated = true;
    } else if (strcasecmp(goal, "drained") == 0) {
        settings->until_ready = settings->until_drained = true;
    } else if (strcasecmp(goal, "serving") == 0) {
        settings->until_ready = settings->until_serving = true;
    } else if (strcasecmp(goal, "available") == 0) {
        settings->until_available = true;
    } else if (strcasecmp(goal, "delete") == 0) {
        settings->until_deleted = true;
    } else if (strcasecmp(goal, "create") != 0) {
        if (!strpbrk(goal, "=<>. "))
            return KSETTLE__FAIL(
                error, KSETTLE_EINVAL,
                "cannot wait for \"%s\": use ready, updated, drained, serving, available, create, "
                "delete, condition=TYPE, jsonpath={PATH} or a comparison",
                goal);
        settings->until_condition |= is_readiness_condition(goal);
        return add_expression(&settings->until, goal, error);
    }
    return 0;
}

static int read_goals(ksettle__gate_settings *settings, const ksettle_gate_opts *opts,
                      ksettle_error **error)
{
    int rc = 0;
    const size_t goals = ksettle__list_count(opts->until);
    for (size_t i = 0; !rc && i < goals; i++)
        rc = read_goal(settings, opts->until[i], error);
    for (size_t i = 0; !rc && opts->fail_on && opts->fail_on[i]; i++)
        rc = add_expression(&settings->fail_on, opts->fail_on[i], error);
    if (rc)
        return rc;
    if (settings->until_deleted && (goals > 1 || settings->matcher_count))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "a wait for deletion cannot also wait for a state or a release");
    /* A Job has FailureTarget before it has Failed, which must not end a wait for the latter. */
    for (size_t i = 0; i < settings->until.count; i++)
        settings->expects_failure |= ksettle__expression_awaits_failure(settings->until.items[i]);
    settings->until_ready |= goals == 0;
    settings->old_pods_count = settings->until_available && !settings->until_ready;
    settings->reads_status = settings->until_ready || settings->until_updated ||
                             settings->until_available || settings->until.count;
    return 0;
}

static int read_min_available(ksettle__gate_settings *settings, const char *text,
                              ksettle_error **error)
{
    if (!text) {
        settings->min_available = settings->old_pods_count;
        return 0;
    }
    const size_t digits = strspn(text, "0123456789");
    const bool percent = strcmp(text + digits, "%") == 0;
    const unsigned long value = strtoul(text, NULL, 10);
    if (!digits || (text[digits] && !percent) || value > (percent ? 100 : INT32_MAX))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "the minimum available must be a number of pods, or a whole "
                             "percentage up to 100%%, not \"%s\"",
                             text);
    settings->min_available = value ? (uint32_t)value : 1;
    settings->min_available_is_percent = percent && value;
    return 0;
}

static int check_numbers(const ksettle_gate_opts *opts, ksettle_error **error)
{
    if ((unsigned)opts->mode > KSETTLE_GATE_WATCH)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "unknown gate mode %d", (int)opts->mode);
    if ((unsigned)opts->on_paused > KSETTLE_PAUSED_FAIL)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "unknown on_paused %d", (int)opts->on_paused);
    if (opts->logs && opts->no_causes)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "logs cannot be shown if no pods are read");
    if (opts->shard && opts->shard >= opts->shard_count)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "there is no shard %u among %u, counted from 0",
                             opts->shard, opts->shard_count);
    char stable[KSETTLE__DURATION_SIZE];
    char timeout[KSETTLE__DURATION_SIZE];
    if (opts->mode == KSETTLE_GATE_WAIT && opts->timeout_ms && opts->timeout_ms != KSETTLE_NEVER &&
        opts->stable_for_ms >= opts->timeout_ms)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "nothing can be stable for %s within a time-out of %s",
                             ksettle__duration_format(stable, opts->stable_for_ms),
                             ksettle__duration_format(timeout, opts->timeout_ms));
    return 0;
}

static int read_min_uptime(ksettle__gate_settings *settings, const ksettle_gate_opts *opts,
                           ksettle_error **error)
{
    const bool once = opts->mode == KSETTLE_GATE_ONCE;
    const bool can_hold =
        settings->reads_status && !settings->offline && !(once && opts->no_causes);
    if (opts->min_uptime_ms == KSETTLE_NEVER)
        return 0;
    if (opts->min_uptime_ms && !can_hold)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "a minimum uptime cannot be checked %s",
                             settings->reads_status ? "at one look that reads no pods"
                                                    : "where only existence is waited for");
    settings->min_uptime_ms = opts->min_uptime_ms;
    settings->min_uptime_given = opts->min_uptime_ms != 0;
    if (!opts->min_uptime_ms && can_hold &&
        (settings->until_ready || settings->until_available || settings->until_condition)) {
        settings->min_uptime_ms = DEFAULT_MIN_UPTIME_MS;
        settings->believes_young = once;
    }
    return 0;
}

static void read_numbers(ksettle__gate_settings *settings, const ksettle_gate_opts *opts)
{
    const bool waits = opts->mode == KSETTLE_GATE_WAIT;
    settings->mode = opts->mode;
    settings->on_paused = opts->on_paused;
    settings->follows = opts->follow || opts->mode == KSETTLE_GATE_WATCH;
    settings->takes_any_release = settings->old_pods_count && !settings->until_updated;
    settings->pins =
        waits && !opts->follow && settings->reads_status && !settings->takes_any_release;
    settings->finds_causes = !opts->no_causes && settings->reads_status;
    settings->streams_logs = opts->logs && waits && settings->finds_causes;
    settings->compares_manifests =
        !opts->names_only && settings->reads_status && !settings->takes_any_release;
    settings->ignores_progress_deadline = opts->ignore_progress_deadline;
    settings->shard = opts->shard;
    settings->shard_count = opts->shard_count > 1 ? opts->shard_count : 0;
    if (!settings->until_deleted && !settings->shard_count)
        settings->min_objects = opts->min_objects ? opts->min_objects : 1;
    if (opts->mode != KSETTLE_GATE_WATCH && opts->timeout_ms != KSETTLE_NEVER)
        settings->timeout_ms = opts->timeout_ms;
    if (opts->mode != KSETTLE_GATE_ONCE)
        settings->stable_for_ms = opts->stable_for_ms;
    if (waits && opts->fail_after_ms != KSETTLE_NEVER && !settings->expects_failure)
        settings->fail_after_ms = opts->fail_after_ms ? opts->fail_after_ms : DEFAULT_FAIL_AFTER_MS;
}

static int read_scope(ksettle__gate_settings *settings, const ksettle_gate_opts *opts,
                      ksettle_error **error)
{
    const bool has_lists = opts->children || ksettle__list_count(opts->helm_releases);
    if (has_lists && settings->until_deleted)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "a wait for deletion cannot take its objects from a Helm release or a "
                             "parent, whose list goes with them");
    if (opts->children && opts->shard_count > 1)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "children cannot be followed in a shard");
    if (opts->match_images && (!opts->manifests || settings->until_deleted))
        return KSETTLE__FAIL(
            error, KSETTLE_EINVAL,
            "images can only be matched with those of manifests that are to exist");
    if (opts->children && opts->no_children)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "children cannot be both followed and not");
    settings->follows_children = opts->children || (opts->commit && !opts->no_children &&
                                                    !settings->offline && opts->shard_count <= 1);
    settings->matches_images = opts->match_images;

    for (size_t i = 0; opts->exclude && opts->exclude[i]; i++) {
        const char *text = opts->exclude[i];
        if (!*text || *text == '/' || text[strlen(text) - 1] == '/' || strpbrk(text, "*?,${ "))
            return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                                 "cannot exclude \"%s\": give one KIND or KIND/NAME", text);
    }
    return 0;
}

/* What is wrong with the way that the targets combine, or NULL. */
static const char *find_conflict(const ksettle_gate_opts *opts, bool selects, bool offline)
{
    const bool words = ksettle__list_count(opts->targets) > 0;
    const bool helm = ksettle__list_count(opts->helm_releases) > 0;
    const bool everywhere = ksettle__text_equal(opts->ns, KSETTLE_ALL_NAMESPACES);
    const bool has_labels = !ksettle__text_empty(opts->label_selector);
    if (offline && (words || helm || opts->children || opts->match_images ||
                    (opts->contexts && *opts->contexts)))
        return "without a cluster, only manifests can be judged";
    if (helm && everywhere)
        return "a Helm release cannot be found across all namespaces";
    if (helm && !selects && !opts->manifests && has_labels)
        return "a label selector goes with kinds or manifests, and not with a Helm release";
    if (opts->manifests && !json_array_size(opts->manifests) && (helm || !words))
        return "the manifests hold no objects";
    if (!opts->manifests && !helm && !words)
        return "there are no targets";
    if (selects && opts->manifests)
        return "manifests can go with named targets, but not with whole kinds";
    if (!selects && words && has_labels)
        return "a label selector goes with kinds or manifests, and not with names";
    if (!selects && !ksettle__text_empty(opts->field_selector))
        return "a field selector goes with kinds, and not with names or manifests";
    if (!selects && words && everywhere)
        return "an object cannot be found by name across all namespaces";
    return NULL;
}

static int read_selection(ksettle__gate_settings *settings, const ksettle_gate_opts *opts,
                          ksettle_error **error)
{
    settings->selects = ksettle__list_count(opts->targets) == 1 && !strchr(opts->targets[0], '/');
    const char *conflict = find_conflict(opts, settings->selects, settings->offline);
    if (conflict)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "%s", conflict);
    int rc = 0;
    if (!ksettle__text_empty(opts->label_selector))
        rc = ksettle__labels_check(opts->label_selector, error);
    if (!rc && !ksettle__text_empty(opts->field_selector))
        rc = ksettle__fields_check(opts->field_selector, error);
    if (!rc && settings->selects &&
        (!ksettle__text_copy(&settings->label_selector, opts->label_selector) ||
         !ksettle__text_copy(&settings->field_selector, opts->field_selector)))
        rc = KSETTLE__NOMEM(error);
    settings->selects |= settings->offline;
    return rc;
}

int ksettle__gate_settings_read(ksettle__gate_settings *settings, const ksettle_gate_opts *opts,
                                bool offline, ksettle_error **error)
{
    int rc;
    settings->offline = offline;
    if ((rc = check_numbers(opts, error)) || (rc = read_release(settings, opts, error)) ||
        (rc = read_goals(settings, opts, error)) || (rc = read_scope(settings, opts, error)) ||
        (rc = read_min_available(settings, opts->min_available, error)) ||
        (rc = read_selection(settings, opts, error)) ||
        (rc = read_min_uptime(settings, opts, error)))
        return rc;
    read_numbers(settings, opts);
    settings->rules = ksettle__rules_ref(opts->rules);
    return settings->rules ? 0 : ksettle_rules_new(&settings->rules, error);
}

static void free_expressions(ksettle__vector *expressions)
{
    for (size_t i = 0; i < expressions->count; i++)
        ksettle__expression_free(expressions->items[i]);
    ksettle__vector_free(expressions);
}

void ksettle__gate_settings_free(ksettle__gate_settings *settings)
{
    free_expressions(&settings->until);
    free_expressions(&settings->fail_on);
    for (unsigned i = 0; i < settings->matcher_count; i++)
        free(settings->matchers[i].text);
    free(settings->git);
    free(settings->label_selector);
    free(settings->field_selector);
    ksettle_rules_unref(settings->rules);
}
