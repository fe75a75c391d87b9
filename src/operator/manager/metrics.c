/* The program's own metrics. */
#include "operator/manager/metrics.h"

#include "base/error.h"
#include "base/macros.h"
#include "base/options.h"
#include "base/ring.h"
#include "base/table.h"
#include "base/text.h"
#include "base/vector.h"
#include "server/prometheus.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

enum {
    MOST_LABELS = 16
};

typedef struct series {
    ksettle__ring link;
    const char **labels; /* their values, made plain */
    double value;
    ksettle__histogram histogram[]; /* one, in a histogram's series */
} series;

struct ksettle_metric {
    ksettle_metrics *owner;
    ksettle_metric_type type;
    char *name;
    char *help;
    const char **labels;
    double bounds[KSETTLE__MOST_BUCKETS];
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
    series *made = calloc(1, sizeof *made + (histogram ? sizeof *made->histogram : 0));
    if (!made || !ksettle__table_add(&metric->by_labels, hash, made)) {
        free(labels);
        free(made);
        return NULL;
    }
    made->labels = labels;
    if (histogram) {
        made->histogram->bounds = metric->bounds;
        made->histogram->bound_count = metric->bound_count;
    }
    ksettle__ring_append(&metric->in_order, &made->link);
    return made;
}

static bool is_identifier(const char *name)
{
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    return *name && !(*name >= '0' && *name <= '9') && name[strspn(name, allowed)] == '\0' &&
           !ksettle__text_starts_with(name, "__");
}

/* These three give what is wrong, or NULL. */
static const char *check_name(const ksettle_metric_opts *opts)
{
    if (!opts->name || !is_identifier(opts->name))
        return "a name has letters, digits and underscores, and starts with a letter";
    if (ksettle__text_starts_with(opts->name, "ksettle_") ||
        ksettle__text_starts_with(opts->name, "process_"))
        return "names that start with ksettle_ or process_ are the library's";
    const char *end = strrchr(opts->name, '_');
    if (ksettle__text_equal(end, "_total") != (opts->type == KSETTLE_METRIC_COUNTER))
        return "the name of a counter, and of no other type, ends in _total";
    if (ksettle__text_equal(end, "_sum") || ksettle__text_equal(end, "_count") ||
        ksettle__text_equal(end, "_bucket"))
        return "a name cannot end in _sum, _count or _bucket, as a histogram's series do";
    return NULL;
}

static const char *check_labels(const char *const *labels)
{
    const size_t count = ksettle__list_count(labels);
    if (count > MOST_LABELS)
        return "it has more than 16 labels";
    for (size_t i = 0; i < count; i++) {
        if (!is_identifier(labels[i]))
            return "a label's name has letters, digits and underscores, and starts with a letter";
        if (strcmp(labels[i], "le") == 0 || strcmp(labels[i], "quantile") == 0)
            return "the labels le and quantile are Prometheus's own";
        for (size_t j = 0; j < i; j++)
            if (strcmp(labels[i], labels[j]) == 0)
                return "it has a label twice";
    }
    return NULL;
}

static const char *check_the_rest(const ksettle_metric_opts *opts)
{
    if (opts->type > KSETTLE_METRIC_HISTOGRAM)
        return "its type is not known";
    if (ksettle__text_empty(opts->help))
        return "it needs a help text";
    if (!opts->bounds != !opts->bound_count)
        return "give both bounds and bound_count, or neither";
    if (opts->bounds && opts->type != KSETTLE_METRIC_HISTOGRAM)
        return "only a histogram has bounds";
    if (opts->bound_count > KSETTLE__MOST_BUCKETS)
        return "it has more than 16 bounds";
    for (size_t i = 0; i < opts->bound_count; i++)
        if (!isfinite(opts->bounds[i]) || (i > 0 && opts->bounds[i] <= opts->bounds[i - 1]))
            return "its bounds must be finite and rising";
    return NULL;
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
    /* With no labels, the one series is there from the start, so that rate() sees its first rise.
     */
    if (ksettle__text_copy(&made->name, opts->name) &&
        ksettle__text_copy(&made->help, opts->help) &&
        (made->labels = ksettle__list_copy(opts->labels)) &&
        (made->labels[0] || find_or_add(made, NULL)))
        return made;
    free_metric(made);
    return NULL;
}

/* With the mutex held. */
static int add_metric(ksettle_metrics *metrics, ksettle_metric *metric, ksettle_error **error)
{
    for (size_t i = 0; i < metrics->list.count; i++) {
        const ksettle_metric *other = metrics->list.items[i];
        if (strcmp(other->name, metric->name) == 0)
            return KSETTLE__FAIL(error, KSETTLE_EINVAL, "metric \"%s\": it is defined already",
                                 metric->name);
    }
    if (!ksettle__vector_push(&metrics->list, metric))
        return KSETTLE__NOMEM(error);
    return 0;
}

int ksettle_metrics_define(ksettle_metrics *metrics, const ksettle_metric_opts *given,
                           ksettle_metric **metric, ksettle_error **error)
{
    *metric = NULL;
    ksettle_metric_opts opts;
    int rc = ksettle__options_read(&opts, sizeof opts, given, error);
    if (rc != 0)
        return rc;
    const char *fault = "there is no ksettle_metrics to define it in";
    if (!metrics || (fault = check_name(&opts)) || (fault = check_labels(opts.labels)) ||
        (fault = check_the_rest(&opts)))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "metric \"%s\": %s", opts.name ? opts.name : "",
                             fault);
    ksettle_metric *made = new_metric(metrics, &opts);
    if (!made)
        return KSETTLE__NOMEM(error);
    uv_mutex_lock(&metrics->mutex);
    rc = add_metric(metrics, made, error);
    uv_mutex_unlock(&metrics->mutex);
    if (rc != 0)
        free_metric(made);
    else
        *metric = made;
    return rc;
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
    const char **labels = metric ? plain_labels(metric, given) : NULL;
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

static void put_metric(ksettle__buffer *out, ksettle_metric *metric)
{
    static const char *const types[] = {"counter", "gauge", "histogram"};
    ksettle__metric_put_head(out,
                             &(ksettle__metric){metric->name, types[metric->type], metric->help});
    KSETTLE__RING_EACH (link, &metric->in_order) {
        const series *one = KSETTLE__CONTAINER(link, series, link);
        const char *labels[2 * MOST_LABELS + 1] = {NULL};
        for (size_t i = 0; metric->labels[i]; i++) {
            labels[2 * i] = metric->labels[i];
            labels[2 * i + 1] = one->labels[i];
        }
        if (metric->type == KSETTLE_METRIC_HISTOGRAM)
            ksettle__metric_put_histogram(out, metric->name, labels, one->histogram);
        else
            ksettle__metric_put_real(out, metric->name, labels, one->value);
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
