/*
 * Scripts depend on the flags and keys that are pinned here: add to them, and never take away. The
 * help, the manual and the completions must cover each flag.
 */
#include "base/macros.h"
#include "cli/arguments.h"
#include "support/process.h"
#include "support/records.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <ctype.h>
#include <stdlib.h>

#define EVERYWHERE                                                                                 \
    "-f a --filename a -R --recursive -n a --namespace a -A --all-namespaces -l a --selector a "   \
    "--field-selector a --all --min-objects 2 --for a --fail-on a --rules a --min-available 9% "   \
    "--on-paused wait --on-paused pass --on-paused fail --ignore-progress-deadline --no-causes "   \
    "--image a --revision 2 --annotation a=b -o json --output text -q --quiet -v --verbose "       \
    "--kubeconfig a --context a --cluster a --user a -s a --server a --token a "                   \
    "--certificate-authority a --client-certificate a --client-key a --tls-server-name a "         \
    "--insecure-skip-tls-verify --as a --as-group a --as-uid a --request-timeout 1 "               \
    "--watch-transport auto --watch-transport websocket --watch-transport http "                   \
    "--kuberc a --proxy-url a --as-user-extra a=b "                                                \
    "--min-uptime 0 "                                                                              \
    "--helm a --children --no-children --git a --commit a "                                        \
    "--exclude a --match-images --names-only "                                                     \
    "-h=false --help=false --version=false "

#define RESULTS "--junit a --summary a --result-file a"

static const char *const pinned[] = {
    [CLI_WAIT] = EVERYWHERE "--timeout 2 --fail-after never --stable-for 1 --follow -o name "
                            "--local=false -w --watch --logs " RESULTS,
    [CLI_STATUS] = EVERYWHERE "--timeout 1 --local -o name --problems " RESULTS,
    [CLI_WATCH] =
        EVERYWHERE "--stable-for 1 --shard 0/2 --listen :1 --status-file a --exec a "
                   "--exec-timeout 1 --exec-parallel 1 --serve-logs=false --allowed-hosts a",
};

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '-';
}

static bool has_word(const char *text, const char *word)
{
    for (const char *at = text; (at = strstr(at, word)); at++) {
        const bool begins = word[1] == '-' || at == text || !is_word_character(at[-1]);
        if (begins && !is_word_character(at[strlen(word)]))
            return true;
    }
    return false;
}

/* With CLI_NO_COMMAND, the flags of every command. */
static void assert_covers(const char *text, cli_command command, ksettle__flag_support up_to)
{
    for (ksettle__flag_walk walk = {.group = cli_flags}; ksettle__flag_next(&walk);) {
        const ksettle__flag *flag = walk.flag;
        if (walk.group->support > up_to || !cli_flag_fits(flag, command))
            continue;
        ck_assert_msg(has_word(text, textf("--%s", flag->name)), "no --%s in:\n%.600s", flag->name,
                      text);
        ck_assert_msg(!*flag->letter || has_word(text, textf("-%s", flag->letter)),
                      "no -%s in:\n%.600s", flag->letter, text);
    }
}

/* These cannot go with some of the others. */
#define APART "--contexts a,b"

static void assert_parses(cli_command command, const char *flags)
{
    char *words[256] = {scratch_keep(strdup(cli_command_names[command]))};
    char *line = scratch_keep(strdup(flags));
    for (size_t i = 1; line; i++)
        words[i] = strsep(&line, " ");
    cli_arguments arguments;
    ksettle_error *error = NULL;
    if (cli_arguments_parse(&arguments, words, &error))
        ck_abort_msg("%s", ksettle_error_message(error));
    ck_assert_int_eq(arguments.command, command);
    ck_assert_uint_eq(arguments.words.count, 0);
    cli_arguments_free(&arguments);
}

START_TEST(flags_are_pinned)
{
    assert_parses((cli_command)_i, pinned[_i]);
    assert_parses((cli_command)_i, APART);
    assert_covers(textf("%s " APART, pinned[_i]), (cli_command)_i, KSETTLE__FLAGS_LISTED);
}
END_TEST

START_TEST(the_help_covers_every_flag_in_80_columns)
{
    const char *help = process_result(command_start("%s --help", cli_command_names[_i]));
    assert_covers(help, (cli_command)_i, KSETTLE__FLAGS_LISTED);
    assert_contains(help, textf("Examples:\n  ksettle %s ", cli_command_names[_i]));
    ck_assert_str_eq(process_result(command_start("help %s", cli_command_names[_i])), help);
    ck_assert_str_eq(shell("awk 'length > 80' %s", scratch_write("help", help)), "");
}
END_TEST

START_TEST(it_knows_its_names_and_its_version)
{
    assert_contains(shell("'%s/kubectl-settle' -h", TEST_BINARY_DIR), "  kubectl settle wait ");
    ck_assert_str_eq(process_result(command_start("version")), "ksettle " KSETTLE_VERSION);
    ck_assert_str_eq(process_result(command_start("--version -o json")),
                     "{\"version\":\"" KSETTLE_VERSION "\"}");
    process *bare = command_start("%s", "");
    assert_exit(bare, 2);
    assert_contains(process_stderr(bare), "Usage:");
}
END_TEST

START_TEST(the_manuals_cover_every_flag)
{
    process *groff =
        process_start("groff -man -ww -Tascii -P-cbou '%s/docs/ksettle.1'", TEST_SOURCE_DIR);
    assert_covers(process_result(groff), CLI_NO_COMMAND, KSETTLE__FLAGS_LISTED);
    ck_assert_str_eq(process_stderr(groff), "");
    assert_covers(shell("cd '%s/docs' && cat gate-reference.md sidecar.md", TEST_SOURCE_DIR),
                  CLI_NO_COMMAND, KSETTLE__FLAGS_REFUSED);
}
END_TEST

static const char *const names[] = {"ksettle", "kubectl-settle"};

/* Types `line` and a tab into an interactive shell on a terminal, and waits for `expected`. */
static process *type_into(const char *start, const char *setup, const char *line)
{
    setenv("PATH", textf("%s:%s", TEST_BINARY_DIR, getenv("PATH")), 1);
    setenv("TERM", "xterm", 1);
    scratch_write("release.yaml", "");
    process *terminal = process_start("env -C %s script -qec '%s' /dev/null", scratch_dir(), start);
    process_feed(terminal, textf("stty cols 200 rows 200; %s; PS1=$((6*7))'> '\n", setup));
    process_expect(terminal, "42> ");
    process_feed(terminal, line);
    return terminal;
}

static void assert_completes(process *terminal, const char *name)
{
    process_expect(terminal, "--watch-transport");
    process_feed(terminal, textf("\025%s wai\t--on-pa\tpa\t--output=j\t--filename=rel\t", name));
    process_feed(terminal, "\001printf '<%s>' \n");
    process_expect(terminal, "<wait><--on-paused><pass><--output=json><--filename=release.yaml>");
    assert_covers(process_stdout(terminal), CLI_WAIT, KSETTLE__FLAGS_LISTED);
    process_feed(terminal, "exit\n");
    assert_exit(terminal, 0);
}

START_TEST(bash_completes)
{
    const char *setup = textf("source '%s/packaging/completions/ksettle.bash'", TEST_SOURCE_DIR);
    assert_completes(type_into("bash --norc", setup, textf("%s wait -\t\t", names[_i])), names[_i]);
}
END_TEST

START_TEST(zsh_completes)
{
    const char *setup = textf("bindkey -e; LISTMAX=999; "
                              "fpath=('%s/packaging/completions' $fpath); autoload compinit; "
                              "compinit -uD",
                              TEST_SOURCE_DIR);
    assert_completes(type_into("zsh -f", setup, textf("%s wait -\t", names[_i])), names[_i]);
}
END_TEST

START_TEST(a_record_has_its_keys)
{
    process *status = command_start("status --local -f - -o json");
    process_feed(status, "apiVersion: apps/v1\nkind: StatefulSet\n"
                         "metadata: {name: db, namespace: shop, uid: u, resourceVersion: '812', "
                         "generation: 4}\nspec: {replicas: 3}\n"
                         "status: {observedGeneration: 4, replicas: 3, updatedReplicas: 2, "
                         "readyReplicas: 2, availableReplicas: 2, updateRevision: db-7c9}");
    assert_exit(status, 3);
    ck_assert_uint_eq(json_array_size(records_of(process_stdout(status))), 1);
    json_t *record = last_record(process_stdout(status), "object");
    ck_assert_str_eq(record_keys(record),
                     "event apiVersion kind namespace name uid resourceVersion "
                     "generation state reason message checks unmetCheck counts status");
    assert_contains(process_stdout(status),
                    "{\"event\":\"object\",\"apiVersion\":\"apps/v1\",\"kind\":\"StatefulSet\","
                    "\"namespace\":\"shop\",\"name\":\"db\",\"uid\":\"u\",\"resourceVersion\":"
                    "\"812\",\"generation\":4,\"state\":\"progressing\",\"reason\":\"Updating\",");
    assert_contains(process_stdout(status), "\"counts\":{\"desired\":3,\"current\":3,\"updated\":2,"
                                            "\"ready\":2,\"available\":2}");
    ck_assert_str_eq(record_text(json_object_get(record, "status"), "updateRevision"), "db-7c9");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, flags_are_pinned, 0, KSETTLE__COUNT(pinned));
    tcase_add_loop_test(tests, the_help_covers_every_flag_in_80_columns, 0, KSETTLE__COUNT(pinned));
    tcase_add_test(tests, it_knows_its_names_and_its_version);
    tcase_add_test(tests, the_manuals_cover_every_flag);
    tcase_add_loop_test(tests, bash_completes, 0, KSETTLE__COUNT(names));
    tcase_add_loop_test(tests, zsh_completes, 0, KSETTLE__COUNT(names));
    tcase_add_test(tests, a_record_has_its_keys);
}
