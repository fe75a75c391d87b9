/* The files of a release, and the steps of the GitHub Action, run as a runner would run them. */
#include "base/macros.h"
#include "support/cluster.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <signal.h>
#include <stdlib.h>

#define RELEASE "host/owner/ksettle/releases/download/v" KSETTLE_VERSION

static void pretend_to_be_a_runner(void)
{
    setenv("GITHUB_SERVER_URL", textf("file://%s", scratch_path("host")), true);
    setenv("GITHUB_REPOSITORY", "someone/shop", true);
    setenv("ACTION_REPOSITORY", "owner/ksettle", true);
    setenv("RUNNER_TEMP", scratch_dir(), true);
    setenv("GITHUB_PATH", scratch_write("path", ""), true);
    setenv("GITHUB_OUTPUT", scratch_write("output", ""), true);
    setenv("GITHUB_STEP_SUMMARY", scratch_write("summary", ""), true);
}

/* The archives hold a script that runs the command, which is large under the sanitizers. */
static void make_release(const char *folder)
{
    scratch_write(
        "built/NOTICES.txt",
        shell("awk '/^[^#]/ { print \"========\", $1, $3 }' '%s/scripts/lib/static/pins.txt'",
              TEST_SOURCE_DIR));
    scratch_write("built/ksettle", "#!/bin/sh\nexec '" TEST_BINARY_DIR "/ksettle' \"$@\"\n");
    shell("cd '%s' && '%s/scripts/release' \"$GITHUB_SERVER_URL/owner/ksettle\" %s amd64=built "
          "arm64=built",
          scratch_dir(), TEST_SOURCE_DIR, folder);
}

static process *start_step(const char *name, const char *inputs)
{
    return process_start("env %s '%s/packaging/action/%s'", inputs, TEST_SOURCE_DIR, name);
}

static process *start_gate(const char *inputs)
{
    pretend_to_be_a_runner();
    setenv("PATH", textf("%s:%s", TEST_BINARY_DIR, getenv("PATH")), true);
    return start_step("gate", inputs);
}

static void assert_refused(process *step, const char *words)
{
    assert_exit(step, 2);
    assert_contains(process_stdout(step), "::error title=ksettle::");
    assert_contains(process_stdout(step), words);
    ck_assert_str_eq(file_text(scratch_path("path")), "");
}

/* What the runner reads for commands: all after the line that ends ::stop-commands::. */
static const char *commands_of(process *gate)
{
    static const char stop[] = "::stop-commands::";
    const char *log = process_stdout(gate);
    ck_assert(strncmp(log, stop, strlen(stop)) == 0);
    const char *token = log + strlen(stop);
    const char *resume = textf("\n::%.*s::\n", (int)strcspn(token, "\n"), token);
    assert_contains(log, resume);
    return strstr(log, resume) + strlen(resume);
}

START_TEST(a_release_is_repeatable_and_its_parts_agree)
{
    pretend_to_be_a_runner();
    make_release(RELEASE);
    make_release("again");
    const char *cd = textf("cd '%s'", scratch_path(RELEASE));
    shell("%s && diff -r . '%s' && sha256sum --check SHA256SUMS", cd, scratch_path("again"));
    ck_assert_str_eq(shell("%s && tar tvf *amd64.tar.gz | cut -c1 | sort -u | tr -d '\\n'", cd),
                     "-d");
    assert_contains(shell("%s && tar tf *amd64.tar.gz", cd), "NOTICES.txt");

    const char *archive = scratch_path(RELEASE "/ksettle-linux-arm64.tar.gz");
    assert_contains(file_text(scratch_path(RELEASE "/settle.yaml")),
                    textf("arch: arm64}\n      uri: \"file://%s\"\n      sha256: \"%.64s\"",
                          archive, shell("sha256sum '%s'", archive)));
    const char *urls = shell("%s && jq -r '.components[].purl' ksettle.cdx.json", cd);
    assert_contains(urls, "/openssl@3.");
    assert_contains(urls, "/curl@8.");

    shell("sed -i 's/openssl .*/openssl 9/' '%s'", scratch_path("built/NOTICES.txt"));
    process *unpinned =
        process_start("'%s/scripts/release' file:///home '%s' amd64='%s'", TEST_SOURCE_DIR,
                      scratch_path("unpinned"), scratch_path("built"));
    assert_exit(unpinned, 1);
    assert_contains(process_stderr(unpinned), "was not built with openssl 3.");
}
END_TEST

START_TEST(only_a_checked_archive_is_installed)
{
    pretend_to_be_a_runner();
    make_release(RELEASE);
    assert_refused(start_step("install", "INPUT_SHA256=00"), "not '00'");
    assert_refused(start_step("install", "INPUT_VERSION=9.9.9"), "cannot download");
    assert_refused(start_step("install", "INPUT_VERSION='../1\n::add-mask::'"), "1%0A::add-mask");
    shell("cd '%s' && cp -R . ../v9.9.9", scratch_path(RELEASE));
    assert_refused(start_step("install", "INPUT_VERSION=v9.9.9"), "holds ksettle " KSETTLE_VERSION);
    shell("cd '%s/../v9.9.9' && echo | tee -a *.tar.gz", scratch_path(RELEASE));
    assert_refused(start_step("install", "INPUT_VERSION=v9.9.9"), "the SHA-256 of");

    assert_exit(start_step("install", ""), 0);
    ck_assert_str_eq(shell("\"$(cat \"$GITHUB_PATH\")/ksettle\" --version"),
                     "ksettle " KSETTLE_VERSION);
}
END_TEST

START_TEST(a_ready_release_passes_with_a_summary)
{
    apply_deployment("web", 1, "ready");
    const char *file = scratch_write(
        "a $(b) *.yaml", "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}");
    process *gate = start_gate(textf("INPUT_TARGETS=' \n' INPUT_FILES='\n %s\r\n' "
                                     "INPUT_FLAGS='--for=status.replicas >= 1\n--no-causes'",
                                     file));
    assert_exit(gate, 0);
    ck_assert_str_eq(commands_of(gate), "");
    assert_contains(file_text(scratch_path("output")), "outcome=ready\nexit-code=0\n");
    assert_contains(file_text(scratch_path("summary")), "web");
}
END_TEST

START_TEST(a_failure_is_annotated_and_cluster_text_stays_text)
{
    cluster_request("POST",
                    "{metadata: {name: p}, spec: {containers: [{name: main, image: manual}]}}",
                    "/api/v1/~/pods");
    cluster_request("PATCH",
                    "{\"status\":{\"phase\":\"Failed\","
                    "\"message\":\"5%0A\\n::warning::no ##[error] ##vso[x]\"}}",
                    "/api/v1/~/pods/p/status");
    process *gate = start_gate("INPUT_TARGETS='pod/p\n  deploy/absent'");
    assert_exit(gate, 1);
    const char *commands = commands_of(gate);
    assert_contains(commands, "::error title=ksettle%3A failed::");
    assert_contains(commands, textf("\n::error title=Pod %s/p is failed::", cluster_namespace()));
    assert_contains(commands, "5%250A");
    assert_contains(commands, "##\\[error] ##vso\\[x]");
    ck_assert_uint_eq(count_occurrences(commands, "\n"), 3);
    ck_assert_uint_eq(count_occurrences(commands, "::error title="), 3);
    assert_contains(file_text(scratch_path("output")), "outcome=failed\nexit-code=1\n");
}
END_TEST

START_TEST(a_cancelled_job_still_says_what_was_unfinished)
{
    cluster_namespace();
    process *gate = start_gate("INPUT_TARGETS=deploy/absent");
    process_expect(gate, "does not exist");
    process_signal(gate, SIGTERM);
    assert_exit(gate, 128 + SIGTERM);
    assert_contains(commands_of(gate), "/absent is missing");
}
END_TEST

START_TEST(inputs_cannot_run_a_command_or_pass_unjudged)
{
    assert_refused(start_gate(""), "nothing to wait for");
    assert_refused(start_gate("INPUT_TARGETS='ns/default -- true'"), "holds the flag");
    assert_refused(start_gate("INPUT_TARGETS=ns/default INPUT_FLAGS='--\ntrue'"), "each line");
    assert_refused(start_gate("INPUT_TARGETS=ns/default INPUT_FLAGS=--summary=x"), "itself");
    assert_refused(start_gate("INPUT_TARGETS=ns/default INPUT_FLAGS=--help"), "judged nothing");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_release_is_repeatable_and_its_parts_agree);
    tcase_add_test(tests, only_a_checked_archive_is_installed);
    tcase_add_test(tests, a_ready_release_passes_with_a_summary);
    tcase_add_test(tests, a_failure_is_annotated_and_cluster_text_stays_text);
    tcase_add_test(tests, a_cancelled_job_still_says_what_was_unfinished);
    tcase_add_test(tests, inputs_cannot_run_a_command_or_pass_unjudged);
}
