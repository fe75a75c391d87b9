/* What the JSON and protobuf targets share. */
#ifndef TEST_FUZZ_READER_FUZZ_H
#define TEST_FUZZ_READER_FUZZ_H

#include "base/macros.h"
#include "support/reading.h"

#include <stdlib.h>
#include <string.h>

/* The first three bytes choose the kind, the shape and detail, and the size of the chunks. */
enum {
    CHOICES = 3
};

/* However the input is split, the outcome must be the same. */
static inline void fuzz_reader(const uint8_t *data, size_t size, bool protobuf)
{
    static const char *const kinds[][2] = {
        {"apps/v1", "Deployment"},
        {"apps/v1", "StatefulSet"},
        {"apps/v1", "DaemonSet"},
        {"autoscaling/v1", "HorizontalPodAutoscaler"},
        {"autoscaling/v2", "HorizontalPodAutoscaler"},
        {"apiextensions.k8s.io/v1", "CustomResourceDefinition"},
        {"batch/v1", "Job"},
        {"v1", "Pod"},
        {"v1", "Service"},
        {"example.com/v1", "Widget"},
    };
    char *outcomes[2];
    for (size_t i = 0; i < 2; i++) {
        reading run = {
            .api_version = kinds[data[0] % KSETTLE__COUNT(kinds)][0],
            .kind = kinds[data[0] % KSETTLE__COUNT(kinds)][1],
            .shape = data[1] % 3,
            .detail = data[1] / 3 % 4,
            .protobuf = protobuf,
            .chunk_size = i * (data[2] + 1U),
        };
        reading_run(&run, (const char *)data + CHOICES, size - CHOICES);
        outcomes[i] = describe_reading(&run);
        reading_free(&run);
    }
    if (strcmp(outcomes[0], outcomes[1]) != 0)
        abort();
    free(outcomes[0]);
    free(outcomes[1]);
    ksettle_error_free(
        ksettle__reply_to_error(500, 0, (const char *)data + CHOICES, size - CHOICES));
}

#endif
