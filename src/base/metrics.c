#include "base/metrics.h"

#include "base/ci_commands.h"
#include "base/error.h"
#include "base/macros.h"
#include "base/ring.h"
#include "base/table.h"
#include "base/text.h"
#include "base/vector.h"

#include <assert.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

typedef struct series {
    ksettle__ring link;
    const char **labels; /* their values, made plain */
    double value;
    ksettle_histogram histogram[]; /* one, in a histogram's series */
} series;

struct ksettle_metric {
    ksettle_metrics *owner;
    ksettle_metric_type type;
    char *name;
    char *help;
    const char **labels;
    double bounds[KSETTLE_HISTOGRAM_BUCKETS];
    size_t bound_count;
    ksettle__table by_labels;
    ksettle__ring in_order; /* of first use */
};

struct ksettle_metrics {
    uv_mutex_t mutex; /* guards the list, and every series */
    ksettle__vector list;
};

int ksettle_metrics_new(ksettle_metrics **metrics, ksettle_error **error)
{
    *metrics = NULL;
    ksettle_metrics *made = calloc(1, sizeof *made);
    if (!made || uv_mutex_init(&made->mutex) != 0) {
        free(made);
        return KSETTLE__NOMEM(error);
    }
    *metrics = made;
    return 0;
}

static void free_series(series *one)
{
    free(one->labels);
    free(one);
}

static void free_metric(ksettle_metric *metric)
{
    size_t cursor = 0;
    for (const ksettle__slot *slot; (slot = ksettle__table_next(&metric->by_labels, &cursor));)
        free_series(slot->item);
    ksettle__table_free(&metric->by_labels);
    free(metric->name);
    free(metric->help);
    free(metric->labels);
    free(metric);
}

void ksettle_metrics_free(ksettle_metrics *metrics)
{
    if (!metrics)
        return;
    for (size_t i = 0; i < metrics->list.count; i++)
        free_metric(metrics->list.items[i]);
    ksettle__vector_free(&metrics->list);
    uv_mutex_destroy(&metrics->mutex);
    free(metrics);
}

static uint32_t hash_of(const char *const *labels)
{
    uint32_t hash = 0;
    for (; *labels; labels++)
        hash = ksettle__hash_text(*labels, hash);
    return hash;
}

static bool has_labels(const void *item, const void *wanted)
{
    const char *const *own = ((const series *)item)->labels;
    for (const char *const *label = wanted; *label; label++, own++)
        if (strcmp(*own, *label) != 0)
            return false;
    return true;
}

/*
 * The values as they are exported, for free(). Two that differ only in control characters must be
 * one series, as Prometheus refuses a scrape that has a series twice.
 */
static const char **plain_labels(const ksettle_metric *metric, const char *const *labels)
{
    if (ksettle__list_count(labels) != ksettle__list_count(metric->labels))
        return NULL;
    const char **copy = ksettle__list_copy(labels);
    for (size_t i = 0; copy && copy[i]; i++)
        ksettle__text_make_plain(ksettle__table_item(copy[i]));
    return copy;
}

/* With the mutex held. NULL for the wrong number of labels, or without memory. */
static series *find_or_add(ksettle_metric *metric, const char *const *given)
{
    const char **labels = plain_labels(metric, given);
    if (!labels)
        return NULL;
    const uint32_t hash = hash_of(labels);
    const ksettle__slot *slot = ksettle__table_find(&metric->by_labels, hash, has_labels, labels);
    if (slot) {
        free(labels);
        return slot->item;
    }
    const bool histogram = metric->type == KSETTLE_METRIC_HISTOGRAM;
    series *made = calloc(1, sizeof *made + histogram * sizeof *made->histogram);
    if (!made || !ksettle__table_add(&metric->by_labels, hash, made)) {
        free(labels);
        free(made);
        return NULL;
    }
    made->labels = labels;
    if (histogram)
        made->histogram[0] =
            (ksettle_histogram){.bounds = metric->bounds, .bound_count = metric->bound_count};
    ksettle__ring_append(&metric->in_order, &made->link);
    return made;
}

static ksettle_metric *new_metric(ksettle_metrics *owner, const ksettle_metric_opts *opts)
{
    static const double usual[] = {0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10};
    ksettle_metric *made = calloc(1, sizeof *made);
    if (!made)
        return NULL;
    made->owner = owner;
    made->type = opts->type;
    const double *bounds = opts->bounds;
    made->bound_count = opts->bound_count;
    if (!bounds) {
        bounds = usual;
        made->bound_count = KSETTLE__COUNT(usual);
    }
    memcpy(made->bounds, bounds, made->bound_count * sizeof *bounds);
    ksettle__ring_init(&made->in_order);
    /* Without labels, the one series starts at 0, so that rate() sees its first rise. */
    if (ksettle__text_copy(&made->name, opts->name) &&
        ksettle__text_copy(&made->help, opts->help) &&
        (made->labels = ksettle__list_copy(opts->labels)) &&
        (made->labels[0] || find_or_add(made, NULL)))
        return made;
    free_metric(made);
    return NULL;
}

int ksettle__metrics_add(ksettle_metrics *metrics, const ksettle_metric_opts *opts,
                         ksettle_metric **metric, ksettle_error **error)
{
    assert(opts->bound_count <= KSETTLE_HISTOGRAM_BUCKETS &&
           ksettle__list_count(opts->labels) <= KSETTLE__MAX_METRIC_LABELS);
    ksettle_metric *made = new_metric(metrics, opts);
    if (!made)
        return KSETTLE__NOMEM(error);
    int rc = 0;
    uv_mutex_lock(&metrics->mutex);
    for (size_t i = 0; rc == 0 && i < metrics->list.count; i++) {
        const ksettle_metric *other = metrics->list.items[i];
        if (strcmp(other->name, made->name) == 0)
            rc = KSETTLE__FAIL(error, KSETTLE_EINVAL, "metric \"%s\": it is defined already",
                               made->name);
    }
    if (rc == 0 && !ksettle__vector_push(&metrics->list, made))
        rc = KSETTLE__NOMEM(error);
    uv_mutex_unlock(&metrics->mutex);
    if (rc != 0)
        free_metric(made);
    else
        *metric = made;
    return rc;
}

bool ksettle__metric_touch(ksettle_metric *metric, const char *const *labels)
{
    uv_mutex_lock(&metric->owner->mutex);
    const bool exists = find_or_add(metric, labels);
    uv_mutex_unlock(&metric->owner->mutex);
    return exists;
}

void ksettle__histogram_observe(ksettle_histogram *histogram, double value)
{
    assert(histogram->bound_count <= KSETTLE_HISTOGRAM_BUCKETS);
    histogram->count++;
    histogram->sum += value;
    for (size_t i = 0; i < histogram->bound_count; i++)
        if (value <= histogram->bounds[i])
            histogram->buckets[i]++;
}

static bool update(ksettle_metric *metric, const char *const *labels, double value, bool replace)
{
    uv_mutex_lock(&metric->owner->mutex);
    series *one = find_or_add(metric, labels);
    if (one && metric->type == KSETTLE_METRIC_HISTOGRAM)
        ksettle__histogram_observe(one->histogram, value);
    else if (one && replace)
        one->value = value;
    else if (one)
        one->value += value;
    uv_mutex_unlock(&metric->owner->mutex);
    return one != NULL;
}

bool ksettle_metric_add(ksettle_metric *metric, const char *const *labels, double amount)
{
    if (!metric || metric->type == KSETTLE_METRIC_HISTOGRAM)
        return false;
    if (metric->type == KSETTLE_METRIC_COUNTER && (amount < 0 || !isfinite(amount)))
        return false;
    return update(metric, labels, amount, false);
}

bool ksettle_metric_set(ksettle_metric *metric, const char *const *labels, double value)
{
    return metric && metric->type == KSETTLE_METRIC_GAUGE && update(metric, labels, value, true);
}

bool ksettle_metric_observe(ksettle_metric *metric, const char *const *labels, double value)
{
    return metric && metric->type == KSETTLE_METRIC_HISTOGRAM && !isnan(value) &&
           update(metric, labels, value, false);
}

bool ksettle_metric_remove(ksettle_metric *metric, const char *const *given)
{
    if (!metric)
        return false;
    const char **labels = plain_labels(metric, given);
    if (!labels)
        return false;
    uv_mutex_lock(&metric->owner->mutex);
    ksettle__slot *slot =
        ksettle__table_find(&metric->by_labels, hash_of(labels), has_labels, labels);
    if (slot) {
        series *one = slot->item;
        ksettle__table_remove(&metric->by_labels, slot);
        ksettle__ring_remove(&one->link);
        free_series(one);
    }
    uv_mutex_unlock(&metric->owner->mutex);
    free(labels);
    return slot != NULL;
}

/* Quotes are escaped in a label's value, and may not be in a HELP line. */
static void put_escaped(ksettle__buffer *out, const char *text, bool in_quotes)
{
    while (*text) {
        const size_t length = strcspn(text, in_quotes ? "\n\\\"" : "\n\\");
        const size_t start = out->size;
        if (!ksettle__buffer_append(out, text, length))
            return;
        ksettle__text_make_plain(out->data + start);
        out->size = start + strlen(out->data + start);
        text += length;
        if (*text)
            ksettle__buffer_printf(out, "\\%c", *text == '\n' ? 'n' : *text);
        text += *text != '\0';
    }
}

/* A scrape has tens of thousands of labels, and nearly all of them can be copied in one step. */
static void put_label(ksettle__buffer *out, char separator, const char *name, const char *value)
{
    if (!ksettle__buffer_reserve(out, strlen(name) + strlen(value) + sizeof ",=\"\""))
        return;
    char *end = out->data + out->size;
    *end++ = separator;
    end = stpcpy(stpcpy(end, name), "=\"");
    out->size = (size_t)(end - out->data);
    const char *rest = value;
    while (*rest > '#' && *rest <= '~' && *rest != '\\')
        *end++ = *rest++;
    if (!*rest) {
        out->size = (size_t)(stpcpy(end, "\"") - out->data);
        return;
    }
    /* It may end in a CI job's log. The backslash that disarms a command is then escaped too. */
    ksettle__buffer disarmed = {0};
    ksettle__buffer_puts(&disarmed, value);
    if (strchr(value, '#'))
        ksettle__escape_ci_commands(&disarmed, 0, KSETTLE__SYNTAX_TEXT);
    put_escaped(out, ksettle__buffer_text(&disarmed), true);
    ksettle__buffer_putc(out, '"');
    out->failed |= disarmed.failed;
    ksettle__buffer_free(&disarmed);
}

/* As "%g" would write a thousandth of it, but printf() takes longer than the rest of a line. */
static void put_thousandths(ksettle__buffer *out, uint64_t number)
{
    char text[sizeof "18446744073709551.615"];
    char *const end = text + sizeof text;
    char *at = end;
    for (int place = -3; place <= 0 || number > 0; place++, number /= 10) {
        if (place == 0 && at < end)
            *--at = '.';
        if (place >= 0 || at < end || number % 10 > 0)
            *--at = (char)('0' + number % 10);
    }
    ksettle__buffer_append(out, at, (size_t)(end - at));
}

static void put_real(ksettle__buffer *out, double value)
{
    if (!isfinite(value)) {
        if (isnan(value))
            ksettle__buffer_puts(out, "NaN");
        else
            ksettle__buffer_puts(out, value > 0 ? "+Inf" : "-Inf");
        return;
    }
    const uint64_t thousandths = value >= 0 && value < 1e12 ? (uint64_t)(value * 1000 + 0.5) : 0;
    if ((double)thousandths / 1000 == value) {
        put_thousandths(out, thousandths);
        return;
    }
    /* The host's locale may have a decimal comma. */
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

/* `bound` is NULL, or that of a histogram's bucket. */
static void put_series(ksettle__buffer *out, const char *name, const char *suffix,
                       const char *const *labels, const double *bound, double value)
{
    ksettle__buffer_puts(out, name);
    ksettle__buffer_puts(out, suffix);
    char separator = '{';
    for (; labels && labels[0]; labels += 2) {
        put_label(out, separator, labels[0], labels[1]);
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
    put_real(out, value);
    ksettle__buffer_putc(out, '\n');
}

void ksettle__metric_put_head(ksettle__buffer *out, const ksettle__metric_family *family)
{
    static const char *const types[] = {"counter", "gauge", "histogram"};
    ksettle__buffer_printf(out, "# HELP %s ", family->name);
    put_escaped(out, family->help, false);
    ksettle__buffer_printf(out, "\n# TYPE %s %s\n", family->name, types[family->type]);
}

void ksettle__metric_put(ksettle__buffer *out, const char *name, const char *const *labels,
                         double value)
{
    put_series(out, name, "", labels, NULL, value);
}

void ksettle__metric_put_histogram(ksettle__buffer *out, const char *name,
                                   const char *const *labels, const ksettle_histogram *histogram)
{
    for (size_t i = 0; i < histogram->bound_count; i++)
        put_series(out, name, "_bucket", labels, &histogram->bounds[i],
                   (double)histogram->buckets[i]);
    put_series(out, name, "_bucket", labels, &(double){INFINITY}, (double)histogram->count);
    put_series(out, name, "_sum", labels, NULL, histogram->sum);
    put_series(out, name, "_count", labels, NULL, (double)histogram->count);
}

void ksettle__metric_put_single(ksettle__buffer *out, const char *name, ksettle_metric_type type,
                                const char *help, double value)
{
    ksettle__metric_put_head(out, &(ksettle__metric_family){name, type, help});
    ksettle__metric_put(out, name, NULL, value);
}

void ksettle__metric_put_build(ksettle__buffer *out)
{
    static const ksettle__metric_family build = {"ksettle_build_info", KSETTLE_METRIC_GAUGE,
                                                 "The version of ksettle."};
    ksettle__metric_put_head(out, &build);
    ksettle__metric_put(out, build.name, KSETTLE_LIST("version", KSETTLE_VERSION), 1);
}

static void put_metric(ksettle__buffer *out, ksettle_metric *metric)
{
    ksettle__metric_put_head(out,
                             &(ksettle__metric_family){metric->name, metric->type, metric->help});
    KSETTLE__RING_EACH (link, &metric->in_order) {
        const series *one = KSETTLE__CONTAINER(link, series, link);
        const char *labels[2 * KSETTLE__MAX_METRIC_LABELS + 1] = {NULL};
        for (size_t i = 0; metric->labels[i]; i++) {
            labels[2 * i] = metric->labels[i];
            labels[2 * i + 1] = one->labels[i];
        }
        if (metric->type == KSETTLE_METRIC_HISTOGRAM)
            ksettle__metric_put_histogram(out, metric->name, labels, one->histogram);
        else
            ksettle__metric_put(out, metric->name, labels, one->value);
    }
}

void ksettle__metrics_put(ksettle__buffer *out, ksettle_metrics *metrics)
{
    uv_mutex_lock(&metrics->mutex);
    for (size_t i = 0; i < metrics->list.count; i++)
        put_metric(out, metrics->list.items[i]);
    uv_mutex_unlock(&metrics->mutex);
}

char *ksettle_metrics_text(ksettle_metrics *metrics)
{
    ksettle__buffer out = {0};
    ksettle__metrics_put(&out, metrics);
    return ksettle__buffer_take(&out);
}
