/* The flags of an operator. The usual ones and the program's own are rows of one table. */
#include "base/buffer.h"
#include "base/duration.h"
#include "base/error.h"
#include "base/macros.h"
#include "base/options.h"
#include "base/text.h"
#include "operator/manager/log_print.h"
#include "server/address.h"

#include <ksettle/operator.h>
#include <stdlib.h>
#include <string.h>

enum {
    HELP_COLUMN = 40
};

typedef struct parsed_flags {
    ksettle_flags flags;
    char *help;
    ksettle__buffer namespace_text; /* each name, with a comma after it until they are split */
    const char **namespaces;
} parsed_flags;

/* The usual flags that need more than storing. */
typedef struct raw_flags {
    const char *ns;
    const char *grace;
    const char *log_level;
    const char *log_format;
    bool leader_elect;
    bool help;
} raw_flags;

typedef struct flag_table {
    ksettle_flag_opts *rows;
    size_t count;
} flag_table;

static const ksettle_flag_opts *find_row(const flag_table *table, const char *name, size_t length)
{
    for (size_t i = 0; i < table->count; i++)
        if (strncmp(table->rows[i].name, name, length) == 0 && table->rows[i].name[length] == '\0')
            return &table->rows[i];
    return NULL;
}

static int add_own_row(flag_table *table, const ksettle_flag_opts *given, ksettle_error **error)
{
    ksettle_flag_opts row;
    const int rc = ksettle__options_read(&row, sizeof row, given, error);
    if (rc != 0)
        return rc;
    if (ksettle__text_empty(row.name) || row.name[0] == '-' || strchr(row.name, '='))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "a flag needs a name, without its dashes");
    if (!row.value == !row.on)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "the flag --%s needs either `value` or `on`",
                             row.name);
    if (find_row(table, row.name, strlen(row.name)))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "the flag --%s is defined twice", row.name);
    if (!row.placeholder)
        row.placeholder = "VALUE";
    table->rows[table->count++] = row;
    return 0;
}

/* The program's own come first, and win, so that a usual flag added later breaks no program. */
static int make_table(flag_table *table, const ksettle_flag_opts *const *own, ksettle_flags *flags,
                      raw_flags *raw, ksettle_error **error)
{
    const ksettle_flag_opts usual[] = {
        {0, "kubeconfig", "FILE", "default: $KUBECONFIG, ~/.kube/config, then the pod's account",
         &flags->kubeconfig, NULL},
        {0, "context", "NAME", "the kubeconfig's context to use", &flags->context, NULL},
        {0, "namespace", "NAME[,NAME...]", "the namespaces to watch; default: all", &raw->ns, NULL},
        {0, "listen", "ADDR:PORT", "serve /livez, /readyz and /metrics, as on :8080",
         &flags->listen, NULL},
        {0, "leader-elect", NULL, "act only while holding a Lease", NULL, &raw->leader_elect},
        {0, "leader-elect-resource-name", "NAME", "of that Lease; default: the operator's name",
         &flags->lease_name, NULL},
        {0, "leader-elect-resource-namespace", "NAME", "default: the pod's or the context's",
         &flags->lease_ns, NULL},
        {0, "grace-period", "DURATION", "how long a stop waits for open runs; default 10s",
         &raw->grace, NULL},
        {0, "log-level", "LEVEL", "error, warning, info (the default) or debug", &raw->log_level,
         NULL},
        {0, "log-format", "FORMAT", "text (the default) or json", &raw->log_format, NULL},
        {0, "help", NULL, "show this", NULL, &raw->help},
    };
    size_t own_count = 0;
    while (own && own[own_count])
        own_count++;
    if (!(table->rows = calloc(own_count + KSETTLE__COUNT(usual), sizeof *table->rows)))
        return KSETTLE__NOMEM(error);
    for (size_t i = 0; i < own_count; i++) {
        const int rc = add_own_row(table, own[i], error);
        if (rc != 0)
            return rc;
    }
    for (size_t i = 0; i < KSETTLE__COUNT(usual); i++)
        if (!find_row(table, usual[i].name, strlen(usual[i].name)))
            table->rows[table->count++] = usual[i];
    return 0;
}

static char *help_text(const flag_table *table, const char *program)
{
    const char *slash = strrchr(program, '/');
    ksettle__buffer out = {0};
    ksettle__buffer_printf(&out, "Usage: %s [FLAG...]\n\n", slash ? slash + 1 : program);
    for (size_t i = 0; i < table->count; i++) {
        const ksettle_flag_opts *row = &table->rows[i];
        const size_t start = out.size;
        ksettle__buffer_printf(&out, "  --%s", row->name);
        if (row->value)
            ksettle__buffer_printf(&out, " %s", row->placeholder);
        const int padding = HELP_COLUMN - (int)(out.size - start);
        if (row->help)
            ksettle__buffer_printf(&out, "%*s  %s", KSETTLE__MAX(padding, 0), "", row->help);
        ksettle__buffer_putc(&out, '\n');
    }
    return ksettle__buffer_take(&out);
}

/* Only the name is repeated, as the value could be a secret. */
static int refuse_unknown(const flag_table *table, const char *word, ksettle_error **error)
{
    char typed[64];
    ksettle__text_format(typed, sizeof typed, "%.*s", (int)strcspn(word, "="), word);
    const char *nearest = NULL;
    size_t fewest = SIZE_MAX;
    for (size_t i = 0; i < table->count; i++) {
        const size_t slips =
            ksettle__text_distance(typed + strspn(typed, "-"), table->rows[i].name);
        if (slips < fewest) {
            fewest = slips;
            nearest = table->rows[i].name;
        }
    }
    if (nearest)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "unknown flag %s; did you mean --%s?", typed,
                             nearest);
    return KSETTLE__FAIL(error, KSETTLE_EINVAL, "unknown flag %s", typed);
}

/* Reads the flag at argv[*at], and moves past it and its value. */
static int read_flag(const flag_table *table, int argc, char *const *argv, int *at,
                     ksettle_error **error)
{
    const char *word = argv[(*at)++];
    if (word[0] != '-')
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "unexpected argument \"%s\"", word);
    if (strcmp(word, "-h") == 0)
        word = "--help";
    else if (strcmp(word, "-n") == 0)
        word = "--namespace";
    const ksettle_flag_opts *row = NULL;
    if (word[1] == '-')
        row = find_row(table, word + 2, strcspn(word + 2, "="));
    if (!row)
        return refuse_unknown(table, word, error);

    const char *value = strchr(word, '=');
    if (value)
        value++;
    if (row->on) {
        if (value && strcmp(value, "true") != 0 && strcmp(value, "false") != 0)
            return KSETTLE__FAIL(error, KSETTLE_EINVAL, "--%s takes true or false", row->name);
        *row->on = !value || strcmp(value, "true") == 0;
        return 0;
    }
    if (!value && *at < argc && !ksettle__text_starts_with(argv[*at], "--"))
        value = argv[(*at)++];
    /* An unset variable must not widen --namespace to all, or choose another cluster. */
    const bool usual = row->size == 0;
    if (!value || (usual && !*value))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "--%s needs a value", row->name);
    *row->value = value;
    return 0;
}

static int split_namespaces(parsed_flags *parsed, ksettle_error **error)
{
    ksettle__buffer *text = &parsed->namespace_text;
    if (text->size == 0 && !text->failed)
        return 0;
    if (text->failed || !(parsed->namespaces = calloc(text->size, sizeof *parsed->namespaces)))
        return KSETTLE__NOMEM(error);
    size_t count = 0;
    for (char *name = text->data, *comma; (comma = strchr(name, ',')); name = comma + 1) {
        if (comma == name)
            return KSETTLE__FAIL(error, KSETTLE_EINVAL, "--namespace has an empty name");
        *comma = '\0';
        parsed->namespaces[count++] = name;
    }
    parsed->flags.namespaces = parsed->namespaces;
    return 0;
}

/* The place of `word` among `choices`, or -1. */
static int choose(const char *word, const char *const *choices)
{
    for (int i = 0; choices[i]; i++)
        if (strcmp(word, choices[i]) == 0)
            return i;
    return -1;
}

static int interpret(ksettle_flags *flags, const raw_flags *raw, ksettle_error **error)
{
    const int level = choose(raw->log_level, ksettle__log_level_names);
    const int format = choose(raw->log_format, KSETTLE_LIST("text", "json"));
    ksettle__address address;
    if (level < 0)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "--log-level takes error, warning, info or debug, not \"%s\"",
                             raw->log_level);
    if (format < 0)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "--log-format takes text or json, not \"%s\"",
                             raw->log_format);
    if (flags->listen && !ksettle__address_parse(flags->listen, &address))
        return KSETTLE__FAIL(
            error, KSETTLE_EINVAL,
            "--listen takes an address such as :8080 or 127.0.0.1:8080, not \"%s\"", flags->listen);
    if (raw->grace && !ksettle__duration_parse(raw->grace, &flags->grace_ms))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "--grace-period takes a duration such as 30s, not \"%s\"", raw->grace);
    if (raw->grace && flags->grace_ms == 0)
        flags->grace_ms = 1; /* 0 would be the default */
    flags->log_level = (ksettle_log_level)level;
    flags->log_format = (ksettle_log_format)format;
    flags->leader_elect = raw->leader_elect;
    return 0;
}

int ksettle_flags_parse(int argc, char *const *argv, const ksettle_flag_opts *const *own,
                        ksettle_flags **flags, ksettle_error **error)
{
    *flags = NULL;
    parsed_flags *parsed = calloc(1, sizeof *parsed);
    if (!parsed)
        return KSETTLE__NOMEM(error);
    raw_flags raw = {.log_level = "info", .log_format = "text"};
    flag_table table = {0};
    int rc = make_table(&table, own, &parsed->flags, &raw, error);
    for (int at = 1; rc == 0 && at < argc && !raw.help;) {
        rc = read_flag(&table, argc, argv, &at, error);
        if (raw.ns)
            ksettle__buffer_printf(&parsed->namespace_text, "%s,", raw.ns);
        raw.ns = NULL;
    }
    if (rc == 0 && raw.help) {
        if (!(parsed->flags.help = parsed->help = help_text(&table, argv[0])))
            rc = KSETTLE__NOMEM(error);
    } else if (rc == 0 && (rc = split_namespaces(parsed, error)) == 0) {
        rc = interpret(&parsed->flags, &raw, error);
    }
    free(table.rows);
    if (rc != 0)
        ksettle_flags_free(&parsed->flags);
    else
        *flags = &parsed->flags;
    return rc;
}

void ksettle_flags_free(ksettle_flags *flags)
{
    if (!flags)
        return;
    parsed_flags *parsed = KSETTLE__CONTAINER(flags, parsed_flags, flags);
    free(parsed->help);
    ksettle__buffer_free(&parsed->namespace_text);
    free(parsed->namespaces);
    free(parsed);
}
