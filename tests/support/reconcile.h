/* A ksettle_test of a controller of Sites, whose reconcile function each run chooses. */
#ifndef TEST_SUPPORT_RECONCILE_H
#define TEST_SUPPORT_RECONCILE_H

#include "support/scratch.h"
#include "support/suite.h"

#include <ksettle.h>

#define SITE(metadata, rest)                                                                       \
    "{apiVersion: example.com/v1, kind: Site, metadata: {name: shop, " metadata "}, " rest "}"
#define MAP(metadata, rest) "{apiVersion: v1, kind: ConfigMap, metadata: {" metadata "}, " rest "}"
#define OWNED_BY(name, uid)                                                                        \
    "ownerReferences: [{apiVersion: example.com/v1, kind: Site, name: " name ", uid: " uid         \
    ", controller: true}]"
#define DELETED "deletionTimestamp: '2026-01-01T00:00:00Z'"
#define CHILD MAP("name: $(.metadata.name), labels: {ours: 'yes'}", "data: {text: $(.spec.text)}")

#define FIRST_WRITES                                                                               \
    "patch sites/shop 200; apply configmaps/shop 200; patch sites/shop/status 200; "

typedef void (*script_fn)(ksettle_run *run, const ksettle_object *site);

extern ksettle_test *test;
extern script_fn script;      /* what the next run does */
extern const char *complaint; /* why the last failed, or "" */

/* The reconcile function. */
void run_script(ksettle_run *run, const ksettle_object *site, void *arg);

/* Makes the test, and puts the Site "shop". */
#define begin(...)                                                                                 \
    begin_with(KSETTLE_OPTS(ksettle_controller_opts, .name = "sites",                              \
                            .resource = "sites.example.com", __VA_ARGS__))
#define OWNING .owns = KSETTLE_LIST("configmaps", "secrets")
void begin_with(ksettle_controller_opts *opts);

#define watch(...)                                                                                 \
    ck_assert_int_eq(                                                                              \
        ksettle_test_watch(test, KSETTLE_OPTS(ksettle_watch_opts, __VA_ARGS__), NULL), 0)

void put(const char *yaml);

/* The string at a path of the stored object "shop", or "". */
const char *stored(const char *resource, const char *path);

/* Runs the Site, and tells of each write as "apply configmaps/shop 200; ". */
const char *run_with(script_fn chosen);

#define assert_run(script, writes, failure)                                                        \
    do {                                                                                           \
        const char *made = run_with(script);                                                       \
        ck_assert_str_eq(complaint, (failure));                                                    \
        ck_assert_str_eq(made, (writes));                                                          \
    } while (0)

/* A whole operator, with a child, a status, and a finalizer that has no code for orphans. */
void operate(ksettle_run *run, const ksettle_object *site);

#endif
