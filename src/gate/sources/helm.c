#include "gate/sources/helm.h"

#include "base/buffer.h"
#include "base/error.h"
#include "base/text.h"
#include "object/base64.h"
#include "object/object.h"

#include <isa-l/igzip_lib.h>
#include <ksettle/object.h>
#include <stdlib.h>
#include <string.h>

/* The release is parsed as a member of an object, whose packed form costs no more than its text. */
#define ENVELOPE "{\"apiVersion\":\"helm.sh/v1\",\"kind\":\"Release\",\"release\":"

#define DAMAGED(error, ...) KSETTLE__FAIL(error, KSETTLE_EPROTO, "it is damaged: " __VA_ARGS__)

enum {
    MAX_BYTES = KSETTLE__HELM_MAX_MIB * 1024 * 1024,
};

uint32_t ksettle__helm_revision(const ksettle_object *record)
{
    const char *label = ksettle_object_label(record, "version");
    if (!label || strlen(label) > 9 || label[strspn(label, "0123456789")])
        return 0;
    return (uint32_t)strtoul(label, NULL, 10);
}

static int gunzip(const ksettle__buffer *packed, ksettle__buffer *out, ksettle_error **error)
{
    struct inflate_state *state = malloc(sizeof *state);
    if (!state)
        return KSETTLE__NOMEM(error);
    isal_inflate_init(state);
    state->crc_flag = ISAL_GZIP;
    state->next_in = (uint8_t *)packed->data;
    state->avail_in = (uint32_t)packed->size;
    bool is_damaged;
    do {
        uint8_t chunk[16 * 1024];
        state->next_out = chunk;
        state->avail_out = sizeof chunk;
        is_damaged = isal_inflate(state) != ISAL_DECOMP_OK;
        ksettle__buffer_append(out, chunk, sizeof chunk - state->avail_out);
    } while (!is_damaged && state->avail_out == 0 && state->total_out <= MAX_BYTES);
    is_damaged |= state->block_state != ISAL_BLOCK_FINISH;
    const bool oversized = state->total_out > MAX_BYTES;
    free(state);
    if (out->failed)
        return KSETTLE__NOMEM(error);
    if (oversized)
        return KSETTLE__FAIL(error, KSETTLE_ELIMIT, "it holds more than %d MiB",
                             KSETTLE__HELM_MAX_MIB);
    if (is_damaged)
        return DAMAGED(error, "data.release is not whole gzip data");
    return 0;
}

/* Helm writes base64 of gzipped JSON, and the API encodes a Secret's data once more. */
static int unpack(const char *text, bool is_secret, ksettle__buffer *json, ksettle_error **error)
{
    ksettle__buffer bytes = {0};
    int rc;
    if (!*text)
        rc = DAMAGED(error, "it has no data.release");
    else if (!ksettle__decode_base64(text, &bytes))
        rc = bytes.failed ? KSETTLE__NOMEM(error) : DAMAGED(error, "data.release is not base64");
    else if (is_secret)
        rc = unpack(ksettle__buffer_text(&bytes), false, json, error);
    else
        rc = gunzip(&bytes, json, error);
    ksettle__buffer_free(&bytes);
    return rc;
}

static int parse(const json_t *record, bool is_secret, const ksettle_object **parsed,
                 ksettle_error **error)
{
    ksettle__buffer json = {0};
    ksettle__buffer_puts(&json, ENVELOPE);
    int rc = unpack(ksettle__json_text_at(record, "data.release"), is_secret, &json, error);
    /* The parser's own error is dropped, as it may quote the values. */
    if (!rc && (!ksettle__buffer_putc(&json, '}') ||
                ksettle_object_parse(json.data, json.size, parsed, NULL) == KSETTLE_ENOMEM))
        rc = KSETTLE__NOMEM(error);
    else if (!rc && (!*parsed || !ksettle_object_string(*parsed, "release.name", NULL)))
        rc = DAMAGED(error, "data.release does not hold a release");
    ksettle__buffer_free(&json);
    return rc;
}

static int add_object(json_t *object, void *arg, ksettle_error **error)
{
    ksettle__helm_release *release = arg;
    (void)error;
    if (json_array_size(release->objects) >= KSETTLE__SOURCE_MAX_OBJECTS)
        return KSETTLE_ELIMIT;
    if (json_object_get(ksettle__json_at(object, "metadata.labels"), "helm.toolkit.fluxcd.io/name"))
        release->is_from_flux = true;
    if (ksettle__json_text_is(object, "kind", "Secret")) {
        json_object_del(object, "data");
        json_object_del(object, "stringData");
    }
    return json_array_append(release->objects, object) ? KSETTLE_ENOMEM : 0;
}

static int list_objects(const char *manifest, ksettle__helm_release *release, ksettle_error **error)
{
    const int rc = ksettle__manifest_each_installed(manifest, add_object, release);
    if (rc == KSETTLE_ENOMEM)
        return KSETTLE__NOMEM(error);
    if (rc && json_array_size(release->objects) >= KSETTLE__SOURCE_MAX_OBJECTS)
        return KSETTLE__FAIL(error, KSETTLE_ELIMIT, "it lists more than %d objects",
                             KSETTLE__SOURCE_MAX_OBJECTS);
    return rc ? DAMAGED(error, "its manifest is not a list of named objects") : 0;
}

/* A hook that failed has the log that says why. */
static int list_failed_hooks(const ksettle_object *parsed, ksettle__helm_release *release,
                             ksettle_error **error)
{
    if (strcmp(ksettle_object_string(parsed, "release.info.status", ""), "failed") != 0)
        return 0;
    json_t *hooks = ksettle_object_json_at(parsed, "release.hooks");
    if (!hooks && ksettle_object_has(parsed, "release.hooks"))
        return KSETTLE__NOMEM(error);
    int rc = 0;
    for (size_t i = 0; !rc && i < json_array_size(hooks); i++) {
        const json_t *hook = json_array_get(hooks, i);
        if (ksettle__json_text_is(hook, "last_run.phase", "Failed"))
            rc = list_objects(ksettle__json_text_at(hook, "manifest"), release, error);
    }
    json_decref(hooks);
    return rc;
}

int ksettle__helm_read(const json_t *record, bool is_secret, ksettle__helm_release *release,
                       ksettle_error **error)
{
    *release = (ksettle__helm_release){.objects = json_array()};
    if (!release->objects)
        return KSETTLE__NOMEM(error);

    const char *record_ns = ksettle__json_text_at(record, "metadata.namespace");
    const ksettle_object *parsed = NULL;
    int rc = parse(record, is_secret, &parsed, error);
    if (!rc) {
        ksettle__text_format(release->ns, sizeof release->ns, "%s",
                             ksettle_object_string(parsed, "release.namespace", record_ns));
        release->is_rollback = ksettle__text_starts_with(
            ksettle_object_string(parsed, "release.info.description", ""), "Rollback to");
        rc = list_objects(ksettle_object_string(parsed, "release.manifest", ""), release, error);
    }
    if (!rc)
        rc = list_failed_hooks(parsed, release, error);
    ksettle_object_unref(parsed);
    if (!rc)
        return 0;

    json_decref(release->objects);
    release->objects = NULL;
    ksettle__error_prefix(error, "Helm's record %s/%s -n %s", is_secret ? "secret" : "configmap",
                          ksettle__json_text_at(record, "metadata.name"), record_ns);
    return rc;
}
