/* Compares a live object with the manifest that it is meant to have been made from. */
#ifndef KSETTLE_GATE_CHECKS_MANIFEST_H
#define KSETTLE_GATE_CHECKS_MANIFEST_H

#include <jansson.h>
#include <stdbool.h>

typedef struct ksettle__manifest_comparison {
    bool is_from_helm;               /* so it is known to have been sent to the server */
    const char *const *named_images; /* NULL, or those that outrank the manifest's */

    char difference[600]; /* the first, as "PATH differs"; or "" */
    const char *weaker;   /* NULL, or why the agreement proves less than it might; a constant */
} ksettle__manifest_comparison;

/* `live` should have its managedFields. No value but an image is ever quoted. False without memory.
 */
bool ksettle__compare_manifest(json_t *manifest, json_t *live,
                               ksettle__manifest_comparison *comparison);

/* Whether `written` is `given` but for defaults, dropped zeros and spelling. False without memory.
 */
bool ksettle__is_normal_form(json_t *given, json_t *written, bool *same);

/*
 * What is compared of a manifest, as JSON text for free(); NULL if that is nothing, as for a
 * Secret. False without memory.
 */
bool ksettle__manifest_text(const json_t *manifest, char **text);

#endif
