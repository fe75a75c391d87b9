/* Includes between the folders of src point one way. */
#include "base/macros.h"
#include "base/text.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <stdio.h>

/* What a folder may include besides itself, base and the public headers. */
static const struct {
    const char *folder;
    const char *may_use[7]; /* the starts of paths, then NULL */
} layers[] = {
    {"base", {NULL}},
    {"kube", {NULL}},
    {"codec", {NULL}},
    {"kinds", {"kube/", "codec/"}},
    {"core", {"kube/", "codec/", "kinds/"}},
    {"config", {NULL}},
    {"net", {NULL}},
    {"runtime", {"kube/", "codec/", "kinds/", "core/", "config/", "net/"}},
    {"rules", {"runtime/child.h", "config/yaml.h"}},
    {"gate", {"runtime/child.h", "kube/selector.h"}},
    {"controller", {"runtime/child.h", "core/queue.h", "core/lease.h"}},
    {"sidecar", {NULL}},
    {"cli", {"sidecar/"}},
};

static bool may_include(const char *folder, const char *header)
{
    for (size_t i = 0; i < KSETTLE__COUNT(layers); i++) {
        if (strcmp(layers[i].folder, folder) != 0)
            continue;
        for (const char *const *start = layers[i].may_use; *start; start++)
            if (ksettle__text_starts_with(header, *start))
                return true;
        return !strchr(header, '/') || ksettle__text_starts_with(header, "base/") ||
               ksettle__text_starts_with(header, textf("%s/", folder));
    }
    return false;
}

START_TEST(the_rule_tells_up_from_down)
{
    ck_assert(may_include("core", "kinds/reader.h"));
    ck_assert(!may_include("kinds", "core/store.h"));
    ck_assert(!may_include("gate", "runtime/client.h"));
    ck_assert(!may_include("net", "../core/store.h"));
    ck_assert(!may_include("unlisted", "base/text.h"));
}
END_TEST

START_TEST(each_folder_includes_only_those_below_it)
{
    const char *line =
        shell("cd '%s/src' && grep -r --include='*.[ch]' '^# *include \"' *", TEST_SOURCE_DIR);
    const char *faults = "";
    for (; line; line = strchr(line + 1, '\n')) {
        char folder[64], file[256], header[256];
        const int found =
            sscanf(line, " %63[^/]/%255[^:]:%*[^\"]\"%255[^\"]", folder, file, header);
        ck_assert_int_eq(found, 3);
        if (!may_include(folder, header))
            faults = textf("%s\n%s/%s includes %s", faults, folder, file, header);
    }
    ck_assert_msg(!*faults, "%s", faults);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_rule_tells_up_from_down);
    tcase_add_test(tests, each_folder_includes_only_those_below_it);
}
