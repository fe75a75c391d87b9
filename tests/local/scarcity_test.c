/* Few file descriptors, and little stack. */
#include "support/loop.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/server.h"
#include "support/suite.h"

#include <ksettle.h>
#include <pthread.h>
#include <stdlib.h>

#define JOB(version, conditions)                                                                   \
    "{\"apiVersion\":\"batch/v1\",\"kind\":\"Job\",\"metadata\":{\"name\":\"j\",\"uid\":\"j\","    \
    "\"namespace\":\"default\",\"resourceVersion\":\"" version "\"},"                              \
    "\"status\":{\"conditions\":[" conditions "]}}"

enum {
    FEWEST_FILES = 4,
    LOADER_FAILED = 127,
    MOST_FILES = 40,
    LEVELS = 990,
    STACK_SIZE = 512 * 1024,
};

/* Only a watch shows that the Job has failed. */
static void answer(peer *client, const http_request *request, void *arg)
{
    (void)arg;
    if (!request_matches(request, "watch=")) {
        peer_reply(client, 200, NULL,
                   "{\"metadata\":{\"resourceVersion\":\"1\"},\"items\":[" JOB("1", "") "]}");
        return;
    }
    peer_stream_start(client, request);
    peer_stream_send(client, "{\"type\":\"MODIFIED\",\"object\":" JOB(
                                 "2", "{\"type\":\"Failed\",\"status\":\"True\"}") "}");
    peer_hold(client);
}

START_TEST(any_limit_on_open_files_gives_an_answer_or_names_itself)
{
    const char *const flags[] = {"", "--watch-transport websocket"};
    server *api = server_start(&(server_opts){.handler = answer, .tls = true});
    /* The sanitizers need descriptors of their own at the exit. */
    setenv("ASAN_OPTIONS", "detect_leaks=0", true);
    for (int limit = FEWEST_FILES; limit <= MOST_FILES && !server_count(api, "Upgrade: websocket");
         limit++) {
        process *gate = process_start("sh -c 'ulimit -n %d && exec \"$@\"' sh '%s/ksettle' wait "
                                      "job/j --no-causes --timeout 2s "
                                      "--kubeconfig '%s' %s",
                                      limit, TEST_BINARY_DIR, server_kubeconfig(api), flags[_i]);
        const int code = process_wait(gate);
        const char *said = textf("%s%s", process_stdout(gate), process_stderr(gate));
        if (code == LOADER_FAILED)
            continue;
        ck_assert_msg(code > 0 && !strstr(said, "Sanitizer") && !strstr(said, "cannot start"),
                      "with %d files: %d: %s", limit, code, said);
        ck_assert_msg(code == 1 || code == 3 || strstr(said, "many open files"),
                      "with %d files: %d: %s", limit, code, said);
    }
    ck_assert_uint_gt(server_count(api, "Upgrade: websocket"), 0);
    server_stop(api);
}
END_TEST

static int keep(json_t *object, void *kept, ksettle_error **error)
{
    (void)error;
    *(json_t **)kept = json_incref(object);
    return 0;
}

static void *read_and_write(void *text)
{
    json_t *object = NULL;
    ksettle_manifest_each(text, strlen(text), "deep", keep, &object, NULL);
    char *json = json_dumps(object, JSON_COMPACT);
    json_decref(object);
    const ksettle_object *decoded = NULL;
    if (json)
        ksettle_object_parse(json, strlen(json), &decoded, NULL);
    free(json);
    object = ksettle_object_json_at(decoded, "spec");
    ksettle_object_unref(decoded);
    const bool is_whole = json_is_object(object);
    json_decref(object);
    return is_whole ? text : NULL;
}

START_TEST(the_deepest_file_fits_a_small_stack)
{
    const char *spec = "1";
    for (int i = 0; i < LEVELS; i++)
        spec = textf("{a: %s}", spec);
    char *text = scratch_keep(
        strdup(textf("apiVersion: a.b/v1\nkind: A\nmetadata: {name: a}\nspec: %s", spec)));
    pthread_attr_t attributes;
    pthread_t thread;
    void *result;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    ck_assert_int_eq(pthread_create(&thread, &attributes, read_and_write, text), 0);
    pthread_join(thread, &result);
    pthread_attr_destroy(&attributes);
    ck_assert_ptr_eq(result, text);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, any_limit_on_open_files_gives_an_answer_or_names_itself, 0, 2);
    tcase_add_test(tests, the_deepest_file_fits_a_small_stack);
}
