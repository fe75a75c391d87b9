#include "gate/pods/image.h"

#include "base/text.h"

#include <string.h>

typedef struct span {
    const char *start; /* NULL if the part is absent */
    size_t size;
} span;

typedef struct reference {
    span repository;
    span tag;
    span digest;
} reference;

static reference split(const char *text)
{
    reference parts = {.repository = {text, strcspn(text, "@")}};
    const char *end = text + parts.repository.size;
    if (*end)
        parts.digest = (span){end + 1, strlen(end + 1)};
    /* A colon before the last slash belongs to the host's port. */
    for (const char *at = end; at > text && at[-1] != '/'; at--) {
        if (at[-1] == ':') {
            parts.tag = (span){at, (size_t)(end - at)};
            parts.repository.size = (size_t)(at - 1 - text);
            break;
        }
    }
    return parts;
}

static bool same(span a, span b)
{
    return a.start && b.start && a.size == b.size && memcmp(a.start, b.start, a.size) == 0;
}

/* Runtimes supply the default registry and its path for official images. */
static const char *without_defaults(const char *image)
{
    static const char *const defaults[] = {"docker.io/", "library/", NULL};
    for (const char *const *prefix = defaults; *prefix; prefix++)
        if (ksettle__text_starts_with(image, *prefix))
            image += strlen(*prefix);
    return image;
}

bool ksettle__image_valid(const char *wanted)
{
    const reference parts = split(wanted);
    return parts.repository.size && (!parts.tag.start || parts.tag.size) &&
           (!parts.digest.start || parts.digest.size) && !strpbrk(wanted, " \t\r\n=");
}

bool ksettle__image_same_repository(const char *wanted, const char *image)
{
    if (same(split(without_defaults(wanted)).repository, split(without_defaults(image)).repository))
        return true;
    const span tail = split(wanted).repository;
    const span whole = split(image).repository;
    if (whole.size <= tail.size)
        return false;
    const char *start = whole.start + whole.size - tail.size;
    return start[-1] == '/' && same(tail, (span){start, tail.size});
}

bool ksettle__image_matches(const char *wanted, const char *image)
{
    const reference asked = split(wanted);
    reference found = split(image);
    if (!found.tag.start && !found.digest.start)
        found.tag = (span){"latest", strlen("latest")};
    return ksettle__image_same_repository(wanted, image) &&
           (!asked.tag.start || same(asked.tag, found.tag)) &&
           (!asked.digest.start || same(asked.digest, found.digest));
}

static span last_part(span repository)
{
    const char *end = repository.start + repository.size;
    const char *start = end;
    while (start > repository.start && start[-1] != '/')
        start--;
    return (span){start, (size_t)(end - start)};
}

bool ksettle__image_is_copy(const char *wanted, const char *image)
{
    const reference asked = split(wanted);
    const reference found = split(image);
    const span latest = {"latest", strlen("latest")};
    if (!same(last_part(asked.repository), last_part(found.repository)))
        return false;
    if (asked.digest.start)
        return same(asked.digest, found.digest);
    return same(asked.tag.start ? asked.tag : latest, found.tag.start ? found.tag : latest);
}
