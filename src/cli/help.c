#include "cli/help.h"

#include "cli/flags.h"

#include <string.h>

enum {
    WIDTH = 80,
    HELP_COLUMN = 28,
};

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
                 "  @ wait kustomization/apps --children --commit \"$GIT_SHA\"\n"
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

static void put_flag(ksettle__buffer *out, const cli_flag *flag)
{
    const size_t start = out->size;
    ksettle__buffer_printf(out, *flag->letter ? "  -%s, " : "      %s", flag->letter);
    ksettle__buffer_printf(out, "--%s%s%s", flag->name, *flag->value ? " " : "", flag->value);
    size_t column = out->size - start;
    if (column + 2 > HELP_COLUMN)
        column = WIDTH;
    for (const char *word = flag->help; *word; word += strspn(word, " ")) {
        const size_t length = strcspn(word, " ");
        if (column + 1 + length > WIDTH) {
            ksettle__buffer_putc(out, '\n');
            column = 0;
        }
        const size_t spaces = column < HELP_COLUMN ? HELP_COLUMN - column : 1;
        ksettle__buffer_printf(out, "%*s%.*s", (int)spaces, "", (int)length, word);
        column += spaces + length;
        word += length;
    }
    ksettle__buffer_putc(out, '\n');
}

static void put_flags(ksettle__buffer *out, cli_command command)
{
    const cli_flag_group *titled = NULL;
    for (cli_flag_walk walk = {0}; cli_flag_next(&walk);) {
        if (walk.group->support != CLI_SUPPORTED || !cli_flag_fits(walk.flag, command))
            continue;
        if (titled != walk.group)
            ksettle__buffer_printf(out, "\n%s:\n", walk.group->title);
        titled = walk.group;
        put_flag(out, walk.flag);
    }
}

void cli_help(ksettle__buffer *out, const char *program, cli_command topic)
{
    const bool has_flags = topic <= CLI_WATCH;
    put_text(out, has_flags ? introductions[topic] : overview, program);
    if (has_flags)
        put_flags(out, topic);
    put_text(out, closing, program);
}
