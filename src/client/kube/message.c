#include "client/kube/message.h"

#include "base/error.h"
#include "base/json.h"
#include "base/macros.h"
#include "base/spelling.h"
#include "base/text.h"
#include "client/kube/url.h"

#include <stdlib.h>
#include <string.h>

#define CONTENT(type) "Content-Type: application/" type

typedef struct verb {
    const char *method;
    const char *content_type;
    bool repeatable;
    bool sends_object; /* so the body can say what and where it is */
} verb;

static const verb verbs[] = {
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

static const char *given_or_member(const char *given, const json_t *object, const char *key)
{
    return ksettle__text_empty(given) ? json_string_value(json_object_get(object, key)) : given;
}

static int take_resource(ksettle__message *message, const char *given, const json_t *object,
                         ksettle_error **error)
{
    const char *api_version = json_string_value(json_object_get(object, "apiVersion"));
    const char *kind = json_string_value(json_object_get(object, "kind"));
    char spelling[KSETTLE__SPELLING_SIZE];
    if (!given)
        given = api_version && kind ? ksettle__spell_kind(spelling, api_version, kind) : "";
    message->resource = strdup(given);
    return message->resource ? ksettle__resource_check_spelling(message->resource, error)
                             : KSETTLE__NOMEM(error);
}

static int take_address(ksettle__message *message, const ksettle_request_opts *opts,
                        const char *default_ns, ksettle_error **error)
{
    const json_t *object = verbs[opts->verb].sends_object ? opts->body : NULL;
    const json_t *metadata = json_object_get(object, "metadata");
    const char *ns = given_or_member(opts->ns, metadata, "namespace");
    const char *name = given_or_member(opts->name, metadata, "name");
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
        ksettle__url_segment(&message->suffix, name);
        ksettle__url_segment(&message->suffix, opts->subresource);
    }
    return ksettle__text_copy(&message->ns, ns) ? 0 : KSETTLE__NOMEM(error);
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
    return message->suffix.failed ? KSETTLE__NOMEM(error) : 0;
}

static int dump(ksettle__message *message, const json_t *body, ksettle_error **error)
{
    return ksettle__buffer_put_json(&message->body, body, 0) ? 0 : KSETTLE__NOMEM(error);
}

static int dump_with_preconditions(ksettle__message *message, const ksettle_request_opts *opts,
                                   ksettle_error **error)
{
    json_t *options = opts->body ? json_deep_copy(opts->body) : json_object();
    const bool failed =
        json_object_set_new(options, "preconditions",
                            json_pack("{s:s?, s:s?}", "uid", opts->if_uid, "resourceVersion",
                                      opts->if_resource_version));
    const json_t *set = json_object_get(options, "preconditions");
    /* json_pack gives null for an optional string that it could not copy. */
    const bool lost = json_is_string(json_object_get(set, "uid")) != (opts->if_uid != NULL) ||
                      json_is_string(json_object_get(set, "resourceVersion")) !=
                          (opts->if_resource_version != NULL);
    const int rc = failed || lost ? KSETTLE__NOMEM(error) : dump(message, options, error);
    json_decref(options);
    return rc;
}

static int take_body(ksettle__message *message, const ksettle_request_opts *opts,
                     ksettle_error **error)
{
    const bool conditional = opts->if_uid || opts->if_resource_version;
    if (conditional && opts->verb != KSETTLE_DELETE)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "only a delete takes preconditions; a write has them in its body");
    if (message->reads)
        return opts->body ? KSETTLE__FAIL(error, KSETTLE_EINVAL, "a read takes no body") : 0;
    if (!opts->body && opts->verb == KSETTLE_DELETE && !conditional)
        return 0;
    const bool wants_array = opts->verb == KSETTLE_JSON_PATCH;
    if (opts->body ? json_typeof(opts->body) != (wants_array ? JSON_ARRAY : JSON_OBJECT)
                   : !conditional)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "the body must be a JSON %s",
                             wants_array ? "array" : "object");
    message->content_type = verbs[opts->verb].content_type;
    return conditional ? dump_with_preconditions(message, opts, error)
                       : dump(message, opts->body, error);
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
    int rc;
    if ((rc = take_body(message, opts, error)) ||
        (rc = opts->path ? take_path(message, opts->path, error)
                         : take_address(message, opts, default_ns, error)))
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

bool ksettle__message_target(const ksettle__message *message, const ksettle_resource *resource,
                             ksettle__buffer *target)
{
    ksettle__buffer_clear(target);
    if (resource)
        ksettle__url_collection(target, resource, message->ns);
    return ksettle__buffer_puts(target, ksettle__buffer_text(&message->suffix));
}
