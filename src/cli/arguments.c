#include "cli/arguments.h"

#include "base/error.h"
#include "base/text.h"
#include "cli/exit_code.h"
#include "cli/flags.h"

#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_TIMEOUT_MS = 10 * 60 * 1000,
    DEFAULT_EXEC_TIMEOUT_MS = 30 * 1000,
    DEFAULT_EXEC_PARALLEL = 4,
};

const char *const cli_command_names[] = {"wait", "status", "watch", "version", "help", NULL};

typedef struct parser {
    cli_arguments *arguments;
    char *const *next;
    const cli_flag *misfit[CLI_NO_COMMAND + 1]; /* for each command, a flag that it does not take */
    ksettle_error **error;
} parser;

cli_command cli_command_find(const char *name)
{
    cli_command command = CLI_WAIT;
    while (command < CLI_NO_COMMAND && strcmp(cli_command_names[command], name) != 0)
        command++;
    return command;
}

static int unknown_command(const char *name, ksettle_error **error)
{
    const char *nearest = strcmp(name, "rollout") == 0 ? "wait" : NULL;
    size_t fewest = SIZE_MAX;
    for (const char *const *known = cli_command_names; *known; known++) {
        const size_t slips = ksettle__text_distance(name, *known);
        if (slips < fewest) {
            fewest = slips;
            nearest = *known;
        }
    }
    if (nearest)
        return CLI_USAGE(error, "unknown command \"%s\"; did you mean %s?", name, nearest);
    return CLI_USAGE(error, "unknown command \"%s\": begin with wait, status or watch", name);
}

static int unknown_flag(const char *name, size_t length, ksettle_error **error)
{
    char typed[64];
    ksettle__text_format(typed, sizeof typed, "%.*s", (int)length, name);
    const char *nearest = NULL;
    size_t fewest = SIZE_MAX;
    for (cli_flag_walk walk = {0}; cli_flag_next(&walk);) {
        const char *known = walk.flag->name;
        /* A token whose "=" was left out must not be quoted. */
        if (strcmp(known, "token") == 0 && length > 7 && ksettle__text_starts_with(typed, known))
            return CLI_USAGE(error, "--token needs = or a space before its value");
        size_t slips = ksettle__text_distance(typed, known);
        if (slips == SIZE_MAX && length >= 3 && strstr(known, typed))
            slips = strlen(known);
        if (walk.group->support == CLI_SUPPORTED && slips < fewest) {
            fewest = slips;
            nearest = known;
        }
    }
    if (nearest)
        return CLI_USAGE(error, "unknown flag --%s; did you mean --%s?", typed, nearest);
    return CLI_USAGE(error, "unknown flag --%s; --help lists them", typed);
}

static bool is_number(const char *word)
{
    return word && *word && !word[strspn(word, "0123456789")];
}

/*
 * A flag in the place of a value means that a shell variable was empty. Taking it for the value
 * would drop that flag, and could put a token into an error.
 */
static bool is_value(const char *word)
{
    return word && (word[0] != '-' || !word[1] || (word[1] >= '0' && word[1] <= '9'));
}

/* `value` is NULL unless it was joined to the flag. */
static int take_flag(parser *state, cli_flag_walk found, const char *value)
{
    const cli_flag *flag = found.flag;
    const cli_type *type = flag->type;
    if (found.group->support == CLI_REFUSED)
        return CLI_USAGE(state->error, "--%s is not supported: %s", flag->name, flag->help);
    if (!value && !type->bare && !is_value(*state->next))
        return CLI_USAGE(state->error, "--%s needs a value", flag->name);
    if (!value && (!type->bare || (type == &cli_level && is_number(*state->next))))
        value = *state->next++;
    if (found.group->support == CLI_IGNORED)
        return 0;

    for (cli_command command = CLI_WAIT; command < CLI_NO_COMMAND; command++) {
        if (!cli_flag_fits(flag, command))
            state->misfit[command] = flag;
    }
    const int rc = type->read(type, value, (char *)state->arguments + flag->offset);
    if (rc == KSETTLE_ENOMEM)
        return KSETTLE__NOMEM(state->error);
    if (rc && ksettle__text_empty(value))
        return CLI_USAGE(state->error, "--%s is empty; is a variable unset?", flag->name);
    if (rc)
        return CLI_USAGE(state->error, "--%s cannot be \"%s\": it must be %s", flag->name, value,
                         type->expected);
    return 0;
}

static int take_long(parser *state, const char *text)
{
    const size_t length = strcspn(text, "= ");
    const cli_flag_walk found = cli_flag_named(text, length);
    if (!found.flag)
        return unknown_flag(text, length, state->error);
    if (text[length] == ' ')
        return CLI_USAGE(state->error, "--%s and what follows it are quoted as one word",
                         found.flag->name);
    return take_flag(state, found, text[length] ? text + length + 1 : NULL);
}

/* -qA, -nshop, -n=shop, -Rf DIR, -v6 */
static int take_letters(parser *state, const char *text)
{
    const size_t length = strcspn(text, "=");
    const cli_flag *meant = length > 1 ? cli_flag_named(text, length).flag : NULL;
    if (meant)
        return CLI_USAGE(state->error, "unknown flag -%s; did you mean --%s?", meant->name,
                         meant->name);
    for (; *text; text++) {
        const cli_flag_walk found = cli_flag_lettered(*text);
        if (!found.flag)
            return CLI_USAGE(state->error, "unknown flag -%c; --help lists them", *text);
        const cli_type *type = found.flag->type;
        const char *rest = text + 1;
        if (*rest == '=')
            return take_flag(state, found, rest + 1);
        if (*rest && (!type->bare || (type == &cli_level && is_number(rest))))
            return take_flag(state, found, rest);
        const int rc = take_flag(state, found, NULL);
        if (rc)
            return rc;
    }
    return 0;
}

static int take_word(parser *state, const char *word)
{
    cli_arguments *arguments = state->arguments;
    cli_command *slot = arguments->command == CLI_HELP ? &arguments->topic : &arguments->command;
    if (*slot != CLI_NO_COMMAND)
        return cli_list_push(&arguments->words, word) ? 0 : KSETTLE__NOMEM(state->error);
    *slot = cli_command_find(word);
    return *slot == CLI_NO_COMMAND ? unknown_command(word, state->error) : 0;
}

static int refuse_misfit(const cli_flag *flag, cli_command command, ksettle_error **error)
{
    const char *fits[2] = {NULL, NULL};
    for (cli_command other = CLI_WAIT; other <= CLI_WATCH; other++) {
        if (cli_flag_fits(flag, other))
            fits[fits[0] != NULL] = cli_command_names[other];
    }
    return CLI_USAGE(error, "--%s is for %s%s%s, not for %s", flag->name, fits[0],
                     fits[1] ? " and " : "", fits[1] ? fits[1] : "", cli_command_names[command]);
}

static int check_result_paths(const cli_arguments *arguments, ksettle_error **error)
{
    const char *const *paths = arguments->result_paths;
    int rc = cli_results_check_input(paths, arguments->client.kubeconfig, error);
    for (size_t i = 0; !rc && i < arguments->files.count; i++)
        rc = cli_results_check_input(paths, arguments->files.items[i], error);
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
    return arguments->local ? "--local" : NULL;
}

static int settle_command(const parser *state)
{
    cli_arguments *arguments = state->arguments;
    const cli_command command = arguments->command;
    if (arguments->help || arguments->version) {
        if (command != CLI_HELP)
            arguments->topic = command;
        arguments->command = arguments->help ? CLI_HELP : CLI_VERSION;
        return 0;
    }
    if (state->misfit[command])
        return refuse_misfit(state->misfit[command], command, state->error);
    if (command == CLI_WAIT && (!arguments->watch || arguments->local))
        arguments->command = CLI_STATUS;
    if (arguments->command == CLI_STATUS && arguments->gate.stable_for_ms > 0)
        return CLI_USAGE(state->error, "--stable-for cannot go with --watch=false or --local");
    if (arguments->command == CLI_STATUS && arguments->gate.logs)
        return CLI_USAGE(state->error, "--logs cannot go with --watch=false or --local");
    if (arguments->program && arguments->command != CLI_WAIT)
        return CLI_USAGE(state->error, "only a wait can run a command after --");
    if (arguments->program && !*arguments->program)
        return CLI_USAGE(state->error, "no command follows --");
    if (command == CLI_WATCH && arguments->format == CLI_NAME)
        return CLI_USAGE(state->error, "-o name is for wait and status, not for watch");
    if (arguments->contexts.count > 0 && single_cluster_flag(arguments))
        return CLI_USAGE(state->error, "--contexts cannot go with %s",
                         single_cluster_flag(arguments));
    if (arguments->serve_logs && !arguments->sidecar.listen)
        return CLI_USAGE(state->error, "--serve-logs needs --listen");
    if (arguments->serve_logs && arguments->gate.no_causes)
        return CLI_USAGE(state->error, "--serve-logs cannot go with --no-causes");
    return check_result_paths(arguments, state->error);
}

static void complete_options(cli_arguments *arguments)
{
    ksettle_gate_opts *gate = &arguments->gate;
    arguments->client.context = arguments->context.value;
    arguments->client.as_groups = arguments->as_groups.items;
    gate->helm_releases = arguments->helm_releases.items;
    gate->exclude = arguments->exclude.items;
    gate->until = arguments->until.items;
    gate->fail_on = arguments->fail_on.items;
    gate->images = arguments->images.items;
    gate->annotations = arguments->annotations.items;
    gate->shard = arguments->shard.index;
    gate->shard_count = arguments->shard.count;
    gate->ns = arguments->all_namespaces ? KSETTLE_ALL_NAMESPACES : arguments->client.ns;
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
    parser state = {.arguments = arguments, .next = argv, .error = error};
    int rc = 0;
    while (!rc && *state.next && !arguments->program) {
        const char *word = *state.next++;
        if (strcmp(word, "--") == 0)
            arguments->program = state.next;
        else if (ksettle__text_starts_with(word, "--"))
            rc = take_long(&state, word + 2);
        else if (word[0] == '-' && word[1])
            rc = take_letters(&state, word + 1);
        else
            rc = take_word(&state, word);
    }
    if (rc || (rc = settle_command(&state)))
        return rc;
    complete_options(arguments);
    return 0;
}

void cli_arguments_free(cli_arguments *arguments)
{
    free(arguments->words.items);
    free(arguments->files.items);
    free(arguments->helm_releases.items);
    free(arguments->exclude.items);
    free(arguments->contexts.items);
    free(arguments->rule_files.items);
    free(arguments->until.items);
    free(arguments->fail_on.items);
    free(arguments->images.items);
    free(arguments->annotations.items);
    free(arguments->as_groups.items);
}
