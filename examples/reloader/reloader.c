/*
 * Rolls a Deployment that has the label example.com/reload when a ConfigMap or a Secret that its
 * pods read changes. It keeps a digest of them in the pod template, so adding the label rolls once.
 */
#include "reloader.h"

#include <inttypes.h>
#include <string.h>

/* Where a pod names them: in its volumes and their projections, in envFrom, and in env. */
static const struct {
    const char *parent;
    const char *key;
    const char *kind;
} references[] = {
    {"configMap", "name", "ConfigMap"},
    {"configMapRef", "name", "ConfigMap"},
    {"configMapKeyRef", "name", "ConfigMap"},
    {"secret", "secretName", "Secret"},
    {"secret", "name", "Secret"},
    {"secretRef", "name", "Secret"},
    {"secretKeyRef", "name", "Secret"},
};

typedef void (*source_fn)(const char *kind, const char *name, void *arg);

static void each_source(json_t *part, source_fn visit, void *arg)
{
    for (size_t i = 0; i < sizeof references / sizeof *references; i++) {
        const json_t *parent = json_object_get(part, references[i].parent);
        const char *name = json_string_value(json_object_get(parent, references[i].key));
        if (name)
            visit(references[i].kind, name, arg);
    }
    const char *key;
    json_t *member;
    json_object_foreach (part, key, member)
        each_source(member, visit, arg);
    for (size_t i = 0; i < json_array_size(part); i++)
        each_source(json_array_get(part, i), visit, arg);
}

typedef struct digest {
    ksettle_run *run;
    uint64_t value;
} digest;

static int add_bytes(const char *bytes, size_t size, void *arg)
{
    digest *sum = arg;
    for (size_t i = 0; i < size; i++)
        sum->value = (sum->value ^ (unsigned char)bytes[i]) * 0x100000001b3; /* FNV-1a */
    return 0;
}

/* A Secret counts by its version, so that its data is never held, nor told of by the digest. */
static void add_source(const char *kind, const char *name, void *arg)
{
    digest *sum = arg;
    const ksettle_object *source = ksettle_run_get(sum->run, kind, NULL, name);
    json_t *content;
    if (strcmp(kind, "Secret") == 0)
        content = json_pack("[s]", ksettle_object_resource_version(source));
    else
        content = json_pack("[o?, o?]", ksettle_object_json_at(source, "data"),
                            ksettle_object_json_at(source, "binaryData"));
    if (json_dump_callback(content, add_bytes, sum, JSON_SORT_KEYS) != 0)
        ksettle_run_fail(sum->run, "out of memory");
    json_decref(content);
}

static void reconcile(ksettle_run *run, const ksettle_object *deployment, void *arg)
{
    (void)arg;
    digest sum = {run, 0xcbf29ce484222325};
    json_t *pod = ksettle_object_json_at(deployment, "spec.template.spec");
    if (!pod)
        return;
    each_source(pod, add_source, &sum);
    json_decref(pod);
    json_t *patch = ksettle_run_template(
        run, "spec: {template: {metadata: {annotations: {example.com/config: $(digest)}}}}",
        json_pack("{s:o}", "digest", json_sprintf("%016" PRIx64, sum.value)));
    if (ksettle_run_patch(run, deployment, patch, NULL, NULL))
        ksettle_run_log(run, KSETTLE_LOG_INFO, "rolling out a new configuration");
}

static void add_key(const char *kind, const char *name, void *keys)
{
    (void)kind; /* a namesake of the other kind costs only a run that writes nothing */
    ksettle_index_add(keys, name);
}

static void by_source(const ksettle_object *deployment, ksettle_index_keys *keys, void *arg)
{
    (void)arg;
    json_t *pod = ksettle_object_json_at(deployment, "spec.template.spec");
    each_source(pod, add_key, keys);
    json_decref(pod);
}

static void run_readers(ksettle_controller *controller, const ksettle_object *source, void *arg)
{
    (void)arg;
    ksettle_controller_enqueue_matching(
        controller, KSETTLE_OPTS(ksettle_query, .ns = ksettle_object_namespace(source),
                                 .index = by_source, .index_key = ksettle_object_name(source)));
}

const ksettle_controller_opts reloader_controller = {
    .size = sizeof reloader_controller,
    .name = "reloader",
    .resource = "deployments",
    .label_selector = "example.com/reload",
    .filter = ksettle_filter_generation,
    .reconcile = reconcile,
};

const ksettle_watch_opts reloader_config_maps = {
    .size = sizeof reloader_config_maps, .resource = "configmaps", .map = run_readers};

const ksettle_watch_opts reloader_secrets = {.size = sizeof reloader_secrets,
                                             .resource = "secrets",
                                             .detail = KSETTLE_DETAIL_METADATA,
                                             .map = run_readers};
