#include "gate/engine/helm.h"

#include "base/error.h"
#include "base/text.h"
#include "gate/engine/inventory.h"

#include <assert.h>
#include <string.h>

enum {
    LONGEST_NAME = 53
};

static const char *label_of(const ksettle__inventory *release, char out[KSETTLE__LABEL_SIZE])
{
    const char *context = release->context->name;
    ksettle__text_format(out, KSETTLE__LABEL_SIZE, "the Helm release %s/%s%s%s", release->helm_ns,
                         release->helm_name, *context ? " in context " : "", context);
    return out;
}

int ksettle__helm_add(ksettle__context *context, const char *name, ksettle_error **error)
{
    const ksettle__vector *releases = &context->engine->releases;
    if (!*name || strlen(name) > LONGEST_NAME ||
        name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-.")])
        return KSETTLE__FAIL(
            error, KSETTLE_EINVAL,
            "\"%s\" cannot be the name of a Helm release: it has up to %d lower-case "
            "letters, digits, dashes and dots",
            name, LONGEST_NAME);
    for (size_t i = 0; i < releases->count; i++) {
        const ksettle__inventory *known = releases->items[i];
        if (known->context == context && strcmp(known->helm_name, name) == 0)
            return 0;
    }
    ksettle__inventory *release = ksettle__inventory_new(context, NULL);
    if (!release)
        return KSETTLE__NOMEM(error);
    char label[KSETTLE__LABEL_SIZE];
    ksettle__text_format(release->helm_name, sizeof release->helm_name, "%s", name);
    ksettle__text_format(release->helm_ns, sizeof release->helm_ns, "%s", context->ns);
    ksettle__inventory_set(release, KSETTLE__INVENTORY_AWAITED, "%s has not been looked for",
                           label_of(release, label));
    ksettle__engine_reread(release);
    return 0;
}

/* Where the release to wait for is named, as by an image, the objects that have it are pinned. */
static bool pins_revision(const ksettle__gate_settings *settings)
{
    return settings->mode == KSETTLE_GATE_WAIT && !settings->follows && !settings->release.count;
}

static void settle(ksettle__inventory *release)
{
    char label[KSETTLE__LABEL_SIZE];
    if (release->has_failed)
        ksettle__inventory_set(release, KSETTLE__INVENTORY_FAILED, "%s has failed, at revision %u",
                               label_of(release, label), release->revision);
    else
        release->state = KSETTLE__INVENTORY_LISTED;
}

void ksettle__helm_see_newest(ksettle__inventory *release, const ksettle_object *record)
{
    ksettle__engine *engine = release->context->engine;
    const ksettle__helm_status status =
        record ? ksettle__helm_status_of(record) : KSETTLE__HELM_UNINSTALLED;
    const bool gone = status == KSETTLE__HELM_UNINSTALLING || status == KSETTLE__HELM_UNINSTALLED;
    const uint32_t revision = gone ? 0 : ksettle__helm_revision(record);
    const uint32_t identity = gone ? 0 : ksettle__hash_text(ksettle_object_uid(record), 0);
    const bool is_other = revision != release->revision || identity != release->record_identity;
    char label[KSETTLE__LABEL_SIZE];
    assert(!release->parent);
    label_of(release, label);
    if (release->state >= KSETTLE__INVENTORY_SUPERSEDED)
        return;
    if (is_other && release->revision && pins_revision(&engine->settings)) {
        if (revision > release->revision)
            ksettle__inventory_set(release, KSETTLE__INVENTORY_SUPERSEDED,
                                   "%s was superseded: revision %u has followed %u", label,
                                   revision, release->revision);
        else
            ksettle__inventory_set(release, KSETTLE__INVENTORY_DELETED,
                                   "%s was deleted during the wait", label);
        return;
    }
    release->record_read &= !is_other;
    release->revision = revision;
    release->record_identity = identity;
    release->has_failed = status == KSETTLE__HELM_FAILED;

    if (gone) {
        ksettle__inventory_list(release, NULL, "");
        ksettle__inventory_set(release, KSETTLE__INVENTORY_AWAITED, "%s does not exist", label);
    } else if (status != KSETTLE__HELM_DEPLOYED && status != KSETTLE__HELM_FAILED) {
        ksettle__inventory_set(release, KSETTLE__INVENTORY_AWAITED, "%s is %s, at revision %u",
                               label, ksettle__helm_status_name(status), revision);
    } else if (release->record_read) {
        settle(release);
    } else if (is_other || release->state != KSETTLE__INVENTORY_READING) {
        ksettle__inventory_set(release, KSETTLE__INVENTORY_READING, "%s has not been read", label);
        ksettle__engine_reread(release);
    }
    if (release->state == KSETTLE__INVENTORY_AWAITED && engine->settings.mode != KSETTLE_GATE_ONCE)
        ksettle__engine_notice(engine, "%s%s", release->why, gone ? " yet" : "");
}

void ksettle__helm_see_record(ksettle__inventory *inventory, const ksettle__helm_release *contents,
                              const ksettle_error *error, uint64_t now_ms)
{
    if (inventory->state != KSETTLE__INVENTORY_READING)
        return;
    if (error)
        ksettle__inventory_fail(inventory, error);
    else
        ksettle__inventory_list(inventory, contents->objects,
                                *contents->ns ? contents->ns : inventory->helm_ns);
    inventory->record_read = inventory->state == KSETTLE__INVENTORY_LISTED;
    if (inventory->record_read)
        settle(inventory);
    if (inventory->parent && !inventory->parent->set_aside)
        ksettle__engine_rejudge(inventory->context->engine, inventory->parent, now_ms);
}
