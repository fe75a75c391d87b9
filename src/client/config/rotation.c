#include "client/config/rotation.h"

#include "base/error.h"
#include "base/file.h"
#include "base/macros.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

/* The parts that rotate together. */
static const struct group {
    ksettle__part first;
    ksettle__part last;
} groups[] = {
    {KSETTLE__PART_TOKEN, KSETTLE__PART_TOKEN},
    {KSETTLE__PART_CA, KSETTLE__PART_CA},
    {KSETTLE__PART_CERTIFICATE, KSETTLE__PART_KEY},
};

bool ksettle__rotation_has_files(const ksettle__settings *settings)
{
    for (size_t part = 0; part < KSETTLE__PART_COUNT; part++)
        if (settings->sources[part].path)
            return true;
    return false;
}

void ksettle__rotation_read(const ksettle__settings *settings, ksettle__reading *reading)
{
    for (size_t part = 0; part < KSETTLE__PART_COUNT; part++)
        if (settings->sources[part].path)
            reading->failures[part] =
                ksettle__file_read(settings->sources[part].path, KSETTLE__MATERIAL_MAX_BYTES,
                                   &reading->contents[part]);
}

void ksettle__reading_free(ksettle__reading *reading)
{
    for (size_t part = 0; part < KSETTLE__PART_COUNT; part++)
        ksettle__buffer_free(&reading->contents[part]);
    *reading = (ksettle__reading){0};
}

static int apply_group(const ksettle__settings *settings, const ksettle__reading *reading,
                       const struct group *group, ksettle__material *material,
                       ksettle_error **error)
{
    ksettle__offer offers[KSETTLE__PART_COUNT] = {0};
    for (size_t part = group->first; part <= group->last; part++) {
        const ksettle__source *source = &settings->sources[part];
        const ksettle__buffer *contents = &reading->contents[part];
        const int failure = reading->failures[part];
        const char *text = source->text ? source->text : material->parts[part];
        if (failure == ENOMEM)
            return KSETTLE__NOMEM(error);
        if (failure && (material->parts[part] || !text))
            return KSETTLE__FAIL(error, KSETTLE_ECONFIG, "%s cannot be read: %s", source->origin,
                                 strerror(failure));
        if (source->path && !failure)
            offers[part] =
                (ksettle__offer){ksettle__buffer_text(contents), contents->size, source->origin};
        else if (text)
            offers[part] = (ksettle__offer){text, strlen(text), source->origin};
    }
    return ksettle__material_set(material, settings, offers, group->first, group->last, error);
}

/* A pipe, as from `<(command)`, would be empty the next time, or block for good. */
static void forget_pipes(ksettle__settings *settings)
{
    for (size_t part = 0; part < KSETTLE__PART_COUNT; part++) {
        ksettle__source *source = &settings->sources[part];
        struct stat status;
        if (source->path && stat(source->path, &status) == 0 && !S_ISREG(status.st_mode))
            source->path = source->text = NULL;
    }
}

int ksettle__rotation_start(ksettle__settings *settings, ksettle__material *material,
                            ksettle_error **error)
{
    ksettle__reading reading = {0};
    ksettle__rotation_read(settings, &reading);
    int rc = 0;
    for (size_t i = 0; !rc && i < KSETTLE__COUNT(groups); i++)
        rc = apply_group(settings, &reading, &groups[i], material, error);
    ksettle__reading_free(&reading);
    forget_pipes(settings);
    return rc;
}

int ksettle__rotation_apply(const ksettle__settings *settings, const ksettle__reading *reading,
                            ksettle__material *material, const ksettle__logger *logger)
{
    int rc = 0;
    for (size_t i = 0; rc != KSETTLE_ENOMEM && i < KSETTLE__COUNT(groups); i++) {
        if (!settings->sources[groups[i].first].path && !settings->sources[groups[i].last].path)
            continue;
        ksettle_error *error = NULL;
        rc = apply_group(settings, reading, &groups[i], material, &error);
        if (rc == KSETTLE_ECONFIG)
            ksettle__log(logger, KSETTLE_LOG_WARNING, "%s; keeping what was read before",
                         error->message);
        ksettle_error_free(error);
    }
    return rc == KSETTLE_ENOMEM ? rc : 0;
}
