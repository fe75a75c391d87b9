/* Reading the token, certificate and CA files: once at the start, and again as they rotate. */
#ifndef KSETTLE_CONFIG_ROTATION_H
#define KSETTLE_CONFIG_ROTATION_H

#include "client/config/material.h"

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

/* Takes what is sound and warns of the rest, which stays as it was. Fails only without memory. */
int ksettle__rotation_apply(const ksettle__settings *settings, const ksettle__reading *reading,
                            ksettle__material *material, const ksettle__logger *logger);

/* Leaves it zero. */
void ksettle__reading_free(ksettle__reading *reading);

#endif
