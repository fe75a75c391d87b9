/*
 * Composes JSON values from libyaml's events, with a note of where each one stood. It does not
 * recurse, as the deepest input would overflow a thread's stack.
 */
#include "object/yaml/yaml.h"

#include "base/error.h"
#include "base/macros.h"
#include "base/table.h"
#include "base/text.h"
#include "object/base64.h"
#include "object/yaml/splitter.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

enum {
    BYTES_PER_WEIGHT = 256
};

struct ksettle__yaml {
    char *file_name;
    json_t *documents;
    size_t aliased; /* how many values the aliases have stood for */
    size_t most_aliased;
    bool has_anchors;

    /* The items are the addresses of values and of members' keys, and the marks their lines. */
    ksettle__table places;
};

/* Set in the mark of a key that its mapping gave more than once. */
#define PLACE_REPEATED (UINT32_C(1) << 31)

/* Takes the items of a document's `items`, or of one that is a sequence, and leaves that empty. */
typedef struct item_sink {
    const ksettle__yaml_visitor *visitor; /* NULL drops them */
    const json_t *list;                   /* for the visitor */

    /* Results: how many sequences lost items so, and the last of them, to be released. */
    size_t emptied_count;
    json_t *emptied;
} item_sink;

typedef struct subtree {
    json_t *value;
    size_t weight; /* how many values it is, with its aliases written out */
    size_t height;
} subtree;

/* A mapping or a sequence whose end has not come yet. */
typedef struct collection {
    struct collection *parent;
    yaml_event_t start;
    subtree tree;
    json_t *key; /* of the value that comes next in a mapping, or NULL */
    yaml_event_t key_event;
    bool passes; /* its items go to the sink, and their lines are noted apart from these: */
    ksettle__table outer_places;
} collection;

typedef struct composer {
    ksettle__yaml *yaml;
    const ksettle__yaml_piece *piece;
    ksettle_error **error;
    yaml_parser_t parser;
    ksettle__json_input json;
    json_t *anchors;  /* by name: the members of a subtree, as an array */
    collection *open; /* the innermost */
    size_t depth;
    item_sink *sink;
} composer;

static uint32_t hash_address(const void *address)
{
    return ksettle__hash(&address, sizeof address, 0);
}

/* The mark of a value or a key, or 0. */
static uint32_t place_of(const ksettle__yaml *yaml, const void *address)
{
    const ksettle__slot *slot =
        ksettle__table_find(&yaml->places, hash_address(address), ksettle__same_address, address);
    if (!slot)
        return 0;
    return slot->mark;
}

static int set_place(composer *self, void *address, uint32_t mark)
{
    ksettle__table *places = &self->yaml->places;
    const uint32_t hash = hash_address(address);
    ksettle__slot *slot = ksettle__table_find(places, hash, ksettle__same_address, address);
    if (!slot && !(slot = ksettle__table_add(places, hash, address)))
        return KSETTLE__NOMEM(self->error);
    slot->mark = mark;
    return 0;
}

static uint32_t line_of(const composer *self, const yaml_event_t *event)
{
    return (uint32_t)(self->piece->line + event->start_mark.line);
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
    if (self->json.rewritten.failed)
        return KSETTLE__NOMEM(self->error);
    ksettle_error *error = ksettle__piece_error(&self->parser, self->piece, self->yaml->file_name);
    const int rc = error->code == KSETTLE_ENOMEM ? KSETTLE_ENOMEM : KSETTLE_EINVAL;
    ksettle__error_give(self->error, error);
    return rc;
}

/* Only a finished value gets its anchor, so that none can contain itself. */
static int set_anchor(composer *self, const char *name, const subtree *target)
{
    self->yaml->has_anchors = true;
    if (!self->anchors)
        self->anchors = json_object();
    json_t *members =
        json_pack("[OII]", target->value, (json_int_t)target->weight, (json_int_t)target->height);
    return json_object_set_new_nocheck(self->anchors, name, members) ? KSETTLE__NOMEM(self->error)
                                                                     : 0;
}

static int compose_alias(composer *self, const yaml_event_t *event, subtree *out)
{
    const json_t *members = json_object_get(self->anchors, (const char *)event->data.alias.anchor);
    if (!members)
        return refuse(self, event,
                      "an alias to no anchor; a value that starts with * needs quotes");
    *out = (subtree){json_incref(json_array_get(members, 0)),
                     (size_t)json_integer_value(json_array_get(members, 1)),
                     (size_t)json_integer_value(json_array_get(members, 2))};
    if (self->depth + out->height > KSETTLE__YAML_MAX_DEPTH)
        return refuse_depth(self, event);
    self->yaml->aliased += out->weight;
    if (self->yaml->aliased > self->yaml->most_aliased)
        return KSETTLE__FAIL(self->error, KSETTLE_ELIMIT,
                             "%s:%u: aliases expand to more than %zu values", self->yaml->file_name,
                             line_of(self, event), self->yaml->most_aliased);
    return 0;
}

static int compose_binary(composer *self, const yaml_event_t *event, subtree *out)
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
    return 0;
}

static int compose_scalar(composer *self, const yaml_event_t *event, subtree *out)
{
    const char *text = (const char *)event->data.scalar.value;
    const char *tag = (const char *)event->data.scalar.tag;
    out->weight += event->data.scalar.length / BYTES_PER_WEIGHT;
    if (ksettle__text_equal(tag, "tag:yaml.org,2002:binary"))
        return compose_binary(self, event, out);

    const bool is_plain = !tag && event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    if (is_plain || ksettle__text_equal(tag, YAML_INT_TAG) ||
        ksettle__text_equal(tag, YAML_FLOAT_TAG) || ksettle__text_equal(tag, YAML_BOOL_TAG) ||
        ksettle__text_equal(tag, YAML_NULL_TAG))
        out->value = ksettle__yaml_scalar(text);
    else
        out->value = json_stringn_nocheck(text, event->data.scalar.length);
    return 0;
}

static int set_member(composer *self, json_t *object, const char *key, json_t *value, uint32_t mark)
{
    if (json_object_set_nocheck(object, key, value))
        return KSETTLE__NOMEM(self->error);
    return set_place(self, json_object_iter_at(object, key), mark);
}

static int merge_mapping(composer *self, const yaml_event_t *event, json_t *object, json_t *source)
{
    if (!json_is_object(source))
        return refuse(self, event, "<< needs a mapping, or a list of mappings");
    int rc = 0;
    for (void *at = json_object_iter(source); at && !rc; at = json_object_iter_next(source, at))
        rc = set_member(self, object, json_object_iter_key(at), json_object_iter_value(at),
                        place_of(self->yaml, at));
    return rc;
}

/* As in kubectl, a merge replaces the keys before it, and of several the first counts. */
static int merge(composer *self, const yaml_event_t *event, json_t *object, json_t *sources)
{
    if (!json_is_array(sources))
        return merge_mapping(self, event, object, sources);
    int rc = 0;
    for (size_t i = json_array_size(sources); !rc && i-- > 0;)
        rc = merge_mapping(self, event, object, json_array_get(sources, i));
    return rc;
}

static int store_member(composer *self, const yaml_event_t *event, json_t *object,
                        const json_t *key, json_t *value)
{
    const bool scalar = event->type == YAML_SCALAR_EVENT;
    const char *name = NULL;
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
    } else if (scalar) {
        name = (const char *)event->data.scalar.value;
    }
    if (!name)
        return refuse(self, event, "a key must be text; is this a template, not yet rendered?");
    const bool plain = scalar && event->data.scalar.plain_implicit;
    if (plain && ksettle__text_starts_with(name, KSETTLE__NO_BREAK_SPACE))
        return refuse(self, event, "indented with no-break spaces; use plain ones");
    if (plain && ksettle__text_starts_with(name, KSETTLE__BOM))
        return refuse(self, event, "a byte order mark where files were joined; save it as UTF-8");
    if (plain && strcmp(name, "<<") == 0)
        return merge(self, event, object, value);

    uint32_t mark = line_of(self, event);
    if (json_object_get(object, name))
        mark |= PLACE_REPEATED;
    return set_member(self, object, name, value, mark);
}

static const char *anchor_of(const yaml_event_t *event)
{
    if (event->type == YAML_SCALAR_EVENT)
        return (const char *)event->data.scalar.anchor;
    if (event->type == YAML_MAPPING_START_EVENT)
        return (const char *)event->data.mapping_start.anchor;
    return (const char *)event->data.sequence_start.anchor;
}

/* Leaves an empty event in its place. */
static yaml_event_t take_event(yaml_event_t *event)
{
    const yaml_event_t taken = *event;
    *event = (yaml_event_t){0};
    return taken;
}

static int open_collection(composer *self, yaml_event_t *start)
{
    if (self->depth >= KSETTLE__YAML_MAX_DEPTH)
        return refuse_depth(self, start);
    collection *opened = malloc(sizeof *opened);
    if (!opened)
        return KSETTLE__NOMEM(self->error);
    const bool is_sequence = start->type == YAML_SEQUENCE_START_EVENT;
    const bool has_items =
        self->depth == 0 ||
        (self->depth == 1 && ksettle__text_equal(json_string_value(self->open->key), "items"));
    /* An anchor's value has to be kept whole. */
    const bool passes = self->sink && is_sequence && has_items && !anchor_of(start);
    *opened = (collection){.parent = self->open,
                           .start = take_event(start),
                           .tree = {is_sequence ? json_array() : json_object(), 1, 1},
                           .passes = passes};
    if (passes) {
        opened->outer_places = self->yaml->places;
        self->yaml->places = (ksettle__table){0};
    }
    self->open = opened;
    self->depth++;
    if (!opened->tree.value)
        return KSETTLE__NOMEM(self->error);
    return 0;
}

/* Gives the innermost collection's value, and replaces `event` with the one that began it. */
static subtree close_collection(composer *self, yaml_event_t *event)
{
    collection *closed = self->open;
    assert(closed);
    const subtree tree = closed->tree;
    yaml_event_delete(event);
    *event = closed->start;
    if (closed->passes) {
        ksettle__table_free(&self->yaml->places);
        self->yaml->places = closed->outer_places;
    }
    self->open = closed->parent;
    self->depth--;
    json_decref(closed->key);
    yaml_event_delete(&closed->key_event);
    free(closed);
    return tree;
}

static int pass_item(composer *self, json_t *sequence, json_t *item)
{
    item_sink *sink = self->sink;
    if (sink->emptied != sequence) {
        json_decref(sink->emptied);
        sink->emptied = json_incref(sequence);
        sink->emptied_count++;
    }
    int rc = 0;
    if (sink->visitor)
        rc = sink->visitor->visit(self->yaml, item, sink->list, sink->visitor->arg);
    ksettle__table_free(&self->yaml->places);
    return rc;
}

/* Puts a finished value into the innermost collection, or among the documents. */
static int add_value(composer *self, yaml_event_t *event, const subtree *child)
{
    collection *parent = self->open;
    if (!parent) {
        if (!json_is_null(child->value) && json_array_append(self->yaml->documents, child->value))
            return KSETTLE__NOMEM(self->error);
        return 0;
    }
    subtree *tree = &parent->tree;
    tree->weight += child->weight;
    tree->height = KSETTLE__MAX(tree->height, child->height + 1);
    int rc = 0;
    if (parent->passes) {
        rc = pass_item(self, tree->value, child->value);
    } else if (json_is_array(tree->value)) {
        if (json_array_append(tree->value, child->value))
            rc = KSETTLE__NOMEM(self->error);
    } else if (!parent->key) {
        parent->key = json_incref(child->value);
        parent->key_event = take_event(event);
    } else {
        rc = store_member(self, &parent->key_event, tree->value, parent->key, child->value);
        json_decref(parent->key);
        parent->key = NULL;
        yaml_event_delete(&parent->key_event);
    }
    return rc;
}

static int compose(composer *self, yaml_event_t *event)
{
    subtree node = {.weight = 1};
    int rc = 0;
    switch (event->type) {
    case YAML_MAPPING_START_EVENT:
    case YAML_SEQUENCE_START_EVENT:
        return open_collection(self, event);
    case YAML_MAPPING_END_EVENT:
    case YAML_SEQUENCE_END_EVENT:
        node = close_collection(self, event);
        break;
    case YAML_SCALAR_EVENT:
        rc = compose_scalar(self, event, &node);
        break;
    case YAML_ALIAS_EVENT:
        rc = compose_alias(self, event, &node);
        break;
    default:
        return 0;
    }
    const bool is_new = event->type != YAML_ALIAS_EVENT;
    if (!rc && !node.value)
        rc = KSETTLE__NOMEM(self->error);
    if (!rc && is_new && !json_is_boolean(node.value) && !json_is_null(node.value))
        rc = set_place(self, node.value, line_of(self, event));
    if (!rc && is_new && anchor_of(event))
        rc = set_anchor(self, anchor_of(event), &node);
    if (!rc)
        rc = add_value(self, event, &node);
    json_decref(node.value);
    return rc;
}

/* Adds the piece's documents that are not empty to `yaml`. `sink` may be NULL. */
static int compose_piece(ksettle__yaml *yaml, const ksettle__yaml_piece *piece, item_sink *sink,
                         ksettle_error **error)
{
    composer self = {.sink = sink, .yaml = yaml, .piece = piece, .error = error};
    if (!yaml_parser_initialize(&self.parser))
        return KSETTLE__NOMEM(error);
    self.json = (ksettle__json_input){.at = piece->text, .end = piece->text + piece->size};
    if (piece->json)
        yaml_parser_set_input(&self.parser, ksettle__json_input_read, &self.json);
    else
        yaml_parser_set_input_string(&self.parser, (const unsigned char *)piece->text, piece->size);
    int rc = 0;
    yaml_event_t event = {0};
    for (bool ended = false; !rc && !ended && !(rc = next_event(&self, &event));) {
        ended = event.type == YAML_STREAM_END_EVENT;
        rc = compose(&self, &event);
        yaml_event_delete(&event);
    }

    while (self.open)
        json_decref(close_collection(&self, &event).value);
    yaml_event_delete(&event);
    json_decref(self.anchors);
    yaml_parser_delete(&self.parser);
    ksettle__buffer_free(&self.json.rewritten);
    return rc;
}

/* Reading an input, piece by piece. */

static void forget_documents(ksettle__yaml *yaml)
{
    json_array_clear(yaml->documents);
    ksettle__table_free(&yaml->places);
}

/* A list is read twice, first without keeping its items, since kubectl prints its kind last. */
static int stream(ksettle__yaml *yaml, const ksettle__yaml_piece *piece,
                  const ksettle__yaml_visitor *visitor, ksettle_error **error)
{
    const size_t aliased = yaml->aliased;
    item_sink first = {0};
    item_sink second = {.visitor = visitor};
    int rc = compose_piece(yaml, piece, &first, error);
    const json_t *root = json_array_get(yaml->documents, 0);
    if (json_is_object(root))
        second.list = root;
    const bool is_list =
        first.emptied_count == 1 && json_array_size(yaml->documents) == 1 &&
        (root == first.emptied ||
         (json_object_get(root, "items") == first.emptied && visitor->is_list(root)));
    if (first.emptied)
        yaml->aliased = aliased;
    if (!rc && first.emptied && !is_list) {
        forget_documents(yaml);
        rc = compose_piece(yaml, piece, NULL, error);
    }
    for (size_t i = 0; !rc && i < json_array_size(yaml->documents); i++)
        rc = visitor->visit(yaml, json_array_get(yaml->documents, i), NULL, visitor->arg);
    if (!rc && is_list)
        rc = compose_piece(yaml, piece, &second, error);
    json_decref(first.emptied);
    json_decref(second.emptied);
    forget_documents(yaml);
    return rc;
}

/* Free `*yaml` whether or not it succeeds. */
static int read_input(const char *text, size_t size, const char *file_name,
                      const ksettle__yaml_visitor *visitor, ksettle__yaml **yaml,
                      ksettle_error **error)
{
    *yaml = NULL;
    if (size > KSETTLE__YAML_MAX_BYTES)
        return KSETTLE__FAIL(error, KSETTLE_ELIMIT, "%s: larger than %d MiB", file_name,
                             KSETTLE__YAML_MAX_BYTES >> 20);
    ksettle__yaml *self = *yaml = calloc(1, sizeof *self);
    if (!self || !ksettle__text_copy(&self->file_name, file_name) ||
        !(self->documents = json_array()))
        return KSETTLE__NOMEM(error);
    self->most_aliased =
        KSETTLE__MIN(KSETTLE__YAML_BASE_ALIASED + size / 4, (size_t)KSETTLE__YAML_MAX_ALIASED);

    /* The splitter needs a NUL after the input. */
    ksettle__buffer copy = {0};
    if (!visitor || !visitor->has_nul) {
        if (size > 0 && !ksettle__buffer_append(&copy, text, size))
            return KSETTLE__NOMEM(error);
        text = ksettle__buffer_text(&copy);
    }
    ksettle__splitter splitter = {.rest = text, .end = text + size, .line = 1};
    ksettle__yaml_piece piece;
    int rc = 0;
    while (!rc && ksettle__splitter_next(&splitter, &piece)) {
        if (visitor)
            rc = stream(self, &piece, visitor, error);
        else
            rc = compose_piece(self, &piece, NULL, error);
    }
    ksettle__buffer_free(&copy);
    return rc;
}

int ksettle__yaml_parse(const void *data, size_t size, const char *file_name, ksettle__yaml **yaml,
                        ksettle_error **error)
{
    const int rc = read_input(data, size, file_name, NULL, yaml, error);
    if (rc) {
        ksettle__yaml_free(*yaml);
        *yaml = NULL;
    }
    return rc;
}

int ksettle__yaml_each(const char *text, size_t size, const char *file_name,
                       const ksettle__yaml_visitor *visitor, ksettle_error **error)
{
    ksettle__yaml *yaml;
    const int rc = read_input(text, size, file_name, visitor, &yaml, error);
    ksettle__yaml_free(yaml);
    return rc;
}

void ksettle__yaml_free(ksettle__yaml *yaml)
{
    if (!yaml)
        return;
    ksettle__table_free(&yaml->places);
    json_decref(yaml->documents);
    free(yaml->file_name);
    free(yaml);
}

json_t *ksettle__yaml_documents(const ksettle__yaml *yaml)
{
    return yaml->documents;
}

bool ksettle__yaml_has_anchors(const ksettle__yaml *yaml)
{
    return yaml->has_anchors;
}

static uint32_t member_place(const ksettle__yaml *yaml, const json_t *node, const char *key)
{
    if (!key)
        return 0;
    /* jansson only reads the object, but is declared without const. */
    return place_of(yaml, json_object_iter_at(ksettle__table_item(node), key));
}

bool ksettle__yaml_repeated(const ksettle__yaml *yaml, const json_t *node, const char *key)
{
    return member_place(yaml, node, key) & PLACE_REPEATED;
}

size_t ksettle__yaml_line(const ksettle__yaml *yaml, const json_t *node, const char *key)
{
    uint32_t place = member_place(yaml, node, key);
    if (!place)
        place = place_of(yaml, node);
    return place & ~PLACE_REPEATED;
}

ksettle_error *ksettle__yaml_error(const ksettle__yaml *yaml, const json_t *node, const char *key,
                                   ksettle_code code, const char *format, ...)
{
    char cause[1024];
    va_list args;
    va_start(args, format);
    ksettle__text_vformat(cause, sizeof cause, format, args);
    va_end(args);
    const size_t line = ksettle__yaml_line(yaml, node, key);
    if (!line)
        return ksettle__error_new(code, "%s: %s", yaml->file_name, cause);
    return ksettle__error_new(code, "%s:%zu: %s", yaml->file_name, line, cause);
}
