#include "gate/sources/helm.h"

#include "base/buffer.h"
#include "base/error.h"
#include "base/macros.h"
#include "base/text.h"
#include "object/object.h"

#include <ksettle/object.h>
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

#define ZLIB_CONST
#include <zlib.h>

/* The release is parsed as a member of an object, whose packed form costs no more than its text. */
#define ENVELOPE "{\"apiVersion\":\"helm.sh/v1\",\"kind\":\"Release\",\"release\":"

#define DAMAGED(error, ...) KSETTLE__FAIL(error, KSETTLE_EPROTO, "it is damaged: " __VA_ARGS__)

enum {
    MAX_BYTES = KSETTLE__HELM_MAX_MIB * 1024 * 1024,
    GZIP_WINDOW_BITS = 16 + MAX_WBITS,
};

static const char *const status_names[] = {
    [KSETTLE__HELM_UNKNOWN] = "unknown",
    [KSETTLE__HELM_PENDING_INSTALL] = "pending-install",
    [KSETTLE__HELM_PENDING_UPGRADE] = "pending-upgrade",
    [KSETTLE__HELM_PENDING_ROLLBACK] = "pending-rollback",
    [KSETTLE__HELM_DEPLOYED] = "deployed",
    [KSETTLE__HELM_FAILED] = "failed",
    [KSETTLE__HELM_SUPERSEDED] = "superseded",
    [KSETTLE__HELM_UNINSTALLING] = "uninstalling",
    [KSETTLE__HELM_UNINSTALLED] = "uninstalled",
};

const char *ksettle__helm_status_name(ksettle__helm_status status)
{
    return status_names[status];
}

uint32_t ksettle__helm_revision(const ksettle_object *record)
{
    const char *label = ksettle_object_label(record, "version");
    if (!label || strlen(label) > 9 || label[strspn(label, "0123456789")])
        return 0;
    return (uint32_t)strtoul(label, NULL, 10);
}

ksettle__helm_status ksettle__helm_status_of(const ksettle_object *record)
{
    const char *label = ksettle_object_label(record, "status");
    for (size_t i = 0; i < KSETTLE__COUNT(status_names); i++) {
        if (ksettle__text_equal(label, status_names[i]))
            return (ksettle__helm_status)i;
    }
    return KSETTLE__HELM_UNKNOWN;
}

static int too_large(ksettle_error **error)
{
    return KSETTLE__FAIL(error, KSETTLE_ELIMIT, "it holds more than %d MiB", KSETTLE__HELM_MAX_MIB);
}

/* Replaces the contents of `bytes` with what they encode. */
static int decode_base64(ksettle__buffer *bytes, ksettle_error **error)
{
    ksettle__buffer decoded = {0};
    if (!ksettle__buffer_reserve(&decoded, bytes->size + 3))
        return KSETTLE__NOMEM(error);
    const int size = EVP_DecodeBlock((unsigned char *)decoded.data,
                                     (const unsigned char *)bytes->data, (int)bytes->size);
    if (size < 3) {
        ksettle__buffer_free(&decoded);
        return DAMAGED(error, "data.release is not base64");
    }
    /* OpenSSL counts the padding as bytes. */
    const char *end = bytes->data + bytes->size;
    decoded.size = (size_t)size - (end[-1] == '=') - (end[-2] == '=');
    decoded.data[decoded.size] = '\0';
    ksettle__buffer_free(bytes);
    *bytes = decoded;
    return 0;
}

static int gunzip(const ksettle__buffer *packed, ksettle__buffer *out, ksettle_error **error)
{
    z_stream stream = {.next_in = (const Bytef *)packed->data, .avail_in = (uInt)packed->size};
    int status = inflateInit2(&stream, GZIP_WINDOW_BITS);
    while (status == Z_OK && stream.total_out <= MAX_BYTES && !out->failed) {
        Bytef chunk[16 * 1024];
        stream.next_out = chunk;
        stream.avail_out = sizeof chunk;
        status = inflate(&stream, Z_NO_FLUSH);
        ksettle__buffer_append(out, chunk, sizeof chunk - stream.avail_out);
    }
    const bool oversized = stream.total_out > MAX_BYTES;
    inflateEnd(&stream);
    if (out->failed || status == Z_MEM_ERROR)
        return KSETTLE__NOMEM(error);
    if (oversized)
        return too_large(error);
    if (status != Z_STREAM_END)
        return DAMAGED(error, "data.release is not whole gzip data");
    return 0;
}

/* Helm writes base64 of gzipped JSON, and the API encodes a Secret's data once more. */
static int unpack(const json_t *record, bool is_secret, ksettle__buffer *json,
                  ksettle_error **error)
{
    const char *encoded = ksettle__json_text_at(record, "data.release");
    if (!*encoded)
        return DAMAGED(error, "it has no data.release");
    if (strlen(encoded) > MAX_BYTES)
        return too_large(error);

    ksettle__buffer bytes = {0};
    int rc = ksettle__buffer_puts(&bytes, encoded) ? 0 : KSETTLE__NOMEM(error);
    if (!rc && is_secret)
        rc = decode_base64(&bytes, error);
    if (!rc)
        rc = decode_base64(&bytes, error);
    ksettle__buffer_puts(json, ENVELOPE);
    if (!rc)
        rc = gunzip(&bytes, json, error);
    if (!rc && !ksettle__buffer_putc(json, '}'))
        rc = KSETTLE__NOMEM(error);
    ksettle__buffer_free(&bytes);
    return rc;
}

static int parse(const json_t *record, bool is_secret, const ksettle_object **parsed,
                 ksettle_error **error)
{
    ksettle__buffer json = {0};
    int rc = unpack(record, is_secret, &json, error);
    if (rc) {
        ksettle__buffer_free(&json);
        return rc;
    }
    /* The parser's own error is dropped, as it may quote the values. */
    rc = ksettle_object_parse(json.data, json.size, parsed, NULL);
    ksettle__buffer_free(&json);
    if (rc == KSETTLE_ENOMEM)
        return KSETTLE__NOMEM(error);
    if (rc || !ksettle_object_string(*parsed, "release.name", NULL))
        return DAMAGED(error, "data.release does not hold a release");
    return 0;
}

typedef struct listing {
    ksettle__helm_release *release;
    ksettle_error **error; /* apart from the parser's, which may quote the manifest */
    int rc;
} listing;

static int add_object(json_t *object, void *arg, ksettle_error **parser_error)
{
    (void)parser_error;
    listing *self = arg;
    json_t *names = self->release->objects;
    json_t *ignore = json_object_get(ksettle__json_at(object, "metadata.annotations"),
                                     KSETTLE__IGNORE_ANNOTATION);
    const ksettle__object_name name = {
        .version = ksettle__json_text_at(object, "apiVersion"),
        .kind = ksettle__json_text_at(object, "kind"),
        .ns = ksettle__json_text_at(object, "metadata.namespace"),
        .name = ksettle__json_text_at(object, "metadata.name"),
    };
    if (json_object_get(ksettle__json_at(object, "metadata.labels"), "helm.toolkit.fluxcd.io/name"))
        self->release->is_from_flux = true;
    self->rc = ksettle__names_add(names, &name, self->error);
    if (!self->rc && strcmp(name.kind, "Secret") != 0)
        return json_array_set(names, json_array_size(names) - 1, object);
    json_t *metadata =
        json_object_get(json_array_get(names, json_array_size(names) - 1), "metadata");
    if (!self->rc && ignore &&
        !ksettle__json_put(metadata, "annotations",
                           json_pack("{sO}", KSETTLE__IGNORE_ANNOTATION, ignore)))
        self->rc = KSETTLE__NOMEM(self->error);
    return self->rc;
}

static int list_objects(const char *manifest, ksettle__helm_release *release, ksettle_error **error)
{
    listing self = {.release = release, .error = error};
    const int rc = ksettle__manifest_each_installed(manifest, add_object, &self);
    if (!rc || self.rc)
        return self.rc;
    if (rc == KSETTLE_ENOMEM)
        return KSETTLE__NOMEM(error);
    return DAMAGED(error, "its manifest is not a list of named objects");
}

/* A hook that failed has the log that says why. */
static int list_failed_hooks(const ksettle_object *parsed, ksettle__helm_release *release,
                             ksettle_error **error)
{
    if (strcmp(ksettle_object_string(parsed, "release.info.status", ""), "failed") != 0)
        return 0;
    json_t *hooks = ksettle_object_json_at(parsed, "release.hooks");
    int rc = 0;
    for (size_t i = 0; !rc && i < json_array_size(hooks); i++) {
        const json_t *hook = json_array_get(hooks, i);
        if (ksettle__json_text_is(hook, "last_run.phase", "Failed"))
            rc = list_objects(ksettle__json_text_at(hook, "manifest"), release, error);
    }
    json_decref(hooks);
    return rc;
}

int ksettle__helm_read(const json_t *record, ksettle__helm_release *release, ksettle_error **error)
{
    *release = (ksettle__helm_release){.objects = json_array()};
    if (!release->objects)
        return KSETTLE__NOMEM(error);

    const bool is_secret = strcmp(ksettle__json_text_at(record, "kind"), "ConfigMap") != 0;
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
    ksettle__error_prefix(error, "cannot read Helm's record %s/%s -n %s",
                          is_secret ? "secret" : "configmap",
                          ksettle__json_text_at(record, "metadata.name"), record_ns);
    return rc;
}
