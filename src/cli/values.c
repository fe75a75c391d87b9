#include "cli/values.h"

#include "base/duration.h"
#include "base/text.h"
#include "server/address.h"

#include <ksettle/gate.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static int valid_if(bool valid)
{
    return valid ? 0 : KSETTLE_EINVAL;
}

bool cli_list_push(cli_list *list, const char *item)
{
    const char **items = realloc(list->items, (list->count + 2) * sizeof *items);
    if (!items)
        return false;
    items[list->count++] = item;
    items[list->count] = NULL;
    list->items = items;
    return true;
}

static bool parse_number(const char *text, size_t length, uint32_t *number)
{
    uint64_t value = 0;
    for (size_t i = 0; i < length; i++) {
        if (text[i] < '0' || text[i] > '9')
            return false;
        value = value * 10 + (uint64_t)(text[i] - '0');
        if (value > INT32_MAX)
            return false;
    }
    *number = (uint32_t)value;
    return length > 0;
}

static bool find_word(const char *const *words, const char *text, unsigned *index)
{
    for (unsigned i = 0; words[i]; i++) {
        if (strcasecmp(words[i], text) == 0) {
            *index = i;
            return true;
        }
    }
    return false;
}

int cli_read_choice(const cli_type *type, const char *text, void *field)
{
    return valid_if(find_word(type->choices, text, field));
}

int cli_read_item(const cli_type *type, const char *text, void *field)
{
    (void)type;
    if (!*text)
        return KSETTLE_EINVAL;
    return cli_list_push(field, text) ? 0 : KSETTLE_ENOMEM;
}

static int read_switch(const cli_type *type, const char *text, void *field)
{
    (void)type;
    unsigned index = 1;
    if (text && !find_word(KSETTLE_LIST("false", "true", "f", "t", "0", "1"), text, &index))
        return KSETTLE_EINVAL;
    *(bool *)field = index % 2 == 1;
    return 0;
}

static int read_count(const cli_type *type, const char *text, void *field)
{
    (void)type;
    uint32_t *count = field;
    return valid_if(parse_number(text, strlen(text), count) && *count > 0);
}

static int read_level(const cli_type *type, const char *text, void *field)
{
    (void)type;
    if (text)
        return valid_if(parse_number(text, strlen(text), field));
    ++*(uint32_t *)field;
    return 0;
}

static int read_setting(const cli_type *type, const char *text, void *field)
{
    (void)type;
    *(const char **)field = *text ? text : NULL;
    return 0;
}

static int read_last(const cli_type *type, const char *text, void *field)
{
    cli_last *last = field;
    last->repeated |= last->value && strcmp(last->value, text) != 0;
    return read_setting(type, text, &last->value);
}

static int read_text(const cli_type *type, const char *text, void *field)
{
    return *text ? read_setting(type, text, field) : KSETTLE_EINVAL;
}

static int read_duration(const cli_type *type, const char *text, void *field)
{
    (void)type;
    return valid_if(ksettle__duration_parse(text, field));
}

static int read_deadline(const cli_type *type, const char *text, void *field)
{
    const bool negative = *text == '-';
    const int rc = read_duration(type, text + negative, field);
    if (negative)
        *(uint32_t *)field = 0;
    return rc;
}

static int read_patience(const cli_type *type, const char *text, void *field)
{
    uint32_t ms = KSETTLE_NEVER;
    const int rc = strcasecmp(text, "never") == 0 ? 0 : read_duration(type, text, &ms);
    *(uint32_t *)field = ms > 0 ? ms : 1; /* to the gate, 0 means its default */
    return rc;
}

static int read_hold(const cli_type *type, const char *text, void *field)
{
    uint32_t ms = 0;
    const int rc = read_duration(type, text, &ms);
    *(uint32_t *)field = ms > 0 ? ms : KSETTLE_NEVER;
    return rc;
}

static bool parse_ordinal(const char *host_name, uint32_t *ordinal)
{
    const size_t end = strcspn(host_name, ".");
    size_t start = end;
    while (start > 0 && host_name[start - 1] != '-')
        start--;
    return start > 0 && parse_number(host_name + start, end - start, ordinal);
}

bool cli_shard_parse(const char *text, const char *host_name, cli_shard *shard)
{
    const char *slash = strchr(text, '/');
    if (!slash || !parse_number(slash + 1, strlen(slash + 1), &shard->count))
        return false;
    const bool indexed = ksettle__text_starts_with(text, "auto/")
                             ? parse_ordinal(host_name, &shard->index)
                             : parse_number(text, (size_t)(slash - text), &shard->index);
    return indexed && shard->index < shard->count;
}

static int read_shard(const cli_type *type, const char *text, void *field)
{
    (void)type;
    /* A container has HOSTNAME; a shell keeps its own to itself. */
    const char *host_name = getenv("HOSTNAME");
    char own_name[256] = "";
    if (!host_name || !*host_name) {
        gethostname(own_name, sizeof own_name - 1);
        host_name = own_name;
    }
    return valid_if(cli_shard_parse(text, host_name, field));
}

static int read_address(const cli_type *type, const char *text, void *field)
{
    ksettle__address address;
    return ksettle__address_parse(text, &address) ? read_text(type, text, field) : KSETTLE_EINVAL;
}

#define DURATION "a duration such as 90s, 5m or 1h30m"

const cli_type cli_switch = {.read = read_switch, .expected = "true or false", .bare = true};
const cli_type cli_level = {.read = read_level, .expected = "a whole number", .bare = true};
const cli_type cli_text = {.read = read_text};
const cli_type cli_setting = {.read = read_setting};
const cli_type cli_path = {.read = read_setting, .path = true};
const cli_type cli_last_of = {.read = read_last};
const cli_type cli_file = {.read = read_text, .path = true};
const cli_type cli_texts = {.read = cli_read_item};
const cli_type cli_paths = {.read = cli_read_item, .path = true};
const cli_type cli_count = {.read = read_count, .expected = "a whole number from 1 up"};
const cli_type cli_duration = {.read = read_duration, .expected = DURATION};
const cli_type cli_deadline = {.read = read_deadline, .expected = DURATION};
const cli_type cli_patience = {.read = read_patience, .expected = DURATION ", or never"};
const cli_type cli_hold = {.read = read_hold, .expected = DURATION};
const cli_type cli_shard_of = {
    .read = read_shard,
    .expected = "I/N with I from 0 to N-1, or auto/N on a host whose name ends in such an -I"};
const cli_type cli_address = {
    .read = read_address,
    .expected = "an address and a port, such as 127.0.0.1:9440, [::1]:9440 or :9440"};
