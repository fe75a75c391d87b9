#include "cli/targets.h"

#include "base/text.h"
#include "cli/exit_code.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SPACE " \t\r\n"

/* One argument may hold many words, as "$(kubectl apply -o name)" in quotes does. */
static int split(cli_targets *targets, const cli_list *given, ksettle_error **error)
{
    if (!(targets->storage = (void *)ksettle__list_copy(given->items)))
        return KSETTLE__NOMEM(error);
    for (char **argument = targets->storage; *argument; argument++) {
        char *rest;
        const char *word = strtok_r(*argument, SPACE, &rest);
        if (!word)
            return CLI_USAGE(error, "a target is empty; is a variable unset?");
        for (; word; word = strtok_r(NULL, SPACE, &rest)) {
            if (!cli_list_push(&targets->words, word))
                return KSETTLE__NOMEM(error);
        }
    }
    return 0;
}

/* One that needs a kind. `of_files` leaves out those that also choose among the objects of -f. */
static const char *selecting_flag(const cli_arguments *arguments, bool of_files)
{
    if (arguments->gate.field_selector)
        return "--field-selector";
    if (arguments->gate.min_objects > 0)
        return "--min-objects";
    if (of_files)
        return NULL;
    if (arguments->gate.label_selector)
        return "--selector";
    return arguments->all ? "--all" : NULL;
}

/* These are mistakes that the gate could only name by its options, or would wait out. */
static int check_words(const cli_list *words, const cli_arguments *arguments, ksettle_error **error)
{
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        if (strcmp(word, "-") == 0 || (cli_is_manifest_name(word) && access(word, F_OK) == 0))
            return CLI_USAGE(error, "\"%s\" is a file: put -f before it", word);
    }
    const bool files = arguments->files.count > 0;
    const bool helm = arguments->helm_releases.count > 0;
    const bool names = words->count > 1 || (words->count == 1 && strchr(words->items[0], '/'));
    const char *flag = selecting_flag(arguments, files && words->count == 0);
    if (arguments->local && (words->count > 0 || helm || !files))
        return CLI_USAGE(error, "--local judges the objects in -f FILE, and takes no other target");
    if (flag && words->count == 0)
        return CLI_USAGE(error, "%s needs a kind to choose from, such as deploy or deploy,sts%s",
                         flag, files ? "; it does not apply to -f" : "");
    if (arguments->gate.match_images && !files)
        return CLI_USAGE(error, "--match-images needs -f FILE; without a file, use --image REF");
    if (flag && names)
        return CLI_USAGE(error, "%s cannot go with names: give the kind alone", flag);
    if (arguments->all_namespaces && names)
        return CLI_USAGE(error, "--all-namespaces cannot go with names: use -n, or "
                                "--field-selector metadata.name=NAME");
    if (arguments->all_namespaces && helm)
        return CLI_USAGE(error, "--all-namespaces cannot go with --helm: use -n");
    if (words->count == 0 && !files && !helm)
        return CLI_USAGE(error,
                         "no targets: give KIND/NAME, KIND -l SELECTOR, -f FILE or --helm NAME");
    return 0;
}

int cli_targets_read(cli_targets *targets, const cli_arguments *arguments, ksettle_error **error)
{
    *targets =
        (cli_targets){.files = {.recursive = arguments->recursive, .whole = arguments->local}};
    int rc = split(targets, &arguments->words, error);
    if (!rc)
        rc = check_words(&targets->words, arguments, error);
    for (size_t i = 0; !rc && i < arguments->files.count; i++)
        rc = cli_files_add(&targets->files, arguments->files.items[i], error);
    return rc;
}

void cli_targets_free(cli_targets *targets)
{
    free(targets->words.items);
    free(targets->storage);
    cli_files_free(&targets->files);
    *targets = (cli_targets){0};
}
