#include "object/codec/packed.h"

#include "base/error.h"
#include "base/json.h"
#include "base/macros.h"
#include "base/text.h"
#include "object/codec/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

/* Stands for NUL in a string. UTF-8 never has this byte. */
#define NUL_STAND_IN "\xFF"

enum {
    CONTAINER_HEAD = 1 + sizeof(uint32_t),
    SPELT_OUT = 0, /* in place of a key's code */
    CODE_SLOTS = 1024,
    LARGEST_LOAD = 1024 * 1024 * 1024,
};

/* Keys are half of an object's text. These are stored as a code, which is their place from 1. */
/* clang-format off */
static const char *const common_keys[] = {
    "apiVersion", "kind", "metadata", "spec", "status", "name", "namespace", "generateName", "uid",
    "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp",
    "deletionGracePeriodSeconds", "labels", "annotations", "finalizers", "ownerReferences",
    "controller", "blockOwnerDeletion", "conditions", "type", "reason", "message",
    "observedGeneration", "lastTransitionTime", "lastUpdateTime", "lastProbeTime",
    "lastHeartbeatTime", "phase", "selector", "matchLabels", "matchExpressions", "key", "operator",
    "value", "values", "data", "app.kubernetes.io/name", "app.kubernetes.io/instance",
    "app.kubernetes.io/version", "app.kubernetes.io/component", "app.kubernetes.io/part-of",
    "app.kubernetes.io/managed-by", "helm.sh/chart", "meta.helm.sh/release-name",
    "meta.helm.sh/release-namespace", "deployment.kubernetes.io/revision", "pod-template-hash",
    "replicas", "readyReplicas", "availableReplicas", "updatedReplicas", "unavailableReplicas",
    "terminatingReplicas", "template", "strategy", "updateStrategy", "rollingUpdate", "maxSurge",
    "maxUnavailable", "revisionHistoryLimit", "progressDeadlineSeconds", "containers",
    "initContainers", "image", "imagePullPolicy", "command", "args", "env", "envFrom", "valueFrom",
    "secretKeyRef", "configMapKeyRef", "fieldRef", "fieldPath", "ports", "port", "containerPort",
    "targetPort", "protocol", "resources", "requests", "limits", "cpu", "memory", "livenessProbe",
    "readinessProbe", "startupProbe", "httpGet", "path", "scheme", "initialDelaySeconds",
    "timeoutSeconds", "periodSeconds", "successThreshold", "failureThreshold",
    "terminationMessagePath", "terminationMessagePolicy", "securityContext",
    "allowPrivilegeEscalation", "capabilities", "readOnlyRootFilesystem", "runAsNonRoot",
    "runAsUser", "volumeMounts", "mountPath", "readOnly", "volumes", "configMap", "secret",
    "secretName", "projected", "sources", "serviceAccountToken", "expirationSeconds", "downwardAPI",
    "items", "defaultMode", "restartPolicy", "terminationGracePeriodSeconds", "dnsPolicy",
    "serviceAccount", "serviceAccountName", "schedulerName", "nodeName", "nodeSelector",
    "tolerations", "effect", "tolerationSeconds", "priority", "priorityClassName",
    "preemptionPolicy", "enableServiceLinks", "hostIP", "hostIPs", "podIP", "podIPs", "ip",
    "startTime", "qosClass", "containerStatuses", "initContainerStatuses", "containerID", "imageID",
    "state", "lastState", "running", "terminated", "waiting", "startedAt", "finishedAt", "exitCode",
    "ready", "started", "restartCount", "allocatedResources", "recursiveReadOnly",
};
/* clang-format on */
_Static_assert(KSETTLE__COUNT(common_keys) <= UINT8_MAX, "a code is one byte");

/* By the hash of a key. It is filled once, and only read after that. */
static struct code_slot {
    uint8_t code;
    uint8_t key_size;
} code_slots[CODE_SLOTS];

/*
 * The slot that has this key's code, or else a free one, which says SPELT_OUT. Three bytes tell the
 * common keys apart well enough. Even an empty key has a quote or a NUL to read.
 */
static struct code_slot *find_code(ksettle__span key)
{
    const uint8_t *bytes = (const uint8_t *)key.data;
    const uint32_t mix = bytes[0] * 31U + bytes[key.size / 2] * 7U + bytes[key.size * 3 / 4] * 257U;
    for (size_t i = mix + key.size * 131;; i++) {
        struct code_slot *slot = &code_slots[i % CODE_SLOTS];
        if (slot->code == SPELT_OUT ||
            (slot->key_size == key.size && ksettle__span_starts(key, common_keys[slot->code - 1])))
            return slot;
    }
}

static void fill_code_slots(void)
{
    for (size_t i = 0; i < KSETTLE__COUNT(common_keys); i++) {
        const ksettle__span key = {common_keys[i], strlen(common_keys[i])};
        *find_code(key) = (struct code_slot){(uint8_t)(i + 1), (uint8_t)key.size};
    }
}

typedef enum level {
    AT_ROOT,
    AT_ROOT_OF_ALL, /* of an object that keeps its managedFields */
    IN_METADATA,
    ELSEWHERE
} level;

static void pack_value(ksettle__json *json, ksettle__buffer *out, level where);

/* `raw` is the string, key or number that was read last. */
static void pack_text(const ksettle__json *json, ksettle__buffer *out, char tag, ksettle__span raw,
                      const char *nul)
{
    if (!ksettle__buffer_reserve(out, raw.size + 2))
        return;
    out->data[out->size] = tag;
    char *end = ksettle__json_copy(json, out->data + out->size + 1, raw, nul);
    end[0] = end[1] = '\0';
    out->size = (size_t)(end + 1 - out->data);
}

static void pack_key(const ksettle__json *json, ksettle__buffer *out, ksettle__span key)
{
    const uint8_t code = find_code(key)->code;
    if (code == SPELT_OUT)
        pack_text(json, out, SPELT_OUT, key, "\xEF\xBF\xBD");
    else
        ksettle__buffer_putc(out, (char)code);
}

static ksettle__json start_packing(const ksettle__document *document)
{
    static uv_once_t once = UV_ONCE_INIT;
    uv_once(&once, fill_code_slots);
    return ksettle__json_open(document);
}

static size_t open_container(ksettle__buffer *out, char tag)
{
    if (ksettle__buffer_reserve(out, CONTAINER_HEAD)) {
        out->data[out->size] = tag;
        out->size += CONTAINER_HEAD;
        out->data[out->size] = '\0';
    }
    return out->size;
}

static void close_container(ksettle__buffer *out, size_t contents)
{
    const uint32_t size = (uint32_t)(out->size - contents);
    if (!out->failed)
        memcpy(out->data + contents - sizeof size, &size, sizeof size);
}

static bool is_left_out(ksettle__span key, level where)
{
    if (where == AT_ROOT || where == AT_ROOT_OF_ALL)
        return ksettle__json_means(key, "apiVersion") || ksettle__json_means(key, "kind");
    return where == IN_METADATA && ksettle__json_means(key, "managedFields");
}

static void pack_members(ksettle__json *json, ksettle__buffer *out, level where)
{
    for (bool more = ksettle__json_enter(json); more; more = ksettle__json_next(json, '}')) {
        const ksettle__span key = ksettle__json_key(json);
        if (is_left_out(key, where)) {
            ksettle__json_skip(json);
            continue;
        }
        const bool is_metadata = where == AT_ROOT && ksettle__json_means(key, "metadata");
        pack_key(json, out, key);
        pack_value(json, out, is_metadata ? IN_METADATA : ELSEWHERE);
    }
}

static void pack_value(ksettle__json *json, ksettle__buffer *out, level where)
{
    const char first = ksettle__json_peek(json);
    if (first == '{' || first == '[') {
        const size_t contents = open_container(out, first);
        if (first == '{') {
            pack_members(json, out, where);
        } else {
            for (bool more = ksettle__json_enter(json); more; more = ksettle__json_next(json, ']'))
                pack_value(json, out, ELSEWHERE);
        }
        close_container(out, contents);
    } else if (first == '"') {
        pack_text(json, out, '"', ksettle__json_string(json), NUL_STAND_IN);
    } else if (first == 't' || first == 'f' || first == 'n') {
        ksettle__json_scalar(json);
        ksettle__buffer_putc(out, first);
    } else {
        pack_text(json, out, '#', ksettle__json_scalar(json), "");
    }
}

/* The key is a common one. */
static void pack_string_member(ksettle__buffer *out, const char *key, const char *value)
{
    ksettle__buffer_putc(out, (char)find_code((ksettle__span){key, strlen(key)})->code);
    ksettle__buffer_putc(out, '"');
    ksettle__buffer_append(out, value, strlen(value) + 1);
}

int ksettle__pack(const ksettle__document *document, const char *api_version, const char *kind,
                  bool keeps_managed_fields, ksettle__buffer *out, ksettle_error **error)
{
    ksettle__json json = start_packing(document);
    ksettle__buffer_clear(out);
    const size_t contents = open_container(out, '{');
    pack_string_member(out, "apiVersion", api_version);
    pack_string_member(out, "kind", kind);
    pack_members(&json, out, keeps_managed_fields ? AT_ROOT_OF_ALL : AT_ROOT);
    close_container(out, contents);
    if (out->failed)
        return KSETTLE__NOMEM(error);
    if (json.malformed)
        return KSETTLE__FAIL(error, KSETTLE_EPROTO,
                             "invalid JSON: a key, value or comma is out of place");
    return 0;
}

static const char *past_text(const char *text)
{
    return text + strlen(text) + 1;
}

static const char *past_value(const char *value)
{
    if (*value == '"' || *value == '#')
        return past_text(value);
    if (*value != '{' && *value != '[')
        return value + 1;
    uint32_t size;
    memcpy(&size, value + 1, sizeof size);
    return value + CONTAINER_HEAD + size;
}

ksettle__packed_walk ksettle__packed_children(const char *value)
{
    if (!value || (*value != '{' && *value != '['))
        return (ksettle__packed_walk){0};
    return (ksettle__packed_walk){
        .next = value + CONTAINER_HEAD, .end = past_value(value), .has_keys = *value == '{'};
}

bool ksettle__packed_next(ksettle__packed_walk *walk)
{
    if (walk->next == walk->end)
        return false;
    walk->value = walk->next;
    if (walk->has_keys && *walk->next == SPELT_OUT) {
        walk->key = walk->next + 1;
        walk->value = past_text(walk->key);
    } else if (walk->has_keys) {
        walk->key = common_keys[(uint8_t)*walk->next - 1];
        walk->value = walk->next + 1;
    }
    walk->next = past_value(walk->value);
    return true;
}

const char *ksettle__packed_member(const char *map, const char *key)
{
    const char *last = NULL;
    KSETTLE__PACKED_EACH (member, map)
        if (member.key && *member.key == *key && strcmp(member.key, key) == 0)
            last = member.value;
    return last;
}

/* Paths */

typedef enum step_form {
    STEP_MALFORMED,
    STEP_NAME,  /* .key, or an index as .0 */
    STEP_KEY,   /* ['key'] */
    STEP_INDEX, /* [0] */
    STEP_ANY,   /* [*] */
} step_form;

typedef struct field_step {
    step_form form;
    ksettle__span text; /* with its backslashes */
} field_step;

/* Up to the first of `ends` that no backslash protects. */
static ksettle__span text_until(const char *text, const char *ends)
{
    size_t size = 0;
    while (text[size] && !strchr(ends, text[size]))
        size += 1U + (text[size] == '\\' && text[size + 1]);
    return (ksettle__span){text, size};
}

/* Moves past one step, or to the end of a path that is malformed. */
static field_step take_step(const char **path)
{
    const char *at = *path;
    at += at[0] == '$' && at[1] == '.';
    at += at[0] == '.';
    field_step step;
    char closer[3] = "]";
    if (at[0] != '[') {
        step = (field_step){STEP_NAME, text_until(at, ".[]{}*")};
        closer[0] = '\0';
    } else if (at[1] == '\'' || at[1] == '"') {
        step = (field_step){STEP_KEY, text_until(at + 2, (char[]){at[1], '\0'})};
        closer[0] = at[1];
        closer[1] = ']';
    } else if (at[1] == '*') {
        step = (field_step){STEP_ANY, {at + 1, 1}};
    } else {
        step = (field_step){STEP_INDEX, {at + 1, strspn(at + 1, "0123456789")}};
    }
    at = step.text.data + step.text.size;
    if (step.text.size > 0 && ksettle__text_starts_with(at, closer) &&
        strchr(".[", at[strlen(closer)])) {
        *path = at + strlen(closer);
        return step;
    }
    *path = "";
    return (field_step){STEP_MALFORMED, {"", 0}};
}

static char take_character(ksettle__span *text)
{
    if (text->size > 1 && *text->data == '\\')
        ksettle__span_advance(text, 1);
    ksettle__span_advance(text, 1);
    return text->data[-1];
}

/* What is left of `key` after the step's text, or NULL if it does not start so. */
static const char *after_step(field_step step, const char *key)
{
    while (step.text.size > 0)
        if (take_character(&step.text) != *key++)
            return NULL;
    return key;
}

static bool step_names(field_step step, const char *key)
{
    const char *rest = after_step(step, key);
    return step.form == STEP_ANY || (rest && !*rest);
}

/* `rest` is the path after this step, which may be the rest of a key that has dots. */
static const char *find_member(const char *object, field_step step, const char *rest,
                               const char **mistake)
{
    const char *last = NULL;
    KSETTLE__PACKED_EACH (member, object) {
        const char *tail = after_step(step, member.key);
        if (tail && !*tail)
            last = member.value;
        else if (tail && *tail == '.' && strcmp(tail, rest) == 0)
            *mistake = "write a key that has dots as ['a.b']";
    }
    return last;
}

static const char *find_item(const char *array, int64_t index)
{
    KSETTLE__PACKED_EACH (item, array)
        if (index-- == 0)
            return item.value;
    return NULL;
}

const char *ksettle__packed_follow(const char *value, const char *path, const char **mistake)
{
    *mistake = NULL;
    do {
        const field_step step = take_step(&path);
        int64_t index;
        if (step.form == STEP_MALFORMED || step.form == STEP_ANY)
            *mistake = "a path is keys and indexes, as in spec.ports[0].name or data['tls.crt']";
        else if (!value || *value == 'n')
            value = NULL;
        else if (*value == '{' && step.form != STEP_INDEX)
            value = find_member(value, step, path, mistake);
        else if (*value == '[' && step.form != STEP_KEY && ksettle__json_integer(step.text, &index))
            value = find_item(value, index);
        else
            *mistake = "a value on the way is not the map or the list that the path takes it for";
        if (*mistake)
            return NULL;
    } while (*path);
    return value;
}

const char *ksettle__packed_find(const char *value, const char *path)
{
    const char *mistake;
    return ksettle__packed_follow(value, path, &mistake);
}

int ksettle__paths_check(const char *const *paths, ksettle_error **error)
{
    if (ksettle__list_count(paths) > KSETTLE__MAX_KEPT_PATHS)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "a cache keeps at most %d paths",
                             KSETTLE__MAX_KEPT_PATHS);
    for (; paths && *paths; paths++) {
        const char *rest = *paths;
        do {
            if (take_step(&rest).form == STEP_MALFORMED)
                return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                                     "\"%s\" is not a path, such as spec.containers[*].name",
                                     *paths);
        } while (*rest);
    }
    return 0;
}

static bool leads_to(const char *kept, const char *path)
{
    while (*kept) {
        field_step a = take_step(&kept);
        field_step b = take_step(&path);
        if (a.form == STEP_ANY && b.form != STEP_MALFORMED)
            continue;
        while (a.text.size > 0 && b.text.size > 0)
            if (take_character(&a.text) != take_character(&b.text))
                return false;
        if (a.text.size != b.text.size)
            return false;
    }
    return true;
}

bool ksettle__paths_cover(const char *const *paths, const char *path)
{
    for (; *paths; paths++)
        if (leads_to(*paths, path))
            return true;
    return false;
}

/*
 * Copies to `out`, which is not after `value`, what the paths lead to. Returns the end of the copy.
 * An item that is left out becomes null, so that the others keep their indexes.
 */
static char *prune(char *out, const char *value, const char *const *paths, size_t count)
{
    const char tag = *value;
    const char *const end = past_value(value);
    bool keeps_all = tag != '{' && tag != '[';
    for (size_t i = 0; i < count; i++)
        keeps_all = keeps_all || !*paths[i];
    if (keeps_all)
        return (char *)memmove(out, value, (size_t)(end - value)) + (end - value);

    char *const head = out;
    out += CONTAINER_HEAD;
    ksettle__packed_walk child = ksettle__packed_children(value);
    const char *start = child.next;
    for (size_t index = 0; ksettle__packed_next(&child); index++, start = child.next) {
        char number[24];
        const char *key = child.key;
        if (!child.has_keys) {
            ksettle__text_format(number, sizeof number, "%zu", index);
            key = number;
        }
        const char *inner[KSETTLE__MAX_KEPT_PATHS];
        size_t inner_count = 0;
        for (size_t i = 0; i < count; i++) {
            const char *rest = paths[i];
            if (step_names(take_step(&rest), key))
                inner[inner_count++] = rest;
        }
        if (inner_count > 0) {
            const size_t key_size = (size_t)(child.value - start);
            out = prune((char *)memmove(out, start, key_size) + key_size, child.value, inner,
                        inner_count);
        } else if (!child.has_keys) {
            *out++ = 'n';
        }
    }
    const uint32_t size = (uint32_t)(out - head - CONTAINER_HEAD);
    *head = tag;
    memcpy(head + 1, &size, sizeof size);
    return out;
}

void ksettle__packed_prune(ksettle__buffer *packed, const char *const *paths)
{
    const char *end = prune(packed->data, packed->data, paths, ksettle__list_count(paths));
    packed->size = (size_t)(end - packed->data);
}

/* Values */

static bool read_integer(const char *text, int64_t *number)
{
    return ksettle__json_integer((ksettle__span){text, strlen(text)}, number);
}

int64_t ksettle__packed_int(const char *value, int64_t fallback)
{
    int64_t number;
    if (value && *value == '#' && read_integer(value + 1, &number))
        return number;
    return fallback;
}

bool ksettle__packed_bool(const char *value, bool fallback)
{
    if (value && (*value == 't' || *value == 'f'))
        return *value == 't';
    return fallback;
}

const char *ksettle__packed_string(const char *value, const char *fallback)
{
    if (value && *value == '"' && !strchr(value, *NUL_STAND_IN))
        return value + 1;
    return fallback;
}

static json_t *string_to_json(const char *text)
{
    if (!strchr(text, *NUL_STAND_IN))
        return json_string_nocheck(text);
    char *copy = strdup(text);
    if (!copy)
        return NULL;
    for (char *nul = copy; (nul = strchr(nul, *NUL_STAND_IN)); nul++)
        *nul = '\0';
    json_t *string = json_stringn_nocheck(copy, strlen(text));
    free(copy);
    return string;
}

/* One that no double can hold becomes null. */
static json_t *number_to_json(const char *text)
{
    int64_t integer;
    if (read_integer(text, &integer))
        return json_integer(integer);
    double real;
    if (!ksettle__text_to_real(text, &real))
        return NULL;
    if (!isfinite(real))
        return json_null();
    return json_real(real);
}

static json_t *object_to_json(const char *object)
{
    json_t *json = json_object();
    bool ok = json;
    KSETTLE__PACKED_EACH (member, object)
        ok = ok && ksettle__json_put(json, member.key, ksettle__packed_to_json(member.value));
    return ksettle__json_finish(json, ok);
}

static json_t *array_to_json(const char *array)
{
    json_t *json = json_array();
    bool ok = json;
    KSETTLE__PACKED_EACH (item, array)
        ok = ok && ksettle__json_append(json, ksettle__packed_to_json(item.value));
    return ksettle__json_finish(json, ok);
}

json_t *ksettle__packed_to_json(const char *value)
{
    switch (*value) {
    case '{':
        return object_to_json(value);
    case '[':
        return array_to_json(value);
    case '"':
        return string_to_json(value + 1);
    case '#':
        return number_to_json(value + 1);
    case 'n':
        return json_null();
    default:
        return json_boolean(*value == 't');
    }
}

json_t *ksettle__json_load(const char *data, size_t size)
{
    ksettle__span text = {data, size};
    if (!ksettle__span_skip_space(&text) || (*text.data != '{' && *text.data != '['))
        return NULL;
    ksettle__scan scan;
    ksettle__scan_start(&scan);
    scan.limit = LARGEST_LOAD;
    ksettle__scan_feed(&scan, text.data, text.size);
    if (scan.state != KSETTLE__SCAN_DONE || !ksettle__scan_is_utf8(&scan, text.data))
        return NULL;

    const ksettle__document document = {text, &scan, text.data};
    ksettle__json json = start_packing(&document);
    ksettle__buffer packed = {0};
    pack_value(&json, &packed, ELSEWHERE);
    ksettle__json_peek(&json);
    json_t *loaded = NULL;
    if (!packed.failed && !json.malformed && json.at == json.end)
        loaded = ksettle__packed_to_json(packed.data);
    ksettle__buffer_free(&packed);
    return loaded;
}
