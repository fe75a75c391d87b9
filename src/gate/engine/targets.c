#include "gate/engine/targets.h"

#include "base/error.h"
#include "base/json.h"
#include "base/spelling.h"
#include "base/text.h"
#include "kube/selector.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Takes `spelling`, which is NULL if memory ran out. `name` may be NULL. NULL without memory. */
static ksettle__target_kind *kind_for(ksettle__engine *engine, char *spelling,
                                      const char *api_version, const char *name)
{
    if (!spelling)
        return NULL;
    for (size_t i = 0; i < engine->kinds.count; i++) {
        ksettle__target_kind *known = engine->kinds.items[i];
        if (strcasecmp(known->spelling, spelling) == 0) {
            free(spelling);
            return known;
        }
    }
    ksettle__target_kind *kind = malloc(sizeof *kind);
    if (!kind) {
        free(spelling);
        return NULL;
    }
    *kind = (ksettle__target_kind){
        .engine = engine, .spelling = spelling, .removable = name && strchr(api_version, '.')};
    if (ksettle__target_kind_describe(kind, api_version, name ? name : spelling) &&
        ksettle__vector_push(&engine->kinds, kind))
        return kind;
    ksettle__target_kind_free(kind);
    return NULL;
}

static int add_named(ksettle__engine *engine, ksettle__target_kind *kind, const char *ns,
                     const char *name, const json_t *metadata, ksettle_error **error)
{
    /* A pattern, a list or an unexpanded variable names nothing, and so would count as deleted. */
    if (!*name || strpbrk(name, metadata ? "/" : "/*?,${"))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "\"%s\" cannot be the name of a %s", name,
                             kind->name);
    if (strpbrk(ns, "*/%") || !ns[strspn(ns, ".")])
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "\"%s\" cannot be the namespace of %s %s", ns,
                             kind->name, name);
    ksettle__target *target = calloc(1, sizeof *target);
    if (!target)
        return KSETTLE__NOMEM(error);
    target->generation = json_integer_value(json_object_get(metadata, "generation"));
    if (!ksettle__text_copy(&target->id.ns, ns) || !ksettle__text_copy(&target->id.name, name) ||
        !ksettle__text_copy(&target->uid, json_string_value(json_object_get(metadata, "uid")))) {
        ksettle__target_free(target);
        return KSETTLE__NOMEM(error);
    }
    return ksettle__engine_name(engine, kind, target) ? 0 : KSETTLE__NOMEM(error);
}

static int add_typed_kind(ksettle__engine *engine, const char *word, const char *start, size_t size,
                          ksettle__target_kind **kind, ksettle_error **error)
{
    if (!size)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "the target \"%s\" lacks a kind", word);
    *kind = kind_for(engine, strndup(start, size), "", NULL);
    return *kind ? 0 : KSETTLE__NOMEM(error);
}

static int refuse_mixture(const char *word, ksettle_error **error)
{
    return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                         "cannot read the target \"%s\": write each as KIND/NAME, or one list of "
                         "kinds and then names",
                         word);
}

static int add_pairs(ksettle__engine *engine, const char *const *words, const char *ns,
                     ksettle_error **error)
{
    int rc = 0;
    for (; !rc && *words; words++) {
        const size_t size = strcspn(*words, "/,");
        ksettle__target_kind *kind;
        if ((*words)[size] != '/')
            return refuse_mixture(*words, error);
        if (!(rc = add_typed_kind(engine, *words, *words, size, &kind, error)))
            rc = add_named(engine, kind, ns, *words + size + 1, NULL, error);
    }
    return rc;
}

/* The built-in members of kubectl's category. */
static int add_all_kinds(ksettle__engine *engine, ksettle_error **error)
{
    static const char *const members[] = {"pods", "rc",  "svc",      "ds",   "deploy", "rs",
                                          "sts",  "hpa", "cronjobs", "jobs", NULL};
    for (const char *const *member = members; *member; member++)
        if (!kind_for(engine, strdup(*member), "", NULL))
            return KSETTLE__NOMEM(error);
    return 0;
}

static int add_kinds_and_names(ksettle__engine *engine, const char *const *words, const char *ns,
                               ksettle_error **error)
{
    for (const char *start = words[0];; start++) {
        const size_t size = strcspn(start, ",");
        const bool all = engine->selects && size == 3 && strncasecmp(start, "all", 3) == 0;
        ksettle__target_kind *kind = NULL;
        int rc = all ? add_all_kinds(engine, error)
                     : add_typed_kind(engine, words[0], start, size, &kind, error);
        for (size_t i = 1; !rc && kind && words[i]; i++)
            rc = strchr(words[i], '/') ? refuse_mixture(words[i], error)
                                       : add_named(engine, kind, ns, words[i], NULL, error);
        start += size;
        if (rc || !*start)
            return rc;
    }
}

static const char *text_at(const json_t *json, const char *key)
{
    const char *text = json_string_value(json_object_get(json, key));
    return text ? text : "";
}

static int kind_of_manifest(ksettle__engine *engine, const json_t *manifests, size_t index,
                            ksettle__target_kind **kind, ksettle_error **error)
{
    const json_t *manifest = json_array_get(manifests, index);
    const char *api_version = text_at(manifest, "apiVersion");
    const char *name = text_at(manifest, "kind");
    if (!*api_version || !*name || !*text_at(json_object_get(manifest, "metadata"), "name"))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "manifest %zu lacks an apiVersion, a kind or a metadata.name",
                             index + 1);
    char spelling[KSETTLE__SPELLING_SIZE];
    *kind = kind_for(engine, strdup(ksettle__spell_kind(spelling, api_version, name)), api_version,
                     name);
    return *kind ? 0 : KSETTLE__NOMEM(error);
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

static int add_manifests(ksettle__engine *engine, const ksettle_gate_opts *opts, const char *ns,
                         ksettle_error **error)
{
    const json_t *manifests = opts->manifests;
    int rc = check_choice(opts, error);
    for (size_t i = 0; !rc && i < json_array_size(manifests); i++) {
        const json_t *metadata = json_object_get(json_array_get(manifests, i), "metadata");
        const char *own_ns = text_at(metadata, "namespace");
        ksettle__target_kind *kind;
        if (is_chosen(opts, i) && !(rc = kind_of_manifest(engine, manifests, i, &kind, error)))
            rc = add_named(engine, kind, *own_ns ? own_ns : ns, text_at(metadata, "name"), metadata,
                           error);
    }
    return rc;
}

/* What is wrong with the way that the options combine, or NULL. */
static const char *find_conflict(const ksettle_gate_opts *opts, size_t words, bool selects)
{
    if (!words && !json_array_size(opts->manifests))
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

int ksettle__engine_add_targets(ksettle__engine *engine, const ksettle_gate_opts *opts,
                                const char *ns, ksettle_error **error)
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
        return KSETTLE__FAIL(
            error, KSETTLE_EINVAL,
            "\"%s\" cannot be the namespace: give one name, of lower-case letters, "
            "digits and dashes",
            ns);
    if (engine->selects &&
        (!ksettle__text_copy(&engine->ns, ksettle__text_empty(opts->ns) ? ns : opts->ns) ||
         !ksettle__text_copy(&engine->label_selector, opts->label_selector) ||
         !ksettle__text_copy(&engine->field_selector, opts->field_selector)))
        return KSETTLE__NOMEM(error);
    int rc = 0;
    if (words)
        rc = pairs ? add_pairs(engine, opts->targets, ns, error)
                   : add_kinds_and_names(engine, opts->targets, ns, error);
    return rc ? rc : add_manifests(engine, opts, ns, error);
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
    const char *conflict = ksettle__list_count(opts->targets)
                               ? "without a cluster, only manifests can be judged"
                               : find_conflict(opts, 0, false);
    if (conflict)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "%s", conflict);
    int rc = check_choice(opts, error);
    engine->selects = true;
    for (size_t i = 0; !rc && i < json_array_size(manifests); i++) {
        ksettle__target_kind *kind;
        if (is_chosen(opts, i) && !(rc = kind_of_manifest(engine, manifests, i, &kind, error)))
            rc = add_object(engine, kind, json_array_get(manifests, i), error);
    }
    return rc;
}
