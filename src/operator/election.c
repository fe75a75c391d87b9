/*
 * Carries out what the lease's state machine asks, and tells followers and the user of each term.
 *
 * Every reply and every due time leads to step(). A stop goes on renewing until the last follower
 * has left, so that open runs can finish, and only then resigns.
 */
#include "operator/election.h"

#include "base/error.h"
#include "base/text.h"
#include "base/time.h"
#include "client/runtime/client.h"
#include "operator/lease.h"

#include <assert.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

struct ksettle_election {
    ksettle__child child;
    ksettle_client *client;
    ksettle_election_opts opts;
    const char **strings; /* behind those in `opts` */
    ksettle__task task;
    ksettle__lease lease;
    _Atomic uint64_t lead_until_ms; /* a copy of the lease's, for other threads */
    json_t *record;                 /* as last read or written; NULL if there is none */
    ksettle_request *request;
    ksettle__ring followers;
    uint64_t told_term;
    uint64_t abandoned_until_ms; /* an abandoned write may land until then */

    bool stopping;
    uint32_t grace_ms;
    ksettle_stopped_cb on_stopped;
    void *stopped_arg;

    bool closed;
};

/* The number of the term that the clock shows now, or 0. */
static uint64_t present_term(const ksettle_election *election)
{
    if (election->closed)
        return 0;
    return ksettle__lease_term(&election->lease, ksettle__uptime_ms());
}

/* Follows each call that can begin, extend or end a term. No follower acts in one it has not heard
 * of. */
static void publish_term(ksettle_election *election)
{
    uint64_t until_ms = 0;
    if (present_term(election) != 0)
        until_ms = election->lease.lead_until_ms;
    atomic_store(&election->lead_until_ms, until_ms);
    if (present_term(election) != election->told_term)
        until_ms = 0;
    KSETTLE__RING_EACH (node, &election->followers)
        atomic_store(&KSETTLE__CONTAINER(node, ksettle__follower, link)->lead_until_ms, until_ms);
}

static void step(ksettle__task *task);

static void step_soon(ksettle_election *election)
{
    if (!election->closed)
        ksettle__task_post(&election->client->dispatcher, &election->task);
}

static void note_failure(ksettle_election *election, const ksettle_error *error)
{
    const bool conflict = election->lease.pending != KSETTLE__LEASE_READ &&
                          (error->code == KSETTLE_ECONFLICT ||
                           (error->code == KSETTLE_ENOTFOUND && election->record));
    ksettle__lease_failed(&election->lease, conflict, ksettle__uptime_ms());
    if (conflict)
        return;
    if (election->opts.on_error)
        election->opts.on_error(election, error, election->opts.arg);
    else
        ksettle__log(ksettle__client_logger(election->client), KSETTLE_LOG_WARNING,
                     "lease %s/%s: %s", election->opts.ns, election->opts.name, error->message);
}

static void on_reply(ksettle_reply *reply, void *arg)
{
    static const ksettle_error unreadable = {
        .code = KSETTLE_EPROTO, .reason = "", .cause = "", .message = "cannot read the Lease"};
    ksettle_election *election = arg;
    assert(!election->closed && election->lease.pending != KSETTLE__LEASE_WAIT);
    election->request = NULL;
    const bool reading = election->lease.pending == KSETTLE__LEASE_READ;
    const ksettle_error *error = ksettle_reply_error(reply);
    json_t *record = ksettle_reply_json(reply);
    const bool missing = reading && error && error->code == KSETTLE_ENOTFOUND;

    if (missing || json_object_get(record, "metadata")) {
        json_decref(election->record);
        election->record = json_incref(record);
        if (!reading) {
            ksettle__lease_written(&election->lease, ksettle__uptime_ms());
        } else if (!record) {
            ksettle__lease_read(&election->lease, NULL, ksettle__uptime_ms());
        } else {
            const ksettle__lease_record seen =
                ksettle__lease_record_of(record, election->opts.identity, election->opts.lease_ms);
            ksettle__lease_read(&election->lease, &seen, ksettle__uptime_ms());
        }
        publish_term(election);
    } else if (error) {
        note_failure(election, error);
    } else {
        note_failure(election, &unreadable);
    }
    json_decref(record);
    if (!election->closed)
        step(&election->task);
}

static int start_request(ksettle_election *election, ksettle__lease_action action,
                         ksettle_error **error)
{
    assert(!election->request);
    const ksettle_election_opts *opts = &election->opts;
    ksettle_verb verb = KSETTLE_GET;
    json_t *body = NULL;
    if (action != KSETTLE__LEASE_READ) {
        verb = election->record ? KSETTLE_UPDATE : KSETTLE_CREATE;
        if (action == KSETTLE__LEASE_CLAIM)
            body = ksettle__lease_claimed(election->record, opts->name, opts->identity,
                                          opts->lease_ms);
        else
            body = ksettle__lease_claimed(election->record, opts->name, "", 1000);
        if (!body)
            return KSETTLE__NOMEM(error);
    }
    const int rc = ksettle_request_start(
        election->client,
        KSETTLE_OPTS(ksettle_request_opts, .verb = verb,
                     .resource = "leases.v1.coordination.k8s.io", .ns = opts->ns,
                     .name = opts->name, .body = body, .on_reply = on_reply, .arg = election,
                     .timeout_ms = opts->renew_ms / 2, .immediate = true),
        &election->request, error);
    json_decref(body);
    return rc;
}

static void tell_followers(ksettle_election *election, uint64_t term)
{
    election->told_term = term;
    publish_term(election);
    KSETTLE__RING_EACH (node, &election->followers) {
        ksettle__follower *follower = KSETTLE__CONTAINER(node, ksettle__follower, link);
        follower->on_term(follower, term != 0);
    }
}

/* A term's end is told before the next one's start, even if both happened unseen. */
static void tell_of_terms(ksettle_election *election)
{
    const ksettle_election_opts *opts = &election->opts;
    const ksettle__logger *logger = ksettle__client_logger(election->client);
    while (!election->closed && !election->lease.resigning) {
        const uint64_t term = present_term(election);
        if (term == election->told_term)
            return;
        if (election->told_term != 0) {
            ksettle__log(logger, KSETTLE_LOG_WARNING, "lease %s/%s: lost by %s", opts->ns,
                         opts->name, opts->identity);
            tell_followers(election, 0);
            if (opts->on_lost)
                opts->on_lost(election, opts->arg);
        } else {
            ksettle__log(logger, KSETTLE_LOG_INFO, "lease %s/%s: acquired by %s", opts->ns,
                         opts->name, opts->identity);
            tell_followers(election, term);
            if (opts->on_elected)
                opts->on_elected(election, opts->arg);
        }
    }
}

static void step(ksettle__task *task)
{
    ksettle_election *election = KSETTLE__CONTAINER(task, ksettle_election, task);
    ksettle__lease *lease = &election->lease;
    assert(!election->closed);
    tell_of_terms(election);
    if (election->closed)
        return;

    if (election->stopping && ksettle__ring_empty(&election->followers)) {
        ksettle__lease_resign(lease, ksettle__uptime_ms() >= election->abandoned_until_ms);
        publish_term(election);
    }
    const ksettle__lease_action action = ksettle__lease_next(lease, ksettle__uptime_ms());
    ksettle_error *error = NULL;
    if (action != KSETTLE__LEASE_WAIT && start_request(election, action, &error) != 0)
        note_failure(election, error);
    ksettle_error_free(error);
    if (election->closed)
        return;

    if (lease->finished) {
        const ksettle_stopped_cb on_stopped = election->on_stopped;
        election->on_stopped = NULL;
        if (on_stopped)
            on_stopped(election->stopped_arg);
        return;
    }
    const uint64_t now_ms = ksettle__uptime_ms();
    uint64_t wake_ms = ksettle__lease_wake_ms(lease, now_ms);
    /* If the term ran out during this step, that has yet to be told. */
    if (!lease->resigning && ksettle__lease_term(lease, now_ms) != election->told_term)
        wake_ms = now_ms;
    if (wake_ms == UINT64_MAX)
        return;
    const uint64_t delay_ms = KSETTLE__MAX(wake_ms, now_ms + 1) - now_ms;
    ksettle__task_post_at(&election->client->dispatcher, task,
                          uv_now(ksettle_client_loop(election->client)) + delay_ms);
}

/* Checks the options, fills in their defaults, and copies their strings. */
static int read_options(ksettle_election *election, const ksettle_election_opts *given,
                        ksettle_error **error)
{
    ksettle_election_opts *opts = &election->opts;
    const int rc = ksettle__options_read(opts, sizeof *opts, given, error);
    if (rc != 0)
        return rc;
    if (ksettle__text_empty(opts->name))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "an election needs the name of its Lease");
    if (opts->lease_ms == 0)
        opts->lease_ms = 15000;
    if (opts->renew_ms == 0)
        opts->renew_ms = 10000;
    if (opts->retry_ms == 0)
        opts->retry_ms = 2000;
    if (opts->renew_ms >= opts->lease_ms || opts->retry_ms >= opts->renew_ms)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "lease_ms (%" PRIu32 ") must exceed renew_ms (%" PRIu32
                             "), and that must exceed retry_ms (%" PRIu32 ")",
                             opts->lease_ms, opts->renew_ms, opts->retry_ms);

    if (ksettle__text_empty(opts->ns))
        opts->ns = ksettle_client_namespace(election->client);
    char host[UV_MAXHOSTNAMESIZE];
    char identity[sizeof host + 32];
    if (ksettle__text_empty(opts->identity)) {
        size_t size = sizeof host;
        if (uv_os_gethostname(host, &size) != 0)
            ksettle__text_format(host, sizeof host, "unknown");
        ksettle__text_format(identity, sizeof identity, "%s_%016" PRIx64, host,
                             ksettle__random_next(ksettle__client_random(election->client)));
        ksettle__text_make_plain(identity);
        opts->identity = identity;
    }
    election->strings = ksettle__list_copy(KSETTLE_LIST(opts->name, opts->ns, opts->identity));
    if (!election->strings) {
        opts->identity = NULL;
        return KSETTLE__NOMEM(error);
    }
    opts->name = election->strings[0];
    opts->ns = election->strings[1];
    opts->identity = election->strings[2];
    return 0;
}

static void close_child(ksettle__child *child)
{
    ksettle_election_close(KSETTLE__CONTAINER(child, ksettle_election, child));
}

int ksettle_election_start(ksettle_client *client, const ksettle_election_opts *opts,
                           ksettle_election **election, ksettle_error **error)
{
    if (election)
        *election = NULL;
    ksettle_election *made = calloc(1, sizeof *made);
    if (!made)
        return KSETTLE__NOMEM(error);
    made->client = client;
    int rc = read_options(made, opts, error);
    if (rc != 0 || (rc = ksettle__child_attach(client, &made->child, close_child, error))) {
        free(made->strings);
        free(made);
        return rc;
    }
    made->lease.renew_ms = made->opts.renew_ms;
    made->lease.retry_ms = made->opts.retry_ms;
    made->lease.random.state = ksettle__random_next(ksettle__client_random(client));
    ksettle__ring_init(&made->followers);
    ksettle__task_init(&made->task, step);
    step_soon(made);
    if (election)
        *election = made;
    return 0;
}

const ksettle_client *ksettle__election_client(const ksettle_election *election)
{
    return election->client;
}

bool ksettle_election_leading(const ksettle_election *election)
{
    const uint64_t until_ms = atomic_load(&election->lead_until_ms);
    return ksettle__uptime_ms() < until_ms;
}

void ksettle__election_join(ksettle_election *election, ksettle__follower *follower)
{
    if (election->closed)
        return;
    follower->election = election;
    ksettle__ring_append(&election->followers, &follower->link);
    publish_term(election);
    if (election->stopping)
        follower->stop(follower, election->grace_ms);
    else if (election->told_term)
        follower->on_term(follower, true);
}

void ksettle__election_leave(ksettle__follower *follower)
{
    if (!follower->election)
        return;
    ksettle__ring_remove(&follower->link);
    step_soon(follower->election);
    follower->election = NULL;
}

void ksettle__election_note_abandoned_write(const ksettle__follower *follower)
{
    ksettle_election *election = follower->election;
    if (election)
        election->abandoned_until_ms =
            ksettle__uptime_ms() + election->opts.lease_ms - election->opts.renew_ms;
}

void ksettle_election_stop(ksettle_election *election, uint32_t grace_ms,
                           ksettle_stopped_cb on_stopped, void *arg)
{
    if (election->stopping)
        return;
    election->stopping = true;
    election->grace_ms = grace_ms;
    election->on_stopped = on_stopped;
    election->stopped_arg = arg;
    KSETTLE__RING_EACH (node, &election->followers) {
        ksettle__follower *follower = KSETTLE__CONTAINER(node, ksettle__follower, link);
        follower->stop(follower, grace_ms);
    }
    step_soon(election);
}

static void destroy(ksettle__task *task)
{
    ksettle_election *election = KSETTLE__CONTAINER(task, ksettle_election, task);
    json_decref(election->record);
    free(election->strings);
    free(election);
}

void ksettle_election_close(ksettle_election *election)
{
    if (!election || election->closed)
        return;
    election->closed = true;
    ksettle__child_detach(&election->child);
    tell_followers(election, 0);
    KSETTLE__RING_EACH (node, &election->followers)
        ksettle__election_leave(KSETTLE__CONTAINER(node, ksettle__follower, link));
    ksettle_request_cancel(election->request);
    ksettle__task_retire(&election->client->dispatcher, &election->task, destroy);
}
