#include "gate/engine/targets.h"

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "client/kube/selector.h"
#include "gate/engine/helm.h"
#include "gate/engine/items.h"
#include "gate/engine/manifests.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static int add_typed_kind(ksettle__context *context, const char *word, const char *start,
                          size_t size, ksettle__target_kind **kind, ksettle_error **error)
{
    if (!size)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "the target \"%s\" lacks a kind", word);
    char *spelling = strndup(start, size);
    *kind = spelling ? ksettle__items_kind(context, spelling, "", NULL) : NULL;
    free(spelling);
    return *kind ? 0 : KSETTLE__NOMEM(error);
}

static int add_named(ksettle__target_kind *kind, const char *name, ksettle_error **error)
{
    return ksettle__name_target(kind, kind->context->ns, name, NULL, KSETTLE__FROM_ARGUMENT, error);
}

static int refuse_mixture(const char *word, ksettle_error **error)
{
    return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                         "cannot read the target \"%s\": write each as KIND/NAME, or one list of "
                         "kinds and then names",
                         word);
}

static int add_pairs(ksettle__context *context, const char *const *words, ksettle_error **error)
{
    int rc = 0;
    for (; !rc && *words; words++) {
        const size_t size = strcspn(*words, "/,");
        ksettle__target_kind *kind;
        if ((*words)[size] != '/')
            return refuse_mixture(*words, error);
        if (!(rc = add_typed_kind(context, *words, *words, size, &kind, error)))
            rc = add_named(kind, *words + size + 1, error);
    }
    return rc;
}

/* The built-in members of kubectl's category. */
static int add_all_kinds(ksettle__context *context, ksettle_error **error)
{
    static const char *const members[] = {"pods", "rc",  "svc",      "ds",   "deploy", "rs",
                                          "sts",  "hpa", "cronjobs", "jobs", NULL};
    for (const char *const *member = members; *member; member++) {
        ksettle__target_kind *kind = ksettle__items_kind(context, *member, "", NULL);
        if (!kind)
            return KSETTLE__NOMEM(error);
        ksettle__items_select_kind(kind);
    }
    return 0;
}

static int add_kinds_and_names(ksettle__context *context, const char *const *words,
                               ksettle_error **error)
{
    const bool selects = context->engine->selects;
    for (const char *start = words[0];; start++) {
        const size_t size = strcspn(start, ",");
        const bool all = selects && size == 3 && strncasecmp(start, "all", 3) == 0;
        ksettle__target_kind *kind = NULL;
        int rc = all ? add_all_kinds(context, error)
                     : add_typed_kind(context, words[0], start, size, &kind, error);
        if (kind && selects)
            ksettle__items_select_kind(kind);
        for (size_t i = 1; !rc && kind && words[i]; i++)
            rc = strchr(words[i], '/') ? refuse_mixture(words[i], error)
                                       : add_named(kind, words[i], error);
        start += size;
        if (rc || !*start)
            return rc;
    }
}

static const char *label_of(const void *manifest, const char *key)
{
    const json_t *labels = json_object_get(json_object_get(manifest, "metadata"), "labels");
    return json_string_value(json_object_get(labels, key));
}

static bool is_chosen(const ksettle_gate_opts *opts, size_t index)
{
    return ksettle__labels_match(opts->label_selector, label_of,
                                 json_array_get(opts->manifests, index));
}

/* Manifests do not change, so there would be no use in waiting for one to match. */
static int check_choice(const ksettle_gate_opts *opts, ksettle_error **error)
{
    if (ksettle__text_empty(opts->label_selector) || !opts->manifests)
        return 0;
    const int rc = ksettle__labels_check(opts->label_selector, error);
    for (size_t i = 0; !rc && i < json_array_size(opts->manifests); i++)
        if (is_chosen(opts, i))
            return 0;
    return rc ? rc
              : KSETTLE__FAIL(error, KSETTLE_EINVAL, "no object in the manifests matches \"%s\"",
                              opts->label_selector);
}

static int add_manifests(ksettle__context *context, const ksettle_gate_opts *opts,
                         ksettle_error **error)
{
    const json_t *manifests = opts->manifests;
    int rc = check_choice(opts, error);
    for (size_t i = 0; !rc && i < json_array_size(manifests); i++) {
        const json_t *manifest = json_array_get(manifests, i);
        ksettle__target_kind *kind;
        if (is_chosen(opts, i) &&
            !(rc = ksettle__manifest_kind(context, manifests, i, &kind, error)))
            rc = ksettle__name_target(kind, ksettle__manifest_namespace(manifest, context->ns),
                                      ksettle__manifest_name(manifest), manifest,
                                      KSETTLE__FROM_MANIFEST, error);
    }
    return rc;
}

/* What is wrong with the way that the options combine, or NULL. */
static const char *find_conflict(const ksettle_gate_opts *opts, size_t words, bool selects)
{
    const bool helm = ksettle__list_count(opts->helm_releases) > 0;
    if (helm && ksettle__text_equal(opts->ns, KSETTLE_ALL_NAMESPACES))
        return "a Helm release cannot be found across all namespaces";
    if (helm && !selects && !opts->manifests && !ksettle__text_empty(opts->label_selector))
        return "a label selector goes with kinds or manifests, and not with a Helm release";
    if (!json_array_size(opts->manifests) && (helm ? opts->manifests != NULL : !words))
        return opts->manifests ? "the manifests hold no objects" : "there are no targets";
    if (selects && opts->manifests)
        return "manifests can go with named targets, but not with whole kinds";
    if (!selects && words && !ksettle__text_empty(opts->label_selector))
        return "a label selector goes with kinds or manifests, and not with names";
    if (!selects && !ksettle__text_empty(opts->field_selector))
        return "a field selector goes with kinds, and not with names or manifests";
    if (!selects && words && ksettle__text_equal(opts->ns, KSETTLE_ALL_NAMESPACES))
        return "an object cannot be found by name across all namespaces";
    return NULL;
}

/* NULL without memory. */
static ksettle__context *add_context(ksettle__engine *engine, const char *name, const char *ns,
                                     const char *selected_ns)
{
    ksettle__context *context = calloc(1, sizeof *context);
    if (!context || !ksettle__vector_push(&engine->contexts, context)) {
        free(context);
        return NULL;
    }
    context->engine = engine;
    const bool complete = ksettle__text_copy(&context->name, name) &&
                          ksettle__text_copy(&context->ns, ns) &&
                          ksettle__text_copy(&context->selected_ns, selected_ns);
    return complete ? context : NULL;
}

int ksettle__engine_add_targets(ksettle__engine *engine, const ksettle_gate_opts *opts,
                                const char *name, const char *ns, ksettle__context **out,
                                ksettle_error **error)
{
    const size_t words = ksettle__list_count(opts->targets);
    const bool pairs = words && strchr(opts->targets[0], '/');
    engine->selects = words == 1 && !pairs;
    const char *conflict = find_conflict(opts, words, engine->selects);
    if (conflict)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "%s", conflict);
    if (!ksettle__text_empty(opts->ns) && strcmp(opts->ns, KSETTLE_ALL_NAMESPACES) != 0)
        ns = opts->ns;
    /* The server lists nothing in a namespace that cannot exist, which would prove a deletion. */
    if (ns[strspn(ns, "abcdefghijklmnopqrstuvwxyz0123456789-")] &&
        strcmp(ns, KSETTLE_ALL_NAMESPACES) != 0)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "\"%s\" cannot be the namespace: give one name, of lower-case "
                             "letters, digits and dashes",
                             ns);
    ksettle__context *context =
        add_context(engine, name, ns, ksettle__text_empty(opts->ns) ? ns : opts->ns);
    if (!context || (engine->selects && engine->contexts.count == 1 &&
                     (!ksettle__text_copy(&engine->label_selector, opts->label_selector) ||
                      !ksettle__text_copy(&engine->field_selector, opts->field_selector))))
        return KSETTLE__NOMEM(error);

    int rc = 0;
    if (words)
        rc = pairs ? add_pairs(context, opts->targets, error)
                   : add_kinds_and_names(context, opts->targets, error);
    if (!rc)
        rc = add_manifests(context, opts, error);
    for (size_t i = 0; !rc && opts->helm_releases && opts->helm_releases[i]; i++)
        rc = ksettle__helm_add(context, opts->helm_releases[i], error);
    if (!rc && ksettle__ring_empty(&engine->items) && !engine->selects && !engine->releases.count)
        rc = KSETTLE__FAIL(error, KSETTLE_EINVAL,
                           "every target is left out, so there is nothing to judge");
    *out = context;
    return rc;
}

static int add_object(ksettle__engine *engine, ksettle__target_kind *kind, const json_t *manifest,
                      ksettle_error **error)
{
    ksettle__buffer text = {0};
    const ksettle_object *object;
    const int rc = ksettle__buffer_put_json(&text, manifest, 0)
                       ? ksettle_object_parse(text.data, text.size, &object, error)
                       : KSETTLE__NOMEM(error);
    ksettle__buffer_free(&text);
    if (rc)
        return rc;
    const ksettle__gate_settings *settings = &engine->settings;
    kind->detail = KSETTLE_DETAIL_WHOLE;
    if (!settings->shard_count ||
        ksettle_shard_of(ksettle_object_namespace(object), ksettle_object_name(object),
                         settings->shard_count) == settings->shard)
        ksettle__engine_see(engine, kind, object, 0);
    ksettle_object_unref(object);
    return 0;
}

int ksettle__engine_add_objects(ksettle__engine *engine, const ksettle_gate_opts *opts,
                                ksettle_error **error)
{
    const json_t *manifests = opts->manifests;
    const bool needs_cluster = ksettle__list_count(opts->targets) ||
                               ksettle__list_count(opts->helm_releases) || opts->children ||
                               opts->match_images || (opts->contexts && *opts->contexts);
    const char *conflict = needs_cluster ? "without a cluster, only manifests can be judged"
                                         : find_conflict(opts, 0, false);
    if (conflict)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "%s", conflict);
    ksettle__context *context = add_context(engine, "", "", "");
    int rc = context ? check_choice(opts, error) : KSETTLE__NOMEM(error);
    engine->selects = engine->offline = true;
    for (size_t i = 0; !rc && i < json_array_size(manifests); i++) {
        ksettle__target_kind *kind;
        if (is_chosen(opts, i) &&
            !(rc = ksettle__manifest_kind(context, manifests, i, &kind, error)))
            rc = add_object(engine, kind, json_array_get(manifests, i), error);
    }
    return rc;
}
