/* Turns the bytes of a list or a watch into objects as they arrive, split anywhere. */
#ifndef KSETTLE_KINDS_READER_H
#define KSETTLE_KINDS_READER_H

#include <ksettle/object.h>

/* What the objects of one cache share: their kind, their detail and their interned strings. */
typedef struct ksettle__decoder ksettle__decoder;
typedef struct ksettle__reader ksettle__reader;

/* Objects take this apiVersion and kind, whatever their bytes say. NULL without memory. */
ksettle__decoder *ksettle__decoder_new(const char *api_version, const char *kind,
                                       ksettle_detail detail);

/* Fails with KSETTLE_EINVAL unless a user's detail and paths are good, and go together. */
int ksettle__detail_check(ksettle_detail detail, const char *const *paths, ksettle_error **error);

/*
 * Narrows a new decoder of whole objects; either argument may be NULL. It keeps only the JSON that
 * checked `paths` lead to. With `owner_kind`, which is borrowed, it keeps none of an object unless
 * that kind controls it or one of the library's controllers wrote it. False without memory.
 */
bool ksettle__decoder_keep(ksettle__decoder *decoder, const char *const *paths,
                           const char *owner_kind);

/* Its objects stay valid. Accepts NULL. */
void ksettle__decoder_release(ksettle__decoder *decoder);

/* Whether protobuf gives the same records as JSON would. */
bool ksettle__decoder_takes_protobuf(const ksettle__decoder *decoder);

/* Decodes one object from JSON, as that kind. Fails with KSETTLE_EPROTO, ELIMIT or ENOMEM. */
int ksettle__decode_json(const char *api_version, const char *kind, ksettle_detail detail,
                         const char *json, size_t size, const ksettle_object **object,
                         ksettle_error **error);

/* The same with a decoder of your own. */
int ksettle__decode_with(ksettle__decoder *decoder, const char *json, size_t size,
                         const ksettle_object **object, ksettle_error **error);

typedef enum ksettle__shape {
    KSETTLE__SHAPE_LIST,     /* one page of a list */
    KSETTLE__SHAPE_STREAM,   /* the body of an HTTP watch */
    KSETTLE__SHAPE_MESSAGES, /* a WebSocket watch: one event a message */
} ksettle__shape;

typedef enum ksettle__event_type {
    KSETTLE__EVENT_PRESENT, /* an item of a list, ADDED or MODIFIED */
    KSETTLE__EVENT_DELETED,
    KSETTLE__EVENT_BOOKMARK, /* only the object's resource version counts */
} ksettle__event_type;

typedef struct ksettle__identity {
    const char *ns; /* "" for what is absent */
    const char *name;
    const char *uid;
    const char *resource_version;
    const char *api_version;
} ksettle__identity;

typedef struct ksettle__reader_opts {
    ksettle__decoder *decoder; /* must outlive the reader */
    ksettle__shape shape;
    bool protobuf; /* for messages, ignored: each shows its own format */

    /* Asked of each item of a list, unless NULL. True passes over it, without an allocation. */
    bool (*is_known)(const ksettle__identity *identity, void *arg);

    /*
     * Takes the reference. An object with a field of the wrong type comes here too, with its
     * problem set. Returns false if it ran out of memory, which fails the reader.
     */
    bool (*on_object)(ksettle__event_type type, const ksettle_object *object, void *arg);
    void *arg;
} ksettle__reader_opts;

/* NULL without memory. */
ksettle__reader *ksettle__reader_new(const ksettle__reader_opts *opts);
void ksettle__reader_free(ksettle__reader *reader);

/*
 * Fails with KSETTLE_EPROTO, ELIMIT (an object past 16 MiB or 1,000 levels) or ENOMEM, or with the
 * error in an ERROR event. A reader that failed can only be freed.
 */
int ksettle__reader_feed(ksettle__reader *reader, const char *data, size_t size, bool ends_message,
                         ksettle_error **error);

/* The input is over. Fails with KSETTLE_EPROTO if it was cut short, or was not a list. */
int ksettle__reader_finish(ksettle__reader *reader, ksettle_error **error);

/* Of a finished list; "" for what is absent. */
const char *ksettle__reader_list_version(const ksettle__reader *reader);
const char *ksettle__reader_continue_token(const ksettle__reader *reader);

/*
 * The error in a reply that is not a success: a Status in JSON or protobuf, or anything else, such
 * as a proxy's HTML page or no body at all. Never NULL.
 */
ksettle_error *ksettle__reply_to_error(int http_status, uint32_t retry_after_ms, const char *body,
                                       size_t size);

#endif
