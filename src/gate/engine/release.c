#include "gate/engine/release.h"

#include "base/error.h"
#include "base/text.h"
#include "gate/engine/template.h"
#include "gate/pods/image.h"
#include "gate/sources/parent.h"

#include <stdlib.h>
#include <string.h>

enum {
    KEY_SIZE = 320 /* a prefix of 253 bytes, a slash and a name of 63 */
};

static int add_mark(ksettle__release *release, ksettle__mark mark, const char *text,
                    ksettle_error **error)
{
    if (release->count == KSETTLE__MAX_MARKS)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "a release can be named by at most %d images and annotations",
                             KSETTLE__MAX_MARKS);
    if (!*text)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "the %s to wait for is empty",
                             ksettle__mark_noun(&mark));
    const size_t key_size = strcspn(text, "=");
    if (mark.type == KSETTLE__MARK_ANNOTATION &&
        (!key_size || !text[key_size] || key_size >= KEY_SIZE))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "the annotation \"%s\" is not KEY=VALUE", text);
    if (mark.type == KSETTLE__MARK_IMAGE && !ksettle__image_valid(text))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "the image \"%s\" is not NAME, NAME:TAG or NAME@DIGEST", text);
    if (mark.type == KSETTLE__MARK_COMMIT && !ksettle__is_commit(text))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "the commit \"%s\" is not 7 to 64 hexadecimal digits", text);
    if (!ksettle__text_copy(&mark.text, text))
        return KSETTLE__NOMEM(error);
    release->marks[release->count++] = mark;
    return 0;
}

int ksettle__release_read(ksettle__release *release, const ksettle_gate_opts *opts,
                          ksettle_error **error)
{
    int rc = 0;
    for (size_t i = 0; !rc && opts->images && opts->images[i]; i++)
        rc = add_mark(release, (ksettle__mark){KSETTLE__MARK_IMAGE, NULL}, opts->images[i], error);
    for (size_t i = 0; !rc && opts->annotations && opts->annotations[i]; i++)
        rc = add_mark(release, (ksettle__mark){KSETTLE__MARK_ANNOTATION, NULL},
                      opts->annotations[i], error);
    if (!rc && opts->commit)
        rc = add_mark(release, (ksettle__mark){KSETTLE__MARK_COMMIT, NULL}, opts->commit, error);
    /* To kubectl, revision 0 is the latest. */
    if (!rc && opts->revision && strcmp(opts->revision, "0") != 0)
        rc =
            add_mark(release, (ksettle__mark){KSETTLE__MARK_REVISION, NULL}, opts->revision, error);
    return rc;
}

void ksettle__release_free(ksettle__release *release)
{
    for (unsigned i = 0; i < release->count; i++)
        free(release->marks[i].text);
}

const char *ksettle__mark_noun(const ksettle__mark *mark)
{
    static const char *const nouns[] = {"image", "revision", "annotation", "commit"};
    return nouns[mark->type];
}

static void await(ksettle__release_match *match, const ksettle__mark *mark, const char *found)
{
    if (match->awaited)
        return;
    match->awaited = mark;
    ksettle__text_format(match->found, sizeof match->found, "%s", found ? found : "");
}

/* The first of the template's images for which `test` holds, or NULL. */
static const char *find_image(const json_t *template, const char *wanted,
                              bool (*test)(const char *wanted, const char *image))
{
    const char *image;
    for (size_t i = 0; (image = ksettle__template_image(template, i)); i++)
        if (test(wanted, image))
            return image;
    return NULL;
}

/* A release may hold two tags of one repository, each for workloads of its own. */
static bool carries_sibling(const ksettle__release *release, const ksettle__release_match *match,
                            const char *image)
{
    for (unsigned i = 0; i < release->count; i++)
        if (release->marks[i].type == KSETTLE__MARK_IMAGE && (match->carried >> i & 1) &&
            ksettle__image_same_repository(release->marks[i].text, image))
            return true;
    return false;
}

static void compare_images(const ksettle__release *release, const json_t *template,
                           ksettle__release_match *match)
{
    for (unsigned i = 0; i < release->count; i++)
        if (release->marks[i].type == KSETTLE__MARK_IMAGE &&
            find_image(template, release->marks[i].text, ksettle__image_matches))
            match->carried |= UINT32_C(1) << i;
    for (unsigned i = 0; i < release->count; i++) {
        const ksettle__mark *mark = &release->marks[i];
        if (mark->type != KSETTLE__MARK_IMAGE || (match->carried >> i & 1))
            continue;
        const char *found = find_image(template, mark->text, ksettle__image_same_repository);
        if (found && !carries_sibling(release, match, found))
            await(match, mark, found);
    }
}

static bool compare_annotation(const ksettle__mark *mark, const ksettle_object *object,
                               const json_t *template, ksettle__release_match *match)
{
    const size_t key_size = strcspn(mark->text, "=");
    const char *wanted = mark->text + key_size + 1;
    char key[KEY_SIZE] = "";
    memcpy(key, mark->text, key_size);
    const char *own = ksettle_object_annotation(object, key);
    const char *inner =
        json_string_value(json_object_get(ksettle__json_at(template, "metadata.annotations"), key));
    if ((own && strcmp(own, wanted) == 0) || (inner && strcmp(inner, wanted) == 0))
        return true;
    if (own || template)
        await(match, mark, own ? own : inner);
    return false;
}

static bool is_number(const char *text)
{
    return !text[strspn(text, "0123456789")];
}

bool ksettle__revision_concerns(const char *revision, ksettle__workload workload)
{
    return is_number(revision) ? workload == KSETTLE__DEPLOYMENT || workload == KSETTLE__DAEMON_SET
                               : workload == KSETTLE__STATEFUL_SET;
}

static bool compare_revision(const ksettle__mark *mark, bool follows, ksettle__workload workload,
                             const ksettle_object *object, ksettle__release_match *match)
{
    const bool numbered = is_number(mark->text);
    const ksettle_stateful_set_status *set = ksettle_object_stateful_set_status(object);
    if (!ksettle__revision_concerns(mark->text, workload) || (!numbered && !set))
        return false;
    const char *found =
        numbered ? ksettle__revision_number(workload, object) : set->update_revision;
    if (!found || !ksettle__generation_observed(object)) {
        match->undecided = !match->awaited;
        await(match, mark, NULL);
        return false;
    }
    const bool later = numbered && strtoull(found, NULL, 10) > strtoull(mark->text, NULL, 10);
    if (strcmp(found, mark->text) == 0 || (later && follows))
        return true;
    match->overtaken = later;
    await(match, mark, found);
    return false;
}

static bool compare_commit(const ksettle__mark *mark, const json_t *parent,
                           ksettle__release_match *match)
{
    char applied[sizeof match->found];
    const ksettle__commit_state state =
        ksettle__parent_commit(parent, mark->text, applied, sizeof applied);
    match->unapplied = state == KSETTLE__COMMIT_TRIED;
    if (state == KSETTLE__COMMIT_AWAITED)
        await(match, mark, applied);
    return state != KSETTLE__COMMIT_AWAITED;
}

void ksettle__release_compare(const ksettle__release *release,
                              const ksettle__release_subject *subject,
                              ksettle__release_match *match)
{
    const json_t *template = ksettle__pod_template(subject->json);
    const bool has_commits = subject->takes_commit && subject->kind->is_parent && subject->json &&
                             ksettle__parent_has_commits(subject->json);
    *match = (ksettle__release_match){0};
    compare_images(release, template, match);
    for (unsigned i = 0; i < release->count; i++) {
        const ksettle__mark *mark = &release->marks[i];
        bool carried = false;
        if (mark->type == KSETTLE__MARK_ANNOTATION)
            carried = compare_annotation(mark, subject->object, template, match);
        else if (mark->type == KSETTLE__MARK_REVISION)
            carried = compare_revision(mark, subject->follows, subject->kind->workload,
                                       subject->object, match);
        else if (mark->type == KSETTLE__MARK_COMMIT && has_commits)
            carried = compare_commit(mark, subject->json, match);
        match->carried |= (uint32_t)carried << i;
    }
}

const char *ksettle__lacked_image(const char *const *wanted, const json_t *object,
                                  const char **found)
{
    const json_t *template = ksettle__pod_template(object);
    for (size_t i = 0; wanted[i]; i++) {
        if (find_image(template, wanted[i], ksettle__image_matches))
            continue;
        if (!(*found = find_image(template, wanted[i], ksettle__image_same_repository)))
            *found = ksettle__template_image(template, i);
        return wanted[i];
    }
    return NULL;
}
