#include "client/kube/selector.h"
#include "support/suite.h"

#include "base/macros.h"

static const char *const subject[] = {
    "app", "web", "example.com/tier", "", "size", "10", "metadata.name", "a,b", NULL};

static const char *lookup(const void *pairs, const char *key)
{
    for (const char *const *pair = pairs; *pair; pair += 2) {
        if (strcmp(pair[0], key) == 0)
            return pair[1];
    }
    return NULL;
}

typedef struct example {
    const char *selector;
    bool matches;
} example;

static const example labels[] = {
    {NULL, true},
    {" ", true},
    {"app", true},
    {"!app", false},
    {"!other", true},
    {"app=web", true},
    {"app == web", true},
    {"app=we", false},
    {"app!=web", false},
    {"other!=web", true},
    {"other=", false},
    {"example.com/tier=", true},
    {"app in (db, web)", true},
    {"app in (db)", false},
    {"other in (web)", false},
    {"app notin (db,web)", false},
    {"other notin (web)", true},
    {"size>9", true},
    {"size<10", false},
    {"app>1", false},
    {"app=web,size=11", false},
    {"size, app=web", true},
};

static const example fields[] = {
    {"app=web", true},
    {"app==we", false},
    {"app=webs", false},
    {"app!=web", false},
    {"metadata.name=a\\,b,app=web", true},
    {"unknown=x", true},
};

static const struct {
    const char *selector;
    const char *complaint;
} mistakes[] = {
    {"app=web,", "a label key at column 9"},
    {"=web", "a label key at column 1"},
    {"app in web", "\"(\" at column 8"},
    {"app in (web", "\",\" or \")\""},
    {"app=a b", "\",\" or the end at column 7"},
    {"app=-a", "a label value"},
    {"size>x", "a whole number"},
    {"!app=web", "\",\" or the end"},
};

START_TEST(label_selectors_match_as_the_server_does)
{
    ck_assert_int_eq(ksettle__labels_check(labels[_i].selector, NULL), 0);
    ck_assert(ksettle__labels_match(labels[_i].selector, lookup, subject) == labels[_i].matches);
}
END_TEST

START_TEST(field_selectors_match_what_is_known)
{
    ck_assert_int_eq(ksettle__fields_check(fields[_i].selector, NULL), 0);
    ck_assert(ksettle__fields_match(fields[_i].selector, lookup, subject) == fields[_i].matches);
    ck_assert_int_eq(ksettle__fields_check("app", NULL), KSETTLE_EINVAL);
}
END_TEST

START_TEST(a_mistake_is_located_and_matches_nothing)
{
    ksettle_error *error = NULL;
    ck_assert_int_eq(ksettle__labels_check(mistakes[_i].selector, &error), KSETTLE_EINVAL);
    assert_contains(ksettle_error_message(error), mistakes[_i].complaint);
    ck_assert(!ksettle__labels_match(mistakes[_i].selector, lookup, subject));
    ksettle_error_free(error);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, label_selectors_match_as_the_server_does, 0, KSETTLE__COUNT(labels));
    tcase_add_loop_test(tests, field_selectors_match_what_is_known, 0, KSETTLE__COUNT(fields));
    tcase_add_loop_test(tests, a_mistake_is_located_and_matches_nothing, 0,
                        KSETTLE__COUNT(mistakes));
}
