/* The scripts get what a new machine lacks; the official releases, here from stand-in files. */
#include "base/macros.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/server.h"
#include "support/suite.h"

#include <stdio.h>
#include <stdlib.h>

static server *mirror;

static void serve_file(peer *client, const http_request *request, void *folder)
{
    char path[512];
    sscanf(request->head, "GET %511s", path);
    FILE *file = fopen(textf("%s%s", (const char *)folder, strrchr(path, '/')), "rbe");
    if (!file) {
        peer_reply(client, 404, NULL, "");
        return;
    }
    char body[4096];
    const size_t size = fread(body, 1, sizeof body, file);
    fclose(file);
    const char *head = textf("HTTP/1.1 200 OK\r\nContent-Length: %zu\r\n\r\n", size);
    peer_write(client, head, strlen(head));
    peer_write(client, body, size);
}

static void start_mirror(void)
{
    const char *folder = scratch_path("mirror");
    shell("set -e; mkdir '%s'; cd '%s'\n"
          "for p in kube-apiserver kube-controller-manager kube-scheduler kubectl; do\n"
          "  echo \"echo $p\" >$p; sha256sum $p | cut -c1-64 | tr -d '\\n' >$p.sha256\n"
          "done\n"
          "eval \"$(grep ^etcd_release= '%s/scripts/lib/binaries.sh')\"\n"
          "for d in etcd-$etcd_release-linux-amd64 etcd-$etcd_release-linux-arm64; do\n"
          "  mkdir $d; echo 'echo etcd' | tee $d/etcd >$d/etcdctl; tar -czf $d.tar.gz $d\n"
          "done\n"
          "sha256sum *.tar.gz >SHA256SUMS",
          folder, folder, TEST_SOURCE_DIR);
    mirror = server_start(&(server_opts){.handler = serve_file, .arg = (void *)folder});
    setenv("KSETTLE_KUBERNETES_URL", textf("%s/release", server_url(mirror)), true);
    setenv("KSETTLE_ETCD_URL", textf("%s/etcd", server_url(mirror)), true);
    setenv("KSETTLE_CONDA", "", true);
    setenv("XDG_CACHE_HOME", scratch_path("my cache"), true);
}

static process *fetch(void)
{
    return process_start("'%s/scripts/cluster' fetch --kubernetes 1.2.3", TEST_SOURCE_DIR);
}

START_TEST(downloads_once)
{
    start_mirror();
    const char *bin = process_result(fetch());
    ck_assert_str_eq(bin, scratch_path("my cache/ksettle/kubernetes-1.2.3/bin"));
    ck_assert_str_eq(shell("'%s/etcd' && '%s/kubectl'", bin, bin), "etcd\nkubectl");
    ck_assert_uint_eq(server_count(mirror, "GET /release/v1.2.3/bin/linux/*/kubectl "), 1);

    const size_t requests = server_count(mirror, NULL);
    ck_assert_str_eq(process_result(fetch()), bin);
    ck_assert_uint_eq(server_count(mirror, NULL), requests);

    scratch_write("mirror/stable-1.2.txt", "v1.2.3");
    ck_assert_str_eq(shell("'%s/scripts/cluster' fetch --kubernetes 1.2", TEST_SOURCE_DIR), bin);
    server_stop(mirror);
}
END_TEST

static const struct {
    const char *damage;
    const char *message;
} faults[] = {
    {"echo x >>kube-scheduler", "checksum of"},
    {": >kubectl.sha256", "checksum of"},
    {"for f in *.tar.gz; do echo x >>$f; done", "checksum of"},
    {"sed -i s/etcd/other/ SHA256SUMS", "checksum of"},
    {"rm SHA256SUMS", "cannot download"},
};

START_TEST(installs_nothing_unverified)
{
    start_mirror();
    shell("cd '%s' && %s", scratch_path("mirror"), faults[_i].damage);
    process *script = fetch();
    assert_exit(script, 1);
    assert_contains(process_stderr(script), faults[_i].message);
    ck_assert_str_eq(shell("find '%s' -type f ! -name '*.lock'", scratch_path("my cache")), "");
    server_stop(mirror);
}
END_TEST

START_TEST(leaves_a_folder_in_use_alone)
{
    scratch_write("mine/notes", "precious");
    process *script = process_start("'%s/scripts/cluster' %s '%s'", TEST_SOURCE_DIR,
                                    _i ? "stop" : "start", scratch_path("mine"));
    assert_exit(script, 1);
    assert_contains(process_stderr(script), _i ? "holds no cluster" : "is not empty");
    ck_assert_str_eq(shell("ls -A '%s'", scratch_path("mine")), "notes");
}
END_TEST

START_TEST(lists_the_packages_where_there_is_no_apt)
{
    const char *bin = scratch_path("bin");
    shell("mkdir '%s'; for p in bash dirname grep realpath; do ln -s $(command -v $p) '%s'; done",
          bin, bin);
    process *script =
        process_start("env -C '%s' CDPATH=. PATH='%s' scripts/setup demo", TEST_SOURCE_DIR, bin);
    assert_exit(script, 0);
    assert_contains(process_stderr(script), " libuv1-dev ");
}
END_TEST

START_TEST(names_a_library_that_is_missing)
{
    process *script = process_start(
        "env -C '%s' PKG_CONFIG_LIBDIR=/nowhere PKG_CONFIG_PATH= bash -c "
        "'. scripts/lib/common.sh; . scripts/lib/build.sh; configure \"$1\"' demo '%s'",
        TEST_SOURCE_DIR, scratch_path("build"));
    assert_exit(script, 1);
    assert_contains(process_stderr(script), "libuv");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, downloads_once);
    tcase_add_loop_test(tests, installs_nothing_unverified, 0, KSETTLE__COUNT(faults));
    tcase_add_loop_test(tests, leaves_a_folder_in_use_alone, 0, 2);
    tcase_add_test(tests, lists_the_packages_where_there_is_no_apt);
    tcase_add_test(tests, names_a_library_that_is_missing);
}
