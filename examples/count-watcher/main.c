/* count-watcher [RESOURCE]: tells when a workload's desired and current counts part or meet. */
#include <ksettle.h>
#include <stdio.h>

static void show(ksettle_run *run, const ksettle_object *workload, void *arg)
{
    (void)arg;
    printf("%s/%s: ", ksettle_run_namespace(run), ksettle_run_name(run));
    if (workload) {
        const ksettle_counts *counts = ksettle_object_counts(workload);
        printf("%s, %d of %d\n", counts->current == counts->desired ? "settled" : "scaling",
               (int)counts->current, (int)counts->desired);
    } else {
        printf("deleted\n");
    }
    fflush(stdout);
}

static void on_log(ksettle_log_level level, const char *message, void *arg)
{
    (void)arg;
    if (level <= KSETTLE_LOG_WARNING)
        fprintf(stderr, "count-watcher: %s\n", message);
}

int main(int argc, char **argv)
{
    const ksettle_controller_opts *opts = KSETTLE_OPTS(
        ksettle_controller_opts, .name = "counts", .resource = argc > 1 ? argv[1] : "deployments",
        .detail = KSETTLE_DETAIL_STATUS, .filter = ksettle_filter_counts, .reconcile = show);
    ksettle_client *client = NULL;
    ksettle_error *error = NULL;
    if (ksettle_client_new(uv_default_loop(), KSETTLE_OPTS(ksettle_client_opts, .on_log = on_log),
                           &client, &error) ||
        ksettle_controller_start(client, opts, NULL, &error)) {
        on_log(KSETTLE_LOG_ERROR, ksettle_error_message(error), NULL);
        ksettle_error_free(error);
        ksettle_client_close(client);
    }
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    return 1; /* it only ends by itself if it could not start */
}
