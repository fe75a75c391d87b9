#include "support/widgets.h"

#include "support/cluster.h"
#include "support/loop.h"
#include "support/scratch.h"
#include "support/suite.h"

#define DEFINITION "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/%s"

const char *widget_group(void)
{
    return textf("%s.example.com", cluster_namespace());
}

const char *widgets(void)
{
    return textf("widgets.%s", widget_group());
}

static const char *version_entry(const char *name, const char *served)
{
    return textf("{name: %s, served: %s, storage: %s, schema: {openAPIV3Schema:"
                 " {type: object, x-kubernetes-preserve-unknown-fields: true}}}",
                 name, strcmp(name, served) == 0 ? "true" : "false",
                 strcmp(name, "v1") == 0 ? "true" : "false");
}

const char *widget_definition(const char *scope, const char *served)
{
    return textf("---\napiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n"
                 "metadata: {name: %s}\nspec: {group: %s, scope: %s,"
                 " names: {plural: widgets, kind: Widget}, versions: [%s, %s]}\n",
                 widgets(), widget_group(), scope, version_entry("v1", served),
                 version_entry("v2", served));
}

const char *define_widgets(const char *scope, const char *served)
{
    const char *reply =
        cluster_request("APPLY", widget_definition(scope, served), DEFINITION, widgets());
    wait_until(strstr(cluster_request("GET", NULL, DEFINITION, widgets()), "InitialNamesAccepted"));
    return reply;
}

void undefine_widgets(void)
{
    cluster_request("DELETE", NULL, DEFINITION, widgets());
}

const char *widget_manifest(const char *version)
{
    return textf("---\napiVersion: %s/%s\nkind: Widget\nmetadata: {name: w}\n", widget_group(),
                 version);
}
