#include "base/text.h"
#include "object/kinds/conditions.h"

#include <string.h>

typedef struct crd {
    ksettle__body body;
    ksettle_crd_status status;
} crd;

#define AT(member) offsetof(crd, member)

static const ksettle__field name_fields[] = {
    KSETTLE__FIELD("plural", 1, TEXT, AT(status.plural), .keeps_zero = true),
    KSETTLE__FIELD("singular", 2, TEXT, AT(status.singular)),
    KSETTLE__FIELD("shortNames", 3, TEXTS, AT(status.short_names)),
    KSETTLE__FIELD("kind", 4, TEXT, AT(status.kind), .keeps_zero = true),
    KSETTLE__FIELD("listKind", 5, TEXT, AT(status.list_kind)),
    KSETTLE__FIELD("categories", 6, TEXTS, AT(status.categories)),
    {0},
};

static const ksettle__field status_fields[] = {
    KSETTLE__CONDITIONS(1, ksettle__usual_condition),
    KSETTLE__MESSAGE("acceptedNames", 2, name_fields),
    KSETTLE__FIELD("storedVersions", 3, TEXTS, AT(status.stored_versions)),
    {0},
};

static void finish(ksettle__draft *draft, ksettle__arena *arena)
{
    (void)arena;
    crd *definition = (void *)draft;
    definition->status.present =
        draft->present % KSETTLE__PRESENCE_BIT(sizeof(crd)) / KSETTLE__PRESENCE_BIT(AT(status));
}

static void add_warning(ksettle_verdict *verdict, const char *separator, const char *text)
{
    const size_t used = strlen(verdict->warning);
    char joined[sizeof verdict->warning];
    ksettle__text_format(joined, sizeof joined, "%s%s%s", verdict->warning, used ? separator : "",
                         text);
    memcpy(verdict->warning, joined, sizeof joined);
}

/* The server always lists the storage version, so any second entry is an older one. */
static void warn(const ksettle_object *object, ksettle_verdict *verdict)
{
    const char *const *versions = ksettle_object_crd_status(object)->stored_versions;
    if (ksettle__condition_with(object, "NonStructuralSchema", "True"))
        add_warning(verdict, "; ", "the schema is not structural");
    if (ksettle__list_count(versions) < 2)
        return;
    add_warning(verdict, "; ", "objects may need migrating, as storedVersions lists");
    for (size_t i = 0; versions[i]; i++)
        add_warning(verdict, i ? ", " : " ", versions[i]);
}

static void judge(const ksettle_object *object, ksettle_verdict *verdict)
{
    const ksettle_condition *conflict = ksettle__condition_with(object, "NamesAccepted", "False");
    warn(object, verdict);
    if (conflict)
        ksettle__verdict_cite(verdict, KSETTLE_STATE_FAILED, "NameConflict", conflict);
    else if (ksettle__condition_with(object, "Established", "True"))
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "Established", "established");
    else
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "NotEstablished",
                            "not established yet");
}

const ksettle__kind ksettle__crd = {
    .status = status_fields,
    .kept_size = sizeof(crd),
    .texts = {AT(status.plural), AT(status.singular), AT(status.kind), AT(status.list_kind)},
    .text_lists = {AT(status.short_names), AT(status.categories), AT(status.stored_versions)},
    .finish = finish,
    .judge = judge,
};

const ksettle_crd_status *ksettle_object_crd_status(const ksettle_object *object)
{
    const crd *definition = ksettle__object_body(object, &ksettle__crd);
    return definition ? &definition->status : NULL;
}
