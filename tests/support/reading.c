#include "support/reading.h"

#include "base/macros.h"
#include "base/text.h"
#include "object/object.h"

#include <inttypes.h>
#include <ksettle/object.h>
#include <stdlib.h>
#include <string.h>

static bool on_object(ksettle__event_type type, const ksettle_object *object, void *arg)
{
    reading *run = arg;
    if (run->objects.count + 1 < sizeof run->events)
        run->events[run->objects.count] = "PDB"[type];
    if (ksettle__vector_push(&run->objects, (void *)object))
        return true;
    ksettle_object_unref(object);
    return false;
}

static int feed(ksettle__reader *reader, size_t chunk_size, const char *data, size_t size,
                ksettle_error **error)
{
    int rc = 0;
    for (size_t done = 0; !rc && done < size; done += chunk_size) {
        const size_t count = KSETTLE__MIN(chunk_size, size - done);
        char *chunk = malloc(count);
        if (!chunk)
            return KSETTLE_ENOMEM;
        memcpy(chunk, data + done, count);
        rc = ksettle__reader_feed(reader, chunk, count, done + count == size, error);
        free(chunk);
    }
    return rc ? rc : ksettle__reader_finish(reader, error);
}

void reading_run(reading *run, const char *data, size_t size)
{
    const ksettle__reader_opts opts = {
        .decoder = ksettle__decoder_new(run->api_version ? run->api_version : "apps/v1",
                                        run->kind ? run->kind : "Deployment", run->detail),
        .shape = run->shape,
        .protobuf = run->protobuf,
        .on_object = on_object,
        .arg = run,
    };
    ksettle__reader *reader = opts.decoder ? ksettle__reader_new(&opts) : NULL;
    ksettle_error *error = NULL;
    run->rc = reader ? feed(reader, run->chunk_size ? run->chunk_size : size, data, size, &error)
                     : KSETTLE_ENOMEM;
    if (error)
        ksettle__text_format(run->message, sizeof run->message, "%s", ksettle_error_message(error));
    if (!run->rc) {
        ksettle__text_format(run->version, sizeof run->version, "%s",
                             ksettle__reader_list_version(reader));
        ksettle__text_format(run->continue_token, sizeof run->continue_token, "%s",
                             ksettle__reader_continue_token(reader));
    }
    ksettle_error_free(error);
    ksettle__reader_free(reader);
    ksettle__decoder_release(opts.decoder);
}

void reading_free(reading *run)
{
    for (size_t i = 0; i < run->objects.count; i++)
        ksettle_object_unref(run->objects.items[i]);
    ksettle__vector_free(&run->objects);
}

static void describe_metadata(ksettle__buffer *out, const ksettle_object *object)
{
    const char *text;
    const ksettle_owner *owner;
    ksettle__buffer_printf(
        out, "%s %s %s/%s uid=%s version=%s generation=%" PRId64 " %" PRId64 "..%" PRId64 "\n",
        ksettle_object_api_version(object), ksettle_object_kind(object),
        ksettle_object_namespace(object), ksettle_object_name(object), ksettle_object_uid(object),
        ksettle_object_resource_version(object), ksettle_object_generation(object),
        ksettle_object_creation_time(object), ksettle_object_deletion_time(object));
    for (size_t i = 0; (text = ksettle__object_label_at(object, i)); i++)
        ksettle__buffer_printf(out, "label %s=%s\n", text, ksettle_object_label(object, text));
    for (size_t i = 0; (text = ksettle__object_annotation_at(object, i)); i++)
        ksettle__buffer_printf(out, "annotation %s=%s\n", text,
                               ksettle_object_annotation(object, text));
    for (size_t i = 0; (text = ksettle__object_finalizer_at(object, i)); i++)
        ksettle__buffer_printf(out, "finalizer %s\n", text);
    for (size_t i = 0; (owner = ksettle_object_owner_at(object, i)); i++)
        ksettle__buffer_printf(out, "owner %s %s %s %s %u %u\n", owner->api_version, owner->kind,
                               owner->name, owner->uid, owner->controller,
                               owner->block_owner_deletion);
}

static void describe_verdict(ksettle__buffer *out, const ksettle_verdict *verdict)
{
    ksettle__buffer_printf(out, "%s %s: %s [%s]\n", ksettle_state_name(verdict->state),
                           verdict->reason, verdict->message, verdict->warning);
}

void describe_object(ksettle__buffer *out, const ksettle_object *object)
{
    describe_metadata(out, object);
    const ksettle_counts *counts = ksettle_object_counts(object);
    if (ksettle_object_has_counts(object))
        ksettle__buffer_printf(out, "counts %d %d %d %d %d\n", counts->desired, counts->current,
                               counts->updated, counts->ready, counts->available);
    json_t *status = ksettle__object_status_json(object);
    char *text = json_dumps(status, JSON_COMPACT | JSON_SORT_KEYS);
    if (!text)
        abort(); /* jansson refuses text that is not UTF-8 */
    ksettle__buffer_printf(out, "status %s\n", text);
    free(text);
    json_decref(status);
    ksettle_verdict verdict;
    ksettle_judge(object, &verdict);
    describe_verdict(out, &verdict);
    ksettle_judge_updated(object, &verdict);
    describe_verdict(out, &verdict);
}

char *describe_reading(const reading *run)
{
    ksettle__buffer out = {0};
    ksettle__buffer_printf(&out, "%d %s version=%s continue=%s events=%s\n", run->rc, run->message,
                           run->version, run->continue_token, run->events);
    for (size_t i = 0; i < run->objects.count; i++)
        describe_object(&out, run->objects.items[i]);
    return ksettle__buffer_take(&out);
}

const char *requoted(const char *text)
{
    static char copy[16 * 1024];
    ksettle__text_format(copy, sizeof copy, "%s", text);
    for (char *quote = copy; (quote = strchr(quote, '\'')); quote++)
        *quote = '"';
    return copy;
}
