/* What the options, the kubeconfig files and the pod's environment say, once merged. */
#ifndef KSETTLE_CONFIG_SETTINGS_H
#define KSETTLE_CONFIG_SETTINGS_H

#include "base/vector.h"
#include "client/config/connection.h"
#include "object/yaml/yaml.h"

#include <jansson.h>

/* The parts of a credential that may be kept in files, and so may rotate. */
typedef enum ksettle__part {
    KSETTLE__PART_TOKEN,
    KSETTLE__PART_CA,
    KSETTLE__PART_CERTIFICATE,
    KSETTLE__PART_KEY,
    KSETTLE__PART_COUNT
} ksettle__part;

typedef struct ksettle__part_source {
    const char *path; /* absolute; where there is both, the text stands in for a missing file */
    const char *text;
    const char *origin; /* for errors, such as "FILE:LINE: client-key-data"; NULL if not given */
} ksettle__part_source;

typedef enum ksettle__interaction {
    KSETTLE__INTERACT_NEVER,
    KSETTLE__INTERACT_IF_AVAILABLE,
    KSETTLE__INTERACT_ALWAYS,
} ksettle__interaction;

typedef struct ksettle__exec {
    const char *api_version; /* NULL if there is no plugin */
    const char *install_hint;
    const char *path;      /* the file that an allowlist allowed; NULL if there is no list */
    ksettle__vector words; /* the command and its arguments, then NULL */
    ksettle__vector env;   /* "NAME=value" */
    ksettle__interaction interaction;
    bool provide_cluster_info;
    json_t *cluster_config; /* the cluster's extension for plugins, or NULL */
} ksettle__exec;

/* A string that is not set is NULL, never "". */
typedef struct ksettle__settings {
    ksettle__endpoint endpoint;
    ksettle__part_source sources[KSETTLE__PART_COUNT];
    const char *username;
    const char *password;
    const char *auth_provider; /* "FILE:LINE: auth-provider NAME", if it has no stored token */
    ksettle__exec exec;

    const char *as_user;
    const char *as_uid;
    ksettle__vector as_groups;
    ksettle__vector as_extras; /* a key, then its value, and so on */

    ksettle__vector strings; /* owns all of the above */
    ksettle_error *error;    /* the first failure, so that a run of steps needs one check */
} ksettle__settings;

/* Fills zeroed settings, which must be freed whether or not it succeeds. */
int ksettle__settings_load(ksettle__settings *settings, const ksettle_client_opts *opts,
                           const ksettle__logger *logger, ksettle_error **error);

void ksettle__settings_free(ksettle__settings *settings);

/* Keeps `error` if it is the first. */
void ksettle__settings_fail(ksettle__settings *settings, ksettle_error *error);

/* The same for a new KSETTLE_ECONFIG error, and for the lack of memory. */
void ksettle__settings_refuse(ksettle__settings *settings, const char *format, ...)
    KSETTLE_PRINTF(2, 3);
void ksettle__settings_nomem(ksettle__settings *settings);

/* The path of a file in ~/.kube, owned by the settings; NULL without memory. */
const char *ksettle__settings_home_file(ksettle__settings *settings, const char *name);

/* Each gives a string that the settings own, or notes the lack of memory and gives NULL. */
char *ksettle__settings_format(ksettle__settings *settings, const char *format, ...)
    KSETTLE_PRINTF(2, 3);
const char *ksettle__settings_copy(ksettle__settings *settings, const char *text);

/* `path` made absolute: from the folder of the file `beside`, or if that is NULL from here. */
char *ksettle__settings_path(ksettle__settings *settings, const char *beside, const char *path);

/* The source for a file, found as above. Its origin is `what`, then the path unless secret. */
ksettle__part_source ksettle__settings_file(ksettle__settings *settings, const char *what,
                                            const char *beside, const char *path);

void ksettle__settings_push(ksettle__settings *settings, ksettle__vector *list, char *text);

/* Whether what was given as a path is rather YAML, JSON, PEM or base64, and so a secret. */
bool ksettle__looks_like_contents(const char *path);

/*
 * Typed access to one mapping of a kubeconfig. What is absent or null reads as empty. A value of
 * the wrong type reads so too, and fails the settings with its file and line.
 */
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

/*
 * Fails the settings, which must have a plugin, unless that may run. An allowlist also fixes which
 * file is run. `option` is the path that --kuberc gives, or NULL.
 */
void ksettle__kuberc_apply(ksettle__settings *settings, const char *option);

#endif
