#include "cli/arguments.h"

#include "base/error.h"
#include "base/text.h"
#include "cli/output.h"

#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_TIMEOUT_MS = 10 * 60 * 1000,
    DEFAULT_EXEC_TIMEOUT_MS = 30 * 1000,
    DEFAULT_EXEC_PARALLEL = 4,
};

const char *const cli_command_names[] = {"wait", "status", "watch", "version", "help", NULL};

cli_command cli_command_find(const char *name)
{
    cli_command command = CLI_WAIT;
    while (command < CLI_NO_COMMAND && strcmp(cli_command_names[command], name) != 0)
        command++;
    return command;
}

static int unknown_command(const char *name, ksettle_error **error)
{
    const char *nearest = NULL;
    if (strcmp(name, "rollout") == 0)
        nearest = "wait";
    size_t fewest = SIZE_MAX;
    for (const char *const *known = cli_command_names; *known; known++) {
        const size_t edits = ksettle__text_distance(name, *known);
        if (edits < fewest) {
            fewest = edits;
            nearest = *known;
        }
    }
    if (nearest)
        return CLI_USAGE(error, "unknown command \"%s\"; did you mean %s?", name, nearest);
    return CLI_USAGE(error, "unknown command \"%s\": begin with wait, status or watch", name);
}

/* The first plain word is the command, and the first after "help" is its topic. */
static int take_word(cli_arguments *arguments, const char *word, ksettle_error **error)
{
    cli_command *slot = &arguments->command;
    if (arguments->command == CLI_HELP)
        slot = &arguments->topic;
    if (*slot == CLI_NO_COMMAND) {
        if ((*slot = cli_command_find(word)) == CLI_NO_COMMAND)
            return unknown_command(word, error);
    } else if (!cli_list_push(&arguments->words, word)) {
        return KSETTLE__NOMEM(error);
    }
    return 0;
}

static int refuse_misfit(const ksettle__flag *flag, cli_command command, ksettle_error **error)
{
    const char *fits[2] = {NULL, NULL};
    for (cli_command other = CLI_WAIT; other <= CLI_WATCH; other++)
        if (cli_flag_fits(flag, other))
            fits[fits[0] != NULL] = cli_command_names[other];
    const char *given = cli_command_names[command];
    if (fits[1])
        return CLI_USAGE(error, "--%s is for %s and %s, not for %s", flag->name, fits[0], fits[1],
                         given);
    return CLI_USAGE(error, "--%s is for %s, not for %s", flag->name, fits[0], given);
}

static int check_result_paths(const cli_arguments *arguments, ksettle_error **error)
{
    const char *const *paths = arguments->result_paths;
    int rc = cli_results_check_input(paths, arguments->client.kubeconfig, error);
    for (size_t i = 0; !rc && i < arguments->rule_files.count; i++)
        rc = cli_results_check_input(paths, arguments->rule_files.items[i], error);
    return rc;
}

/* One that only makes sense for a single cluster, or NULL. */
static const char *single_cluster_flag(const cli_arguments *arguments)
{
    if (arguments->context.value)
        return "--context";
    if (arguments->client.cluster)
        return "--cluster";
    if (arguments->client.server)
        return "--server";
    if (arguments->sidecar.listen)
        return "--listen";
    if (arguments->sidecar.status_file)
        return "--status-file";
    if (arguments->sidecar.exec)
        return "--exec";
    if (arguments->local)
        return "--local";
    return NULL;
}

static int check_combinations(const cli_arguments *arguments, ksettle_error **error)
{
    if (arguments->command == CLI_STATUS && arguments->gate.stable_for_ms > 0)
        return CLI_USAGE(error, "--stable-for cannot go with --watch=false or --local");
    if (arguments->command == CLI_STATUS && arguments->gate.logs)
        return CLI_USAGE(error, "--logs cannot go with --watch=false or --local");
    if (arguments->context.repeated)
        return CLI_USAGE(
            error, "--context is given twice, with different names; --contexts A,B takes several");
    if (arguments->ns.repeated)
        return CLI_USAGE(error, "-n is given twice, with different names");
    if (arguments->program && arguments->command != CLI_WAIT)
        return CLI_USAGE(error, "only a wait can run a command after --");
    if (arguments->program && !*arguments->program)
        return CLI_USAGE(error, "no command follows --");
    if (arguments->command == CLI_WATCH && arguments->format == CLI_NAME)
        return CLI_USAGE(error, "-o name is for wait and status, not for watch");
    if (arguments->contexts.count > 0 && single_cluster_flag(arguments))
        return CLI_USAGE(error, "--contexts cannot go with %s", single_cluster_flag(arguments));
    if (arguments->sidecar.serve_logs && !arguments->sidecar.listen)
        return CLI_USAGE(error, "--serve-logs needs --listen");
    if (arguments->sidecar.serve_logs && arguments->gate.no_causes)
        return CLI_USAGE(error, "--serve-logs cannot go with --no-causes");
    return check_result_paths(arguments, error);
}

static void complete_options(cli_arguments *arguments)
{
    ksettle_gate_opts *gate = &arguments->gate;
    arguments->client.context = arguments->context.value;
    arguments->client.ns = arguments->ns.value;
    arguments->client.as_groups = arguments->as_groups.items;
    arguments->client.as_user_extra = arguments->as_user_extra.items;
    gate->helm_releases = arguments->helm_releases.items;
    gate->exclude = arguments->exclude.items;
    gate->until = arguments->until.items;
    gate->fail_on = arguments->fail_on.items;
    gate->images = arguments->images.items;
    gate->annotations = arguments->annotations.items;
    gate->shard = arguments->shard.index;
    gate->shard_count = arguments->shard.count;
    gate->ns = arguments->client.ns;
    if (arguments->all_namespaces)
        gate->ns = KSETTLE_ALL_NAMESPACES;
    if (arguments->command == CLI_STATUS)
        gate->mode = KSETTLE_GATE_ONCE;
    if (arguments->command == CLI_WATCH) {
        gate->mode = KSETTLE_GATE_WATCH;
        gate->timeout_ms = 0;
    }
}

int cli_arguments_parse(cli_arguments *arguments, char *const *argv, ksettle_error **error)
{
    *arguments = (cli_arguments){
        .command = CLI_NO_COMMAND,
        .topic = CLI_NO_COMMAND,
        .client = {.size = sizeof arguments->client},
        .gate = {.size = sizeof arguments->gate, .timeout_ms = DEFAULT_TIMEOUT_MS},
        .sidecar = {.exec_timeout_ms = DEFAULT_EXEC_TIMEOUT_MS,
                    .exec_parallel = DEFAULT_EXEC_PARALLEL},
        .watch = true,
    };
    ksettle__flag_parser parser = {.groups = cli_flags,
                                   .next = argv,
                                   .end = argv + ksettle__list_count((const char *const *)argv),
                                   .joins_letters = true};

    /* The command may come last, so note for each command a flag that it does not take. */
    const ksettle__flag *misfit[CLI_NO_COMMAND + 1] = {0};
    int rc;
    while ((rc = ksettle__flag_parse(&parser, error)) == 0 && (parser.flag || parser.value)) {
        if (parser.flag) {
            for (cli_command command = CLI_WAIT; command < CLI_NO_COMMAND; command++)
                if (!cli_flag_fits(parser.flag, command))
                    misfit[command] = parser.flag;
            rc = ksettle__flag_store(&parser, (char *)arguments + parser.flag->offset, error);
        } else if (strcmp(parser.value, "--") == 0) {
            arguments->program = parser.next;
        } else {
            rc = take_word(arguments, parser.value, error);
        }
        if (rc || arguments->program)
            break;
    }
    if (rc)
        return rc;

    const cli_command command = arguments->command;
    if (arguments->help || arguments->version) {
        if (command != CLI_HELP)
            arguments->topic = command;
        arguments->command = arguments->help ? CLI_HELP : CLI_VERSION;
        return 0;
    }
    if (misfit[command])
        return refuse_misfit(misfit[command], command, error);
    if (command == CLI_WAIT && (!arguments->watch || arguments->local))
        arguments->command = CLI_STATUS;
    if ((rc = check_combinations(arguments, error)))
        return rc;
    complete_options(arguments);
    return 0;
}
