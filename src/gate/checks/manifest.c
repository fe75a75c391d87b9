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

#include <ctype.h>
#include <fnmatch.h>
#include <math.h>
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
};

typedef struct walk {
    ksettle__manifest_comparison *result;
    uint8_t writers[MAX_WRITERS];
    size_t writer_count;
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
           is_at(at, KSETTLE_LIST("command", "args", "env", "envFrom", "value", "initContainers"));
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
static bool is_blank(json_t *value)
{
    const char *key;
    json_t *member;
    json_object_foreach (value, key, member)
        if (!is_blank(member))
            return false;
    return !json_is_true(value) && !json_array_size(value) && !json_string_length(value) &&
           json_number_value(value) == 0;
}

static double scaled(double amount, double base, long exponent)
{
    for (; exponent > 0; exponent--)
        amount *= base;
    for (; exponent < 0; exponent++)
        amount /= base;
    return amount;
}

/* NAN if it is no quantity. */
static double quantity_of(const json_t *value)
{
    static const char decimal[] = "num kMGTPE";
    static const char binary[] = " KMGTPE";
    if (!json_is_string(value))
        return json_is_number(value) ? json_number_value(value) : NAN;
    const char *text = json_string_value(value);
    const char *suffix = text + strspn(text, "0123456789");
    double amount = (double)strtoull(text, NULL, 10);
    if (*suffix == '.') /* strtod() would follow the embedder's locale */
        for (double unit = 1; isdigit((unsigned char)*++suffix);)
            amount += (*suffix - '0') * (unit /= 10);
    if (suffix == text || !*suffix)
        return suffix == text ? NAN : amount;
    if (strchr(binary, *suffix) && strcmp(suffix + 1, "i") == 0)
        return scaled(amount, 1024, strchr(binary, *suffix) - binary);
    if (strchr(decimal, *suffix) && !suffix[1])
        return scaled(amount, 1000, strchr(decimal, *suffix) - decimal - 3);
    if (tolower((unsigned char)*suffix) == 'e')
        return scaled(amount, 10, strtol(suffix + 1, NULL, 10) % 100);
    return NAN;
}

/* Whether `found` is `wanted` with its variables, ${NAME} or $NAME, filled in. */
static bool fills_in(walk *self, const char *wanted, const char *found)
{
    static const char capitals[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ_";
    ksettle__buffer pattern = {0};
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
    const bool matches = variables && !fnmatch(ksettle__buffer_text(&pattern), found, 0);
    self->failed |= pattern.failed;
    ksettle__buffer_free(&pattern);
    if (matches)
        self->result->weaker = "its manifest has a variable, for which any value was taken";
    return matches;
}

static bool same_value(walk *self, json_t *wanted, json_t *found, const place *at)
{
    const char *text = json_string_value(wanted);
    if (json_equal(wanted, found))
        return true;
    if (at->in_quantities || (json_is_number(wanted) && json_is_number(found))) {
        const double amount = quantity_of(wanted);
        if (fabs(amount - quantity_of(found)) <= fabs(amount) * 1e-14)
            return true;
    }
    if (!text || json_is_object(found) || json_is_array(found))
        return false;
    if (json_is_string(found) && is_at(at, KSETTLE_LIST("image")) &&
        (self->result->skips_images || ksettle__image_is_copy(text, json_string_value(found))))
        return true;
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
    if (self->result->was_submitted)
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
static bool judge_extra(walk *self, const place *at)
{
    if (!is_content(at) || is_at(at, KSETTLE_LIST("annotations")) ||
        is_at(at->parent, KSETTLE_LIST("annotations")))
        return true;
    const unsigned writers = writers_at(self, at);
    if (!(writers & UNDOER) && (!(writers & APPLIER) || self->result->was_submitted))
        return true;
    return differs(self, at, "is not in it");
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
    /* An empty set of fields stands for all that lies beneath it. */
    for (size_t i = 0; i < self->writer_count; i++)
        at.fields[i] = json_object_size(parent->fields[i])
                           ? json_object_get(parent->fields[i], field)
                           : parent->fields[i];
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
    for (size_t i = 0; i < self->writer_count; i++) {
        const char *key;
        json_t *fields;
        if (json_object_size(parent->fields[i]))
            at.fields[i] = NULL;
        json_object_foreach (parent->fields[i], key, fields)
            if (!at.fields[i] && ksettle__text_starts_with(key, "k:") &&
                (!at.name || !strstr(key, "\"name\"") || strstr(key, at.name)) &&
                has_key(self, key + 2, element))
                at.fields[i] = fields;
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
        if (!json_object_get(wanted, key) && !judge_extra(self, &at))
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
        bool has_namesake = false;
        all = false;
        for (size_t tried = 0; !all && tried < count; tried++, next = (next + 1) % count) {
            json_t *other = json_array_get(found, next);
            if (taken[next] ||
                (name && !strchr(name, '$') && !ksettle__text_equal(name, name_of(other))))
                continue;
            const place at = enter_element(self, parent, other, i);
            has_namesake = true;
            all = taken[next] = agrees(self, element, other, &at);
        }
        if (!has_namesake)
            differs(self, &(place){.parent = parent, .name = name, .index = i}, "is missing");
    }
    for (size_t i = 0; all && i < count; i++) {
        if (taken[i])
            continue;
        const place at = enter_element(self, parent, json_array_get(found, i), i);
        all = judge_extra(self, &at);
    }
    free(taken);
    return all;
}

static bool agrees(walk *self, json_t *wanted, json_t *found, const place *at)
{
    if (at->depth > MAX_DEPTH || json_is_null(wanted))
        return true;
    if (!found)
        return is_blank(wanted) || (self->result->was_submitted && !is_content(at)) ||
               differs(self, at, "is missing");
    if (json_is_object(wanted) && json_is_object(found))
        return members_agree(self, wanted, found, at);
    if (json_is_array(found) && json_is_object(json_array_get(wanted, 0)))
        return elements_agree(self, wanted, found, at);
    if (is_blank(wanted) && !json_is_false(wanted) && !is_content(at) &&
        !is_at(at, KSETTLE_LIST("replicas")))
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
    if (is_at(&named, KSETTLE_LIST("helm", "kubectl-client-side-apply", "kubectl-create",
                                   "kubectl-replace")))
        return APPLIER;
    if (!ksettle__text_starts_with(manager, "kubectl"))
        return CONTROLLER;
    if (strcmp(ksettle__json_text_at(entry, "operation"), "Apply") == 0)
        return APPLIER;
    return strcmp(manager, "kubectl") == 0 ? UNDOER : PERSON;
}

/* Whoever owns the most fields ships the manifests, whatever it is called. */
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
    if (largest && *largest == CONTROLLER)
        *largest = APPLIER;
}

static bool is_compared(const char *key)
{
    return !is_at(&(place){.key = key}, KSETTLE_LIST("apiVersion", "kind", "metadata", "status"));
}

/* Compares two trees as if one applier had written all of the second, so nothing is excused. */
static bool agree_plainly(json_t *wanted, json_t *found, ksettle__manifest_comparison *result,
                          bool *same)
{
    walk plain = {.result = result, .writers = {APPLIER}, .writer_count = 1};
    json_t *everything = json_object();
    *same = members_agree(&plain, wanted, found, &(place){.fields = {everything}});
    json_decref(everything);
    return everything && !plain.failed;
}

bool ksettle__is_normal_form(json_t *given, json_t *written, bool *same)
{
    return agree_plainly(given, written, &(ksettle__manifest_comparison){0}, same);
}

static void check_last_applied(walk *self, json_t *manifest, const json_t *live)
{
    const json_t *text =
        json_object_get(ksettle__json_at(live, "metadata.annotations"), LAST_APPLIED);
    json_t *applied = NULL;
    if (!self->result->was_submitted && json_string_length(text))
        applied = ksettle__json_load(json_string_value(text), json_string_length(text));
    if (!applied)
        return;
    ksettle__manifest_comparison result = {.skips_images = self->result->skips_images};
    bool same;
    self->failed |= !agree_plainly(manifest, applied, &result, &same);
    self->result->was_submitted = same;
    self->result->weaker = result.weaker;
    self->other_was_submitted = !same;
    json_decref(applied);
}

bool ksettle__compare_manifest(json_t *manifest, json_t *live,
                               ksettle__manifest_comparison *comparison)
{
    walk self = {.result = comparison};
    place root = {0};
    if (!json_equal(json_object_get(manifest, "apiVersion"), json_object_get(live, "apiVersion"))) {
        comparison->weaker =
            "it is read in another version than its manifest, and was not compared";
        return true;
    }
    check_last_applied(&self, manifest, live);
    read_writers(&self, live, &root);
    if (members_agree(&self, manifest, live, &root))
        comparison->difference[0] = '\0';
    return !self.failed;
}

bool ksettle__manifest_text(const json_t *manifest, char **text)
{
    *text = NULL;
    if (!manifest || strcmp(ksettle__json_text_at(manifest, "kind"), "Secret") == 0)
        return true;
    json_t *kept = json_pack("{sO}", "apiVersion", json_object_get(manifest, "apiVersion"));
    bool complete = kept != NULL;
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)ksettle__table_item(manifest), key, value)
        if (complete && is_compared(key))
            complete = json_object_set(kept, key, value) == 0;
    if (complete && json_object_size(kept) > 1) {
        ksettle__buffer out = {0};
        ksettle__buffer_put_json(&out, kept, 0);
        complete = (*text = ksettle__buffer_take(&out)) != NULL;
    }
    json_decref(kept);
    return complete;
}
