/* Takes in the pages of a confirmation's read. They leave the store as it is. */
#include "base/error.h"
#include "client/core/mirror.h"

#include <assert.h>

/* Only a sieve needs to see more of an object than its identity, and only of a new version. */
static bool read_identity(const ksettle__identity *identity, void *arg)
{
    ksettle__mirror *mirror = arg;
    if (!ksettle__mirror_covers(mirror, identity->ns, identity->name))
        return true;
    if (mirror->sieve.keeps && !ksettle__store_confirm(&mirror->store, identity))
        return false;
    mirror->confirmation.digest += ksettle__fingerprint(identity->uid, identity->resource_version);
    /* With no version, nothing shows that it is unchanged. */
    mirror->confirmation.digest += !*identity->resource_version;
    return true;
}

static bool read_object(ksettle__event_type type, const ksettle_object *object, void *arg)
{
    ksettle__mirror *mirror = arg;
    (void)type;
    if (mirror->sieve.keeps(object, mirror->sieve.arg))
        mirror->confirmation.digest += ksettle__fingerprint_of(object);
    ksettle_object_unref(object);
    return true;
}

int ksettle__mirror_read_opened(ksettle__mirror *mirror, ksettle__decoder *decoder, bool protobuf,
                                ksettle_error **error)
{
    assert(!mirror->confirmation.reader);
    mirror->confirmation.reader = ksettle__reader_new(&(ksettle__reader_opts){
        .decoder = decoder,
        .shape = KSETTLE__SHAPE_LIST,
        .protobuf = protobuf,
        .is_known = read_identity,
        .on_object = read_object,
        .arg = mirror,
    });
    return mirror->confirmation.reader ? 0 : KSETTLE__NOMEM(error);
}

int ksettle__mirror_read_received(ksettle__mirror *mirror, const char *data, size_t size,
                                  ksettle_error **error)
{
    return ksettle__reader_feed(mirror->confirmation.reader, data, size, false, error);
}

void ksettle__mirror_read_ended(ksettle__mirror *mirror, uint64_t now_ms,
                                const ksettle_error *error)
{
    ksettle__reader *reader = mirror->confirmation.reader;
    ksettle_error *flaw = NULL;
    if (error || ksettle__reader_finish(reader, &flaw))
        ksettle__confirmation_page_failed(&mirror->confirmation, now_ms, error ? error : flaw,
                                          &mirror->reflector.random);
    else
        ksettle__confirmation_page_ended(&mirror->confirmation, now_ms,
                                         ksettle__reader_list_version(reader),
                                         ksettle__reader_continue_token(reader));
    ksettle_error_free(flaw);
}
