/*
 * The token, certificates and key in use, and the headers made from them. Each is checked before it
 * replaces the one before. Their files are read at the start, and again as they rotate.
 */
#ifndef KSETTLE_CONFIG_CREDENTIAL_H
#define KSETTLE_CONFIG_CREDENTIAL_H

#include "base/buffer.h"
#include "client/config/settings.h"

/* Whether `text` has no control character, and so cannot end its header or start another. */
bool ksettle__header_safe(const char *text);

/* A list in one block, for free(). `token` may be NULL. Fails with KSETTLE_ECONFIG. */
int ksettle__headers_new(const ksettle__settings *settings, const char *token,
                         const char ***headers, ksettle_error **error);

/* Zero is empty. */
typedef struct ksettle__material {
    char *parts[KSETTLE__PART_COUNT];
    const char **headers;
    ksettle__credential credential; /* a view of the above */
} ksettle__material;

/* A part as it was found. */
typedef struct ksettle__part_data {
    const char *data; /* NULL for a part that is not used */
    size_t size;
    const char *origin;
} ksettle__part_data;

/*
 * Replaces the parts from `first` to `last`, all or none; a certificate goes with its key. The
 * serial changes if they do. Fails with KSETTLE_ECONFIG, naming the origin and quoting nothing.
 */
int ksettle__material_set(ksettle__material *material, const ksettle__settings *settings,
                          const ksettle__part_data found[KSETTLE__PART_COUNT], ksettle__part first,
                          ksettle__part last, ksettle_error **error);

/* Writes why the token or the certificate is not valid at that time, by its own dates; or "". */
void ksettle__material_explain(const ksettle__material *material, int64_t now_s,
                               char out[KSETTLE__FLAW_SIZE]);

void ksettle__material_free(ksettle__material *material);

/* What one pass over the files found. Zero it before use. */
typedef struct ksettle__reading {
    ksettle__buffer contents[KSETTLE__PART_COUNT];
    int failures[KSETTLE__PART_COUNT]; /* values of errno */
} ksettle__reading;

/* Reads and checks every part. Afterwards the settings have no path that cannot be read twice. */
int ksettle__rotation_start(ksettle__settings *settings, ksettle__material *material,
                            ksettle_error **error);

bool ksettle__rotation_has_files(const ksettle__settings *settings);

/* Blocks, and may run on any thread. */
void ksettle__rotation_read(const ksettle__settings *settings, ksettle__reading *reading);

/* Takes the valid parts. The others stay as they were, with a warning. Fails without memory. */
int ksettle__rotation_apply(const ksettle__settings *settings, const ksettle__reading *reading,
                            ksettle__material *material, const ksettle__logger *logger);

/* Leaves it zero. */
void ksettle__reading_free(ksettle__reading *reading);

#endif
