/* Includes between the folders of src point one way, and so do the calls between their files. */
#include "base/macros.h"
#include "base/text.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <stdio.h>

/*
 * What a folder may include besides itself, base, object/object.h and the public headers. The first
 * match counts.
 */
static const struct {
    const char *folder;
    const char *may_use[10]; /* the starts of paths, then NULL */
} layers[] = {
    {"base/", {NULL}},

    {"object/codec/", {NULL}},
    {"object/kinds/", {"object/codec/"}},
    {"object/yaml/", {"object/base64.h", "object/codec/"}},
    {"object/", {NULL}},

    {"client/kube/", {NULL}},
    {"client/core/", {"client/kube/", "object/codec/", "object/kinds/"}},
    {"client/config/", {"object/base64.h", "object/yaml/"}},
    {"client/net/", {NULL}},
    {"client/", {"object/"}},

    {"rules/", {"object/"}},

    {"gate/sources/", {"client/kube/catalog.h", "object/base64.h", "object/kinds/conditions.h"}},
    {"gate/pods/",
     {"gate/settings.h", "client/kube/selector.h", "object/codec/packed.h",
      "object/kinds/conditions.h", "object/kinds/pod.h"}},
    {"gate/checks/",
     {"gate/kind.h", "gate/pods/", "gate/sources/", "rules/judge.h", "object/codec/packed.h"}},
    {"gate/engine/",
     {"gate/io.h", "gate/private.h", "gate/checks/", "gate/pods/", "gate/sources/", "client/kube/",
      "rules/judge.h", "object/kinds/pod.h", "object/codec/packed.h"}},
    {"gate/gate.c",
     {"gate/sharing.h", "gate/engine/engine.h", "gate/pods/workload.h", "client/runtime/child.h",
      "client/kube/", "client/core/store.h"}},
    {"gate/",
     {"client/runtime/child.h", "client/runtime/pod_log.h", "client/kube/selector.h",
      "rules/judge.h", "client/kube/catalog.h"}},

    {"operator/flags.c", {"operator/", "server/address.h"}},
    {"operator/testing/", {"operator/", "client/kube/", "object/kinds/", "client/runtime/reply.h"}},
    {"operator/cache.",
     {"operator/cache.h", "client/core/", "client/kube/", "client/runtime/child.h"}},
    {"operator/main.c", {"client/net/lws_context.h"}},
    {"operator/manager.c", {"operator/", "client/runtime/client.h", "server/"}},
    {"operator/run/", {"operator/cache.h", "client/kube/catalog.h", "object/codec/packed.h"}},
    {"operator/schedule/", {"operator/cache.h", "client/core/confirmation.h"}},
    {"operator/controller.c", {"operator/", "client/runtime/client.h", "gate/sharing.h"}},
    {"operator/election.c", {"operator/", "client/runtime/client.h"}},
    {"operator/",
     {"client/runtime/child.h", "client/runtime/dispatcher.h", "client/runtime/reply.h",
      "gate/sharing.h"}},

    {"embed/", {"client/runtime/child.h"}},

    {"server/", {"client/net/lws_context.h"}},
    {"sidecar/",
     {"gate/private.h", "server/", "client/runtime/pod_log.h", "client/runtime/child.h"}},
    {"cli/", {"sidecar/", "gate/private.h", "server/address.h", "client/net/lws_context.h"}},
};

static bool may_include(const char *file, const char *header)
{
    if (strcmp(header, "gate/engine/internal.h") == 0 || strcmp(header, "gate/engine/state.h") == 0)
        return ksettle__text_starts_with(file, "gate/engine/");
    for (size_t i = 0; i < KSETTLE__COUNT(layers); i++) {
        if (!ksettle__text_starts_with(file, layers[i].folder))
            continue;
        for (const char *const *start = layers[i].may_use; *start; start++)
            if (ksettle__text_starts_with(header, *start))
                return true;
        return !strchr(header, '/') || ksettle__text_starts_with(header, "base/") ||
               (strcmp(header, "object/object.h") == 0 &&
                !ksettle__text_starts_with(file, "base/")) ||
               ksettle__text_starts_with(header, layers[i].folder);
    }
    return false;
}

START_TEST(the_rule_tells_up_from_down)
{
    ck_assert(may_include("client/core/store.c", "object/kinds/reader.h"));
    ck_assert(may_include("gate/gate.c", "gate/engine/engine.h"));
    ck_assert(!may_include("object/kinds/pod.c", "client/core/store.h"));
    ck_assert(!may_include("gate/gate.c", "gate/engine/internal.h"));
    ck_assert(!may_include("gate/gate.c", "client/runtime/client.h"));
    ck_assert(!may_include("gate/checks/exists.c", "gate/engine/engine.h"));
    ck_assert(!may_include("gate/engine/item.c", "gate/sharing.h"));
    ck_assert(!may_include("client/net/http.c", "../core/store.h"));
    ck_assert(!may_include("unlisted/a.c", "base/text.h"));
}
END_TEST

START_TEST(each_folder_includes_only_those_below_it)
{
    const char *line =
        shell("cd '%s/src' && grep -r --include='*.[ch]' '^# *include \"' *", TEST_SOURCE_DIR);
    const char *faults = "";
    for (; line; line = strchr(line + 1, '\n')) {
        char file[256], header[256];
        ck_assert_int_eq(sscanf(line, " %255[^:]:%*[^\"]\"%255[^\"]", file, header), 2);
        if (!may_include(file, header))
            faults = textf("%s\n%s includes %s", faults, file, header);
    }
    ck_assert_msg(!*faults, "%s", faults);
}
END_TEST

/* Runs nm on the objects of a folder's sources. */
static const char *symbols_of(const char *folder, const char *nm_options)
{
    return shell("sources=$(cd '%s/src' && find %s -name '*.c' | sed 's/$/.o/') &&"
                 " cd '%s/../src/CMakeFiles/ksettle_objects.dir' && nm -AP %s $sources",
                 TEST_SOURCE_DIR, folder, TEST_BINARY_DIR, nm_options);
}

START_TEST(the_gates_pure_parts_use_no_client_loop_or_clock)
{
    const char *used =
        symbols_of("gate/engine gate/checks gate/pods gate/sources", "--undefined-only");
    assert_contains(used, " ksettle_object_name ");
    for (const char *const *start = KSETTLE_LIST(
             " uv_", " ksettle_client_", " ksettle_informer_", " ksettle_request_",
             " ksettle__resource_find", " ksettle__resource_resolve", " ksettle__client_",
             " ksettle__informer_", " ksettle__timestamp_now", " time ", " clock_");
         *start; start++)
        ck_assert_msg(!strstr(used, *start), "they use%s", *start);
}
END_TEST

enum {
    MAX_FILES = 128
};

static const char *files[MAX_FILES];
static size_t file_count;

/* The number of the file whose name starts a line of nm's. */
static size_t file_at(const char *line)
{
    const char *name = textf("%.*s", (int)strcspn(line, ":"), line);
    size_t i = 0;
    while (i < file_count && strcmp(files[i], name) != 0)
        i++;
    ck_assert_uint_lt(i, MAX_FILES);
    files[i] = name;
    file_count += i == file_count;
    return i;
}

static const struct {
    const char *folder;
    size_t largest_circle;
} circles[] = {{"gate", 0}, {"operator", 0}};

START_TEST(few_files_call_one_another_in_a_circle)
{
    static bool reaches[MAX_FILES][MAX_FILES];
    const char *defined = textf("\n%s", symbols_of(circles[_i].folder, "-g --defined-only"));
    const char *used = textf("\n%s", symbols_of(circles[_i].folder, "--undefined-only"));
    size_t calls = 0;
    for (const char *line = used; (line = strchr(line, '\n')); line++) {
        char symbol[128];
        ck_assert_int_eq(sscanf(line, " %*s %127s", symbol), 1);
        const char *home =
            strncmp(symbol, "ksettle", 7) ? NULL : strstr(defined, textf(" %s ", symbol));
        while (home && home[-1] != '\n')
            home--;
        if (home) {
            reaches[file_at(line + 1)][file_at(home)] = true;
            calls++;
        }
    }
    ck_assert_uint_gt(calls, 0);
    for (size_t via = 0; via < file_count; via++)
        for (size_t from = 0; from < file_count; from++)
            for (size_t to = 0; to < file_count; to++)
                reaches[from][to] |= reaches[from][via] && reaches[via][to];
    for (size_t i = 0; i < file_count; i++) {
        const char *circle = "";
        size_t size = 0;
        for (size_t j = 0; j < file_count; j++) {
            if (reaches[i][j] && reaches[j][i]) {
                circle = textf("%s %s", circle, files[j]);
                size++;
            }
        }
        ck_assert_msg(size <= circles[_i].largest_circle, "in a circle:%s", circle);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_rule_tells_up_from_down);
    tcase_add_test(tests, each_folder_includes_only_those_below_it);
    tcase_add_test(tests, the_gates_pure_parts_use_no_client_loop_or_clock);
    tcase_add_loop_test(tests, few_files_call_one_another_in_a_circle, 0, KSETTLE__COUNT(circles));
}
