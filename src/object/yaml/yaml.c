/*
 * Composes jansson values from libyaml's events or from JSON's tokens, with a note of where each
 * one stood. It does not recurse, as the deepest input would overflow a thread's stack.
 */
#include "object/yaml/yaml.h"

#include "base/error.h"
#include "base/macros.h"
#include "base/table.h"
#include "base/text.h"
#include "object/base64.h"
#include "object/codec/json.h"
#include "object/yaml/splitter.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#define NOT_A_KEY "a key must be text; is this a template, not yet rendered?"

enum {
    BYTES_PER_WEIGHT = 256
};

struct ksettle__yaml {
    char *file_name;
    json_t *documents;
    size_t aliased; /* how many values the aliases have stood for */
    size_t most_aliased;
    bool has_anchors;

    /* The items are the addresses of values and of members, and the marks their lines. */
    ksettle__table places;
};

/* Set in the mark of a key that its mapping gave more than once. */
#define PLACE_REPEATED (UINT32_C(1) << 31)

/* Takes the items of the first sequence that is a document or its `items`, and leaves it empty. */
typedef struct item_sink {
    const ksettle__yaml_visitor *visitor; /* NULL skips them */
    const json_t *list;                   /* for the visitor */
    json_t *emptied;                      /* that sequence, to be released; NULL until it is met */
} item_sink;

typedef struct subtree {
    json_t *value;
    size_t weight; /* how many values it is, with its aliases written out */
    size_t height;
} subtree;

/* A mapping or a sequence whose end has not come yet. */
typedef struct collection {
    struct collection *parent;
    subtree tree;
    char *anchor; /* or NULL */

    /* In a mapping, the key of the value that comes next. */
    ksettle__buffer key;
    uint32_t key_line; /* 0 until the key has been read */
    bool key_merges;
} collection;

typedef struct composer {
    ksettle__yaml *yaml;
    ksettle_error **error;
    uint32_t line;    /* of what is being read */
    json_t *anchors;  /* by name: the members of a subtree, as an array */
    collection *open; /* the innermost */
    size_t depth;
    size_t skipped_depth; /* how many of those levels lie in an item that is skipped */
    item_sink *sink;      /* or NULL */
} composer;

/* The mark of a value or a key, or 0. */
static uint32_t place_of(const ksettle__yaml *yaml, const void *address)
{
    const ksettle__slot *slot = ksettle__table_find(&yaml->places, ksettle__hash_address(address),
                                                    ksettle__same_address, address);
    if (!slot)
        return 0;
    return slot->mark;
}

static int set_place(composer *self, void *address, uint32_t mark)
{
    ksettle__table *places = &self->yaml->places;
    const uint32_t hash = ksettle__hash_address(address);
    ksettle__slot *slot = ksettle__table_find(places, hash, ksettle__same_address, address);
    if (!slot && !(slot = ksettle__table_add(places, hash, address)))
        return KSETTLE__NOMEM(self->error);
    slot->mark = mark;
    return 0;
}

static int refuse(const composer *self, const char *cause)
{
    return KSETTLE__FAIL(self->error, KSETTLE_EINVAL, "%s:%u: %s", self->yaml->file_name,
                         self->line, cause);
}

static int refuse_depth(const composer *self)
{
    return KSETTLE__FAIL(self->error, KSETTLE_ELIMIT, "%s:%u: nested deeper than %d levels",
                         self->yaml->file_name, self->line, KSETTLE__YAML_MAX_DEPTH);
}

/* Building the values, whatever their source. */

/* Only a finished value gets its anchor, so that none can contain itself. */
static int set_anchor(composer *self, const char *name, const subtree *target)
{
    self->yaml->has_anchors = true;
    if (!self->anchors)
        self->anchors = json_object();
    json_t *members =
        json_pack("[OII]", target->value, (json_int_t)target->weight, (json_int_t)target->height);
    if (json_object_set_new_nocheck(self->anchors, name, members))
        return KSETTLE__NOMEM(self->error);
    return 0;
}

static int set_member(composer *self, json_t *object, const char *key, json_t *value, uint32_t mark)
{
    const size_t size = json_object_size(object);
    if (json_object_set_nocheck(object, key, value))
        return KSETTLE__NOMEM(self->error);
    if (json_object_size(object) == size && !self->open->key_merges)
        mark |= PLACE_REPEATED;
    return set_place(self, json_object_iter_at(object, key), mark);
}

static int merge_mapping(composer *self, json_t *object, json_t *source)
{
    if (!json_is_object(source))
        return refuse(self, "<< needs a mapping, or a list of mappings");
    int rc = 0;
    for (void *at = json_object_iter(source); at && !rc; at = json_object_iter_next(source, at))
        rc = set_member(self, object, json_object_iter_key(at), json_object_iter_value(at),
                        place_of(self->yaml, at));
    return rc;
}

/* As in kubectl, a merge replaces the keys before it, and of several the first counts. */
static int add_member(composer *self, json_t *value)
{
    collection *mapping = self->open;
    json_t *object = mapping->tree.value;
    self->line = mapping->key_line;
    mapping->key_line = 0;
    if (!mapping->key_merges)
        return set_member(self, object, mapping->key.data, value, self->line);
    if (!json_is_array(value))
        return merge_mapping(self, object, value);
    int rc = 0;
    for (size_t i = json_array_size(value); !rc && i-- > 0;)
        rc = merge_mapping(self, object, json_array_get(value, i));
    return rc;
}

static bool awaits_key(const composer *self)
{
    return self->open && json_is_object(self->open->tree.value) && !self->open->key_line;
}

static int set_key(composer *self, const char *text, size_t size, bool merges)
{
    collection *mapping = self->open;
    if (memchr(text, '\0', size))
        return refuse(self, "a key cannot hold a NUL character");
    mapping->key.size = 0;
    if (!ksettle__buffer_append(&mapping->key, text, size))
        return KSETTLE__NOMEM(self->error);
    mapping->key_line = self->line;
    mapping->key_merges = merges;
    return 0;
}

/* Whether what comes next is for the sink. */
static bool is_in_list(const composer *self)
{
    return self->sink && self->open && self->open->tree.value == self->sink->emptied;
}

static bool skips_items(const composer *self)
{
    return self->sink && !self->sink->visitor && is_in_list(self);
}

/* Puts a finished value into the innermost collection, or among the documents. */
static int add_value(composer *self, const subtree *child)
{
    json_t *sequence = self->yaml->documents;
    if (self->open) {
        subtree *tree = &self->open->tree;
        tree->weight += child->weight;
        tree->height = KSETTLE__MAX(tree->height, child->height + 1);
        if (json_is_object(tree->value))
            return add_member(self, child->value);
        sequence = tree->value;
    }
    if (skips_items(self) || (!self->open && json_is_null(child->value)))
        return 0;
    if (is_in_list(self)) {
        const ksettle__yaml_visitor *visitor = self->sink->visitor;
        const int rc = visitor->visit(self->yaml, child->value, self->sink->list, visitor->arg);
        ksettle__table_free(&self->yaml->places);
        return rc;
    }
    if (json_array_append(sequence, child->value))
        return KSETTLE__NOMEM(self->error);
    return 0;
}

/* Notes a new scalar, which is NULL without memory. In a mapping, its member has the line. */
static int note_scalar(composer *self, const subtree *scalar, const char *anchor)
{
    if (!scalar->value)
        return KSETTLE__NOMEM(self->error);
    const bool in_mapping = self->open && json_is_object(self->open->tree.value);
    int rc = 0;
    if ((anchor || !in_mapping) && !json_is_boolean(scalar->value) && !json_is_null(scalar->value))
        rc = set_place(self, scalar->value, self->line);
    if (!rc && anchor)
        rc = set_anchor(self, anchor, scalar);
    return rc;
}

static int open_collection(composer *self, bool is_sequence, const char *anchor)
{
    if (self->depth >= KSETTLE__YAML_MAX_DEPTH)
        return refuse_depth(self);
    if (awaits_key(self))
        return refuse(self, NOT_A_KEY);
    const bool has_items =
        !self->open || (self->depth == 1 && ksettle__text_equal(self->open->key.data, "items"));
    collection *opened = malloc(sizeof *opened);
    if (!opened)
        return KSETTLE__NOMEM(self->error);
    *opened = (collection){.parent = self->open,
                           .tree = {is_sequence ? json_array() : json_object(), 1, 1}};
    self->open = opened;
    self->depth++;
    if (!opened->tree.value || !ksettle__text_copy(&opened->anchor, anchor))
        return KSETTLE__NOMEM(self->error);
    /* An anchor's value has to be kept whole. */
    if (self->sink && !self->sink->emptied && is_sequence && has_items && !anchor)
        self->sink->emptied = json_incref(opened->tree.value);
    return set_place(self, opened->tree.value, self->line);
}

/* Unless `is_complete`, as after a failure, it only frees. */
static int close_collection(composer *self, bool is_complete)
{
    collection *closed = self->open;
    assert(closed);
    self->open = closed->parent;
    self->depth--;
    int rc = 0;
    if (is_complete && closed->anchor)
        rc = set_anchor(self, closed->anchor, &closed->tree);
    if (is_complete && !rc)
        rc = add_value(self, &closed->tree);
    json_decref(closed->tree.value);
    ksettle__buffer_free(&closed->key);
    free(closed->anchor);
    free(closed);
    return rc;
}

/* YAML. */

static int compose_alias(composer *self, const yaml_event_t *event, subtree *out)
{
    const json_t *members = json_object_get(self->anchors, (const char *)event->data.alias.anchor);
    if (!members)
        return refuse(self, "an alias to no anchor; a value that starts with * needs quotes");
    *out = (subtree){json_incref(json_array_get(members, 0)),
                     (size_t)json_integer_value(json_array_get(members, 1)),
                     (size_t)json_integer_value(json_array_get(members, 2))};
    if (self->depth + out->height > KSETTLE__YAML_MAX_DEPTH)
        return refuse_depth(self);
    self->yaml->aliased += out->weight;
    if (self->yaml->aliased > self->yaml->most_aliased)
        return KSETTLE__FAIL(self->error, KSETTLE_ELIMIT,
                             "%s:%u: aliases expand to more than %zu values", self->yaml->file_name,
                             self->line, self->yaml->most_aliased);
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
        return refuse(self, "a !!binary value must be UTF-8 text in base64");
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

static int compose_key(composer *self, const yaml_event_t *event, const json_t *key)
{
    const bool is_scalar = event->type == YAML_SCALAR_EVENT;
    char number[sizeof "-9223372036854775808"];
    const char *name = json_string_value(key);
    if (json_is_boolean(key)) {
        name = json_is_true(key) ? "true" : "false";
    } else if (json_is_integer(key)) {
        ksettle__text_format(number, sizeof number, "%" JSON_INTEGER_FORMAT,
                             json_integer_value(key));
        name = number;
    } else if (!name && is_scalar) {
        name = (const char *)event->data.scalar.value;
    }
    if (!name)
        return refuse(self, NOT_A_KEY);
    const bool plain = is_scalar && event->data.scalar.plain_implicit;
    if (plain && ksettle__text_starts_with(name, KSETTLE__NO_BREAK_SPACE))
        return refuse(self, "indented with no-break spaces; use plain ones");
    if (plain && ksettle__text_starts_with(name, KSETTLE__BOM))
        return refuse(self, "a byte order mark where files were joined; save it as UTF-8");
    return set_key(self, name, KSETTLE__MAX(strlen(name), json_string_length(key)),
                   plain && strcmp(name, "<<") == 0);
}

/* A scalar or an alias. */
static int compose_leaf(composer *self, const yaml_event_t *event)
{
    subtree node = {.weight = 1};
    int rc;
    if (event->type == YAML_ALIAS_EVENT)
        rc = compose_alias(self, event, &node);
    else if (!(rc = compose_scalar(self, event, &node)))
        rc = note_scalar(self, &node, (const char *)event->data.scalar.anchor);
    if (!rc && awaits_key(self))
        rc = compose_key(self, event, node.value);
    else if (!rc)
        rc = add_value(self, &node);
    json_decref(node.value);
    return rc;
}

static int compose_start(composer *self, bool is_sequence, const yaml_char_t *anchor)
{
    if (anchor || !skips_items(self))
        return open_collection(self, is_sequence, (const char *)anchor);
    self->skipped_depth++;
    if (self->depth++ >= KSETTLE__YAML_MAX_DEPTH)
        return refuse_depth(self);
    return 0;
}

/* Of items that are skipped, it composes only what has an anchor, which may be used after them. */
static int compose_event(composer *self, const yaml_event_t *event)
{
    switch (event->type) {
    case YAML_MAPPING_START_EVENT:
        return compose_start(self, false, event->data.mapping_start.anchor);
    case YAML_SEQUENCE_START_EVENT:
        return compose_start(self, true, event->data.sequence_start.anchor);
    case YAML_MAPPING_END_EVENT:
    case YAML_SEQUENCE_END_EVENT:
        if (!self->skipped_depth || !skips_items(self))
            return close_collection(self, true);
        self->skipped_depth--;
        self->depth--;
        return 0;
    case YAML_SCALAR_EVENT:
    case YAML_ALIAS_EVENT:
        if (skips_items(self) && (event->type == YAML_ALIAS_EVENT || !event->data.scalar.anchor))
            return 0;
        return compose_leaf(self, event);
    default:
        return 0;
    }
}

static int compose_yaml(composer *self, const ksettle__yaml_piece *piece)
{
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        return KSETTLE__NOMEM(self->error);
    yaml_parser_set_input_string(&parser, (const unsigned char *)piece->text, piece->size);
    int rc = 0;
    yaml_event_t event;
    while (!rc && !parser.stream_end_produced && yaml_parser_parse(&parser, &event)) {
        self->line = (uint32_t)(piece->line + event.start_mark.line);
        rc = compose_event(self, &event);
        yaml_event_delete(&event);
    }
    if (!rc && !parser.stream_end_produced) {
        ksettle_error *error = ksettle__piece_error(&parser, piece, self->yaml->file_name);
        rc = error->code == KSETTLE_ENOMEM ? KSETTLE_ENOMEM : KSETTLE_EINVAL;
        ksettle__error_give(self->error, error);
    }
    yaml_parser_delete(&parser);
    return rc;
}

/* JSON, which the splitter has found valid. */

/* Replaces `text` with what the token that was read last stands for. False without memory. */
static bool read_token(const ksettle__json *json, ksettle__span raw, ksettle__buffer *text)
{
    text->size = 0;
    if (!ksettle__buffer_reserve(text, raw.size))
        return false;
    /* UTF-8 never has the byte that stands in for NUL. */
    text->size = (size_t)(ksettle__json_copy(json, text->data, raw, "\xFF") - text->data);
    text->data[text->size] = '\0';
    for (char *nul = text->data; json->has_escapes && (nul = strchr(nul, '\xFF')); nul++)
        *nul = '\0';
    return true;
}

/* Reads a key, a scalar, or the start of a collection. `text` is room to work in. */
static int compose_token(composer *self, ksettle__json *json, ksettle__buffer *text)
{
    const char first = *json->at;
    if (first == '{' || first == '[') {
        const int rc = open_collection(self, first == '[', NULL);
        if (rc || !skips_items(self)) {
            json->at++;
            return rc;
        }
        ksettle__json_skip(json);
        return close_collection(self, true);
    }
    if (!read_token(json, first == '"' ? ksettle__json_string(json) : ksettle__json_scalar(json),
                    text))
        return KSETTLE__NOMEM(self->error);
    if (awaits_key(self))
        return set_key(self, text->data, text->size, false);
    subtree node = {0};
    if (first == '"')
        node.value = json_stringn_nocheck(text->data, text->size);
    else
        node.value = ksettle__yaml_scalar(text->data);
    int rc = note_scalar(self, &node, NULL);
    if (!rc)
        rc = add_value(self, &node);
    json_decref(node.value);
    return rc;
}

static int compose_json(composer *self, const ksettle__yaml_piece *piece)
{
    const ksettle__document document = {{piece->text, piece->size}, piece->scan, piece->text};
    ksettle__json json = ksettle__json_open(&document);
    ksettle__buffer text = {0};
    size_t line = piece->line;
    int rc = 0;
    for (const char *counted = json.at; !rc && ksettle__json_peek(&json);) {
        line += ksettle__count_line_breaks(counted, (size_t)(json.at - counted));
        counted = json.at;
        self->line = (uint32_t)line;
        if (*json.at == ',' || *json.at == ':') {
            json.at++;
        } else if (*json.at == '}' || *json.at == ']') {
            json.at++;
            rc = close_collection(self, true);
        } else {
            rc = compose_token(self, &json, &text);
        }
    }
    ksettle__buffer_free(&text);
    return rc;
}

/* Reading an input, piece by piece. */

/* Adds the piece's documents that are not empty to `yaml`. `sink` may be NULL. */
static int compose_piece(ksettle__yaml *yaml, const ksettle__yaml_piece *piece, item_sink *sink,
                         ksettle_error **error)
{
    composer self = {.sink = sink, .yaml = yaml, .error = error};
    const int rc = piece->scan ? compose_json(&self, piece) : compose_yaml(&self, piece);
    while (self.open)
        close_collection(&self, false);
    json_decref(self.anchors);
    return rc;
}

static void forget_documents(ksettle__yaml *yaml)
{
    json_array_clear(yaml->documents);
    ksettle__table_free(&yaml->places);
}

/* kubectl prints a list's kind last, so a first pass skips the items to find it. */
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
        first.emptied && json_array_size(yaml->documents) == 1 &&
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
