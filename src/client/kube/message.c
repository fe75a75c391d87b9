#include "client/kube/message.h"

#include "base/error.h"
#include "base/json.h"
#include "base/macros.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

int ksettle__url_check_segment(const char *what, const char *name, ksettle_error **error)
{
    if (ksettle__text_empty(name))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "the %s is missing", what);
    if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0 || strpbrk(name, "/%"))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "\"%s\" is not a valid %s", name, what);
    return 0;
}

static void append_escaped(ksettle__buffer *url, const char *text)
{
    static const char unreserved[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~";
    while (*text) {
        const size_t plain = strspn(text, unreserved);
        ksettle__buffer_append(url, text, plain);
        text += plain;
        if (*text)
            ksettle__buffer_printf(url, "%%%02X", (unsigned char)*text++);
    }
}

/* Appends "/" and `name`, escaped, unless that is NULL or "". */
static void append_segment(ksettle__buffer *url, const char *name)
{
    if (ksettle__text_empty(name))
        return;
    ksettle__buffer_putc(url, '/');
    append_escaped(url, name);
}

void ksettle__url_collection(ksettle__buffer *url, const ksettle__resource *resource,
                             const char *ns)
{
    ksettle__buffer_printf(url, "/%s/%s", *resource->group ? "apis" : "api", resource->api_version);
    if (resource->namespaced && !ksettle__text_empty(ns) &&
        strcmp(ns, KSETTLE_ALL_NAMESPACES) != 0) {
        append_segment(url, "namespaces");
        append_segment(url, ns);
    }
    append_segment(url, resource->plural);
}

void ksettle__url_param(ksettle__buffer *url, const char *key, const char *value)
{
    if (ksettle__text_empty(value))
        return;
    ksettle__buffer_putc(url, strchr(ksettle__buffer_text(url), '?') ? '&' : '?');
    append_escaped(url, key);
    ksettle__buffer_putc(url, '=');
    append_escaped(url, value);
}

void ksettle__url_param_number(ksettle__buffer *url, const char *key, uint32_t value)
{
    char digits[sizeof "4294967295"];
    ksettle__text_format(digits, sizeof digits, "%" PRIu32, value);
    ksettle__url_param(url, key, digits);
}

#define CONTENT(type) "Content-Type: application/" type

typedef struct verb_traits {
    const char *method;
    const char *content_type;
    bool repeatable;
    bool sends_object; /* so the body can say what and where it is */
} verb_traits;

static const verb_traits verbs[] = {
    [KSETTLE_GET] = {"GET", NULL, true, false},
    [KSETTLE_LIST_PAGE] = {"GET", NULL, true, false},
    [KSETTLE_CREATE] = {"POST", CONTENT("json"), false, true},
    [KSETTLE_UPDATE] = {"PUT", CONTENT("json"), true, true},
    [KSETTLE_APPLY] = {"PATCH", CONTENT("apply-patch+yaml"), true, true},
    [KSETTLE_MERGE_PATCH] = {"PATCH", CONTENT("merge-patch+json"), true, false},
    [KSETTLE_JSON_PATCH] = {"PATCH", CONTENT("json-patch+json"), false, false},
    [KSETTLE_STRATEGIC_PATCH] = {"PATCH", CONTENT("strategic-merge-patch+json"), true, false},
    [KSETTLE_DELETE] = {"DELETE", CONTENT("json"), false, false},
};

static int take_resource(ksettle__message *message, const char *given, const json_t *object,
                         ksettle_error **error)
{
    const char *api_version = json_string_value(json_object_get(object, "apiVersion"));
    const char *kind = json_string_value(json_object_get(object, "kind"));
    char spelling[KSETTLE__SPELLING_SIZE];
    if (!given && api_version && kind)
        given = ksettle__spell_kind(spelling, api_version, kind);
    if (!ksettle__text_copy(&message->resource, given))
        return KSETTLE__NOMEM(error);
    return ksettle__resource_check_spelling(given, error);
}

static int take_address(ksettle__message *message, const ksettle_request_opts *opts,
                        const char *default_ns, ksettle_error **error)
{
    const json_t *object = verbs[opts->verb].sends_object ? opts->body : NULL;
    const char *ns =
        ksettle__text_or(opts->ns, ksettle__json_text_at(object, "metadata.namespace"));
    const char *name = ksettle__text_or(opts->name, ksettle__json_text_at(object, "metadata.name"));
    const bool is_collection =
        opts->verb == KSETTLE_LIST_PAGE || (opts->verb == KSETTLE_CREATE && !opts->subresource);
    if (ksettle__text_empty(ns))
        ns = default_ns;

    /* Without a name, a delete would take the whole collection. */
    int rc;
    if ((rc = take_resource(message, opts->resource, object, error)) ||
        (rc = ksettle__url_check_segment("namespace", ns, error)) ||
        (!is_collection && (rc = ksettle__url_check_segment("object name", name, error))) ||
        (opts->subresource &&
         (rc = ksettle__url_check_segment("subresource", opts->subresource, error))))
        return rc;
    if (opts->verb != KSETTLE_LIST_PAGE && strcmp(ns, KSETTLE_ALL_NAMESPACES) == 0)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "only a list can be of all namespaces");
    if (!is_collection) {
        append_segment(&message->suffix, name);
        append_segment(&message->suffix, opts->subresource);
    }
    if (!ksettle__text_copy(&message->ns, ns))
        return KSETTLE__NOMEM(error);
    return 0;
}

static int take_path(ksettle__message *message, const char *path, ksettle_error **error)
{
    bool valid = path[0] == '/';
    for (const char *at = path; *at; at++)
        valid &= *at > ' ' && *at < 0x7F && *at != '#';
    if (!valid)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "the path \"%s\" must begin with \"/\" and be escaped", path);
    ksettle__buffer_puts(&message->suffix, path);
    return 0;
}

static int take_query(ksettle__message *message, const ksettle_request_opts *opts,
                      const char *default_manager, ksettle_error **error)
{
    for (const char *const *param = opts->params; param && *param; param += 2) {
        if (!param[1])
            return KSETTLE__FAIL(error, KSETTLE_EINVAL, "the parameter \"%s\" has no value",
                                 *param);
        ksettle__url_param(&message->suffix, param[0], param[1]);
    }
    if (!message->reads && opts->verb != KSETTLE_DELETE)
        ksettle__url_param(&message->suffix, "fieldManager",
                           opts->field_manager ? opts->field_manager : default_manager);
    if (opts->verb == KSETTLE_APPLY && opts->force)
        ksettle__url_param(&message->suffix, "force", "true");
    if (!message->suffix.failed)
        return 0;
    return KSETTLE__NOMEM(error);
}

/* DeleteOptions, with the preconditions that the request has. NULL without memory. */
static json_t *delete_options(const ksettle_request_opts *opts)
{
    json_t *options = opts->body ? json_deep_copy(opts->body) : json_object();
    json_t *required = json_object();
    const bool made =
        ksettle__json_put(options, "preconditions", required) &&
        (!opts->if_uid || ksettle__json_put(required, "uid", json_string(opts->if_uid))) &&
        (!opts->if_resource_version ||
         ksettle__json_put(required, "resourceVersion", json_string(opts->if_resource_version)));
    return ksettle__json_finish(options, made);
}

static int take_body(ksettle__message *message, const ksettle_request_opts *opts,
                     ksettle_error **error)
{
    const bool conditional = opts->if_uid || opts->if_resource_version;
    if (conditional && opts->verb != KSETTLE_DELETE)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "only a delete takes preconditions; a write has them in its body");
    if (message->reads && opts->body)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "a read takes no body");
    const bool bare_delete = opts->verb == KSETTLE_DELETE && !opts->body;
    if (message->reads || (bare_delete && !conditional))
        return 0;
    if (opts->verb == KSETTLE_JSON_PATCH && !json_is_array(opts->body))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "the body must be a JSON array");
    if (opts->verb != KSETTLE_JSON_PATCH && !bare_delete && !json_is_object(opts->body))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "the body must be a JSON object");

    message->content_type = verbs[opts->verb].content_type;
    const json_t *body = opts->body;
    json_t *options = NULL;
    if (conditional)
        body = options = delete_options(opts);
    const bool written = body && ksettle__buffer_put_json(&message->body, body, 0);
    json_decref(options);
    if (!written)
        return KSETTLE__NOMEM(error);
    return 0;
}

int ksettle__message_init(ksettle__message *message, const ksettle_request_opts *opts,
                          const char *default_ns, const char *default_manager,
                          ksettle_error **error)
{
    *message = (ksettle__message){0};
    if ((size_t)opts->verb >= KSETTLE__COUNT(verbs))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "the verb is not known");
    message->method = verbs[opts->verb].method;
    message->reads = !verbs[opts->verb].content_type;
    /* Without a precondition, a second delete could take an object that was made meanwhile. */
    message->repeatable = verbs[opts->verb].repeatable || opts->if_uid || opts->if_resource_version;
    int rc = take_body(message, opts, error);
    if (rc)
        return rc;
    if (opts->path)
        rc = take_path(message, opts->path, error);
    else
        rc = take_address(message, opts, default_ns, error);
    if (rc)
        return rc;
    return take_query(message, opts, default_manager, error);
}

void ksettle__message_free(ksettle__message *message)
{
    free(message->resource);
    free(message->ns);
    ksettle__buffer_free(&message->suffix);
    ksettle__buffer_free(&message->body);
}

bool ksettle__message_target(const ksettle__message *message, const ksettle__resource *resource,
                             ksettle__buffer *target)
{
    ksettle__buffer_clear(target);
    if (resource)
        ksettle__url_collection(target, resource, message->ns);
    return ksettle__buffer_puts(target, ksettle__buffer_text(&message->suffix));
}
