/*
 * An object agrees with its manifest if it has every value that the manifest gives, outside of
 * metadata and status. It may have more, as the server and webhooks add to what they are sent.
 *
 * A value that differs is excused if something that may do so changed it after the apply. The
 * object's managedFields say who wrote each field last, so they are walked beside the two trees.
 * A webhook's changes are not recorded there. They are told from an old release by the annotation
 * in which kubectl keeps what it submitted, or by Helm's record.
 */
#include "gate/checks/manifest.h"

#include "base/buffer.h"
#include "base/json.h"
#include "base/macros.h"
#include "base/table.h"
#include "base/text.h"
#include "gate/pods/image.h"
#include "object/codec/packed.h"
#include "object/object.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define LAST_APPLIED "kubectl.kubernetes.io/last-applied-configuration"

enum {
    MAX_WRITERS = 12,
    MAX_DEPTH = 48, /* only a schema is deeper, and that is not compared below this */
};

/* The kinds of field manager, as bits. */
enum {
    APPLIER = 1, /* it ships manifests */
    SCALER = 2,  /* an autoscaler, `kubectl scale` or `kubectl rollout restart` */
    SETTER = 4,  /* `kubectl set` */
    UNDOER = 8,  /* `kubectl rollout undo` */
    PERSON = 16, /* any other command of kubectl's, such as `edit` */
    CONTROLLER = 32,
    DECLARER = 64, /* an applier that owns just what it sent, as under server-side apply */
};

typedef struct walk {
    ksettle__manifest_comparison *result;
    uint8_t writers[MAX_WRITERS];
    size_t writer_count;
    bool was_submitted; /* this very manifest is known to have been sent to the server */
    bool other_was_submitted;
    bool failed;
} walk;

/* Where the walk stands. */
typedef struct place {
    const struct place *parent;
    const char *key; /* NULL for an element of a list */
    const char *name;
    size_t index;
    unsigned depth;
    bool in_quantities;
    bool in_template;
    json_t *applied;             /* what kubectl last submitted here, or NULL */
    bool is_inherited;           /* the writers own something above it, and not it by name */
    json_t *fields[MAX_WRITERS]; /* what each writer owns here, or NULL */
} place;

static bool is_at(const place *at, const char *const *keys)
{
    for (; at && at->key && *keys; keys++)
        if (strcmp(at->key, *keys) == 0)
            return true;
    return false;
}

/* Whether only a manifest puts this in: the server neither adds it nor drops it as unknown. */
static bool is_content(const place *at)
{
    const char *const *maps = KSETTLE_LIST("data", "binaryData", "annotations");
    return at->name || is_at(at->parent, maps) || is_at(at, maps) ||
           (at->in_template && is_at(at, KSETTLE_LIST("command", "args", "env", "envFrom", "value",
                                                      "initContainers")));
}

static unsigned writers_at(const walk *self, const place *at)
{
    unsigned writers = 0;
    for (size_t i = 0; i < self->writer_count; i++)
        if (at->fields[i])
            writers |= self->writers[i];
    return writers;
}

static void put_path(ksettle__buffer *out, const place *at)
{
    if (!at->parent)
        return;
    put_path(out, at->parent);
    if (at->key)
        ksettle__buffer_printf(out, "%s%s", out->size ? "." : "", at->key);
    else if (at->name)
        ksettle__buffer_printf(out, "[%s]", at->name);
    else
        ksettle__buffer_printf(out, "[%zu]", at->index);
}

/* Returns false. */
static bool differs(walk *self, const place *at, const char *how)
{
    ksettle__buffer path = {0};
    put_path(&path, at);
    self->failed |= path.failed;
    ksettle__text_format(self->result->difference, sizeof self->result->difference, "%s %s",
                         ksettle__buffer_text(&path), how);
    ksettle__buffer_free(&path);
    return false;
}

/* Whether the server would leave it out, or put its default in its place. */
static bool is_blank(const json_t *value)
{
    return ksettle__json_alike(value, NULL);
}

static bool read_quantity(const json_t *value, uint32_t scale, int64_t *amount)
{
    char number[64] = "";
    if (json_is_number(value))
        json_dumpb(value, number, sizeof number - 1, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    return !ksettle__quantity_parse(ksettle__text_or(json_string_value(value), number), scale,
                                    amount);
}

/* The server rounds a quantity up to thousandths. One too large for that has none. */
static bool same_quantity(const json_t *wanted, const json_t *found)
{
    int64_t a;
    int64_t b;
    const uint32_t scale = read_quantity(wanted, 1000, &a) ? 1000 : 1;
    return read_quantity(wanted, scale, &a) && read_quantity(found, scale, &b) && a == b;
}

static size_t count_spaces(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += isspace((unsigned char)*text) != 0;
    return count;
}

/* Whether `found` is `wanted` with a word in the place of each variable, ${NAME} or $NAME. */
static bool fills_in(walk *self, const char *wanted, const char *found)
{
    static const char capitals[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ_";
    ksettle__buffer pattern = {0};
    const size_t spaces = count_spaces(wanted);
    size_t variables = 0;
    for (; *wanted; wanted++) {
        const char *end = wanted;
        if (ksettle__text_starts_with(wanted, "${") && strchr(wanted, '}'))
            end = strchr(wanted, '}');
        else if (*wanted == '$' && strspn(wanted + 1, capitals))
            while (isupper((unsigned char)end[1]) || isdigit((unsigned char)end[1]) ||
                   end[1] == '_')
                end++;
        variables += end != wanted;
        if (end != wanted)
            ksettle__buffer_putc(&pattern, '*');
        else
            ksettle__buffer_printf(&pattern, "\\%c", *wanted);
        wanted = end;
    }
    /* A script that still has its variables was never a template. */
    for (const char *left = found; variables && (left = strchr(left, '$')); left++)
        variables -= left[1] == '{' || strspn(left + 1, capitals);
    const bool matches = variables && spaces == count_spaces(found) &&
                         !fnmatch(ksettle__buffer_text(&pattern), found, 0);
    self->failed |= pattern.failed;
    ksettle__buffer_free(&pattern);
    if (matches)
        self->result->weaker = "its manifest has a variable, for which any value was taken";
    return matches;
}

/* An image that was submitted as it stands was not rewritten by a webhook. */
static bool same_image(walk *self, const char *wanted, json_t *found, const place *at)
{
    const char *image = json_string_value(found);
    for (const char *const *named = self->result->named_images; named && *named; named++)
        if (ksettle__image_matches(*named, image))
            return true;
    if (json_equal(at->applied, found) || !ksettle__image_is_copy(wanted, image))
        return false;
    if (!self->was_submitted)
        self->result->weaker = "its image is from another registry, and was taken for a copy";
    return true;
}

static bool same_value(walk *self, json_t *wanted, json_t *found, const place *at)
{
    const char *text = json_string_value(wanted);
    if (json_equal(wanted, found) || (at->in_quantities && same_quantity(wanted, found)))
        return true;
    if (json_is_number(wanted) && json_is_number(found))
        return json_number_value(wanted) == json_number_value(found);
    if (!text || json_is_object(found) || json_is_array(found))
        return false;
    if (json_is_string(found) && is_at(at, KSETTLE_LIST("image")) &&
        same_image(self, text, found, at))
        return true;
    if (is_at(at->parent, KSETTLE_LIST("binaryData")) && strchr(text, '\n'))
        return true; /* the server writes it again as one line */
    const char *filled = json_is_string(found) ? json_string_value(found) : "0";
    return strchr(text, '$') && fills_in(self, text, filled);
}

/* Whether a value other than the manifest's was put there, after the apply, by one who may. */
static bool is_excused(walk *self, const place *at)
{
    const unsigned writers = writers_at(self, at);
    if ((writers & SCALER) ||
        (is_at(at, KSETTLE_LIST("replicas")) && writers && !(writers & APPLIER)))
        return true;
    if ((writers & SETTER) && is_at(at, KSETTLE_LIST("image")) && !self->other_was_submitted) {
        self->result->weaker = "its image is not its manifest's, as `kubectl set image` changed it";
        return true;
    }
    if ((writers & (SETTER | UNDOER | PERSON)) || ((writers & CONTROLLER) && at->in_template))
        return false;
    if (self->was_submitted)
        return true;
    if (writers != CONTROLLER || is_content(at) || self->other_was_submitted)
        return false;
    self->result->weaker = "a controller has changed a field that its manifest sets";
    return true;
}

static bool judge_change(walk *self, json_t *wanted, json_t *found, const place *at)
{
    char how[sizeof self->result->difference] = "differs";
    if (json_is_string(wanted) && json_is_string(found) && is_at(at, KSETTLE_LIST("image")))
        ksettle__text_format(how, sizeof how, "is %s, not %s", json_string_value(found),
                             json_string_value(wanted));
    return is_excused(self, at) || differs(self, at, how);
}

/* Something that the manifest lacks is left from another release, if a manifest put it there. */
static bool judge_extra(walk *self, json_t *found, const place *at)
{
    const char *const *annotations = KSETTLE_LIST("annotations");
    const unsigned writers = writers_at(self, at);
    if (is_blank(found) || is_at(at, KSETTLE_LIST("metadata", "status", "kind", "replicas")) ||
        is_at(at, annotations) || is_at(at->parent, annotations))
        return true;
    bool was_shipped = at->applied || ((writers & DECLARER) && !at->is_inherited) ||
                       ((writers & APPLIER) && is_content(at));
    if (self->was_submitted)
        was_shipped = false;
    const bool is_part = is_content(at) || json_is_object(found) || json_is_array(found);
    return !(was_shipped || ((writers & UNDOER) && is_part)) || differs(self, at, "is not in it");
}

/*
 * Fields are recorded before webhooks and feature gates drop any, so one that an applier owns was
 * sent. Helm also sends fields that the server does not know, and those nobody owns.
 */
static bool judge_missing(walk *self, json_t *wanted, const place *at)
{
    const char *text = json_string_value(wanted);
    if (is_blank(wanted) || (text && strchr(text, '$') && fills_in(self, text, "")))
        return true;
    if (is_content(at))
        return differs(self, at, "is missing");
    /* Defaulting drops it under sessionAffinity None, and that field is compared by itself. */
    if (is_at(at, KSETTLE_LIST("sessionAffinityConfig")))
        return true;
    if (((writers_at(self, at) & APPLIER) && !at->is_inherited) ||
        (self->was_submitted && !at->in_template))
        return true;
    if (!self->result->is_from_helm)
        return differs(self, at, "is missing");
    self->result->weaker = "it lacks a field of its manifest, which the server may not know";
    return true;
}

/* Whether the server puts a value of its own in the place of this one. */
static bool asks_for_default(json_t *wanted, const place *at)
{
    if (!is_blank(wanted) || is_content(at) || !at->key)
        return false;
    return json_is_string(wanted) || (json_is_number(wanted) && !at->applied &&
                                      (strstr(at->key, "Port") || strstr(at->key, "Seconds") ||
                                       strstr(at->key, "Threshold")));
}

static place enter_member(const walk *self, const place *parent, const char *key)
{
    place at = {.parent = parent, .key = key, .depth = parent->depth + 1};
    char field[320];
    ksettle__text_format(field, sizeof field, "f:%s", key);
    at.in_template = parent->in_template || is_at(&at, KSETTLE_LIST("template", "containers"));
    at.in_quantities = parent->in_quantities ||
                       is_at(&at, KSETTLE_LIST("resources", "sizeLimit", "hard", "capacity",
                                               "limits", "target", "overhead", "divisor"));
    at.applied = json_object_get(parent->applied, key);
    at.is_inherited = true;
    /* An empty set of fields stands for all that lies beneath it. */
    for (size_t i = 0; i < self->writer_count; i++) {
        at.fields[i] = parent->fields[i];
        if (json_object_size(parent->fields[i]) &&
            (at.fields[i] = json_object_get(parent->fields[i], field)))
            at.is_inherited = false;
    }
    return at;
}

/* Whether the element has the members of a key such as {"name":"web"}. */
static bool has_key(walk *self, const char *text, const json_t *element)
{
    json_t *members = ksettle__json_load(text, strlen(text));
    const char *name;
    json_t *value;
    bool has = members != NULL;
    self->failed |= !members;
    json_object_foreach (members, name, value)
        has &= json_equal(value, json_object_get(element, name)) != 0;
    json_decref(members);
    return has;
}

static const char *name_of(const json_t *element)
{
    return json_string_value(json_object_get(element, "name"));
}

static place enter_element(walk *self, const place *parent, const json_t *element, size_t index)
{
    place at = *parent;
    at.parent = parent;
    at.key = NULL;
    at.name = name_of(element);
    at.index = index;
    at.depth++;
    at.applied = NULL;
    for (size_t i = 0; !at.applied && i < json_array_size(parent->applied); i++) {
        json_t *other = json_array_get(parent->applied, i);
        if (at.name ? ksettle__text_equal(at.name, name_of(other))
                    : json_equal(element, other) != 0)
            at.applied = other;
    }
    at.is_inherited = true;
    for (size_t i = 0; i < self->writer_count; i++) {
        const char *key;
        json_t *fields;
        if (json_object_size(parent->fields[i]))
            at.fields[i] = NULL;
        json_object_foreach (parent->fields[i], key, fields)
            if (!at.fields[i] && ksettle__text_starts_with(key, "k:") &&
                (!at.name || !strstr(key, "\"name\"") || strstr(key, at.name)) &&
                has_key(self, key + 2, element)) {
                at.fields[i] = fields;
                at.is_inherited = false;
            }
    }
    return at;
}

static bool agrees(walk *self, json_t *wanted, json_t *found, const place *at);

static bool members_agree(walk *self, json_t *wanted, json_t *found, const place *parent)
{
    const char *key;
    json_t *value;
    json_object_foreach (wanted, key, value) {
        const place at = enter_member(self, parent, key);
        if (!agrees(self, value, json_object_get(found, key), &at))
            return false;
    }
    json_object_foreach (found, key, value) {
        const place at = enter_member(self, parent, key);
        if (!json_object_get(wanted, key) && !judge_extra(self, value, &at))
            return false;
    }
    return true;
}

/* Webhooks add elements anywhere. The search for each begins where the last one ended. */
static bool elements_agree(walk *self, json_t *wanted, json_t *found, const place *parent)
{
    const size_t count = json_array_size(found);
    bool *taken = calloc(count + 1, sizeof *taken);
    bool all = taken != NULL;
    self->failed |= !taken;
    for (size_t i = 0, next = 0; all && i < json_array_size(wanted); i++) {
        json_t *element = json_array_get(wanted, i);
        const char *name = name_of(element);
        const size_t first = next;
        bool has_namesake = false;
        bool is_repeat = false; /* which `kubectl apply` merges with the first */
        all = false;
        for (size_t tried = 0; !all && tried < count; tried++, next++) {
            const size_t index = next % count;
            json_t *other = json_array_get(found, index);
            if (name && !strchr(name, '$') && !ksettle__text_equal(name, name_of(other)))
                continue;
            is_repeat |= name && taken[index];
            if (taken[index])
                continue;
            const place at = enter_element(self, parent, other, i);
            has_namesake = true;
            all = taken[index] = agrees(self, element, other, &at);
        }
        if (all && next > count && first <= count && is_at(parent, KSETTLE_LIST("initContainers")))
            all = differs(self, parent, "are in another order");
        if (!has_namesake && is_repeat && self->was_submitted)
            all = true;
        else if (!has_namesake)
            differs(self, &(place){.parent = parent, .name = name, .index = i}, "is missing");
    }
    for (size_t i = 0; all && i < count; i++) {
        if (taken[i])
            continue;
        const place at = enter_element(self, parent, json_array_get(found, i), i);
        all = judge_extra(self, json_array_get(found, i), &at);
    }
    free(taken);
    return all;
}

static bool agrees(walk *self, json_t *wanted, json_t *found, const place *at)
{
    if (at->depth > MAX_DEPTH || json_is_null(wanted))
        return true;
    if (!found)
        return judge_missing(self, wanted, at);
    if (json_is_object(wanted) && json_is_object(found))
        return members_agree(self, wanted, found, at);
    if (json_is_array(found) && json_is_object(json_array_get(wanted, 0)))
        return elements_agree(self, wanted, found, at);
    if (asks_for_default(wanted, at))
        return true;

    bool same = json_is_array(wanted) && json_array_size(wanted) == json_array_size(found);
    for (size_t i = 0; same && i < json_array_size(wanted); i++)
        same = same_value(self, json_array_get(wanted, i), json_array_get(found, i), at);
    return same || same_value(self, wanted, found, at) || judge_change(self, wanted, found, at);
}

static size_t count_fields(json_t *fields)
{
    size_t count = 1;
    const char *key;
    json_t *member;
    json_object_foreach (fields, key, member)
        count += count_fields(member);
    return count;
}

static uint8_t kind_of_writer(const json_t *entry)
{
    const char *manager = ksettle__json_text_at(entry, "manager");
    const place named = {.key = manager};
    if (strcmp(ksettle__json_text_at(entry, "subresource"), "scale") == 0 ||
        strcmp(manager, "kubectl-rollout") == 0)
        return SCALER;
    if (strcmp(manager, "kubectl-set") == 0)
        return SETTER;
    const bool declares = strcmp(ksettle__json_text_at(entry, "operation"), "Apply") == 0;
    if (declares && (strcmp(manager, "helm") == 0 || ksettle__text_starts_with(manager, "kubectl")))
        return APPLIER | DECLARER;
    if (is_at(&named, KSETTLE_LIST("helm", "kubectl-client-side-apply", "kubectl-create",
                                   "kubectl-replace")))
        return APPLIER;
    if (!ksettle__text_starts_with(manager, "kubectl"))
        return CONTROLLER;
    return strcmp(manager, "kubectl") == 0 ? UNDOER : PERSON;
}

/* Where no applier is known by its name, it is whoever owns the most fields. */
static void read_writers(walk *self, const json_t *live, place *root)
{
    const json_t *entries = ksettle__json_at(live, "metadata.managedFields");
    size_t most = 0;
    uint8_t *largest = NULL;
    for (size_t i = 0; i < json_array_size(entries) && self->writer_count < MAX_WRITERS; i++) {
        const json_t *entry = json_array_get(entries, i);
        json_t *fields = json_object_get(entry, "fieldsV1");
        if (!json_object_size(fields) ||
            strcmp(ksettle__json_text_at(entry, "subresource"), "status") == 0)
            continue;
        root->fields[self->writer_count] = fields;
        self->writers[self->writer_count++] = kind_of_writer(entry);
        const size_t count = count_fields(fields);
        if (count > most)
            largest = &self->writers[self->writer_count - 1];
        most = KSETTLE__MAX(most, count);
    }
    if (largest && *largest == CONTROLLER && !(writers_at(self, root) & APPLIER))
        *largest = APPLIER;
}

bool ksettle__is_normal_form(json_t *given, json_t *written, bool *same)
{
    ksettle__manifest_comparison result = {0};
    walk lenient = {.result = &result, .writers = {APPLIER}, .writer_count = 1};
    json_t *everything = json_object();
    *same = members_agree(&lenient, given, written, &(place){.fields = {everything}});
    json_decref(everything);
    return everything && !lenient.failed;
}

/* Gives what kubectl last submitted, or NULL, and notes whether that was this manifest. */
static json_t *read_last_applied(walk *self, json_t *manifest, const json_t *live)
{
    const json_t *text =
        json_object_get(ksettle__json_at(live, "metadata.annotations"), LAST_APPLIED);
    json_t *applied = NULL;
    if (!self->was_submitted && json_string_length(text))
        applied = ksettle__json_load(json_string_value(text), json_string_length(text));
    if (!applied)
        return NULL;
    ksettle__manifest_comparison result = {.named_images = self->result->named_images};
    walk plain = {.result = &result};
    self->was_submitted = members_agree(&plain, manifest, applied, &(place){.applied = applied});
    self->other_was_submitted = !self->was_submitted;
    self->failed |= plain.failed;
    if (self->was_submitted)
        self->result->weaker = result.weaker;
    return applied;
}

bool ksettle__compare_manifest(json_t *manifest, json_t *live,
                               ksettle__manifest_comparison *comparison)
{
    walk self = {.result = comparison, .was_submitted = comparison->is_from_helm};
    place root = {0};
    if (!json_equal(json_object_get(manifest, "apiVersion"), json_object_get(live, "apiVersion"))) {
        comparison->weaker =
            "it is read in another version than its manifest, and was not compared";
        return true;
    }
    root.applied = read_last_applied(&self, manifest, live);
    read_writers(&self, live, &root);
    if (members_agree(&self, manifest, live, &root))
        comparison->difference[0] = '\0';
    json_decref(root.applied);
    return !self.failed;
}

bool ksettle__manifest_text(const json_t *manifest, char **text)
{
    *text = NULL;
    const char *kind = ksettle__json_text_at(manifest, "kind");
    if (!manifest || strcmp(kind, "Secret") == 0)
        return true;
    json_t *kept = json_object();
    bool complete = json_object_update(kept, ksettle__table_item(manifest)) == 0;
    for (const char *const *key = KSETTLE_LIST("kind", "metadata", "status"); *key; key++)
        json_object_del(kept, *key);
    if (complete && (json_object_size(kept) > 1 || strcmp(kind, "ConfigMap") == 0)) {
        ksettle__buffer out = {0};
        /* The copy has none of the buffer's spare room. */
        complete = ksettle__buffer_put_json(&out, kept, 0) && ksettle__text_copy(text, out.data);
        ksettle__buffer_free(&out);
    }
    json_decref(kept);
    return complete;
}
