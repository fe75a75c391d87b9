#include "cli/flags.h"

#include "base/text.h"
#include "server/address.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define AT(field) offsetof(cli_arguments, field)

/* A flag's tags are the commands that take it. */
enum {
    WAIT = 1U << CLI_WAIT,
    STATUS = 1U << CLI_STATUS,
    WATCH = 1U << CLI_WATCH,
    ANY = (1U << CLI_NO_COMMAND) - 1,
};

bool cli_list_push(cli_list *list, const char *item)
{
    const char **items = realloc(list->items, (list->count + 2) * sizeof *items);
    if (!items)
        return false;
    items[list->count++] = item;
    items[list->count] = NULL;
    list->items = items;
    return true;
}

static bool parse_number(const char *text, size_t length, uint32_t *number)
{
    uint64_t value = 0;
    for (size_t i = 0; i < length; i++) {
        if (text[i] < '0' || text[i] > '9')
            return false;
        value = value * 10 + (uint64_t)(text[i] - '0');
        if (value > INT32_MAX)
            return false;
    }
    *number = (uint32_t)value;
    return length > 0;
}

static int read_item(const ksettle__flag_type *type, const char *text, void *field)
{
    (void)type;
    if (!*text)
        return KSETTLE_EINVAL;
    if (!cli_list_push(field, text))
        return KSETTLE_ENOMEM;
    return 0;
}

static int read_positive(const ksettle__flag_type *type, const char *text, void *field)
{
    (void)type;
    uint32_t *number = field;
    if (!parse_number(text, strlen(text), number) || *number == 0)
        return KSETTLE_EINVAL;
    return 0;
}

/* Each use without a value adds one. */
static int read_level(const ksettle__flag_type *type, const char *text, void *field)
{
    (void)type;
    if (!text)
        ++*(uint32_t *)field;
    else if (!parse_number(text, strlen(text), field))
        return KSETTLE_EINVAL;
    return 0;
}

/* As in kubectl, an empty value is the same as none. */
static int read_setting(const ksettle__flag_type *type, const char *text, void *field)
{
    if (ksettle__flag_read_text(type, text, field) != 0)
        *(const char **)field = NULL;
    return 0;
}

static int read_last(const ksettle__flag_type *type, const char *text, void *field)
{
    cli_last *last = field;
    last->repeated |= last->value && strcmp(last->value, text) != 0;
    return read_setting(type, text, &last->value);
}

static int read_choice(const ksettle__flag_type *type, const char *text, void *field)
{
    bool is_on = false;
    const int rc = ksettle__flag_switch.read(type, text, &is_on);
    *(cli_choice *)field = is_on ? CLI_YES : CLI_NO;
    return rc;
}

/* As in kubectl, a negative one is no deadline. */
static int read_deadline(const ksettle__flag_type *type, const char *text, void *field)
{
    const bool negative = *text == '-';
    const int rc = ksettle__flag_duration.read(type, text + negative, field);
    if (negative)
        *(uint32_t *)field = 0;
    return rc;
}

/* To the gate 0 means its default, so these two never store that. */

static int read_time_or_never(const ksettle__flag_type *type, const char *text, void *field)
{
    uint32_t *ms = field;
    int rc = 0;
    if (strcasecmp(text, "never") == 0)
        *ms = KSETTLE_NEVER;
    else
        rc = ksettle__flag_duration.read(type, text, ms);
    if (*ms == 0)
        *ms = 1;
    return rc;
}

static int read_time_or_off(const ksettle__flag_type *type, const char *text, void *field)
{
    uint32_t *ms = field;
    const int rc = ksettle__flag_duration.read(type, text, ms);
    if (*ms == 0)
        *ms = KSETTLE_NEVER;
    return rc;
}

bool cli_shard_parse(const char *text, const char *host_name, cli_shard *shard)
{
    const char *slash = strchr(text, '/');
    if (!slash || !parse_number(slash + 1, strlen(slash + 1), &shard->count))
        return false;
    const char *start = text;
    const char *end = slash;
    if (ksettle__text_starts_with(text, "auto/")) {
        start = end = host_name + strcspn(host_name, ".");
        while (start > host_name && start[-1] != '-')
            start--;
        if (start == host_name)
            return false;
    }
    return parse_number(start, (size_t)(end - start), &shard->index) && shard->index < shard->count;
}

static int read_shard(const ksettle__flag_type *type, const char *text, void *field)
{
    (void)type;
    /* A container has HOSTNAME; a shell keeps its own to itself. */
    const char *host_name = getenv("HOSTNAME");
    char own_name[256] = "";
    if (!host_name || !*host_name) {
        gethostname(own_name, sizeof own_name - 1);
        host_name = own_name;
    }
    if (!cli_shard_parse(text, host_name, field))
        return KSETTLE_EINVAL;
    return 0;
}

static const ksettle__flag_type secret = {.read = ksettle__flag_read_text, .secret = true};
static const ksettle__flag_type file = {.read = ksettle__flag_read_text, .path = true};
static const ksettle__flag_type setting = {.read = read_setting};
static const ksettle__flag_type path_setting = {.read = read_setting, .path = true};
static const ksettle__flag_type choice = {
    .read = read_choice, .expected = "true or false", .takes = KSETTLE__TAKES_NOTHING};
static const ksettle__flag_type last_setting = {.read = read_last};
static const ksettle__flag_type texts = {.read = read_item};
static const ksettle__flag_type paths = {.read = read_item, .path = true};
static const ksettle__flag_type positive = {.read = read_positive,
                                            .expected = "a whole number from 1 up"};
static const ksettle__flag_type level = {
    .read = read_level, .expected = "a whole number", .takes = KSETTLE__TAKES_NUMBER};
static const ksettle__flag_type deadline = {.read = read_deadline,
                                            .expected = KSETTLE__EXPECTED_DURATION};
static const ksettle__flag_type time_or_never = {
    .read = read_time_or_never, .expected = KSETTLE__EXPECTED_DURATION ", or never"};
static const ksettle__flag_type time_or_off = {.read = read_time_or_off,
                                               .expected = KSETTLE__EXPECTED_DURATION};
static const ksettle__flag_type shard_of = {
    .read = read_shard,
    .expected = "I/N with I from 0 to N-1, or auto/N on a host whose name ends in such an -I"};

/* Each list of choices is in the order of its enum. */
static const ksettle__flag_type format = {
    .read = ksettle__flag_read_choice,
    .choices = KSETTLE_LIST("text", "json", "name"),
    .expected = "text, json or name; kubectl get prints the objects themselves"};
static const ksettle__flag_type on_paused = {.read = ksettle__flag_read_choice,
                                             .choices = KSETTLE_LIST("wait", "pass", "fail"),
                                             .expected = "wait, pass or fail"};
static const ksettle__flag_type transport = {.read = ksettle__flag_read_choice,
                                             .choices = KSETTLE_LIST("auto", "websocket", "http"),
                                             .expected = "auto, websocket or http"};
static const ksettle__flag_type condition = {
    .read = read_item,
    .choices = KSETTLE_LIST("ready", "updated", "drained", "serving", "available", "create",
                            "delete", "condition=", "jsonpath=")};

/* clang-format off */
static const ksettle__flag target_flags[] = {
    {"filename", "f", "PATH", &paths, AT(files), ANY,
     "the objects in a YAML or JSON file, a folder, or - for standard input; repeatable"},
    {"recursive", "R", "", &choice, AT(recursive), ANY,
     "read the folders inside a folder too"},
    {"helm", "", "NAME", &texts, AT(helm_releases), ANY,
     "the objects of this Helm release's newest revision; repeatable"},
    {"children", "", "", &ksettle__flag_switch, AT(gate.children), ANY,
     "also what a Flux Kustomization or HelmRelease, or an Argo CD Application, has applied"},
    {"no-children", "", "", &ksettle__flag_switch, AT(gate.no_children), ANY,
     "with --commit, judge only the targets themselves"},
    {"exclude", "", "KIND[/NAME]", &texts, AT(exclude), ANY,
     "leave these out, as the annotation ksettle/ignore=true does; repeatable"},
    {"namespace", "n", "NAME", &last_setting, AT(ns), ANY,
     "for targets that name none (default: the context's)"},
    {"all-namespaces", "A", "", &ksettle__flag_switch, AT(all_namespaces), ANY,
     "look for the kinds in every namespace"},
    {"selector", "l", "LABELS", &ksettle__flag_text, AT(gate.label_selector), ANY,
     "only objects with these labels, such as app=shop"},
    {"field-selector", "", "FIELDS", &ksettle__flag_text, AT(gate.field_selector), ANY,
     "only objects with these fields"},
    {"all", "", "", &ksettle__flag_switch, AT(all), ANY,
     "every object of the kinds, as with a kind alone"},
    {"min-objects", "", "N", &positive, AT(gate.min_objects), ANY,
     "how many objects the kinds must match (default 1)"},
    {"local", "", "", &ksettle__flag_switch, AT(local), WAIT | STATUS,
     "judge the objects in -f as they stand, with no cluster"},
    {"shard", "", "I/N", &shard_of, AT(shard), WATCH,
     "watch only part I, from 0, of N; auto/N takes I from a StatefulSet pod's host name"},
    {0},
};

static const ksettle__flag verdict_flags[] = {
    {"for", "", "WHAT", &condition, AT(until), ANY,
     "ready (default), updated, drained, serving, available, create, delete, "
     "condition=TYPE[=STATUS], jsonpath={PATH}[=VALUE], or a comparison such as 'status.readyReplicas>=2'; "
     "repeat it to require several"},
    {"fail-on", "", "EXPR", &texts, AT(fail_on), ANY,
     "a condition, JSONPath or comparison that means failure; repeatable"},
    {"rules", "", "FILE", &paths, AT(rule_files), ANY,
     "rules for custom resources; repeatable"},
    {"min-available", "", "N[%]", &ksettle__flag_text, AT(gate.min_available), ANY,
     "a workload is ready once this many of its pods are updated and available"},
    {"on-paused", "", "ACTION", &on_paused, AT(gate.on_paused), ANY,
     "wait (default), pass or fail"},
    {"ignore-progress-deadline", "", "", &ksettle__flag_switch,
     AT(gate.ignore_progress_deadline), ANY,
     "a Deployment does not fail by its own progressDeadlineSeconds"},
    {"no-causes", "", "", &ksettle__flag_switch, AT(gate.no_causes), ANY,
     "never read pods, events or logs for causes"},
    {0},
};

static const ksettle__flag release_flags[] = {
    {"image", "", "REF", &texts, AT(images), ANY,
     "judge only a spec that has this image; repeatable"},
    {"revision", "", "N", &ksettle__flag_text, AT(gate.revision), ANY,
     "judge only this revision"},
    {"annotation", "", "KEY=VALUE", &texts, AT(annotations), ANY,
     "judge only a spec that has this annotation; repeatable"},
    {"commit", "", "SHA", &ksettle__flag_text, AT(gate.commit), ANY,
     "wait until Flux or Argo CD has applied this commit; implies --children"},
    {"git", "", "DIR", &ksettle__flag_text, AT(gate.git), ANY,
     "ask Git in this checkout whether a later commit descends from that one"},
    {"match-images", "", "", &ksettle__flag_switch, AT(gate.match_images), ANY,
     "an object of -f must have the file's images, even after `kubectl set image`"},
    {"names-only", "", "", &ksettle__flag_switch, AT(gate.names_only), ANY,
     "take only names from -f and --helm, and do not compare the objects with them"},
    {"follow", "", "", &ksettle__flag_switch, AT(gate.follow), WAIT,
     "follow a newer release or a recreated object, where the default is exit 5"},
    {0},
};

static const ksettle__flag time_flags[] = {
    {"timeout", "", "TIME", &deadline, AT(gate.timeout_ms), WAIT | STATUS,
     "one deadline for everything (default 10m), with up to 60s more to prove uptime; 0 is none"},
    {"fail-after", "", "TIME", &time_or_never, AT(gate.fail_after_ms), WAIT,
     "fail a target that is degraded this long after the first sign (default 2m), or never"},
    {"min-uptime", "", "TIME", &time_or_off, AT(gate.min_uptime_ms), ANY,
     "a new container with no probe, or one that was restarted, must have run this long "
     "(default 10s); 0 is off"},
    {"stable-for", "", "TIME", &ksettle__flag_duration, AT(gate.stable_for_ms), WAIT | WATCH,
     "all must stay ready this long without a break"},
    {"watch", "w", "", &ksettle__flag_switch, AT(watch), WAIT,
     "--watch=false judges once, as status does"},
    {0},
};

static const ksettle__flag sidecar_flags[] = {
    {"listen", "", "ADDR:PORT", &ksettle__flag_address, AT(sidecar.listen), WATCH,
     "serve /livez, /readyz, /gate, /status, /events, /metrics and a live page; "
     ":PORT is every address, and port 0 is any free one"},
    {"allowed-hosts", "", "NAME[,NAME...]", &ksettle__flag_text, AT(sidecar.allowed_hosts), WATCH,
     "also answer requests for these host names, in which * stands for anything"},
    {"serve-logs", "", "", &ksettle__flag_switch, AT(sidecar.serve_logs), WATCH,
     "also serve what failing containers wrote: logs, termination messages, probes' output"},
    {"status-file", "", "PATH", &file, AT(sidecar.status_file), WATCH,
     "keep what /status gives in this file"},
    {"exec", "", "COMMAND", &ksettle__flag_text, AT(sidecar.exec), WATCH,
     "run this through sh -c when a target's state changes"},
    {"exec-timeout", "", "TIME", &ksettle__flag_duration, AT(sidecar.exec_timeout_ms), WATCH,
     "kill a run after this long (default 30s); 0 is never"},
    {"exec-parallel", "", "N", &positive, AT(sidecar.exec_parallel), WATCH,
     "how many objects' runs may go on at once (default 4)"},
    {0},
};

static const ksettle__flag output_flags[] = {
    {"output", "o", "FORMAT", &format, AT(format), ANY,
     "text (default); json, a record a line; or name, for what is ready"},
    {"logs", "", "", &ksettle__flag_switch, AT(gate.logs), WAIT,
     "stream the logs of the release's new pods and Jobs"},
    {"problems", "", "", &ksettle__flag_switch, AT(problems), STATUS,
     "list only what is not ready, worst first, and a total"},
    {"junit", "", "FILE", &file, AT(result_paths[CLI_JUNIT]), WAIT | STATUS,
     "also write JUnit XML, with a test case for each object"},
    {"summary", "", "FILE", &file, AT(result_paths[CLI_SUMMARY]), WAIT | STATUS,
     "also append a summary in Markdown, as to $GITHUB_STEP_SUMMARY"},
    {"result-file", "", "FILE", &file, AT(result_paths[CLI_RESULT_RECORD]), WAIT | STATUS,
     "also write the result record, as JSON"},
    {"quiet", "q", "", &ksettle__flag_switch, AT(quiet), ANY,
     "print no progress; status answers by its exit code alone"},
    {"verbose", "v", "", &level, AT(verbosity), ANY,
     "print every event and what the client does; twice for more"},
    {"help", "h", "", &ksettle__flag_switch, AT(help), ANY,
     "print this help"},
    {"version", "", "", &ksettle__flag_switch, AT(version), ANY,
     "print the version"},
    {0},
};

static const ksettle__flag connection_flags[] = {
    {"kubeconfig", "", "FILE", &path_setting, AT(client.kubeconfig), ANY,
     "default: $KUBECONFIG, ~/.kube/config, then the pod's service account"},
    {"kuberc", "", "FILE", &path_setting, AT(client.kuberc), ANY,
     "says which credential plugins may run; default: $KUBERC, then ~/.kube/kuberc"},
    {"context", "", "NAME", &last_setting, AT(context), ANY,
     "the kubeconfig's context to use"},
    {"contexts", "", "A,B", &texts, AT(contexts), ANY,
     "the same targets in each of these contexts"},
    {"cluster", "", "NAME", &setting, AT(client.cluster), ANY,
     "the kubeconfig's cluster to use"},
    {"user", "", "NAME", &setting, AT(client.user), ANY,
     "the kubeconfig's user to use"},
    {"server", "s", "URL", &setting, AT(client.server), ANY,
     "the API server"},
    {"token", "", "TOKEN", &secret, AT(client.token), ANY,
     "a bearer token"},
    {"certificate-authority", "", "FILE", &path_setting, AT(client.certificate_authority), ANY,
     "the certificates to trust"},
    {"client-certificate", "", "FILE", &path_setting, AT(client.client_certificate), ANY,
     "the certificate to show"},
    {"client-key", "", "FILE", &path_setting, AT(client.client_key), ANY,
     "that certificate's key"},
    {"tls-server-name", "", "NAME", &setting, AT(client.tls_server_name), ANY,
     "the name that the server's certificate must have"},
    {"insecure-skip-tls-verify", "", "", &ksettle__flag_switch,
     AT(client.insecure_skip_tls_verify), ANY,
     "accept any certificate from the server"},
    {"proxy-url", "", "URL", &secret, AT(client.proxy_url), ANY,
     "reach the server through this proxy"},
    {"as", "", "USER", &setting, AT(client.as_user), ANY,
     "act as this user"},
    {"as-group", "", "GROUP", &texts, AT(as_groups), ANY,
     "act in this group; repeatable"},
    {"as-uid", "", "UID", &setting, AT(client.as_uid), ANY,
     "act with this UID"},
    {"as-user-extra", "", "KEY=VALUE", &texts, AT(as_user_extra), ANY,
     "act with this extra field; repeatable"},
    {"request-timeout", "", "TIME", &ksettle__flag_duration, AT(client.request_timeout_ms), ANY,
     "how long a request waits in silence (default 14s)"},
    {"watch-transport", "", "HOW", &transport, AT(client.watch_transport), ANY,
     "auto (default), websocket or http"},
    {0},
};

/* These two groups are kubectl's. */
static const ksettle__flag ignored_flags[] = {
    {"allow-missing-template-keys", "", "", &ksettle__flag_switch, 0, ANY, ""},
    {"cache-dir", "", "", &path_setting, 0, ANY, ""},
    {"disable-compression", "", "", &ksettle__flag_switch, 0, ANY, ""},
    {"log-flush-frequency", "", "", &setting, 0, ANY, ""},
    {"match-server-version", "", "", &ksettle__flag_switch, 0, ANY, ""},
    {"profile", "", "", &setting, 0, ANY, ""},
    {"profile-output", "", "", &path_setting, 0, ANY, ""},
    {"show-managed-fields", "", "", &ksettle__flag_switch, 0, ANY, ""},
    {"vmodule", "", "", &setting, 0, ANY, ""},
    {"warnings-as-errors", "", "", &ksettle__flag_switch, 0, ANY, ""},
    {0},
};

static const ksettle__flag refused_flags[] = {
    {"kustomize", "k", "", &path_setting, 0, ANY, "pipe `kubectl kustomize DIR` into -f -"},
    {"template", "", "", &setting, 0, ANY, "use -o json, or kubectl get after the wait"},
    {"username", "", "", &setting, 0, ANY, "API servers take no passwords; use --token"},
    {"password", "", "", &setting, 0, ANY, "API servers take no passwords; use --token"},
    {0},
};

static const ksettle__flag hidden_flags[] = {
    {"v", "v", "", &level, AT(verbosity), ANY, ""}, /* kubectl's long name for -v */
    {0},
};
/* clang-format on */

const ksettle__flag_group cli_flags[] = {
    {"Targets", target_flags, KSETTLE__FLAGS_LISTED},
    {"What counts as ready", verdict_flags, KSETTLE__FLAGS_LISTED},
    {"Which release", release_flags, KSETTLE__FLAGS_LISTED},
    {"Time (90s, 5m, 1h30m, or plain seconds)", time_flags, KSETTLE__FLAGS_LISTED},
    {"As a sidecar", sidecar_flags, KSETTLE__FLAGS_LISTED},
    {"Output", output_flags, KSETTLE__FLAGS_LISTED},
    {"Connection", connection_flags, KSETTLE__FLAGS_LISTED},
    {"", ignored_flags, KSETTLE__FLAGS_IGNORED},
    {"", refused_flags, KSETTLE__FLAGS_REFUSED},
    {"", hidden_flags, KSETTLE__FLAGS_HIDDEN},
    {0},
};

bool cli_flag_fits(const ksettle__flag *flag, cli_command command)
{
    return command == CLI_NO_COMMAND || (flag->tags & (1U << command)) != 0;
}

void cli_arguments_free(cli_arguments *arguments)
{
    free(arguments->words.items);
    for (ksettle__flag_walk walk = {.group = cli_flags}; ksettle__flag_next(&walk);)
        if (walk.flag->type->read == read_item)
            free(((cli_list *)(void *)((char *)arguments + walk.flag->offset))->items);
}
