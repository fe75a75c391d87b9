/* A throwaway custom resource, Widget, in a group that is the test's own. It keeps any field. */
#ifndef TEST_SUPPORT_WIDGETS_H
#define TEST_SUPPORT_WIDGETS_H

const char *widget_group(void);

/* "widgets.GROUP", which names both the resource and its definition. */
const char *widgets(void);

/*
 * The definition, as YAML. `scope` is "Namespaced" or "Cluster". `served` is "v1" or "v2"; the
 * objects are stored as v1 either way.
 */
const char *widget_definition(const char *scope, const char *served);

/* Applies that, and waits until it is established. Gives the server's first reply. */
const char *define_widgets(const char *scope, const char *served);

/* Begins to delete the definition. */
void undefine_widgets(void);

/* The Widget "w", as YAML. */
const char *widget_manifest(const char *version);

#endif
