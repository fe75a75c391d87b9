#include "client/core/store.h"
#include "support/suite.h"

#include "base/text.h"

enum {
    OBJECTS = 1200
};

static void put_named(ksettle__store *store, int number)
{
    char json[128];
    ksettle__text_format(
        json, sizeof json,
        "{\"apiVersion\":\"v1\",\"kind\":\"Secret\",\"metadata\":{\"name\":\"%d\"}}", number);
    const ksettle_object *object;
    ksettle__change change;
    ck_assert_int_eq(ksettle_object_parse(json, strlen(json), &object, NULL), 0);
    ck_assert_int_eq(ksettle__store_put(store, object, &change), KSETTLE__PUT_DONE);
    ksettle_object_unref(object);
}

/* The sanitizer reports any object that is freed twice, or not at all. */
START_TEST(a_large_store_is_freed_in_parts_and_may_be_finished_after_any)
{
    ksettle__store store = {0};
    for (int i = 0; i < OBJECTS; i++)
        put_named(&store, i);
    for (int part = 1; part <= _i; part++)
        ck_assert_int_eq(ksettle__store_free_some(&store), part <= 2);
    ksettle__store_free(&store);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_large_store_is_freed_in_parts_and_may_be_finished_after_any, 0, 5);
}
