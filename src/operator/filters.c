#include "base/text.h"

#include <ksettle/controller.h>
#include <ksettle/object.h>

static bool always_passes(const ksettle_object *before, const ksettle_object *after)
{
    return !before || !after || ksettle_object_problem(before) || ksettle_object_problem(after) ||
           ksettle_object_deletion_time(before) != ksettle_object_deletion_time(after);
}

bool ksettle_filter_generation(const ksettle_object *before, const ksettle_object *after, void *arg)
{
    (void)arg;
    return always_passes(before, after) || ksettle_object_generation(after) == 0 ||
           ksettle_object_generation(before) != ksettle_object_generation(after);
}

bool ksettle_filter_labels(const ksettle_object *before, const ksettle_object *after, void *arg)
{
    (void)arg;
    if (always_passes(before, after))
        return true;
    for (size_t i = 0;; i++) {
        const char *key = ksettle_object_label_at(before, i);
        if (!ksettle__text_equal(key, ksettle_object_label_at(after, i)))
            return true;
        if (!key)
            return false;
        if (!ksettle__text_equal(ksettle_object_label(before, key),
                                 ksettle_object_label(after, key)))
            return true;
    }
}

static bool counts_meet(const ksettle_object *object)
{
    const ksettle_counts *counts = ksettle_object_counts(object);
    return counts->desired == counts->current;
}

bool ksettle_filter_counts(const ksettle_object *before, const ksettle_object *after, void *arg)
{
    (void)arg;
    return always_passes(before, after) || counts_meet(before) != counts_meet(after);
}
