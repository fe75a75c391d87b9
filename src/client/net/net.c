#include "client/net/net.h"

#include "base/error.h"
#include "base/text.h"
#include "client/net/pool.h"
#include "client/net/proxy.h"
#include "client/net/transfer.h"
#include "client/net/ws_context.h"

#include <signal.h>
#include <stdlib.h>

static void free_net(ksettle__net *net)
{
    ksettle__tls_free(net->tls);
    ksettle__url_free(&net->server);
    ksettle__url_free(&net->proxy);
    free(net);
}

static void on_idle_closed(uv_handle_t *idle)
{
    free_net(idle->data);
}

static void on_idle(uv_idle_t *idle)
{
    ksettle__net *net = idle->data;

    /* Transfers that are marked meanwhile wait for the next turn, so that sockets get theirs. */
    ksettle__ring last;
    ksettle__ring_append(&net->marked, &last);
    for (ksettle__ring *mark; (mark = ksettle__ring_shift(&net->marked)) != &last;)
        ksettle__transfer_attend(KSETTLE__CONTAINER(mark, ksettle__transfer, mark));
    ksettle__pools_sweep(&net->pools);

    if (!ksettle__ring_empty(&net->marked))
        return;
    if (!net->closing || net->transfers > 0)
        uv_idle_stop(idle);
    else if (!net->ws_context || ksettle__ws_context_close_step(net->ws_context))
        uv_close((uv_handle_t *)idle, on_idle_closed);
}

void ksettle__net_wake(ksettle__net *net)
{
    uv_idle_start(&net->idle, on_idle);
}

/* OpenSSL writes to sockets with write(), which raises the signal. A handler is left in place. */
static void ignore_sigpipe(void)
{
    struct sigaction action;
    if (sigaction(SIGPIPE, NULL, &action) == 0 && action.sa_handler == SIG_DFL)
        signal(SIGPIPE, SIG_IGN);
}

static int configure(ksettle__net *net, const ksettle__net_opts *opts, ksettle_error **error)
{
    int rc = ksettle__url_parse(opts->url, "the server's URL", &net->server, error);
    if (rc)
        return rc;
    if (!ksettle__url_is(&net->server, "https") && !ksettle__url_is(&net->server, "http"))
        return KSETTLE__FAIL(error, KSETTLE_ECONFIG,
                             "the server's URL must start with https:// or http://");
    if ((rc = ksettle__proxy_choose(&net->server, opts->proxy_url, &net->proxy, error)))
        return rc;
    const char *name =
        ksettle__text_empty(opts->tls_server_name) ? net->server.host : opts->tls_server_name;
    net->tls = ksettle__tls_new(name, net->proxy.host, opts->insecure);
    return net->tls ? 0 : KSETTLE__NOMEM(error);
}

int ksettle__net_new(uv_loop_t *loop, const ksettle__net_opts *opts, ksettle__net **out,
                     ksettle_error **error)
{
    ksettle__net *net = calloc(1, sizeof *net);
    if (!net)
        return KSETTLE__NOMEM(error);
    const int rc = configure(net, opts, error);
    if (rc) {
        free_net(net);
        return rc;
    }
    net->loop = loop;
    net->logger = opts->logger;
    ksettle__ring_init(&net->pools);
    ksettle__ring_init(&net->marked);
    uv_idle_init(loop, &net->idle);
    net->idle.data = net;
    ignore_sigpipe();
    if (net->proxy.host)
        ksettle__log(&net->logger, KSETTLE_LOG_DEBUG, "reaching %s through the proxy %s",
                     net->server.text, net->proxy.text);
    *out = net;
    return 0;
}

void ksettle__net_close(ksettle__net *net)
{
    net->closing = true;
    ksettle__net_drop_connections(net);
}

const char *ksettle__net_url(const ksettle__net *net)
{
    return net->server.text;
}

int ksettle__net_set_tls(ksettle__net *net, const char *ca, const char *certificate,
                         const char *key, ksettle_error **error)
{
    bool changed;
    const int rc = ksettle__tls_set(net->tls, ca, certificate, key, &changed, error);
    if (changed)
        ksettle__net_drop_connections(net);
    return rc;
}

void ksettle__net_drop_connections(ksettle__net *net)
{
    net->drops++;
    ksettle__pools_retire(&net->pools);
    ksettle__net_wake(net);
}
