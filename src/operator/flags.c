/* The flags of an operator. The usual ones and the program's own are rows of one table. */
#include "base/flags.h"

#include "base/error.h"
#include "base/log.h"
#include "base/macros.h"
#include "base/text.h"
#include "server/address.h"

#include <ksettle/operator.h>
#include <stdlib.h>
#include <string.h>

typedef struct parsed_flags {
    ksettle_flags flags;
    bool wants_help;
    char *help;
    ksettle__buffer namespace_text; /* each name, with a comma after it until they are split */
    const char **namespaces;
} parsed_flags;

/* An unset variable must not widen --namespace to all. */
static int read_namespaces(const ksettle__flag_type *type, const char *text, void *field)
{
    (void)type;
    if (!*text || *text == ',' || strstr(text, ",,") || text[strlen(text) - 1] == ',')
        return KSETTLE_EINVAL;
    if (!ksettle__buffer_printf(field, "%s,", text))
        return KSETTLE_ENOMEM;
    return 0;
}

static int read_grace(const ksettle__flag_type *type, const char *text, void *field)
{
    uint32_t *ms = field;
    const int rc = ksettle__flag_duration.read(type, text, ms);
    *ms = KSETTLE__MAX(*ms, 1U); /* to the manager, 0 means its default */
    return rc;
}

static int read_own_text(const ksettle__flag_type *type, const char *text, void *field)
{
    (void)type;
    *(const char **)field = text;
    return 0;
}

static const ksettle__flag_type own_text = {.read = read_own_text,
                                            .takes = KSETTLE__TAKES_DASHED_WORD};
static const ksettle__flag_type namespaces = {.read = read_namespaces,
                                              .expected = "names with commas between them"};
static const ksettle__flag_type grace = {.read = read_grace,
                                         .expected = KSETTLE__EXPECTED_DURATION};
static const ksettle__flag_type log_level = {.read = ksettle__flag_read_choice,
                                             .choices = ksettle__log_level_names,
                                             .expected = "error, warning, info or debug"};
static const ksettle__flag_type log_format = {.read = ksettle__flag_read_choice,
                                              .choices = KSETTLE_LIST("text", "json"),
                                              .expected = "text or json"};

#define AT(field) offsetof(parsed_flags, field)

/* clang-format off */
static const ksettle__flag usual_flags[] = {
    {"kubeconfig", "", "FILE", &ksettle__flag_text, AT(flags.kubeconfig), 0,
     "default: $KUBECONFIG, ~/.kube/config, then the pod's account"},
    {"context", "", "NAME", &ksettle__flag_text, AT(flags.context), 0,
     "the kubeconfig's context to use"},
    {"namespace", "n", "NAME[,NAME...]", &namespaces, AT(namespace_text), 0,
     "the namespaces to watch; default: all"},
    {"listen", "", "ADDR:PORT", &ksettle__flag_address, AT(flags.listen), 0,
     "serve /livez, /readyz and /metrics, as on :8080"},
    {"allowed-hosts", "", "NAME[,NAME...]", &ksettle__flag_text, AT(flags.allowed_hosts), 0,
     "also answer requests for these host names"},
    {"leader-elect", "", "", &ksettle__flag_switch, AT(flags.leader_elect), 0,
     "act only while holding a Lease"},
    {"leader-elect-resource-name", "", "NAME", &ksettle__flag_text, AT(flags.lease_name), 0,
     "of that Lease; default: the operator's name"},
    {"leader-elect-resource-namespace", "", "NAME", &ksettle__flag_text, AT(flags.lease_ns), 0,
     "default: the pod's or the context's"},
    {"grace-period", "", "DURATION", &grace, AT(flags.grace_ms), 0,
     "how long a stop waits for open runs; default 10s"},
    {"log-level", "", "LEVEL", &log_level, AT(flags.log_level), 0,
     "error, warning, info (the default) or debug"},
    {"log-format", "", "FORMAT", &log_format, AT(flags.log_format), 0,
     "text (the default) or json"},
    {"help", "h", "", &ksettle__flag_switch, AT(wants_help), 0,
     "show this"},
};
/* clang-format on */

/* The row of this name, or else the empty one at the end. */
static ksettle__flag *find_row(ksettle__flag *rows, const char *name)
{
    while (rows->name && strcmp(rows->name, name) != 0)
        rows++;
    return rows;
}

static int add_own_row(ksettle__flag *rows, const ksettle_flag_opts *given, ksettle_error **error)
{
    ksettle_flag_opts own;
    const int rc = ksettle__options_read(&own, sizeof own, given, error);
    if (rc != 0)
        return rc;
    if (ksettle__text_empty(own.name) || own.name[0] == '-' || strpbrk(own.name, "= "))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "a flag needs a name, without its dashes");
    if (!own.value == !own.on)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "the flag --%s needs either `value` or `on`",
                             own.name);
    ksettle__flag *row = find_row(rows, own.name);
    if (row->name)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "the flag --%s is defined twice", own.name);
    *row = (ksettle__flag){.name = own.name,
                           .letter = "",
                           .placeholder = "",
                           .type = &ksettle__flag_switch,
                           .help = ""};
    if (own.value) {
        row->type = &own_text;
        row->placeholder = own.placeholder ? own.placeholder : "VALUE";
    }
    if (own.help)
        row->help = own.help;
    return 0;
}

/* The program's own come first, and win, so that a usual flag added later breaks no program. */
static int fill_rows(ksettle__flag *rows, const ksettle_flag_opts *const *own, size_t own_count,
                     ksettle_error **error)
{
    for (size_t i = 0; i < own_count; i++) {
        const int rc = add_own_row(rows, own[i], error);
        if (rc != 0)
            return rc;
    }
    for (size_t i = 0; i < KSETTLE__COUNT(usual_flags); i++) {
        ksettle__flag *row = find_row(rows, usual_flags[i].name);
        if (row->name)
            row->letter = usual_flags[i].letter;
        else
            *row = usual_flags[i];
    }
    return 0;
}

static int read_words(parsed_flags *parsed, ksettle__flag_parser *parser,
                      const ksettle_flag_opts *const *own, size_t own_count, ksettle_error **error)
{
    int rc = 0;
    while (rc == 0 && !parsed->wants_help && parser->next < parser->end) {
        if ((rc = ksettle__flag_parse(parser, error)))
            return rc;
        if (!parser->flag)
            return KSETTLE__FAIL(error, KSETTLE_EINVAL, "unexpected argument \"%s\"",
                                 parser->value);
        const size_t row = (size_t)(parser->flag - parser->groups->flags);
        if (row >= own_count)
            rc = ksettle__flag_store(parser, (char *)parsed + parser->flag->offset, error);
        else if (own[row]->on)
            rc = ksettle__flag_store(parser, own[row]->on, error);
        else
            rc = ksettle__flag_store(parser, own[row]->value, error);
    }
    return rc;
}

static int make_help(parsed_flags *parsed, const ksettle__flag *rows, const char *program,
                     ksettle_error **error)
{
    const char *slash = strrchr(program, '/');
    if (slash)
        program = slash + 1;
    ksettle__buffer out = {0};
    ksettle__buffer_printf(&out, "Usage: %s [FLAG...]\n\n", program);
    for (; rows->name; rows++)
        ksettle__flag_put_help(&out, rows);
    if (!(parsed->flags.help = parsed->help = ksettle__buffer_take(&out)))
        return KSETTLE__NOMEM(error);
    return 0;
}

static int split_namespaces(parsed_flags *parsed, ksettle_error **error)
{
    ksettle__buffer *text = &parsed->namespace_text;
    if (!(parsed->namespaces = calloc(text->size, sizeof *parsed->namespaces)))
        return KSETTLE__NOMEM(error);
    size_t count = 0;
    for (char *name = text->data, *comma; (comma = strchr(name, ',')); name = comma + 1) {
        *comma = '\0';
        parsed->namespaces[count++] = name;
    }
    parsed->flags.namespaces = parsed->namespaces;
    return 0;
}

int ksettle_flags_parse(int argc, char *const *argv, const ksettle_flag_opts *const *own,
                        ksettle_flags **flags, ksettle_error **error)
{
    *flags = NULL;
    size_t own_count = 0;
    while (own && own[own_count])
        own_count++;
    parsed_flags *parsed = calloc(1, sizeof *parsed);
    ksettle__flag *rows = calloc(own_count + KSETTLE__COUNT(usual_flags) + 1, sizeof *rows);
    if (!parsed || !rows) {
        free(parsed);
        free(rows);
        return KSETTLE__NOMEM(error);
    }
    parsed->flags.log_level = KSETTLE_LOG_INFO;

    int rc = fill_rows(rows, own, own_count, error);
    if (rc == 0 && argc > 1) {
        const ksettle__flag_group groups[] = {{.flags = rows}, {0}};
        ksettle__flag_parser parser = {.groups = groups, .next = argv + 1, .end = argv + argc};
        rc = read_words(parsed, &parser, own, own_count, error);
    }
    if (rc == 0 && parsed->wants_help)
        rc = make_help(parsed, rows, argv[0], error);
    if (rc == 0 && parsed->namespace_text.size > 0)
        rc = split_namespaces(parsed, error);
    free(rows);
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
