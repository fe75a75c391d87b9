/* The reloader, with no cluster. */
#undef NDEBUG
#include "reloader.h"

#include <assert.h>

#define WEB "apiVersion: apps/v1\nkind: Deployment\n"
#define CONFIG_MAP "apiVersion: v1\nkind: ConfigMap\n"
#define SECRET "apiVersion: v1\nkind: Secret\n"

static ksettle_test *test;

typedef enum effect {
    IGNORED,
    LOOKED_AT,
    ROLLED
} effect;

static effect put(const char *yaml)
{
    assert(ksettle_test_put(test, yaml, NULL) == 0);
    if (!ksettle_test_is_due(test, NULL, "web"))
        return IGNORED;
    assert(ksettle_test_run(test, NULL, "web", NULL) == 0);
    if (!ksettle_test_write_at(test, 0))
        return LOOKED_AT;
    /* The patch runs the key again, and that run must come to rest. */
    assert(ksettle_test_run(test, NULL, "web", NULL) == 0 && !ksettle_test_write_at(test, 0));
    return ROLLED;
}

int main(void)
{
    assert(ksettle_test_new(NULL, &reloader_controller, &test, NULL) == 0);
    assert(ksettle_test_watch(test, &reloader_config_maps, NULL) == 0);
    assert(ksettle_test_watch(test, &reloader_secrets, NULL) == 0);

    assert(put(WEB "metadata: {name: web}\n"
                   "spec: {template: {spec: {volumes: [{name: v, configMap: {name: settings}}],"
                   " containers: [{name: a, envFrom: [{secretRef: {name: keys}}]}]}}}") == IGNORED);
    assert(put(WEB "metadata: {name: web, labels: {example.com/reload: ''}}") == ROLLED);
    assert(put(WEB "metadata: {name: web}\nstatus: {replicas: 1}") == IGNORED);

    assert(put(CONFIG_MAP "metadata: {name: settings}\ndata: {a: '1'}") == ROLLED);
    assert(put(CONFIG_MAP "metadata: {name: settings}\ndata: {a: '2'}") == ROLLED);
    assert(put(CONFIG_MAP "metadata: {name: settings, labels: {a: b}}") == LOOKED_AT);
    assert(put(SECRET "metadata: {name: keys}\nstringData: {a: '1'}") == ROLLED);

    assert(put(CONFIG_MAP "metadata: {name: other}\ndata: {a: '1'}") == IGNORED);
    assert(put(SECRET "metadata: {name: keys, namespace: other}") == IGNORED);
    ksettle_test_free(test);
    return 0;
}
