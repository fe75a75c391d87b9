#include "cli/help.h"

#include "base/text.h"

#include <string.h>

/* In these, '@' stands for the program. */
static const char overview[] =
    "Waits for Kubernetes objects to be ready, and says why when they are not.\n"
    "\n"
    "Usage:\n"
    "  @ wait   TARGETS [flags] [-- COMMAND...]   block until all are ready\n"
    "  @ status TARGETS [flags]                   judge once\n"
    "  @ watch  TARGETS [flags]                   report changes until stopped\n"
    "  @ help [COMMAND]                           list a command's flags\n"
    "  @ version\n"
    "\n"
    "Examples:\n"
    "  @ wait deploy/web sts/db --timeout 5m\n"
    "  @ wait --helm shop -n shop\n"
    "  @ status deploy,sts,ds -A\n"
    "  @ watch deploy -l app=shop -o json\n";

static const char *const introductions[] = {
    [CLI_WAIT] = "Blocks until all targets are ready at the same moment, and then runs COMMAND.\n"
                 "A target or a kind that does not exist yet is waited for.\n"
                 "\n"
                 "Usage:\n"
                 "  @ wait TARGETS [flags] [-- COMMAND...]\n"
                 "\n"
                 "Examples:\n"
                 "  @ wait deploy/web sts/db --timeout 5m\n"
                 "  kubectl apply -f release/ && @ wait -f release/\n"
                 "  @ wait --helm shop -n shop --junit report.xml\n"
                 "  @ wait kustomization/apps --commit \"$GIT_SHA\"\n"
                 "  @ wait deploy/web --image web:1.4.2 --stable-for 30s\n"
                 "  @ wait ds/agent --min-available 95%\n"
                 "  @ wait pod -l app=old --for=delete\n"
                 "  @ wait job/migrate --logs -- ./server --port 8080\n",
    [CLI_STATUS] = "Judges the targets once.\n"
                   "\n"
                   "Usage:\n"
                   "  @ status TARGETS [flags]\n"
                   "\n"
                   "Examples:\n"
                   "  @ status deploy,sts,ds -A\n"
                   "  @ status all -A --problems\n"
                   "  @ status -f release/ -o json\n"
                   "  @ status --local -f saved.yaml --rules widgets.yaml\n",
    [CLI_WATCH] = "Reports changes until it is stopped.\n"
                  "\n"
                  "Usage:\n"
                  "  @ watch TARGETS [flags]\n"
                  "\n"
                  "Examples:\n"
                  "  @ watch deploy,sts -l app=shop\n"
                  "  @ watch deploy -A -o json\n"
                  "  @ watch deploy/api --listen :9440 --status-file /run/ksettle/status\n"
                  "  @ watch deploy --exec 'echo \"$KSETTLE_NAME is $KSETTLE_STATE\"'\n",
};

static const char closing[] =
    "\n"
    "TARGETS are spelt as for kubectl:\n"
    "  deploy/web sts/db    deploy web api    deploy,sts -l app=shop    deploy\n"
    "  widgets.example.com/w    -f FILE    -f FOLDER    -f -    --helm NAME\n"
    "\n"
    "Exit codes:\n"
    "  0  ready, or a watch was stopped    3  not ready: timed out, or not yet\n"
    "  1  a target failed                  4  cannot use the cluster\n"
    "  2  bad usage, or a bad file         5  superseded or deleted meanwhile\n";

static void put_text(ksettle__buffer *out, const char *text, const char *program)
{
    for (; *text; text++) {
        if (*text == '@')
            ksettle__buffer_puts(out, program);
        else
            ksettle__buffer_putc(out, *text);
    }
}

static bool is_listed(const ksettle__flag_walk *walk, cli_command command)
{
    return walk->group->support == KSETTLE__FLAGS_LISTED && cli_flag_fits(walk->flag, command);
}

/* The help for a wait leads with these. */
static const char *const common_flags[] = {
    "filename", "helm", "namespace",  "selector", "timeout", "for", "image",
    "children", "logs", "stable-for", "output",   "junit",   NULL};

static bool is_common(const ksettle__flag *flag)
{
    for (const char *const *name = common_flags; *name; name++)
        if (strcmp(*name, flag->name) == 0)
            return true;
    return false;
}

static void put_common_flags(ksettle__buffer *out)
{
    ksettle__buffer_puts(out, "\nMost used:\n");
    for (const char *const *name = common_flags; *name; name++)
        ksettle__flag_put_help(out, ksettle__flag_named(cli_flags, *name, strlen(*name)).flag);
}

void cli_help(ksettle__buffer *out, const char *program, cli_command topic)
{
    if (topic > CLI_WATCH) {
        put_text(out, overview, program);
    } else {
        put_text(out, introductions[topic], program);
        if (topic == CLI_WAIT)
            put_common_flags(out);
        const ksettle__flag_group *titled = NULL;
        for (ksettle__flag_walk walk = {.group = cli_flags}; ksettle__flag_next(&walk);) {
            if (!is_listed(&walk, topic) || (topic == CLI_WAIT && is_common(walk.flag)))
                continue;
            if (titled != walk.group)
                ksettle__buffer_printf(out, "\n%s:\n", walk.group->title);
            titled = walk.group;
            ksettle__flag_put_help(out, walk.flag);
        }
    }
    put_text(out, closing, program);
}

/* What a completion tells the shell to do. */
enum {
    OFFER_FILES = 0,
    NO_SPACE = 2,
    NO_FILES = 4,
};

static const char *const common_kinds[] = {
    "apiservice", "crd", "daemonset", "deployment", "hpa",     "ingress",     "job", "namespace",
    "node",       "pod", "pvc",       "replicaset", "service", "statefulset", NULL};

/* What the finished words amount to. */
typedef struct typed_line {
    cli_command command;
    const ksettle__flag *pending; /* whose value comes next */
    size_t targets;
    bool in_program;
} typed_line;

/* The flag that a word names, if it has no value joined to it. */
static const ksettle__flag *flag_alone(const char *word)
{
    if (word[1] == '-')
        return ksettle__flag_named(cli_flags, word + 2, strlen(word + 2)).flag;
    const ksettle__flag *flag = NULL;
    for (word++; *word; word++) {
        if (flag && ksettle__flag_needs_value(flag))
            return NULL;
        flag = ksettle__flag_lettered(cli_flags, *word).flag;
    }
    return flag;
}

static void read_word(typed_line *line, const char *word)
{
    if (line->pending) {
        line->pending = NULL;
    } else if (strcmp(word, "--") == 0) {
        line->in_program = true;
    } else if (word[0] == '-') {
        const ksettle__flag *flag = flag_alone(word);
        if (flag && ksettle__flag_needs_value(flag))
            line->pending = flag;
    } else if (line->command == CLI_NO_COMMAND) {
        line->command = cli_command_find(word);
    } else {
        line->targets += !strchr(word, '/');
    }
}

static int offer(ksettle__buffer *out, const char *const *words, const char *partial)
{
    bool unfinished = false;
    size_t count = 0;
    for (; words && *words; words++) {
        if (!ksettle__text_starts_with(*words, partial) || strchr(partial, '='))
            continue;
        ksettle__buffer_printf(out, "%s\n", *words);
        unfinished = strchr(*words, '=');
        count++;
    }
    if (count == 1 && unfinished)
        return NO_FILES | NO_SPACE;
    return NO_FILES;
}

static int offer_value(ksettle__buffer *out, const ksettle__flag *flag, const char *partial)
{
    if (!flag)
        return NO_FILES;
    if (flag->type->path)
        return OFFER_FILES;
    return offer(out, flag->type->choices, partial);
}

static int offer_flags(ksettle__buffer *out, cli_command command, const char *partial)
{
    const char *name = partial + 1 + (partial[1] == '-');
    for (ksettle__flag_walk walk = {.group = cli_flags}; ksettle__flag_next(&walk);) {
        const ksettle__flag *flag = walk.flag;
        if (!is_listed(&walk, command))
            continue;
        if (partial[1] != '-' && *flag->letter && ksettle__text_starts_with(flag->letter, name))
            ksettle__buffer_printf(out, "-%s\t%s\n", flag->letter, flag->help);
        if ((partial[1] == '-' || !*name) && ksettle__text_starts_with(flag->name, name))
            ksettle__buffer_printf(out, "--%s\t%s\n", flag->name, flag->help);
    }
    return NO_FILES;
}

static int offer_word(ksettle__buffer *out, const typed_line *line, const char *partial)
{
    const char *equals = strchr(partial, '=');
    if (line->in_program)
        return OFFER_FILES;
    if (line->pending)
        return offer_value(out, line->pending, partial);
    if (equals && ksettle__text_starts_with(partial, "--"))
        return offer_value(
            out, ksettle__flag_named(cli_flags, partial + 2, (size_t)(equals - partial) - 2).flag,
            equals + 1);
    if (partial[0] == '-')
        return offer_flags(out, line->command, partial);
    if (line->command == CLI_NO_COMMAND || line->command == CLI_HELP)
        return offer(out, cli_command_names, partial);
    if (line->command <= CLI_WATCH && line->targets == 0)
        return offer(out, common_kinds, partial);
    return NO_FILES;
}

void cli_complete(ksettle__buffer *out, char *const *words)
{
    typed_line line = {.command = CLI_NO_COMMAND};
    for (; words[0] && words[1]; words++)
        read_word(&line, *words);
    const int directive = offer_word(out, &line, *words ? *words : "");
    ksettle__buffer_printf(out, ":%d\n", directive);
}
