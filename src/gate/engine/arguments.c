/* Turns kubectl's arguments, the manifests and the Helm releases into one context's targets. */
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "client/kube/selector.h"
#include "gate/checks/release.h"
#include "gate/engine/internal.h"
#include "object/codec/packed.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The kind is `size` bytes at `start` in `word`. With a NULL name it is selected. */
static int add_word(ksettle__context *context, const char *word, const char *start, size_t size,
                    const char *name, ksettle_error **error)
{
    if (!size)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "the target \"%s\" lacks a kind", word);
    char *text = strndup(start, size);
    const ksettle__spelling *spelling = text ? ksettle__kinds_spell(context, text, "", NULL) : NULL;
    free(text);
    if (!spelling)
        return KSETTLE__NOMEM(error);
    if (name)
        return ksettle__target_add(spelling->kind, context->ns, name, NULL, KSETTLE__FROM_ARGUMENT,
                                   error);
    spelling->kind->is_category = strcasecmp(spelling->text, "all") == 0;
    ksettle__targets_select(spelling->kind);
    return 0;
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
        if ((*words)[size] != '/')
            return refuse_mixture(*words, error);
        rc = add_word(context, *words, *words, size, *words + size + 1, error);
    }
    return rc;
}

/* `names` is empty where the kinds are selected. */
static int add_kinds(ksettle__context *context, const char *kinds, const char *const *names,
                     ksettle_error **error)
{
    /* The built-in members of kubectl's category. Discovery adds the custom ones. */
    static const char all[] = "pods,rc,svc,ds,deploy,rs,sts,hpa,cronjobs,jobs";
    for (const char *start = kinds;; start++) {
        const size_t size = strcspn(start, ",");
        int rc = 0;
        if (!*names && size == 3 && strncasecmp(start, "all", size) == 0)
            rc = add_kinds(context, all, names, error);
        if (!rc && !*names)
            rc = add_word(context, kinds, start, size, NULL, error);
        for (size_t i = 0; !rc && names[i]; i++) {
            if (strchr(names[i], '/'))
                return refuse_mixture(names[i], error);
            rc = add_word(context, kinds, start, size, names[i], error);
        }
        start += size;
        if (rc || !*start)
            return rc;
    }
}

static const char *label_of(const void *manifest, const char *key)
{
    return json_string_value(json_object_get(ksettle__json_at(manifest, "metadata.labels"), key));
}

/* Without a cluster, a manifest is the object itself. */
static int add_object(ksettle__gate_kind *kind, const json_t *manifest, ksettle_error **error)
{
    const ksettle__gate_settings *settings = kind->settings;
    ksettle__buffer text = {0};
    const ksettle_object *object = NULL;
    int rc;
    if (ksettle__buffer_put_json(&text, manifest, 0))
        rc = ksettle_object_parse(text.data, text.size, &object, error);
    else
        rc = KSETTLE__NOMEM(error);
    ksettle__buffer_free(&text);
    kind->detail = KSETTLE_DETAIL_WHOLE;
    if (!rc)
        rc = ksettle__kind_check_rules(kind, error);
    if (!rc && (!settings->shard_count ||
                ksettle_shard_of(ksettle_object_namespace(object), ksettle_object_name(object),
                                 settings->shard_count) == settings->shard))
        ksettle__observe(kind, object);
    ksettle_object_unref(object);
    return rc;
}

static int add_manifest(ksettle__context *context, const json_t *manifest, size_t index,
                        ksettle_error **error)
{
    const ksettle__spelling *spelling;
    const int rc = ksettle__manifest_kind(context, manifest, index, &spelling, error);
    if (rc)
        return rc;
    if (context->engine->settings.offline)
        return add_object(spelling->kind, manifest, error);
    const char *ns = ksettle__json_text_at(manifest, "metadata.namespace");
    return ksettle__target_add(spelling->kind, ksettle__text_or(ns, context->ns),
                               ksettle__json_text_at(manifest, "metadata.name"), manifest,
                               KSETTLE__FROM_MANIFEST, error);
}

/* The text of a manifest could not be loaded. Only the parser can tell why. */
static int refuse_text(const json_t *text, size_t index, ksettle_error **error)
{
    const ksettle_object *object = NULL;
    const int rc =
        ksettle_object_parse(json_string_value(text), json_string_length(text), &object, NULL);
    ksettle_object_unref(object);
    if (!rc || rc == KSETTLE_ENOMEM)
        return KSETTLE__NOMEM(error);
    return KSETTLE__FAIL(error, KSETTLE_EINVAL, "manifest %zu is not valid JSON", index + 1);
}

static int add_manifests(ksettle__context *context, const ksettle_gate_opts *opts,
                         ksettle_error **error)
{
    size_t chosen = 0;
    for (size_t i = 0; i < json_array_size(opts->manifests); i++) {
        const json_t *manifest = json_array_get(opts->manifests, i);
        json_t *loaded = NULL;
        if (json_is_string(manifest) && *json_string_value(manifest) == '{') {
            loaded = ksettle__json_load(json_string_value(manifest), json_string_length(manifest));
            if (!loaded)
                return refuse_text(manifest, i, error);
            manifest = loaded;
        }
        const bool is_chosen = ksettle__labels_match(opts->label_selector, label_of, manifest);
        const int rc = is_chosen ? add_manifest(context, manifest, i, error) : 0;
        json_decref(loaded);
        if (rc)
            return rc;
        chosen += is_chosen;
    }
    /* Manifests do not change, so there would be no use in waiting for one to match. */
    if (opts->manifests && !chosen && !ksettle__text_empty(opts->label_selector))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "no object in the manifests matches \"%s\"",
                             opts->label_selector);
    return 0;
}

/*
 * A chart may put a few objects in other namespaces. If it puts all of them there, the namespace
 * that was given would not be looked at.
 */
static int check_namespace(const ksettle__context *context, const ksettle_gate_opts *opts,
                           ksettle_error **error)
{
    const ksettle_item *stray = NULL;
    size_t strays = 0;
    size_t unsure = 0; /* a custom kind may have no namespace */
    bool is_used = context->helm_releases.count > 0;
    if (ksettle__text_empty(opts->ns) || strcmp(opts->ns, KSETTLE_ALL_NAMESPACES) == 0)
        return 0;
    EACH_ITEM (item, context->engine) {
        const char *ns = ksettle_item_namespace(item);
        if (ksettle__context_of(item) != context || !*ns)
            continue;
        if (strcmp(ns, opts->ns) != 0 && !strays++)
            stray = item;
        else if (strcmp(ns, opts->ns) == 0 && item->subject.kind->resource)
            is_used = true;
        else if (strcmp(ns, opts->ns) == 0)
            unsure++;
    }
    char label[KSETTLE__LABEL_SIZE];
    if (strays > unsure && !is_used)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "the namespace %s was given, but the manifests put their objects in "
                             "another, as %s",
                             opts->ns, ksettle__item_label(stray, label));
    if (stray)
        ksettle__notice(context->engine,
                        "the namespace %s does not apply to %s, as its manifest names its own",
                        opts->ns, ksettle__item_label(stray, label));
    return 0;
}

/* Only built-in kinds have revisions, and those are known from the start unless a list names them.
 */
static int check_revision(const ksettle__context *context, ksettle_error **error)
{
    const ksettle__gate_settings *settings = &context->engine->settings;
    const char *revision = NULL;
    for (unsigned i = 0; i < settings->matcher_count; i++)
        if (settings->matchers[i].type == KSETTLE__MATCH_REVISION)
            revision = settings->matchers[i].text;
    if (!revision || context->helm_releases.count || settings->follows_children)
        return 0;
    for (size_t i = 0; i < context->resolved_kinds.count; i++) {
        const ksettle__gate_kind *kind = context->resolved_kinds.items[i];
        if (ksettle__revision_concerns(revision, kind->workload))
            return 0;
    }
    return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                         "no target can have the revision \"%s\": that of a Deployment or a "
                         "DaemonSet is a number, and that of a StatefulSet its updateRevision",
                         revision);
}

static int set_namespaces(ksettle__context *context, const char *given, ksettle_error **error)
{
    const bool everywhere = ksettle__text_equal(given, KSETTLE_ALL_NAMESPACES);
    const char *ns = context->cluster->ns;
    if (!everywhere && !ksettle__text_empty(given))
        ns = given;
    /* The server lists nothing in a namespace that cannot exist, which would prove a deletion. */
    if (ns[strspn(ns, "abcdefghijklmnopqrstuvwxyz0123456789-")] &&
        strcmp(ns, KSETTLE_ALL_NAMESPACES) != 0)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "\"%s\" cannot be the namespace: give one name, of lower-case "
                             "letters, digits and dashes",
                             ns);
    if (!ksettle__text_copy(&context->ns, ns))
        return KSETTLE__NOMEM(error);
    context->selected_ns = everywhere ? KSETTLE_ALL_NAMESPACES : context->ns;
    return 0;
}

int ksettle__read_targets(ksettle__context *context, const ksettle_gate_opts *opts,
                          ksettle_error **error)
{
    const ksettle__engine *engine = context->engine;
    if (engine->settings.offline)
        return add_manifests(context, opts, error);

    const char *first = opts->targets ? opts->targets[0] : NULL;
    int rc = set_namespaces(context, opts->ns, error);
    if (!rc && first && strchr(first, '/'))
        rc = add_pairs(context, opts->targets, error);
    else if (!rc && first)
        rc = add_kinds(context, first, opts->targets + 1, error);
    if (!rc)
        rc = add_manifests(context, opts, error);
    for (size_t i = 0; !rc && opts->helm_releases && opts->helm_releases[i]; i++)
        rc = ksettle__helm_add(context, opts->helm_releases[i], error);
    if (rc || (rc = check_namespace(context, opts, error)))
        return rc;
    if (!context->count && context->left_out_any && !engine->settings.selects &&
        !engine->settings.shard_count && !context->helm_releases.count)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "every target is left out, so there is nothing to judge");
    return check_revision(context, error);
}
