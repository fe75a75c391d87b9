#include "base/macros.h"
#include "base/time.h"
#include "cli/arguments.h"
#include "cli/help.h"
#include "cli/targets.h"
#include "object/object.h"
#include "support/allocations.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <stdlib.h>

/* Words are separated by spaces; in them, '~' is a space and '' is nothing. */
static char **words_of(const char *line)
{
    char *text = scratch_keep(strdup(line));
    char **words = scratch_keep(calloc(strlen(line) + 1, sizeof *words));
    size_t count = 0;
    for (char *word; (word = strsep(&text, " "));) {
        for (char *tilde; (tilde = strchr(word, '~'));)
            *tilde = ' ';
        words[count++] = strcmp(word, "''") == 0 ? word + 2 : word;
    }
    return words;
}

static cli_arguments parsed(const char *line)
{
    cli_arguments arguments;
    ksettle_error *error = NULL;
    if (cli_arguments_parse(&arguments, words_of(line), &error))
        ck_abort_msg("%s: %s", line, ksettle_error_message(error));
    return arguments;
}

static int read_line(char **words, ksettle_error **error)
{
    cli_arguments arguments;
    int rc = cli_arguments_parse(&arguments, words, error);
    if (!rc) {
        cli_targets targets;
        if (!(rc = cli_targets_find(&targets, &arguments, error)))
            rc = cli_targets_read(&targets, &arguments, error);
        cli_targets_free(&targets);
    }
    cli_arguments_free(&arguments);
    return rc;
}

static const char *refusal(const char *line)
{
    ksettle_error *error = NULL;
    ck_assert_msg(read_line(words_of(line), &error) == KSETTLE_EINVAL, "accepted: %s", line);
    const char *message = textf("%s", ksettle_error_message(error));
    ksettle_error_free(error);
    return message;
}

START_TEST(durations_are_those_of_go_or_plain_seconds)
{
    static const struct {
        const char *text;
        uint32_t ms;
        const char *shown;
    } good[] = {
        {"0", 0, "0s"},         {"0s", 0, "0s"},
        {"90", 90000, "1m30s"}, {"1.5", 1500, "1.5s"},
        {"0.3s", 300, "300ms"}, {".5m", 30000, "30s"},
        {"+2m", 120000, "2m"},  {"1h30m5s", 5405000, "1h30m"},
        {"1ns", 1, "1ms"},      {"2500us", 2, "2ms"},
        {"3000µs", 3, "3ms"},   {"1m500ms", 60500, "1m"},
        {"2h", 7200000, "2h"},  {"99999h", KSETTLE__DURATION_MAX_MS, "1176h"},
    };
    for (size_t i = 0; i < KSETTLE__COUNT(good); i++) {
        uint32_t ms;
        char shown[KSETTLE__DURATION_SIZE];
        ck_assert_msg(ksettle__duration_parse(good[i].text, &ms), "%s", good[i].text);
        ck_assert_uint_eq(ms, good[i].ms);
        ck_assert_str_eq(ksettle__duration_format(shown, ms), good[i].shown);
    }
    static const char *const bad[] = {"",   "s",   ".",    "1m30", "5 m", "-1s",
                                      "1d", "1e3", "0x10", "nan",  "1,5", "5M"};
    for (size_t i = 0; i < KSETTLE__COUNT(bad); i++)
        ck_assert_msg(!ksettle__duration_parse(bad[i], &(uint32_t){0}), "%s", bad[i]);
}
END_TEST

static const char *const spellings[] = {
    "wait deploy/web -n shop -q -v=6",
    "-nshop -qv6 wait deploy/web",
    "wait -n=shop --v 6 deploy/web --quiet=true",
    "--namespace shop wait -v 6 -q=T deploy/web",
    "wait --namespace=shop deploy/web -qn shop -vvvvvv --cache-dir /tmp --match-server-version",
};

START_TEST(flags_stand_anywhere_in_any_spelling)
{
    cli_arguments arguments = parsed(spellings[_i]);
    ck_assert_int_eq(arguments.command, CLI_WAIT);
    ck_assert_uint_eq(arguments.words.count, 1);
    ck_assert_str_eq(arguments.words.items[0], "deploy/web");
    ck_assert_str_eq(arguments.gate.ns, "shop");
    ck_assert(arguments.quiet);
    ck_assert_uint_eq(arguments.verbosity, 6);
    ck_assert_uint_eq(arguments.gate.timeout_ms, 600000);
    cli_arguments_free(&arguments);
}
END_TEST

START_TEST(flags_reach_the_gate)
{
    cli_arguments arguments =
        parsed("wait deploy -A -l a=b --field-selector c=d --min-objects 4 --for updated "
               "--for=x>=1 --fail-on y==2 --min-available 95% --on-paused=fail --image web:2 "
               "--revision 7 --annotation k=v --follow --timeout 90 --fail-after never "
               "--stable-for 30s --no-causes --ignore-progress-deadline -- sh -c --help");
    const ksettle_gate_opts *gate = &arguments.gate;
    ck_assert_str_eq(textf("%s %s %s %s %s %s %s %s %s %s", gate->ns, gate->label_selector,
                           gate->field_selector, gate->until[0], gate->until[1], gate->fail_on[0],
                           gate->min_available, gate->images[0], gate->revision,
                           gate->annotations[0]),
                     "* a=b c=d updated x>=1 y==2 95% web:2 7 k=v");
    ck_assert_ptr_null(gate->until[2]);
    ck_assert_uint_eq(gate->min_objects, 4);
    ck_assert_uint_eq(gate->timeout_ms, 90000);
    ck_assert_uint_eq(gate->fail_after_ms, KSETTLE_NEVER);
    ck_assert_uint_eq(gate->stable_for_ms, 30000);
    ck_assert_int_eq(gate->on_paused, KSETTLE_PAUSED_FAIL);
    ck_assert(gate->follow && gate->no_causes && gate->ignore_progress_deadline);
    ck_assert_str_eq(arguments.program[2], "--help");
    cli_arguments_free(&arguments);
}
END_TEST

START_TEST(flags_reach_the_client)
{
    cli_arguments arguments =
        parsed("watch --kubeconfig a --context b --cluster c --user d -s e --token f "
               "--certificate-authority g --client-certificate h --client-key i --as j --as-uid k "
               "--as-group l --as-group m --tls-server-name n --insecure-skip-tls-verify "
               "--proxy-url o --as-user-extra p=q,r "
               "--request-timeout 5s --watch-transport http --shard 1/3 -n ''");
    const ksettle_client_opts *client = &arguments.client;
    ck_assert_str_eq(textf("%s%s%s%s%s%s%s%s%s%s%s%s%s%s", client->kubeconfig, client->context,
                           client->cluster, client->user, client->server, client->token,
                           client->certificate_authority, client->client_certificate,
                           client->client_key, client->as_user, client->as_uid,
                           client->as_groups[0], client->as_groups[1], client->tls_server_name),
                     "abcdefghijklmn");
    ck_assert_str_eq(textf("%s %s", client->proxy_url, client->as_user_extra[0]), "o p=q,r");
    ck_assert(client->insecure_skip_tls_verify);
    ck_assert_ptr_null(client->ns);
    ck_assert_uint_eq(client->request_timeout_ms, 5000);
    ck_assert_int_eq(client->watch_transport, KSETTLE_TRANSPORT_HTTP);
    ck_assert_int_eq(arguments.gate.mode, KSETTLE_GATE_WATCH);
    ck_assert(arguments.gate.shard == 1 && arguments.gate.shard_count == 3);
    cli_arguments_free(&arguments);
}
END_TEST

START_TEST(zeros_mean_what_the_user_means)
{
    cli_arguments arguments = parsed("wait --timeout -1s --fail-after 0 -w=false");
    ck_assert_uint_eq(arguments.gate.timeout_ms, 0);
    ck_assert_uint_eq(arguments.gate.fail_after_ms, 1);
    ck_assert_int_eq(arguments.gate.mode, KSETTLE_GATE_ONCE);
    cli_arguments_free(&arguments);
}
END_TEST

START_TEST(a_shard_may_come_from_the_host_name)
{
    cli_shard shard;
    ck_assert(cli_shard_parse("auto/12", "my-watcher-11.sub-1.example", &shard));
    ck_assert(shard.index == 11 && shard.count == 12);
    ck_assert(!cli_shard_parse("auto/3", "watcher-3", &shard));
    ck_assert(!cli_shard_parse("auto/3", "watcher-7c9f-x2", &shard));
    ck_assert(!cli_shard_parse("auto/3", "2", &shard));
    ck_assert(!cli_shard_parse("0/0", "", &shard));
    ck_assert(!cli_shard_parse("/2", "", &shard));
}
END_TEST

static const char *const mistakes[][2] = {
    {"wiat deploy/web", "did you mean wait?"},
    {"rollout status deploy/web", "did you mean wait?"},
    {"deploy/web", "begin with wait, status or watch"},
    {"wait --timout 5m", "did you mean --timeout?"},
    {"wait --stable 5m", "did you mean --stable-for?"},
    {"wait -namespace shop", "did you mean --namespace?"},
    {"wait --zzzzzz", "unknown flag --zzzzzz"},
    {"wait -qz", "unknown flag -z"},
    {"wait --timeout", "--timeout needs a value"},
    {"wait --timeout soon", "--timeout cannot be \"soon\": it must be a duration"},
    {"wait --timeout~5m", "quoted as one word"},
    {"wait --image= deploy/web", "--image is empty"},
    {"wait deploy -l ''", "--selector is empty"},
    {"watch deploy --status-file ''", "--status-file is empty"},
    {"wait --image --follow", "--image needs a value"},
    {"wait --min-objects 0", "from 1 up"},
    {"wait --min-objects 99999999999", "from 1 up"},
    {"wait --follow=maybe", "true or false"},
    {"wait --helm=", "--helm is empty"},
    {"wait --helm shop -A", "cannot go with --helm"},
    {"wait --helm shop -l app=shop", "needs a kind"},
    {"status --helm shop --local", "takes no other target"},
    {"wait --logs --watch=false", "--logs cannot go with"},
    {"wait --problems", "--problems is for status"},
    {"wait --contexts a,b --server s", "cannot go with --server"},
    {"watch --contexts a,b --listen :1", "cannot go with --listen"},
    {"watch --serve-logs", "needs --listen"},
    {"wait -o yaml", "text, json or name"},
    {"wait -k overlay", "kubectl kustomize"},
    {"wait -f https://example.com/a.yaml", "takes no URL"},
    {"--follow status", "--follow is for wait, not for status"},
    {"watch --timeout 5m", "--timeout is for wait and status, not for watch"},
    {"watch --shard 3/3", "from 0 to N-1"},
    {"watch deploy -o name", "not for watch"},
    {"status deploy/web -- true", "only a wait"},
    {"wait deploy/web --watch=false -- true", "only a wait"},
    {"wait deploy/web --watch=false --stable-for 1m", "--stable-for cannot go with"},
    {"wait deploy/web --", "no command follows"},
    {"wait", "no targets"},
    {"wait deploy ''", "a target is empty"},
    {"wait ~", "a target is empty"},
    {"wait -", "put -f before it"},
    {"wait -l a=b", "--selector needs a kind"},
    {"wait -f a.yaml --field-selector a=b", "does not apply to -f"},
    {"wait -f a.yaml -l a=b --min-objects 2", "does not apply to -f"},
    {"wait -f a.yaml deploy/web -l a=b", "--selector cannot go with names"},
    {"wait deploy web --all", "--all cannot go with names"},
    {"wait deploy/web --min-objects 2", "--min-objects cannot go with names"},
    {"wait deploy/web -A", "--all-namespaces cannot go with names"},
    {"status deploy/web --local", "--local judges the objects in -f"},
};

START_TEST(mistakes_are_named)
{
    for (size_t i = 0; i < KSETTLE__COUNT(mistakes); i++)
        assert_contains(refusal(mistakes[i][0]), mistakes[i][1]);
}
END_TEST

START_TEST(no_mistake_quotes_a_token)
{
    static const char *const lines[] = {"wait --tokn=hunter2",     "wait --tokn hunter2",
                                        "wait -token=hunter2",     "wait --context --token=hunter2",
                                        "wait --token~hunter2",    "wait --tokenhunter2",
                                        "wait --token= hunter2",   "wait --password hunter2",
                                        "wait -o --token=hunter2", "wait --token hunter2"};
    for (size_t i = 0; i < KSETTLE__COUNT(lines); i++)
        assert_lacks(refusal(lines[i]), "hunter2");
}
END_TEST

START_TEST(one_argument_may_hold_many_targets)
{
    cli_arguments arguments = parsed("wait deployment.apps/web\r\nservice/web\n job/j");
    cli_targets targets;
    ck_assert_int_eq(cli_targets_find(&targets, &arguments, NULL), 0);
    ck_assert_int_eq(cli_targets_read(&targets, &arguments, NULL), 0);
    ck_assert_uint_eq(targets.words.count, 3);
    ck_assert_str_eq(targets.words.items[0], "deployment.apps/web");
    ck_assert_str_eq(targets.words.items[1], "service/web");
    cli_targets_free(&targets);
    cli_arguments_free(&arguments);
}
END_TEST

START_TEST(every_allocation_may_fail)
{
    scratch_write("in/a.yaml", "{apiVersion: v1, kind: Pod, metadata: {name: p}}");
    scratch_write("in/more/notes.txt", "");
    char **words = words_of(
        textf("wait a/b c/d --for create -f %s,%s", scratch_path("in"), scratch_path("in/a.yaml")));
    for (size_t n = 0; allocations_fail_nth(n); n++) {
        const int rc = read_line(words, NULL);
        const bool failed = allocations_failed();
        allocations_suspend(true);
        ck_assert_int_eq(rc, failed ? KSETTLE_ENOMEM : 0);
        allocations_suspend(false);
    }
}
END_TEST

START_TEST(completion_follows_the_line)
{
    static const char *const cases[][2] = {
        {"wa", "wait\nwatch\n:4\n"},
        {"-n shop help st", "status\n:4\n"},
        {"wait -qo j", "json\n:4\n"},
        {"wait --on-paused=p", "pass\n:4\n"},
        {"wait --for co", "condition=\n:6\n"},
        {"wait --for=condition=", ":4\n"},
        {"wait -f ''", ":0\n"},
        {"wait --kubeconfig=", ":0\n"},
        {"wait job/j -- --ti", ":0\n"},
        {"wait -nshop dep", "deployment\n:4\n"},
        {"wait deploy dep", ":4\n"},
        {"watch --timeo", ":4\n"},
    };
    for (size_t i = 0; i < KSETTLE__COUNT(cases); i++) {
        ksettle__buffer out = {0};
        cli_complete(&out, words_of(cases[i][0]));
        ck_assert_str_eq(out.data, cases[i][1]);
        ksettle__buffer_free(&out);
    }
}
END_TEST

START_TEST(no_two_flags_share_a_name_or_a_letter)
{
    for (ksettle__flag_walk walk = {.group = cli_flags}; ksettle__flag_next(&walk);) {
        const ksettle__flag *flag = walk.flag;
        ck_assert_ptr_eq(ksettle__flag_named(cli_flags, flag->name, strlen(flag->name)).flag, flag);
        const ksettle__flag *lettered = ksettle__flag_lettered(cli_flags, *flag->letter).flag;
        if (walk.group->support == KSETTLE__FLAGS_HIDDEN) /* another name for the same flag */
            ck_assert(lettered->offset == flag->offset && lettered->type == flag->type);
        else
            ck_assert_ptr_eq(lettered, *flag->letter ? flag : NULL);
    }
}
END_TEST

static int note_bytes(json_t *object, void *bytes, ksettle_error **error)
{
    (void)object;
    (void)error;
    *(size_t *)bytes = allocations_bytes_in_use();
    return KSETTLE_ECANCELED;
}

START_TEST(a_file_of_small_keys_takes_at_most_three_times_its_size)
{
    ksettle__buffer text = {0};
    for (int i = 0; i < 100; i++) {
        ksettle__buffer_printf(
            &text, "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: c%d}\ndata:\n", i);
        for (int key = 0; key < 200; key++)
            ksettle__buffer_printf(&text, "  k%03d: value\n", key);
    }
    cli_arguments arguments =
        parsed(textf("status --local -f %s", scratch_write("keys.yaml", text.data)));
    ck_assert_int_eq(ksettle_rules_new(&arguments.gate.rules, NULL), 0);
    const size_t before = allocations_bytes_in_use();

    /* The text is read where it lies. */
    size_t reading = 0;
    ksettle__manifest_each_in(&text, "f", note_bytes, &reading, NULL);
    ck_assert_uint_lt(reading - before, text.size);

    cli_targets targets;
    ksettle_gate *gate;
    ck_assert_int_eq(cli_targets_find(&targets, &arguments, NULL), 0);
    ck_assert_int_eq(cli_targets_read(&targets, &arguments, NULL), 0);
    arguments.gate.manifests = targets.objects;
    ck_assert_int_eq(ksettle_gate_judge(&arguments.gate, &gate, NULL), 0);
    ck_assert_uint_eq(ksettle_gate_count(gate), 100);
    ck_assert_uint_gt(allocations_bytes_in_use(), before);
    ck_assert_uint_le(allocations_bytes_in_use() - before, 3 * text.size);

    ksettle_gate_close(gate);
    ksettle_rules_unref(arguments.gate.rules);
    cli_targets_free(&targets);
    cli_arguments_free(&arguments);
    ksettle__buffer_free(&text);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, durations_are_those_of_go_or_plain_seconds);
    tcase_add_loop_test(tests, flags_stand_anywhere_in_any_spelling, 0, KSETTLE__COUNT(spellings));
    tcase_add_test(tests, flags_reach_the_gate);
    tcase_add_test(tests, flags_reach_the_client);
    tcase_add_test(tests, zeros_mean_what_the_user_means);
    tcase_add_test(tests, a_shard_may_come_from_the_host_name);
    tcase_add_test(tests, mistakes_are_named);
    tcase_add_test(tests, no_mistake_quotes_a_token);
    tcase_add_test(tests, one_argument_may_hold_many_targets);
    tcase_add_test(tests, every_allocation_may_fail);
    tcase_add_test(tests, completion_follows_the_line);
    tcase_add_test(tests, no_two_flags_share_a_name_or_a_letter);
    tcase_add_test(tests, a_file_of_small_keys_takes_at_most_three_times_its_size);
}
