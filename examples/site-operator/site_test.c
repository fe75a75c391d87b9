/* The reconcile function, with no cluster. cluster_test.sh tries what needs one. */
#include "site.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check((condition), #condition, __LINE__)
#define RESOURCE "sites.example.com"
#define OWNER "apiVersion: example.com/v1\nkind: Site\n"
#define CHILD "apiVersion: apps/v1\nkind: Deployment\n"

static ksettle_test *test;
static ksettle_metrics *registry;
static ksettle_error *error;

static void check(bool held, const char *condition, int line)
{
    if (held)
        return;
    fprintf(stderr, "%s:%d: not so: %s\n%s\n", __FILE__, line, condition,
            error ? ksettle_error_message(error) : "");
    exit(1);
}

static void put(const char *yaml)
{
    CHECK(ksettle_test_put(test, yaml, &error) == 0);
}

static int run(void)
{
    ksettle_error_free(error);
    error = NULL;
    return ksettle_test_run(test, NULL, "shop", &error);
}

static const ksettle_object *stored(const char *resource)
{
    return ksettle_test_get(test, resource, NULL, "shop");
}

static bool ready_is(const char *status, const char *reason)
{
    const ksettle_condition *ready = ksettle_object_condition(stored(RESOURCE), "Ready");
    return ready && strcmp(ready->status, status) == 0 && strcmp(ready->reason, reason) == 0;
}

static bool image_is(const char *image)
{
    return strcmp(ksettle_object_string(stored("deployments"),
                                        "spec.template.spec.containers[0].image", ""),
                  image) == 0;
}

static bool exports(const char *line)
{
    char *text = ksettle_metrics_text(registry);
    const bool found = text && strstr(text, line);
    free(text);
    return found;
}

static void finish_rollout(void)
{
    put(CHILD "metadata: {name: shop}\n"
              "status: {observedGeneration: 1, replicas: 2, updatedReplicas: 2,"
              " readyReplicas: 2, availableReplicas: 2}");
}

static void a_site_is_ready_when_its_deployment_is(void)
{
    CHECK(run() == 0);
    CHECK(image_is("web:1"));
    CHECK(ready_is("False", "RollingOut"));
    CHECK(strcmp(ksettle_test_event_at(test, 0)->reason, "Applied") == 0);

    finish_rollout();
    CHECK(run() == 0);
    CHECK(ready_is("True", "Available"));
    CHECK(exports("site_ready{site_namespace=\"default\",site=\"shop\"} 1"));
    CHECK(run() == 0 && !ksettle_test_write_at(test, 0));
}

static void a_new_image_is_not_ready_on_the_old_status(void)
{
    a_site_is_ready_when_its_deployment_is();
    put(OWNER "metadata: {name: shop}\nspec: {image: 'web:2'}");
    CHECK(run() == 0);
    CHECK(image_is("web:2"));
    CHECK(ready_is("False", "RollingOut"));
}

static void a_refused_deployment_is_reported(void)
{
    CHECK(ksettle_test_fail_write(test, "deployments", NULL, 403, &error) == 0);
    CHECK(run() == KSETTLE_EFORBIDDEN);
    CHECK(ready_is("False", "ApplyFailed"));
    CHECK(ksettle_test_event_at(test, 0)->severity == KSETTLE_SEVERITY_WARNING);
}

static void a_deployment_of_someone_else_is_left_alone(void)
{
    put(CHILD "metadata: {name: shop}\n"
              "spec: {template: {spec: {containers: [{name: web, image: theirs}]}}}");
    CHECK(run() == KSETTLE_ECONFLICT);
    CHECK(image_is("theirs"));
    CHECK(ready_is("False", "ApplyFailed"));
}

static void a_deleted_site_takes_its_deployment_down(void)
{
    CHECK(run() == 0);
    put(OWNER "metadata: {name: shop, deletionTimestamp: '2025-01-01T00:00:00Z'}");
    CHECK(run() == 0);
    CHECK(!stored("deployments") && stored(RESOURCE));
    CHECK(run() == 0);
    CHECK(!stored(RESOURCE));
    CHECK(run() == 0);
    CHECK(!exports("site_ready{"));
}

static void an_orphaned_deployment_stays(void)
{
    CHECK(run() == 0);
    put(OWNER "metadata: {name: shop, deletionTimestamp: '2025-01-01T00:00:00Z',"
              " finalizers: [example.com/take-down, orphan]}");
    CHECK(run() == 0);
    CHECK(stored("deployments") != NULL);
}

static void try(void (*scenario)(void))
{
    site_metrics metrics = {0};
    const ksettle_controller_opts opts = site_controller(&metrics);
    CHECK(ksettle_metrics_new(&registry, &error) == 0);
    CHECK(site_define_metrics(registry, &metrics, &error) == 0);
    CHECK(ksettle_test_new(NULL, &opts, &test, &error) == 0);
    put("apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n"
        "metadata: {name: " RESOURCE "}\n"
        "spec: {group: example.com, names: {kind: Site, plural: sites}, versions: [{name: v1}]}");
    put(OWNER "metadata: {name: shop}\nspec: {image: 'web:1', replicas: 2}");
    scenario();
    ksettle_test_free(test);
    ksettle_metrics_free(registry);
}

int main(void)
{
    try(a_site_is_ready_when_its_deployment_is);
    try(a_new_image_is_not_ready_on_the_old_status);
    try(a_refused_deployment_is_reported);
    try(a_deployment_of_someone_else_is_left_alone);
    try(a_deleted_site_takes_its_deployment_down);
    try(an_orphaned_deployment_stays);
    ksettle_error_free(error);
    return 0;
}
