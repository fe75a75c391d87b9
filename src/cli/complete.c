#include "cli/complete.h"

#include "base/text.h"
#include "cli/flags.h"

#include <string.h>

enum {
    OFFER_FILES = 0,
    NO_SPACE = 2,
    NO_FILES = 4,
};

static const char *const common_kinds[] = {
    "apiservice", "crd", "daemonset", "deployment", "hpa",     "ingress",     "job", "namespace",
    "node",       "pod", "pvc",       "replicaset", "service", "statefulset", NULL};

/* What the finished words amount to. */
typedef struct context {
    cli_command command;
    const cli_flag *pending; /* whose value comes next */
    size_t targets;
    bool in_program;
} context;

/* The flag that a word names, if it has no value joined to it. */
static const cli_flag *flag_alone(const char *word)
{
    if (word[1] == '-')
        return cli_flag_named(word + 2, strlen(word + 2)).flag;
    const cli_flag *flag = NULL;
    for (word++; *word; word++) {
        if (flag && !flag->type->bare)
            return NULL;
        flag = cli_flag_lettered(*word).flag;
    }
    return flag;
}

static void read_word(context *line, const char *word)
{
    if (line->pending) {
        line->pending = NULL;
    } else if (strcmp(word, "--") == 0) {
        line->in_program = true;
    } else if (word[0] == '-') {
        const cli_flag *flag = flag_alone(word);
        line->pending = flag && !flag->type->bare ? flag : NULL;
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
    return count == 1 && unfinished ? NO_FILES | NO_SPACE : NO_FILES;
}

static int offer_value(ksettle__buffer *out, const cli_flag *flag, const char *partial)
{
    if (!flag)
        return NO_FILES;
    return flag->type->path ? OFFER_FILES : offer(out, flag->type->choices, partial);
}

static int offer_flags(ksettle__buffer *out, cli_command command, const char *partial)
{
    const char *name = partial + (partial[1] == '-' ? 2 : 1);
    for (cli_flag_walk walk = {0}; cli_flag_next(&walk);) {
        const cli_flag *flag = walk.flag;
        if (walk.group->support != CLI_SUPPORTED || !cli_flag_fits(flag, command))
            continue;
        if (partial[1] != '-' && *flag->letter && ksettle__text_starts_with(flag->letter, name))
            ksettle__buffer_printf(out, "-%s\t%s\n", flag->letter, flag->help);
        if ((partial[1] == '-' || !*name) && ksettle__text_starts_with(flag->name, name))
            ksettle__buffer_printf(out, "--%s\t%s\n", flag->name, flag->help);
    }
    return NO_FILES;
}

static int offer_word(ksettle__buffer *out, const context *line, const char *partial)
{
    const char *equals = strchr(partial, '=');
    if (line->in_program)
        return OFFER_FILES;
    if (line->pending)
        return offer_value(out, line->pending, partial);
    if (equals && ksettle__text_starts_with(partial, "--"))
        return offer_value(out, cli_flag_named(partial + 2, (size_t)(equals - partial) - 2).flag,
                           equals + 1);
    if (partial[0] == '-')
        return offer_flags(out, line->command, partial);
    if (line->command == CLI_NO_COMMAND || line->command == CLI_HELP)
        return offer(out, cli_command_names, partial);
    return offer(out, line->command <= CLI_WATCH && !line->targets ? common_kinds : NULL, partial);
}

void cli_complete(ksettle__buffer *out, char *const *words)
{
    context line = {.command = CLI_NO_COMMAND};
    for (; words[0] && words[1]; words++)
        read_word(&line, *words);
    const int directive = offer_word(out, &line, *words ? *words : "");
    ksettle__buffer_printf(out, ":%d\n", directive);
}
