/* Runs a reader over bytes, and describes objects as text, so that two results can be compared. */
#ifndef TEST_SUPPORT_READING_H
#define TEST_SUPPORT_READING_H

#include "base/buffer.h"
#include "base/vector.h"
#include "object/kinds/reader.h"

typedef struct reading {
    /* Zero reads a JSON list of apps/v1 Deployments at KSETTLE_DETAIL_STATUS, in one chunk. */
    const char *api_version;
    const char *kind;
    ksettle_detail detail;
    ksettle__shape shape;
    bool protobuf;
    size_t chunk_size;

    int rc;
    char message[512];
    char version[64];
    char continue_token[64];
    char events[64]; /* the first ones: P for present, D for deleted, B for bookmark */
    ksettle__vector objects;
} reading;

/* Feeds each chunk from a block of its exact size, finishes, and frees reader and decoder. */
void reading_run(reading *run, const char *data, size_t size);
void reading_free(reading *run);

/* Appends all that the public getters and the verdicts say, apart from a whole object's JSON. */
void describe_object(ksettle__buffer *out, const ksettle_object *object);

/* The outcome and each object. The caller frees it. */
char *describe_reading(const reading *run);

/* A copy with " for each ', to keep JSON in tests readable. It lasts until the next call. */
const char *requoted(const char *text);

#endif
