#include "gate/lineage.h"

#include "base/buffer.h"
#include "base/text.h"
#include "kube/selector.h"

#include <string.h>

bool ksettle__deployment_of(const ksettle_object *pod, char name[KSETTLE__NAME_SIZE])
{
    const ksettle_owner *owner = ksettle_object_controlling_owner(pod);
    const char *dash =
        owner && strcmp(owner->kind, "ReplicaSet") == 0 ? strrchr(owner->name, '-') : NULL;
    if (!dash || !ksettle__text_equal(dash + 1, ksettle_object_label(pod, "pod-template-hash")))
        return false;
    ksettle__text_format(name, KSETTLE__NAME_SIZE, "%.*s", (int)(dash - owner->name), owner->name);
    return true;
}

static const char *text_of(const json_t *value)
{
    return json_is_string(value) ? json_string_value(value) : "";
}

static void put_expression(ksettle__buffer *out, const json_t *expression)
{
    const char *test = text_of(json_object_get(expression, "operator"));
    const json_t *values = json_object_get(expression, "values");
    const size_t count = json_array_size(values);
    ksettle__buffer_printf(out, "%s%s%s", out->size ? "," : "",
                           strcmp(test, "DoesNotExist") == 0 ? "!" : "",
                           text_of(json_object_get(expression, "key")));
    if (count)
        ksettle__buffer_puts(out, strcmp(test, "In") == 0 ? " in (" : " notin (");
    for (size_t i = 0; i < count; i++)
        ksettle__buffer_printf(out, "%s%c", text_of(json_array_get(values, i)),
                               i + 1 < count ? ',' : ')');
}

char *ksettle__selector_of(const ksettle_item *item)
{
    ksettle__buffer out = {0};
    json_t *json = NULL;
    if (item->kind->detail == KSETTLE_DETAIL_WHOLE && !(json = ksettle_object_json(item->object)))
        return NULL;
    const json_t *selector = json_object_get(json_object_get(json, "spec"), "selector");
    const json_t *expressions = json_object_get(selector, "matchExpressions");
    const char *key;
    json_t *value;
    ksettle__buffer_puts(&out, "");
    json_object_foreach (json_object_get(selector, "matchLabels"), key, value)
        ksettle__buffer_printf(&out, "%s%s=%s", out.size ? "," : "", key, text_of(value));
    for (size_t i = 0; i < json_array_size(expressions); i++)
        put_expression(&out, json_array_get(expressions, i));
    json_decref(json);
    char *text = ksettle__buffer_take(&out);
    /* Older servers stored values that no selector can spell. */
    if (text && ksettle__labels_check(text, NULL))
        *text = '\0';
    return text;
}

static const char *label_of(const void *object, const char *key)
{
    return ksettle_object_label(object, key);
}

bool ksettle__selects(const char *selector, const ksettle_object *object)
{
    return selector && ksettle__labels_match(selector, label_of, object);
}

/* By name, as the item may have replaced the object that the reference was made for. */
static bool is_named_by(const ksettle_owner *owner, const ksettle_item *item)
{
    return strcmp(owner->kind, item->kind->name) == 0 &&
           strcmp(owner->name, ksettle_item_name(item)) == 0;
}

/* A set that was adopted may have any name, and selectors often overlap, as a canary's does. */
static bool descends_from_set(const ksettle_object *pod, ksettle__parent parent,
                              const ksettle_item *item, const char *selector)
{
    const ksettle_owner *owner = parent.set ? ksettle_object_controlling_owner(parent.set) : NULL;
    if (owner)
        return is_named_by(owner, item);
    char maker[KSETTLE__NAME_SIZE];
    const bool has_maker = ksettle__deployment_of(pod, maker);
    if (has_maker && strcmp(maker, ksettle_item_name(item)) == 0)
        return true;
    const bool unclaimed = parent.looked_for ? !parent.set : !has_maker;
    return (unclaimed || ksettle_object_deletion_time(pod)) && ksettle__selects(selector, pod);
}

bool ksettle__descends(const ksettle_object *pod, ksettle__parent parent, const ksettle_item *item,
                       const char *selector)
{
    const ksettle_owner *owner = ksettle_object_controlling_owner(pod);
    if (!owner)
        return ksettle_object_problem(pod) || ksettle__selects(selector, pod);
    if (item->kind->workload != KSETTLE__DEPLOYMENT)
        return is_named_by(owner, item);
    return strcmp(owner->kind, "ReplicaSet") == 0 && descends_from_set(pod, parent, item, selector);
}
