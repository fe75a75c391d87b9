/* A controller under test, behind a fault proxy and in the test's namespace; and Sites. */
#ifndef TEST_SUPPORT_OPERATOR_H
#define TEST_SUPPORT_OPERATOR_H

#include "support/cluster.h"
#include "support/loop.h"
#include "support/process.h"
#include "support/proxy.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <ksettle.h>

#define SITES "/apis/example.com/v1/~/sites"

typedef struct operator_state {
    proxy *proxy;
    ksettle_client *client;
    ksettle_controller *controller;
    size_t ended;          /* runs */
    ksettle_code outcome;  /* of the last */
    const char *complaint; /* the message of the last that failed */
} operator_state;

extern operator_state tested;

/* Makes the proxy and the client, unless they exist. */
void operator_connect(void);

/*
 * Starts the controller. The resource defaults to the ConfigMaps of put_subject(). Its name
 * defaults to "tested", and its runs are counted unless `on_run_ended` is set.
 */
#define operator_start(...) operator_start_with(KSETTLE_OPTS(ksettle_controller_opts, __VA_ARGS__))
void operator_start_with(ksettle_controller_opts *opts);

const ksettle_controller_stats *operator_stats(void);

bool operator_fresh(void);

/* Runs the loop until the controller has found nothing more to do: a run that may start, has. */
void operator_await_idle(void);

/* Sends a read through the tested client, and runs the loop until that is answered. */
void operator_round_trip(void);

/* Runs the loop until the controller is fresh and has no key ready, running or lagging. */
void operator_settle(void);

/* The same, once its cache shows the object in this reply of cluster_request(). */
void operator_see(const char *reply);

/* Closes the client and the loop, and stops the proxy. */
void operator_end(void);

/* How many writes a proxy has seen, less those to leases. */
size_t count_writes(proxy *seen_by);

/* Each creates or changes an object and gives the reply. A subject has data.value. */
const char *put_subject(const char *name, const char *value);
const char *put_site(const char *name, const char *image, int replicas);

/* For ksettle_run_apply(): a Secret of that name, with these members besides. */
json_t *secret_with(const char *name, const char *members);

/* The value at a dotted path in a reply, as text; "" if there is none. */
const char *field_of(const char *reply, const char *path);

/* The same for an object on the server, which is looked for in its collection: "" if it is gone. */
const char *fetch_field(const char *collection, const char *name, const char *path);

#define assert_field(collection, name, path, expected)                                             \
    ck_assert_str_eq(fetch_field((collection), (name), (path)), (expected))
#define await_field(collection, name, path, expected)                                              \
    run_until(strcmp(fetch_field((collection), (name), (path)), (expected)) == 0)

void install_site_crd(void);

/* Starts examples/site-operator with the account and the roles of its rbac.yaml. */
process *site_operator_start(proxy *through, const char *flags);

#endif
