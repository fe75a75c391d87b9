/* Carries out what the lease's state machine asks, and tells controllers and the user. */
#include "base/error.h"
#include "base/options.h"
#include "base/text.h"
#include "client/runtime/child.h"
#include "operator/follower.h"
#include "operator/lease_record.h"

#include <inttypes.h>
#include <ksettle/client.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

struct ksettle_election {
    ksettle__child child;
    ksettle_client *client;
    ksettle_election_opts opts;
    const char **strings; /* behind those in `opts` */
    uv_timer_t timer;
    ksettle__lease lease;
    _Atomic uint64_t lead_until_ms; /* a copy of the lease's, for other threads */
    json_t *record;                 /* as last read or written; NULL if there is none */
    ksettle_request *request;
    ksettle__ring followers;
    uint64_t told_term;
    uint64_t strays_until_ms; /* an abandoned write may land until then */

    bool stopping;
    uint32_t grace_ms;
    ksettle_stopped_cb on_stopped;
    void *stopped_arg;

    bool closed;
};

/* The loop's clock is stale within a turn, and stands still while the machine sleeps. */
static uint64_t clock_ms(void)
{
#ifdef CLOCK_BOOTTIME
    struct timespec now;
    if (clock_gettime(CLOCK_BOOTTIME, &now) == 0)
        return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
#endif
    return uv_hrtime() / 1000000;
}

/* Follows each call that can begin, extend or end a term. */
static void publish_term(ksettle_election *election)
{
    atomic_store(&election->lead_until_ms, election->lease.lead_until_ms);
}

static void step(ksettle_election *election);

static void on_timer(uv_timer_t *timer)
{
    step(timer->data);
}

static void step_soon(ksettle_election *election)
{
    if (!election->closed)
        uv_timer_start(&election->timer, on_timer, 0, 0);
}

static void note_failure(ksettle_election *election, const ksettle_error *error)
{
    const bool conflict = election->lease.pending != KSETTLE__LEASE_READ &&
                          (error->code == KSETTLE_ECONFLICT ||
                           (error->code == KSETTLE_ENOTFOUND && election->record));
    ksettle__lease_failed(&election->lease, conflict, clock_ms());
    if (conflict)
        return;
    if (election->opts.on_error)
        election->opts.on_error(election, error, election->opts.arg);
    else
        ksettle__log(ksettle__client_logger(election->client), KSETTLE_LOG_WARNING,
                     "lease %s/%s: %s", election->opts.ns, election->opts.name, error->message);
}

static void note_record(ksettle_election *election, json_t *record)
{
    json_decref(election->record);
    election->record = json_incref(record);
    if (election->lease.pending != KSETTLE__LEASE_READ) {
        ksettle__lease_written(&election->lease, clock_ms());
    } else {
        const ksettle__lease_record seen =
            ksettle__lease_record_of(record, election->opts.identity, election->opts.lease_ms);
        ksettle__lease_read(&election->lease, record ? &seen : NULL, clock_ms());
    }
    publish_term(election);
}

static void on_reply(ksettle_reply *reply, void *arg)
{
    static const ksettle_error unreadable = {
        .code = KSETTLE_EPROTO, .reason = "", .cause = "", .message = "cannot read the Lease"};
    ksettle_election *election = arg;
    election->request = NULL;
    const ksettle_error *error = ksettle_reply_error(reply);
    json_t *record = ksettle_reply_json(reply);
    const bool missing =
        error && error->code == KSETTLE_ENOTFOUND && election->lease.pending == KSETTLE__LEASE_READ;
    if (missing || json_object_get(record, "metadata"))
        note_record(election, record);
    else
        note_failure(election, error ? error : &unreadable);
    json_decref(record);
    if (!election->closed)
        step(election);
}

static int start_request(ksettle_election *election, ksettle__lease_action action,
                         ksettle_error **error)
{
    const ksettle_election_opts *opts = &election->opts;
    json_t *body = NULL;
    if (action == KSETTLE__LEASE_CLAIM)
        body = ksettle__lease_claimed(election->record, opts->name, opts->identity, opts->lease_ms);
    else if (action == KSETTLE__LEASE_RELEASE)
        body = ksettle__lease_claimed(election->record, opts->name, "", 1000);
    if (!body && action != KSETTLE__LEASE_READ)
        return KSETTLE__NOMEM(error);

    const ksettle_verb write = election->record ? KSETTLE_UPDATE : KSETTLE_CREATE;
    const int rc = ksettle_request_start(
        election->client,
        KSETTLE_OPTS(ksettle_request_opts, .resource = "leases.v1.coordination.k8s.io",
                     .ns = opts->ns, .name = opts->name, .body = body,
                     .verb = body ? write : KSETTLE_GET, .on_reply = on_reply, .arg = election,
                     .timeout_ms = opts->renew_ms / 2, .immediate = true),
        &election->request, error);
    json_decref(body);
    return rc;
}

static void tell_followers(ksettle_election *election, uint64_t term)
{
    election->told_term = term;
    KSETTLE__RING_EACH (node, &election->followers) {
        ksettle__follower *follower = KSETTLE__CONTAINER(node, ksettle__follower, link);
        follower->on_term(follower, term);
    }
}

/* A term's end is told before the next one's start, even if both happened unseen. */
static void tell_of_terms(ksettle_election *election)
{
    const ksettle_election_opts *opts = &election->opts;
    while (!election->closed && !election->lease.resigning) {
        const uint64_t term = ksettle__election_term(election);
        if (term == election->told_term)
            return;
        const bool lost = election->told_term != 0;
        ksettle__log(ksettle__client_logger(election->client),
                     lost ? KSETTLE_LOG_WARNING : KSETTLE_LOG_INFO, "lease %s/%s: %s by %s",
                     opts->ns, opts->name, lost ? "lost" : "acquired", opts->identity);
        tell_followers(election, lost ? 0 : term);
        if (lost && opts->on_lost)
            opts->on_lost(election, opts->arg);
        else if (!lost && opts->on_elected)
            opts->on_elected(election, opts->arg);
    }
}

static void act(ksettle_election *election)
{
    if (election->stopping && ksettle__ring_empty(&election->followers)) {
        ksettle__lease_resign(&election->lease, clock_ms() >= election->strays_until_ms);
        publish_term(election);
    }
    const ksettle__lease_action action = ksettle__lease_next(&election->lease, clock_ms());
    ksettle_error *error = NULL;
    if (action != KSETTLE__LEASE_WAIT && start_request(election, action, &error) != 0)
        note_failure(election, error);
    ksettle_error_free(error);
}

static void step(ksettle_election *election)
{
    tell_of_terms(election);
    if (!election->closed)
        act(election);
    if (election->closed)
        return;
    if (election->lease.finished) {
        const ksettle_stopped_cb on_stopped = election->on_stopped;
        election->on_stopped = NULL;
        if (on_stopped)
            on_stopped(election->stopped_arg);
        return;
    }
    /* If the term ran out during this step, that has yet to be told. */
    const uint64_t now_ms = clock_ms();
    const bool untold = !election->lease.resigning &&
                        ksettle__lease_term(&election->lease, now_ms) != election->told_term;
    const uint64_t wake_ms = untold ? now_ms : ksettle__lease_wake_ms(&election->lease, now_ms);
    if (wake_ms != UINT64_MAX)
        uv_timer_start(&election->timer, on_timer, wake_ms > now_ms ? wake_ms - now_ms : 1, 0);
}

static int read_options(ksettle_election_opts *opts, const ksettle_election_opts *given,
                        ksettle_error **error)
{
    const int rc = ksettle__options_read(opts, sizeof *opts, given, error);
    if (rc != 0)
        return rc;
    if (ksettle__text_empty(opts->name))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "an election needs the name of its Lease");
    opts->lease_ms = opts->lease_ms ? opts->lease_ms : 15000;
    opts->renew_ms = opts->renew_ms ? opts->renew_ms : 10000;
    opts->retry_ms = opts->retry_ms ? opts->retry_ms : 2000;
    if (opts->renew_ms >= opts->lease_ms || opts->retry_ms >= opts->renew_ms)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "lease_ms (%" PRIu32 ") must exceed renew_ms (%" PRIu32
                             "), and that must exceed retry_ms (%" PRIu32 ")",
                             opts->lease_ms, opts->renew_ms, opts->retry_ms);
    return 0;
}

static bool copy_strings(ksettle_election *election)
{
    ksettle_election_opts *opts = &election->opts;
    char host[UV_MAXHOSTNAMESIZE];
    size_t size = sizeof host;
    char identity[sizeof host + 32];
    ksettle__text_format(identity, sizeof identity, "%s_%016" PRIx64,
                         uv_os_gethostname(host, &size) == 0 ? host : "unknown",
                         ksettle__random_next(ksettle__client_random(election->client)));
    ksettle__text_make_plain(identity);
    election->strings = ksettle__list_copy(KSETTLE_LIST(
        opts->name,
        ksettle__text_empty(opts->ns) ? ksettle_client_namespace(election->client) : opts->ns,
        ksettle__text_empty(opts->identity) ? identity : opts->identity));
    if (!election->strings)
        return false;
    opts->name = election->strings[0];
    opts->ns = election->strings[1];
    opts->identity = election->strings[2];
    return true;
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
    int rc = read_options(&made->opts, opts, error);
    if (rc == 0 && !copy_strings(made))
        rc = KSETTLE__NOMEM(error);
    if (rc != 0 || (rc = ksettle__child_attach(client, &made->child, close_child, error))) {
        free(made->strings);
        free(made);
        return rc;
    }
    made->lease.renew_ms = made->opts.renew_ms;
    made->lease.retry_ms = made->opts.retry_ms;
    made->lease.random.state = ksettle__random_next(ksettle__client_random(client));
    ksettle__ring_init(&made->followers);
    uv_timer_init(ksettle_client_loop(client), &made->timer);
    made->timer.data = made;
    step_soon(made);
    if (election)
        *election = made;
    return 0;
}

const ksettle_client *ksettle__election_client(const ksettle_election *election)
{
    return election->client;
}

uint64_t ksettle__election_term(const ksettle_election *election)
{
    return election->closed ? 0 : ksettle__lease_term(&election->lease, clock_ms());
}

bool ksettle_election_leading(const ksettle_election *election)
{
    const uint64_t until_ms = atomic_load(&election->lead_until_ms);
    return clock_ms() < until_ms;
}

const char *ksettle_election_identity(const ksettle_election *election)
{
    return election->opts.identity;
}

const char *ksettle_election_holder(const ksettle_election *election)
{
    return ksettle__lease_holder(election->record);
}

void ksettle__election_join(ksettle_election *election, ksettle__follower *follower)
{
    if (election->closed)
        return;
    follower->election = election;
    ksettle__ring_append(&election->followers, &follower->link);
    if (election->stopping)
        follower->stop(follower, election->grace_ms);
    else if (election->told_term)
        follower->on_term(follower, election->told_term);
}

void ksettle__election_leave(ksettle__follower *follower)
{
    if (!follower->election)
        return;
    ksettle__ring_remove(&follower->link);
    step_soon(follower->election);
    follower->election = NULL;
}

void ksettle__election_note_stray_write(const ksettle__follower *follower)
{
    ksettle_election *election = follower->election;
    if (election)
        election->strays_until_ms = clock_ms() + election->opts.lease_ms - election->opts.renew_ms;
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

static void on_timer_closed(uv_handle_t *timer)
{
    ksettle_election *election = timer->data;
    json_decref(election->record);
    free(election->strings);
    free(election);
}

void ksettle_election_close(ksettle_election *election)
{
    if (!election || election->closed)
        return;
    election->closed = true;
    atomic_store(&election->lead_until_ms, 0);
    ksettle__child_detach(&election->child);
    tell_followers(election, 0);
    KSETTLE__RING_EACH (node, &election->followers)
        ksettle__election_leave(KSETTLE__CONTAINER(node, ksettle__follower, link));
    ksettle_request_cancel(election->request);
    uv_close((uv_handle_t *)&election->timer, on_timer_closed);
}
