#include "server/prometheus.h"

#include "base/ci_commands.h"
#include "base/macros.h"
#include "base/text.h"

#include <assert.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <string.h>

void ksettle__histogram_observe(ksettle__histogram *histogram, double value)
{
    assert(histogram->bound_count <= KSETTLE__MOST_BUCKETS);
    histogram->count++;
    histogram->sum += value;
    for (size_t i = 0; i < histogram->bound_count; i++)
        if (value <= histogram->bounds[i])
            histogram->counts[i]++;
}

/* Quotes are escaped in a label's value, and may not be in a HELP line. */
static void put_escaped(ksettle__buffer *out, const char *text, bool in_quotes)
{
    const char *const end = text + strlen(text);
    while (text < end) {
        const char *const start = text;
        while (*text >= ' ' && *text <= '~' && *text != '\\' && !(in_quotes && *text == '"'))
            text++;
        ksettle__buffer_append(out, start, (size_t)(text - start));
        if (text == end)
            return;

        size_t length = 1;
        if (*text == '\n') {
            ksettle__buffer_puts(out, "\\n");
        } else if (*text == '\\' || *text == '"') {
            ksettle__buffer_printf(out, "\\%c", *text);
        } else {
            length = KSETTLE__MAX(ksettle__text_utf8_length(text, (size_t)(end - text)), 1U);
            char character[sizeof "1234"] = "";
            memcpy(character, text, length);
            ksettle__text_make_plain(character);
            ksettle__buffer_puts(out, character);
        }
        text += length;
    }
}

/* A scrape may end in a CI job's log. The backslash that disarms a command is then escaped too. */
static void put_label_value(ksettle__buffer *out, const char *value)
{
    if (!strchr(value, '#')) {
        put_escaped(out, value, true);
        return;
    }
    ksettle__buffer disarmed = {0};
    ksettle__buffer_puts(&disarmed, value);
    out->failed |= !ksettle__escape_ci_commands(&disarmed, 0, KSETTLE__SYNTAX_TEXT);
    put_escaped(out, ksettle__buffer_text(&disarmed), true);
    ksettle__buffer_free(&disarmed);
}

/* A host's locale may have a decimal comma. */
static void put_real(ksettle__buffer *out, double value)
{
    if (isnan(value)) {
        ksettle__buffer_puts(out, "NaN");
        return;
    }
    if (isinf(value)) {
        ksettle__buffer_puts(out, value > 0 ? "+Inf" : "-Inf");
        return;
    }
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) {
        out->failed = true;
        return;
    }
    locale_t hosts = uselocale(plain);
    ksettle__buffer_printf(out, "%.15g", value);
    uselocale(hosts);
    freelocale(plain);
}

/* Writes all of a series but its value. `bound` is NULL, or that of a histogram's bucket. */
static void begin_series(ksettle__buffer *out, const char *name, const char *suffix,
                         const char *const *labels, const double *bound)
{
    ksettle__buffer_puts(out, name);
    ksettle__buffer_puts(out, suffix);
    char separator = '{';
    for (; labels && labels[0]; labels += 2) {
        ksettle__buffer_putc(out, separator);
        ksettle__buffer_puts(out, labels[0]);
        ksettle__buffer_puts(out, "=\"");
        put_label_value(out, labels[1]);
        ksettle__buffer_putc(out, '"');
        separator = ',';
    }
    if (bound) {
        ksettle__buffer_printf(out, "%cle=\"", separator);
        put_real(out, *bound);
        ksettle__buffer_putc(out, '"');
        separator = ',';
    }
    if (separator == ',')
        ksettle__buffer_putc(out, '}');
    ksettle__buffer_putc(out, ' ');
}

void ksettle__metric_put_head(ksettle__buffer *out, const ksettle__metric *metric)
{
    ksettle__buffer_printf(out, "# HELP %s ", metric->name);
    put_escaped(out, metric->help, false);
    ksettle__buffer_printf(out, "\n# TYPE %s %s\n", metric->name, metric->type);
}

void ksettle__metric_put_integer(ksettle__buffer *out, const char *name, const char *const *labels,
                                 int64_t value)
{
    begin_series(out, name, "", labels, NULL);
    ksettle__buffer_printf(out, "%" PRId64 "\n", value);
}

void ksettle__metric_put_real(ksettle__buffer *out, const char *name, const char *const *labels,
                              double value)
{
    begin_series(out, name, "", labels, NULL);
    put_real(out, value);
    ksettle__buffer_putc(out, '\n');
}

void ksettle__metric_put_histogram(ksettle__buffer *out, const char *name,
                                   const char *const *labels, const ksettle__histogram *histogram)
{
    for (size_t i = 0; i < histogram->bound_count; i++) {
        begin_series(out, name, "_bucket", labels, &histogram->bounds[i]);
        ksettle__buffer_printf(out, "%" PRIu64 "\n", histogram->counts[i]);
    }
    begin_series(out, name, "_bucket", labels, &(double){INFINITY});
    ksettle__buffer_printf(out, "%" PRIu64 "\n", histogram->count);
    begin_series(out, name, "_sum", labels, NULL);
    put_real(out, histogram->sum);
    ksettle__buffer_putc(out, '\n');
    begin_series(out, name, "_count", labels, NULL);
    ksettle__buffer_printf(out, "%" PRIu64 "\n", histogram->count);
}
