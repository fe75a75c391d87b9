/* How objects are shown to people: their labels, their order, and their records. */
#ifndef KSETTLE_BASE_DISPLAY_H
#define KSETTLE_BASE_DISPLAY_H

#include "base/buffer.h"

#include <jansson.h>
#include <ksettle/object.h>

enum {
    KSETTLE__STATE_COUNT = KSETTLE_STATE_MISSING + 1,
    KSETTLE__LABEL_SIZE = 640,
};

/* Every state, the worst first and ready last. */
extern const ksettle_state ksettle__worst_first[KSETTLE__STATE_COUNT];

typedef enum ksettle__label_form {
    KSETTLE__LABEL_PROSE,   /* Deployment shop/web in context eu */
    KSETTLE__LABEL_KUBECTL, /* deployment/web -n shop --context eu */
} ksettle__label_form;

/* The last three may be NULL or empty, and are then left out. */
typedef struct ksettle__label_parts {
    const char *kind;
    const char *name;
    const char *ns;
    const char *context;
    const char *api_version; /* its group follows the kind, as in "deployment.apps" */
} ksettle__label_parts;

/* Writes one line of plain text, and returns `out`. */
const char *ksettle__label(char out[KSETTLE__LABEL_SIZE], ksettle__label_form form,
                           const ksettle__label_parts *parts);

/*
 * Appends a record as one line of ASCII, without the line break, and releases it. NULL, for want
 * of memory, makes the buffer fail.
 */
void ksettle__put_record(ksettle__buffer *out, json_t *record);

#endif
