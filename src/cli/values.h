/* The types of value that flags take. */
#ifndef KSETTLE_CLI_VALUES_H
#define KSETTLE_CLI_VALUES_H

#include <ksettle/common.h>

typedef struct cli_list {
    const char **items; /* ends in NULL; NULL while empty. The strings are borrowed. */
    size_t count;
} cli_list;

/* False without memory. */
bool cli_list_push(cli_list *list, const char *item);

typedef struct cli_shard {
    uint32_t index;
    uint32_t count; /* 0 is no sharding */
} cli_shard;

typedef struct cli_last {
    const char *value; /* NULL for an empty one */
    bool repeated;     /* it took the place of another */
} cli_last;

typedef struct cli_type cli_type;
struct cli_type {
    /* Returns 0, KSETTLE_EINVAL or KSETTLE_ENOMEM. `text` is NULL for a bare switch. */
    int (*read)(const cli_type *type, const char *text, void *field);
    const char *expected;       /* ends the sentence "it must be ..." */
    const char *const *choices; /* for completion, and for cli_read_choice() */
    bool bare;                  /* takes no word after it */
    bool path;
};

/* Stores the index of the choice in an unsigned. */
int cli_read_choice(const cli_type *type, const char *text, void *field);

/* Appends to a cli_list. */
int cli_read_item(const cli_type *type, const char *text, void *field);

/* The comments name the field's type. */
extern const cli_type cli_switch;   /* bool */
extern const cli_type cli_level;    /* uint32_t; each bare use adds one */
extern const cli_type cli_text;     /* const char *, never empty */
extern const cli_type cli_setting;  /* const char *; empty is NULL, as in kubectl */
extern const cli_type cli_path;     /* the same, naming a file */
extern const cli_type cli_last_of;  /* cli_last */
extern const cli_type cli_file;     /* const char *, never empty, naming a file */
extern const cli_type cli_texts;    /* cli_list */
extern const cli_type cli_paths;    /* cli_list */
extern const cli_type cli_count;    /* uint32_t, at least 1 */
extern const cli_type cli_duration; /* uint32_t, in milliseconds */
extern const cli_type cli_deadline; /* the same; a negative one is 0 */
extern const cli_type cli_patience; /* the same, at least 1, or KSETTLE_NEVER */
extern const cli_type cli_hold;     /* the same; 0 is KSETTLE_NEVER */
extern const cli_type cli_shard_of; /* cli_shard */
extern const cli_type cli_address;  /* const char *, somewhere to listen */

/* "2/3", or "auto/3" to take the index from the end of `host_name`, as in "watcher-2". */
bool cli_shard_parse(const char *text, const char *host_name, cli_shard *shard);

#endif
