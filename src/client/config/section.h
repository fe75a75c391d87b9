/*
 * Typed access to one mapping of a kubeconfig. What is absent or null reads as empty. A value of
 * the wrong type reads so too, and fails the settings with its file and line.
 */
#ifndef KSETTLE_CONFIG_SECTION_H
#define KSETTLE_CONFIG_SECTION_H

#include "client/config/settings.h"
#include "object/yaml/yaml.h"

typedef struct ksettle__section {
    ksettle__settings *settings;
    const ksettle__yaml *yaml;
    const char *path;
    json_t *node; /* NULL if absent */
} ksettle__section;

void ksettle__section_fail(const ksettle__section *section, const char *key, const char *format,
                           ...) KSETTLE_PRINTF(3, 4);

/* "FILE:LINE: KEY", owned by the settings. */
const char *ksettle__section_origin(const ksettle__section *section, const char *key);

/* Borrowed from the document. NULL if empty. */
const char *ksettle__section_text(const ksettle__section *section, const char *key);

/* The same, owned by the settings. */
const char *ksettle__section_copy(const ksettle__section *section, const char *key);

bool ksettle__section_flag(const ksettle__section *section, const char *key);
ksettle__section ksettle__section_child(const ksettle__section *section, const char *key);

/* Appends each string of a list, after `before_each` unless that is NULL. */
void ksettle__section_strings(const ksettle__section *section, const char *key,
                              const char *before_each, ksettle__vector *list);

/* Gives each mapping of a list in turn. Start `cursor` at 0. */
bool ksettle__section_next(const ksettle__section *section, const char *key, size_t *cursor,
                           ksettle__section *item);

#endif
