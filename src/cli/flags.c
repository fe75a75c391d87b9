#include "cli/flags.h"

#include <string.h>

#define AT(field) offsetof(cli_arguments, field)

enum {
    WAIT = 1U << CLI_WAIT,
    STATUS = 1U << CLI_STATUS,
    WATCH = 1U << CLI_WATCH,
    ANY = (1U << CLI_NO_COMMAND) - 1,
};

/* Each list of choices is in the order of its enum. */
static const cli_type format = {
    .read = cli_read_choice,
    .choices = KSETTLE_LIST("text", "json", "name"),
    .expected = "text, json or name; kubectl get prints the objects themselves"};
static const cli_type on_paused = {.read = cli_read_choice,
                                   .choices = KSETTLE_LIST("wait", "pass", "fail"),
                                   .expected = "wait, pass or fail"};
static const cli_type transport = {.read = cli_read_choice,
                                   .choices = KSETTLE_LIST("auto", "websocket", "http"),
                                   .expected = "auto, websocket or http"};
static const cli_type condition = {.read = cli_read_item,
                                   .choices = KSETTLE_LIST("ready", "updated", "drained", "serving",
                                                           "available", "create", "delete",
                                                           "condition=", "jsonpath=")};

/* clang-format off */
static const cli_flag target_flags[] = {
    {"filename", "f", "PATH", &cli_paths, AT(files), ANY,
     "the objects in a YAML or JSON file, a folder, or - for standard input; repeatable"},
    {"recursive", "R", "", &cli_switch, AT(recursive), ANY,
     "read the folders inside a folder too"},
    {"helm", "", "NAME", &cli_texts, AT(helm_releases), ANY,
     "the objects of this Helm release's newest revision; repeatable"},
    {"children", "", "", &cli_switch, AT(gate.children), ANY,
     "also what a Flux Kustomization or HelmRelease, or an Argo CD Application, has applied"},
    {"exclude", "", "KIND[/NAME]", &cli_texts, AT(exclude), ANY,
     "leave these out, as the annotation ksettle/ignore=true does; repeatable"},
    {"namespace", "n", "NAME", &cli_setting, AT(client.ns), ANY,
     "for targets that name none (default: the context's)"},
    {"all-namespaces", "A", "", &cli_switch, AT(all_namespaces), ANY,
     "look for the kinds in every namespace"},
    {"selector", "l", "LABELS", &cli_text, AT(gate.label_selector), ANY,
     "only objects with these labels, such as app=shop"},
    {"field-selector", "", "FIELDS", &cli_text, AT(gate.field_selector), ANY,
     "only objects with these fields"},
    {"all", "", "", &cli_switch, AT(all), ANY,
     "every object of the kinds, as with a kind alone"},
    {"min-objects", "", "N", &cli_count, AT(gate.min_objects), ANY,
     "how many objects the kinds must match (default 1)"},
    {"local", "", "", &cli_switch, AT(local), WAIT | STATUS,
     "judge the objects in -f as they stand, with no cluster"},
    {"shard", "", "I/N", &cli_shard_of, AT(shard), WATCH,
     "watch only part I, from 0, of N; auto/N takes I from a StatefulSet pod's host name"},
    {0},
};

static const cli_flag verdict_flags[] = {
    {"for", "", "WHAT", &condition, AT(until), ANY,
     "ready (default), updated, drained, serving, available, create, delete, "
     "condition=TYPE[=STATUS], jsonpath={PATH}[=VALUE], or a comparison such as 'status.readyReplicas>=2'; "
     "repeat it to require several"},
    {"fail-on", "", "EXPR", &cli_texts, AT(fail_on), ANY,
     "a condition, JSONPath or comparison that means failure; repeatable"},
    {"rules", "", "FILE", &cli_paths, AT(rule_files), ANY,
     "rules for custom resources; repeatable"},
    {"min-available", "", "N[%]", &cli_text, AT(gate.min_available), ANY,
     "a workload is ready once this many of its pods are updated and available"},
    {"on-paused", "", "ACTION", &on_paused, AT(gate.on_paused), ANY,
     "wait (default), pass or fail"},
    {"ignore-progress-deadline", "", "", &cli_switch, AT(gate.ignore_progress_deadline), ANY,
     "a Deployment does not fail by its own progressDeadlineSeconds"},
    {"no-causes", "", "", &cli_switch, AT(gate.no_causes), ANY,
     "never read pods, events or logs for causes"},
    {0},
};

static const cli_flag release_flags[] = {
    {"image", "", "REF", &cli_texts, AT(images), ANY,
     "judge only a spec that has this image; repeatable"},
    {"revision", "", "N", &cli_text, AT(gate.revision), ANY,
     "judge only this revision"},
    {"annotation", "", "KEY=VALUE", &cli_texts, AT(annotations), ANY,
     "judge only a spec that has this annotation; repeatable"},
    {"commit", "", "SHA", &cli_text, AT(gate.commit), ANY,
     "judge a Flux or Argo CD object only once it has applied this commit"},
    {"match-images", "", "", &cli_switch, AT(gate.match_images), ANY,
     "judge an object of -f only once its spec has the file's images"},
    {"follow", "", "", &cli_switch, AT(gate.follow), WAIT,
     "follow a newer release or a recreated object, where the default is exit 5"},
    {0},
};

static const cli_flag time_flags[] = {
    {"timeout", "", "TIME", &cli_deadline, AT(gate.timeout_ms), WAIT | STATUS,
     "one deadline for everything (default 10m); 0 is none"},
    {"fail-after", "", "TIME", &cli_patience, AT(gate.fail_after_ms), WAIT,
     "fail once a target has been degraded this long (default 2m), or never"},
    {"min-uptime", "", "TIME", &cli_hold, AT(gate.min_uptime_ms), ANY,
     "a new container with no probe, or one that was restarted, must have run this long "
     "(default 10s for wait, else 0); 0 is off"},
    {"stable-for", "", "TIME", &cli_duration, AT(gate.stable_for_ms), WAIT | WATCH,
     "all must stay ready this long without a break"},
    {"watch", "w", "", &cli_switch, AT(watch), WAIT,
     "--watch=false judges once, as status does"},
    {0},
};

static const cli_flag sidecar_flags[] = {
    {"listen", "", "ADDR:PORT", &cli_address, AT(sidecar.listen), WATCH,
     "serve /livez, /readyz, /gate, /status, /events, /metrics and a live page; "
     ":PORT is every address, and port 0 is any free one"},
    {"serve-logs", "", "", &cli_switch, AT(serve_logs), WATCH,
     "let the page and /logs show the last lines of failing containers"},
    {"status-file", "", "PATH", &cli_file, AT(sidecar.status_file), WATCH,
     "keep what /status gives in this file"},
    {"exec", "", "COMMAND", &cli_text, AT(sidecar.exec), WATCH,
     "run this through sh -c when a target's state changes"},
    {"exec-timeout", "", "TIME", &cli_duration, AT(sidecar.exec_timeout_ms), WATCH,
     "kill a run after this long (default 30s); 0 is never"},
    {"exec-parallel", "", "N", &cli_count, AT(sidecar.exec_parallel), WATCH,
     "how many objects' runs may go on at once (default 4)"},
    {0},
};

static const cli_flag output_flags[] = {
    {"output", "o", "FORMAT", &format, AT(format), ANY,
     "text (default); json, a record a line; or name, for what is ready"},
    {"logs", "", "", &cli_switch, AT(gate.logs), WAIT,
     "stream the logs of the release's new pods and Jobs"},
    {"problems", "", "", &cli_switch, AT(problems), STATUS,
     "list only what is not ready, worst first, and a total"},
    {"junit", "", "FILE", &cli_file, AT(result_paths[CLI_JUNIT]), WAIT | STATUS,
     "also write JUnit XML, with a test case for each object"},
    {"summary", "", "FILE", &cli_file, AT(result_paths[CLI_SUMMARY]), WAIT | STATUS,
     "also append a summary in Markdown, as to $GITHUB_STEP_SUMMARY"},
    {"result-file", "", "FILE", &cli_file, AT(result_paths[CLI_RESULT_RECORD]), WAIT | STATUS,
     "also write the result record, as JSON"},
    {"quiet", "q", "", &cli_switch, AT(quiet), ANY,
     "print no progress; status answers by its exit code alone"},
    {"verbose", "v", "", &cli_level, AT(verbosity), ANY,
     "print every event and what the client does; twice for more"},
    {"help", "h", "", &cli_switch, AT(help), ANY,
     "print this help"},
    {"version", "", "", &cli_switch, AT(version), ANY,
     "print the version"},
    {0},
};

static const cli_flag connection_flags[] = {
    {"kubeconfig", "", "FILE", &cli_path, AT(client.kubeconfig), ANY,
     "default: $KUBECONFIG, ~/.kube/config, then the pod's service account"},
    {"kuberc", "", "FILE", &cli_path, AT(client.kuberc), ANY,
     "says which credential plugins may run; default: $KUBERC, then ~/.kube/kuberc"},
    {"context", "", "NAME", &cli_last_of, AT(context), ANY,
     "the kubeconfig's context to use"},
    {"contexts", "", "A,B", &cli_texts, AT(contexts), ANY,
     "the same targets in each of these contexts"},
    {"cluster", "", "NAME", &cli_setting, AT(client.cluster), ANY,
     "the kubeconfig's cluster to use"},
    {"user", "", "NAME", &cli_setting, AT(client.user), ANY,
     "the kubeconfig's user to use"},
    {"server", "s", "URL", &cli_setting, AT(client.server), ANY,
     "the API server"},
    {"token", "", "TOKEN", &cli_text, AT(client.token), ANY,
     "a bearer token"},
    {"certificate-authority", "", "FILE", &cli_path, AT(client.certificate_authority), ANY,
     "the certificates to trust"},
    {"client-certificate", "", "FILE", &cli_path, AT(client.client_certificate), ANY,
     "the certificate to show"},
    {"client-key", "", "FILE", &cli_path, AT(client.client_key), ANY,
     "that certificate's key"},
    {"tls-server-name", "", "NAME", &cli_setting, AT(client.tls_server_name), ANY,
     "the name that the server's certificate must have"},
    {"insecure-skip-tls-verify", "", "", &cli_switch, AT(client.insecure_skip_tls_verify), ANY,
     "accept any certificate from the server"},
    {"as", "", "USER", &cli_setting, AT(client.as_user), ANY,
     "act as this user"},
    {"as-group", "", "GROUP", &cli_texts, AT(as_groups), ANY,
     "act in this group; repeatable"},
    {"as-uid", "", "UID", &cli_setting, AT(client.as_uid), ANY,
     "act with this UID"},
    {"request-timeout", "", "TIME", &cli_duration, AT(client.request_timeout_ms), ANY,
     "how long a request waits in silence (default 14s)"},
    {"watch-transport", "", "HOW", &transport, AT(client.watch_transport), ANY,
     "auto (default), websocket or http"},
    {0},
};

static const cli_flag ignored_flags[] = {
    {"allow-missing-template-keys", "", "", &cli_switch, 0, ANY, ""},
    {"cache-dir", "", "", &cli_path, 0, ANY, ""},
    {"disable-compression", "", "", &cli_switch, 0, ANY, ""},
    {"log-flush-frequency", "", "", &cli_setting, 0, ANY, ""},
    {"match-server-version", "", "", &cli_switch, 0, ANY, ""},
    {"profile", "", "", &cli_setting, 0, ANY, ""},
    {"profile-output", "", "", &cli_path, 0, ANY, ""},
    {"show-managed-fields", "", "", &cli_switch, 0, ANY, ""},
    {"vmodule", "", "", &cli_setting, 0, ANY, ""},
    {"warnings-as-errors", "", "", &cli_switch, 0, ANY, ""},
    {0},
};

static const cli_flag refused_flags[] = {
    {"kustomize", "k", "", &cli_path, 0, ANY, "pipe `kubectl kustomize DIR` into -f -"},
    {"template", "", "", &cli_setting, 0, ANY, "use -o json, or kubectl get after the wait"},
    {"username", "", "", &cli_setting, 0, ANY, "API servers take no passwords; use --token"},
    {"password", "", "", &cli_setting, 0, ANY, "API servers take no passwords; use --token"},
    {0},
};
/* clang-format on */

static const cli_flag_group groups[] = {
    {"Targets", target_flags, CLI_SUPPORTED},
    {"What counts as ready", verdict_flags, CLI_SUPPORTED},
    {"Which release", release_flags, CLI_SUPPORTED},
    {"Time (90s, 5m, 1h30m, or plain seconds)", time_flags, CLI_SUPPORTED},
    {"As a sidecar", sidecar_flags, CLI_SUPPORTED},
    {"Output", output_flags, CLI_SUPPORTED},
    {"Connection", connection_flags, CLI_SUPPORTED},
    {"", ignored_flags, CLI_IGNORED},
    {"", refused_flags, CLI_REFUSED},
    {0},
};

bool cli_flag_next(cli_flag_walk *walk)
{
    if (walk->flag && (++walk->flag)->name)
        return true;
    walk->group = walk->group ? walk->group + 1 : groups;
    walk->flag = walk->group->flags;
    return walk->flag;
}

cli_flag_walk cli_flag_named(const char *name, size_t length)
{
    if (length == 1 && *name == 'v') /* kubectl's long name for it is --v */
        return cli_flag_lettered('v');
    cli_flag_walk walk = {0};
    while (cli_flag_next(&walk)) {
        if (strlen(walk.flag->name) == length && memcmp(walk.flag->name, name, length) == 0)
            break;
    }
    return walk;
}

cli_flag_walk cli_flag_lettered(char letter)
{
    cli_flag_walk walk = {0};
    while (cli_flag_next(&walk)) {
        if (letter && *walk.flag->letter == letter)
            break;
    }
    return walk;
}

bool cli_flag_fits(const cli_flag *flag, cli_command command)
{
    return command == CLI_NO_COMMAND || (flag->commands & (1U << command)) != 0;
}
