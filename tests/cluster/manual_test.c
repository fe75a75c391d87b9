/* The commands, code and files in the README, docs/rules.md and docs/connecting.md. */
#include "support/cluster.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <stdlib.h>
#include <sys/stat.h>

/* The path of a file with the blocks of `page` that are marked with `name`. */
static const char *extract(const char *page, const char *name)
{
    const char *path = scratch_path(name);
    shell("cd '%s' && tests/guide/extract.sh %s %s '%s'", TEST_SOURCE_DIR, page, name, path);
    return path;
}

START_TEST(the_three_uses_in_the_readme_work)
{
    setenv("KUBECONFIG", cluster_kubeconfig(), 1);
    setenv("PATH", textf("%s:%s:%s", TEST_BINARY_DIR, cluster_file("bin"), getenv("PATH")), 1);
    process *commands =
        process_start("sh -e -c 'cd \"$1\"; . \"$2\"; kill $!; wait $!' - '%s' '%s'",
                      TEST_SOURCE_DIR, extract("README.md", "readme.sh"));
    assert_exit(commands, 0);
    assert_contains(process_stdout(commands), "/web is ready");
    process_expect(process_start("guide-readme"), "web: 3 of 3 replicas available");
}
END_TEST

#define WIDGET(rest)                                                                               \
    "{\"apiVersion\":\"example.com/v1\",\"kind\":\"Widget\",\"metadata\":{\"name\":\"w\"}," rest "}"

START_TEST(the_rule_file_and_the_callback_judge_a_widget)
{
    process *status = command_start(
        "status --local --rules '%s' -f '%s'", extract("docs/rules.md", "widgets.yaml"),
        scratch_write("w.json",
                      WIDGET("\"status\":{\"phase\":\"Broken\",\"lastError\":\"no parts\"}")));
    assert_exit(status, 1);
    assert_contains(process_stdout(status), "no parts");
    ck_assert_str_eq(
        shell("'%s/guide-widgets' '%s'", TEST_BINARY_DIR, WIDGET("\"status\":{\"partsLeft\":2}")),
        "progressing: 2 parts left");
}
END_TEST

START_TEST(the_credential_plugin_is_run_as_shown)
{
    const char *user = extract("docs/connecting.md", "plugin.yaml");
    const char *plugin = scratch_write(
        "bin/aws",
        textf(
            "#!/bin/sh\n[ \"$*\" = 'eks get-token --cluster-name shop' ] && echo "
            "'{\"kind\":\"ExecCredential\","
            "\"apiVersion\":\"client.authentication.k8s.io/v1\",\"status\":{\"token\":\"%s\"}}'\n",
            file_text(cluster_file("admin.token"))));
    ck_assert_int_eq(chmod(plugin, 0700), 0);
    setenv("PATH", textf("%s:%s", scratch_path("bin"), getenv("PATH")), 1);
    setenv("KUBECONFIG", textf("%s:%s", cluster_kubeconfig(), user), 1);
    assert_exit(command_start("status --user ci namespace/default"), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_three_uses_in_the_readme_work);
    tcase_add_test(tests, the_rule_file_and_the_callback_judge_a_widget);
    tcase_add_test(tests, the_credential_plugin_is_run_as_shown);
}
