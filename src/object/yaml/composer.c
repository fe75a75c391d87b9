#include "object/yaml/composer.h"

#include "base/error.h"
#include "base/macros.h"
#include "base/text.h"
#include "object/yaml/encoding.h"
#include "object/yaml/scalar.h"
#include "object/yaml/syntax.h"

#include <stdlib.h>
#include <string.h>
#include <yaml.h>

enum {
    BYTES_PER_WEIGHT = 256
};

typedef struct node {
    json_t *value;
    size_t weight; /* how many values it is, with its aliases written out */
    size_t height;
} node;

typedef struct anchor {
    node node;
    char name[];
} anchor;

typedef struct composer {
    ksettle__yaml *yaml;
    const ksettle__document *document;
    ksettle_error **error;
    yaml_parser_t parser;
    ksettle__json_input json;
    ksettle__table anchors;
    size_t depth;
    ksettle__item_sink *sink;
    bool in_items; /* the value of the root's key "items" */
} composer;

static int compose(composer *self, const yaml_event_t *event, node *out);

static bool same_address(const void *item, const void *key)
{
    return item == key;
}

static uint32_t hash_address(const void *address)
{
    return ksettle__hash(&address, sizeof address, 0);
}

uint32_t ksettle__composer_place(const ksettle__yaml *yaml, const void *address)
{
    const ksettle__slot *slot =
        ksettle__table_find(&yaml->places, hash_address(address), same_address, address);
    return slot ? slot->mark : 0;
}

static int set_place(composer *self, void *address, uint32_t mark)
{
    ksettle__table *places = &self->yaml->places;
    const uint32_t hash = hash_address(address);
    ksettle__slot *slot = ksettle__table_find(places, hash, same_address, address);
    if (!slot && !(slot = ksettle__table_add(places, hash, address)))
        return KSETTLE__NOMEM(self->error);
    slot->mark = mark;
    return 0;
}

static uint32_t line_of(const composer *self, const yaml_event_t *event)
{
    return (uint32_t)(self->document->line + event->start_mark.line);
}

static int refuse(const composer *self, const yaml_event_t *event, const char *cause)
{
    return KSETTLE__FAIL(self->error, KSETTLE_EINVAL, "%s:%u: %s", self->yaml->file_name,
                         line_of(self, event), cause);
}

static int refuse_depth(const composer *self, const yaml_event_t *event)
{
    return KSETTLE__FAIL(self->error, KSETTLE_ELIMIT, "%s:%u: nested deeper than %d levels",
                         self->yaml->file_name, line_of(self, event), KSETTLE__YAML_MAX_DEPTH);
}

static int next_event(composer *self, yaml_event_t *event)
{
    if (yaml_parser_parse(&self->parser, event))
        return 0;
    if (self->json.piece.failed)
        return KSETTLE__NOMEM(self->error);
    ksettle_error *error =
        ksettle__syntax_error(&self->parser, self->document, self->yaml->file_name);
    const int rc = error->code == KSETTLE_ENOMEM ? KSETTLE_ENOMEM : KSETTLE_EINVAL;
    ksettle__error_give(self->error, error);
    return rc;
}

static bool has_name(const void *item, const void *name)
{
    return strcmp(((const anchor *)item)->name, name) == 0;
}

static anchor *find_anchor(const composer *self, const char *name)
{
    const ksettle__slot *slot =
        ksettle__table_find(&self->anchors, ksettle__hash_text(name, 0), has_name, name);
    return slot ? slot->item : NULL;
}

/* Only a finished value gets its anchor, so that none can contain itself. */
static int set_anchor(composer *self, const char *name, const node *target)
{
    anchor *found = find_anchor(self, name);
    if (!found) {
        const size_t size = strlen(name) + 1;
        found = calloc(1, sizeof *found + size);
        if (!found || !ksettle__table_add(&self->anchors, ksettle__hash_text(name, 0), found)) {
            free(found);
            return KSETTLE__NOMEM(self->error);
        }
        memcpy(found->name, name, size);
    }
    json_decref(found->node.value);
    found->node = *target;
    json_incref(target->value);
    return 0;
}

static int compose_alias(composer *self, const yaml_event_t *event, node *out)
{
    const anchor *found = find_anchor(self, (const char *)event->data.alias.anchor);
    if (!found)
        return refuse(self, event,
                      "an alias to no anchor; a value that starts with * needs quotes");
    if (self->depth + found->node.height > KSETTLE__YAML_MAX_DEPTH)
        return refuse_depth(self, event);
    self->yaml->aliased += found->node.weight;
    if (self->yaml->aliased > self->yaml->most_aliased)
        return KSETTLE__FAIL(self->error, KSETTLE_ELIMIT,
                             "%s:%u: aliases expand to more than %zu values", self->yaml->file_name,
                             line_of(self, event), self->yaml->most_aliased);
    *out = found->node;
    json_incref(out->value);
    return 0;
}

static int compose_binary(composer *self, const yaml_event_t *event, node *out)
{
    ksettle__buffer bytes = {0};
    bool valid = ksettle__decode_base64((const char *)event->data.scalar.value, &bytes);
    for (size_t i = 0, length; valid && i < bytes.size; i += length)
        valid = (length = ksettle__text_utf8_length(bytes.data + i, bytes.size - i)) > 0;
    if (valid)
        out->value = json_stringn_nocheck(ksettle__buffer_text(&bytes), bytes.size);
    const bool malformed = !valid && !bytes.failed;
    ksettle__buffer_free(&bytes);
    if (malformed)
        return refuse(self, event, "a !!binary value must be UTF-8 text in base64");
    return out->value ? 0 : KSETTLE__NOMEM(self->error);
}

static int compose_scalar(composer *self, const yaml_event_t *event, node *out)
{
    const char *text = (const char *)event->data.scalar.value;
    const char *tag = (const char *)event->data.scalar.tag;
    out->weight += event->data.scalar.length / BYTES_PER_WEIGHT;
    if (ksettle__text_equal(tag, "tag:yaml.org,2002:binary"))
        return compose_binary(self, event, out);

    const bool typed = tag ? !strcmp(tag, YAML_INT_TAG) || !strcmp(tag, YAML_FLOAT_TAG) ||
                                 !strcmp(tag, YAML_BOOL_TAG) || !strcmp(tag, YAML_NULL_TAG)
                           : event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    out->value = typed ? ksettle__scalar_resolve(text)
                       : json_stringn_nocheck(text, event->data.scalar.length);
    return out->value ? 0 : KSETTLE__NOMEM(self->error);
}

/* Composes a part of `parent`. The caller releases `child`, also after a failure. */
static int compose_child(composer *self, const yaml_event_t *event, node *parent, node *child)
{
    self->depth++;
    const int rc = compose(self, event, child);
    self->depth--;
    parent->weight += child->weight;
    parent->height = KSETTLE__MAX(parent->height, child->height + 1);
    return rc;
}

static int add_item(composer *self, const yaml_event_t *event, node *sequence)
{
    node item;
    int rc = compose_child(self, event, sequence, &item);
    if (!rc && json_array_append(sequence->value, item.value))
        rc = KSETTLE__NOMEM(self->error);
    json_decref(item.value);
    return rc;
}

/* The item's lines are noted apart, so that they go with it. */
static int pass_item(composer *self, const yaml_event_t *event, node *sequence)
{
    ksettle__item_sink *sink = self->sink;
    if (sink->emptied != sequence->value) {
        json_decref(sink->emptied);
        sink->emptied = json_incref(sequence->value);
        sink->emptied_count++;
    }
    const ksettle__table places = self->yaml->places;
    self->yaml->places = (ksettle__table){0};
    node item;
    int rc = compose_child(self, event, sequence, &item);
    if (!rc && sink->visitor)
        rc = sink->visitor->visit(self->yaml, item.value, sink->list, sink->visitor->arg);
    json_decref(item.value);
    ksettle__table_free(&self->yaml->places);
    self->yaml->places = places;
    return rc;
}

static int set_member(composer *self, json_t *object, const char *key, json_t *value, uint32_t mark)
{
    if (json_object_set_nocheck(object, key, value))
        return KSETTLE__NOMEM(self->error);
    return set_place(self, json_object_iter_at(object, key), mark);
}

/* As in kubectl, a merge replaces the keys before it, and of several the first counts. */
static int merge(composer *self, const yaml_event_t *event, json_t *object, json_t *sources)
{
    int rc = 0;
    for (size_t i = json_is_array(sources) ? json_array_size(sources) : 1; !rc && i-- > 0;) {
        json_t *source = json_is_array(sources) ? json_array_get(sources, i) : sources;
        if (!json_is_object(source))
            return refuse(self, event, "<< needs a mapping, or a list of mappings");
        for (void *at = json_object_iter(source); at && !rc; at = json_object_iter_next(source, at))
            rc = set_member(self, object, json_object_iter_key(at), json_object_iter_value(at),
                            ksettle__composer_place(self->yaml, at));
    }
    return rc;
}

static int store_member(composer *self, const yaml_event_t *event, json_t *object,
                        const json_t *key, json_t *value)
{
    const bool scalar = event->type == YAML_SCALAR_EVENT;
    const char *name = scalar ? (const char *)event->data.scalar.value : NULL;
    char number[sizeof "-9223372036854775808"];
    if (json_is_string(key)) {
        name = json_string_value(key);
        if (strlen(name) != json_string_length(key))
            return refuse(self, event, "a key cannot hold a NUL character");
    } else if (json_is_boolean(key)) {
        name = json_is_true(key) ? "true" : "false";
    } else if (json_is_integer(key)) {
        ksettle__text_format(number, sizeof number, "%" JSON_INTEGER_FORMAT,
                             json_integer_value(key));
        name = number;
    }
    if (!name)
        return refuse(self, event, "a key must be text; is this a template, not yet rendered?");
    const bool plain = scalar && event->data.scalar.plain_implicit;
    if (plain && ksettle__text_starts_with(name, KSETTLE__NO_BREAK_SPACE))
        return refuse(self, event, "indented with no-break spaces; use plain ones");
    if (plain && strcmp(name, "<<") == 0)
        return merge(self, event, object, value);

    const uint32_t repeated = json_object_get(object, name) ? KSETTLE__PLACE_REPEATED : 0;
    return set_member(self, object, name, value, line_of(self, event) | repeated);
}

static int add_member(composer *self, const yaml_event_t *key_event, node *mapping)
{
    node key;
    node value = {0};
    yaml_event_t event;
    int rc = compose_child(self, key_event, mapping, &key);
    if (!rc && !(rc = next_event(self, &event))) {
        self->in_items =
            self->depth == 0 && ksettle__text_equal(json_string_value(key.value), "items");
        rc = compose_child(self, &event, mapping, &value);
        self->in_items = false;
        yaml_event_delete(&event);
    }
    if (!rc)
        rc = store_member(self, key_event, mapping->value, key.value, value.value);
    json_decref(key.value);
    json_decref(value.value);
    return rc;
}

static int compose_collection(composer *self, const yaml_event_t *start, node *out)
{
    if (self->depth >= KSETTLE__YAML_MAX_DEPTH)
        return refuse_depth(self, start);
    const bool mapping = start->type == YAML_MAPPING_START_EVENT;
    /* An anchor's value has to be kept whole. */
    const bool passes = !mapping && self->sink && !start->data.sequence_start.anchor &&
                        (self->depth == 0 || self->in_items);
    self->in_items = false;
    out->height = 1;
    out->value = mapping ? json_object() : json_array();
    int rc = out->value ? 0 : KSETTLE__NOMEM(self->error);
    yaml_event_t event;
    for (bool ended = false; !rc && !ended && !(rc = next_event(self, &event));) {
        ended = event.type == YAML_MAPPING_END_EVENT || event.type == YAML_SEQUENCE_END_EVENT;
        if (!ended && passes)
            rc = pass_item(self, &event, out);
        else if (!ended)
            rc = mapping ? add_member(self, &event, out) : add_item(self, &event, out);
        yaml_event_delete(&event);
    }
    return rc;
}

static const char *anchor_of(const yaml_event_t *event)
{
    if (event->type == YAML_SCALAR_EVENT)
        return (const char *)event->data.scalar.anchor;
    if (event->type == YAML_MAPPING_START_EVENT)
        return (const char *)event->data.mapping_start.anchor;
    return (const char *)event->data.sequence_start.anchor;
}

/* The caller releases `out`, also after a failure. */
static int compose(composer *self, const yaml_event_t *event, node *out)
{
    *out = (node){.weight = 1};
    if (event->type == YAML_ALIAS_EVENT)
        return compose_alias(self, event, out);
    int rc = event->type == YAML_SCALAR_EVENT ? compose_scalar(self, event, out)
                                              : compose_collection(self, event, out);
    if (!rc && !json_is_boolean(out->value) && !json_is_null(out->value))
        rc = set_place(self, out->value, line_of(self, event));
    if (!rc && anchor_of(event))
        rc = set_anchor(self, anchor_of(event), out);
    return rc;
}

static int add_document(composer *self)
{
    yaml_event_t event;
    int rc = next_event(self, &event);
    if (rc)
        return rc;
    node root;
    rc = compose(self, &event, &root);
    if (!rc && !json_is_null(root.value) && json_array_append(self->yaml->documents, root.value))
        rc = KSETTLE__NOMEM(self->error);
    json_decref(root.value);
    yaml_event_delete(&event);
    return rc;
}

int ksettle__compose(ksettle__yaml *yaml, const ksettle__document *document,
                     ksettle__item_sink *sink, ksettle_error **error)
{
    composer self = {.sink = sink, .yaml = yaml, .document = document, .error = error};
    if (!yaml_parser_initialize(&self.parser))
        return KSETTLE__NOMEM(error);
    self.json = (ksettle__json_input){.at = document->text, .end = document->text + document->size};
    if (document->json)
        yaml_parser_set_input(&self.parser, ksettle__json_input_read, &self.json);
    else
        yaml_parser_set_input_string(&self.parser, (const unsigned char *)document->text,
                                     document->size);
    int rc = 0;
    yaml_event_t event;
    for (bool ended = false; !rc && !ended && !(rc = next_event(&self, &event));) {
        ended = event.type == YAML_STREAM_END_EVENT;
        if (event.type == YAML_DOCUMENT_START_EVENT)
            rc = add_document(&self);
        yaml_event_delete(&event);
    }

    const ksettle__slot *slot;
    for (size_t cursor = 0; (slot = ksettle__table_next(&self.anchors, &cursor));) {
        json_decref(((anchor *)slot->item)->node.value);
        free(slot->item);
    }
    ksettle__table_free(&self.anchors);
    yaml_parser_delete(&self.parser);
    ksettle__buffer_free(&self.json.piece);
    return rc;
}
