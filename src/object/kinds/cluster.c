/* The kinds that describe the cluster itself, and what it grants. */
#include "base/macros.h"
#include "base/text.h"
#include "object/kinds/conditions.h"

#include <assert.h>
#include <string.h>

/* Node. */

static const ksettle__field node_spec[] = {
    KSETTLE__FIELD("unschedulable", 4, BOOL, KSETTLE__DRAFT(paused)),
    {0},
};

static const ksettle__field node_status[] = {
    KSETTLE__CONDITIONS(4, ksettle__node_condition),
    {0},
};

/* A node that is starting says False. One that has stopped reporting is given Unknown. */
static void judge_node(const ksettle_object *object, ksettle_verdict *verdict)
{
    const ksettle_condition *ready = ksettle_object_condition(object, "Ready");
    if (ksettle__object_paused(object))
        ksettle__verdict_warn(verdict, "; ", "the node is cordoned");
    if (!ready)
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "NotReady",
                            "the node has not reported yet");
    else if (strcmp(ready->status, "True") == 0)
        ksettle__verdict_cite(verdict, KSETTLE_STATE_READY, "Ready", ready);
    else if (strcmp(ready->status, "Unknown") == 0)
        ksettle__verdict_cite(verdict, KSETTLE_STATE_DEGRADED, "Unreachable", ready);
    else
        ksettle__verdict_cite(verdict, KSETTLE_STATE_PROGRESSING, "NotReady", ready);
}

const ksettle__kind ksettle__node = {.spec = node_spec, .status = node_status, .judge = judge_node};

/* Kinds that their conditions alone decide. */

/* For a kind, the first that is True counts. While none is, the last that it has is cited. */
static const struct {
    const char *kind;
    const char *type;
    ksettle_state state;
    const char *reason;
} deciding[] = {
    {"ComponentStatus", "Healthy", KSETTLE_STATE_READY, "Ready"},
    {"CompositePodGroup", "DisruptionTarget", KSETTLE_STATE_DEGRADED, "Disrupted"},
    {"CompositePodGroup", "CompositePodGroupInitiallyScheduled", KSETTLE_STATE_READY, "Scheduled"},
    {"Eviction", "Failed", KSETTLE_STATE_FAILED, "EvictionFailed"},
    {"Eviction", "TargetEvicted", KSETTLE_STATE_READY, "Evicted"},
    {"EvictionRequest", "Failed", KSETTLE_STATE_FAILED, "EvictionFailed"},
    {"EvictionRequest", "TargetEvicted", KSETTLE_STATE_READY, "Evicted"},
    {"PodGroup", "DisruptionTarget", KSETTLE_STATE_DEGRADED, "Disrupted"},
    {"PodGroup", "PodGroupScheduled", KSETTLE_STATE_READY, "Scheduled"}, /* in 1.36 */
    {"PodGroup", "PodGroupInitiallyScheduled", KSETTLE_STATE_READY, "Scheduled"},
    {"ResourcePoolStatusRequest", "Failed", KSETTLE_STATE_FAILED, "RequestFailed"},
    {"ResourcePoolStatusRequest", "Complete", KSETTLE_STATE_READY, "Complete"},
    {"StorageVersion", "AllEncodingVersionsEqual", KSETTLE_STATE_READY, "Ready"},
    {"StorageVersionMigration", "Failed", KSETTLE_STATE_FAILED, "MigrationFailed"},
    {"StorageVersionMigration", "Succeeded", KSETTLE_STATE_READY, "Succeeded"},
};

static void judge_by_conditions(const ksettle_object *object, ksettle_verdict *verdict)
{
    const ksettle_condition *unmet = NULL;
    const char *awaited = NULL;
    for (size_t i = 0; i < KSETTLE__COUNT(deciding); i++) {
        if (strcmp(deciding[i].kind, ksettle_object_kind(object)) != 0)
            continue;
        awaited = deciding[i].type;
        const ksettle_condition *condition = ksettle_object_condition(object, awaited);
        if (condition && strcmp(condition->status, "True") == 0) {
            ksettle__verdict_cite(verdict, deciding[i].state, deciding[i].reason, condition);
            return;
        }
        if (condition)
            unmet = condition;
    }
    assert(awaited);
    if (unmet)
        ksettle__verdict_cite(verdict, KSETTLE_STATE_PROGRESSING, "NotReady", unmet);
    else
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "NotReady",
                            "it has no %s condition yet", awaited);
}

/* Its conditions stand at the top of the object. */
const ksettle__kind ksettle__component_status = {
    .status = ksettle__conditions_only,
    .in_place_of_status = &ksettle__conditions_only[0],
    .json_only = true,
    .judge = judge_by_conditions,
};

static const ksettle__field observed_conditions[] = {
    KSETTLE__FIELD("observedGeneration", 0, INT64, KSETTLE__DRAFT(observed_generation)),
    KSETTLE__CONDITIONS(0, ksettle__custom_condition),
    {0},
};

const ksettle__kind ksettle__by_conditions = {
    .status = observed_conditions,
    .json_only = true,
    .kept_size = sizeof(ksettle__body),
    .judge = judge_by_conditions,
};

/* CustomResourceDefinition. */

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

static const ksettle__field crd_status[] = {
    KSETTLE__CONDITIONS(1, ksettle__usual_condition),
    KSETTLE__MESSAGE("acceptedNames", 2, name_fields),
    KSETTLE__FIELD("storedVersions", 3, TEXTS, AT(status.stored_versions)),
    {0},
};

/* The public struct lies inside the body, so it gets its own share of the presence bits. */
static void finish_crd(ksettle__draft *draft)
{
    crd *definition = (void *)draft;
    definition->status.present =
        draft->present % KSETTLE__PRESENCE_BIT(sizeof(crd)) / KSETTLE__PRESENCE_BIT(AT(status));
}

/* The server always lists the storage version, so any second entry is an older one. */
static void warn_of_crd(const ksettle_object *object, ksettle_verdict *verdict)
{
    const char *const *versions = ksettle_object_crd_status(object)->stored_versions;
    if (ksettle__condition_with(object, "NonStructuralSchema", "True"))
        ksettle__verdict_warn(verdict, "; ", "the schema is not structural");
    if (ksettle__list_count(versions) < 2)
        return;
    ksettle__verdict_warn(verdict, "; ", "objects may need migrating, as storedVersions lists");
    for (size_t i = 0; versions[i]; i++)
        ksettle__verdict_warn(verdict, i ? ", " : " ", versions[i]);
}

static void judge_crd(const ksettle_object *object, ksettle_verdict *verdict)
{
    const ksettle_condition *conflict = ksettle__condition_with(object, "NamesAccepted", "False");
    warn_of_crd(object, verdict);
    if (conflict)
        ksettle__verdict_cite(verdict, KSETTLE_STATE_FAILED, "NameConflict", conflict);
    else if (ksettle__condition_with(object, "Established", "True"))
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "Established", "established");
    else
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "NotEstablished",
                            "not established yet");
}

const ksettle__kind ksettle__crd = {
    .status = crd_status,
    .kept_size = sizeof(crd),
    .texts = {AT(status.plural), AT(status.singular), AT(status.kind), AT(status.list_kind)},
    .text_lists = {AT(status.short_names), AT(status.categories), AT(status.stored_versions)},
    .finish = finish_crd,
    .judge = judge_crd,
};

const ksettle_crd_status *ksettle_object_crd_status(const ksettle_object *object)
{
    const crd *definition = ksettle__object_body(object, &ksettle__crd);
    if (!definition)
        return NULL;
    return &definition->status;
}

#undef AT

/* CertificateSigningRequest and PodCertificateRequest, which are answered once. */

typedef struct certificate_request {
    ksettle__body body;
    bool is_issued;
    const char *certificate; /* not kept */
} certificate_request;

static const ksettle__field request_status[] = {
    KSETTLE__FIELD("certificate", 0, TEXT, offsetof(certificate_request, certificate)),
    KSETTLE__CONDITIONS(0, ksettle__custom_condition),
    {0},
};

static void finish_request(ksettle__draft *draft)
{
    certificate_request *body = (void *)draft;
    body->is_issued = !ksettle__text_empty(body->certificate);
}

static void judge_request(const ksettle_object *object, ksettle_verdict *verdict)
{
    const certificate_request *body = ksettle__object_body(object, &ksettle__certificate_request);
    const ksettle_condition *denied = ksettle__condition_with(object, "Denied", "True");
    const ksettle_condition *failed = ksettle__condition_with(object, "Failed", "True");
    if (denied)
        ksettle__verdict_cite(verdict, KSETTLE_STATE_FAILED, "Denied", denied);
    else if (failed)
        ksettle__verdict_cite(verdict, KSETTLE_STATE_FAILED, "SigningFailed", failed);
    else if (body->is_issued || ksettle__condition_with(object, "Issued", "True"))
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "Issued", "the certificate is issued");
    else if (ksettle__condition_with(object, "Approved", "True"))
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "Approved",
                            "approved, but not signed yet");
    else
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "Pending", "not answered yet");
}

const ksettle__kind ksettle__certificate_request = {
    .status = request_status,
    .json_only = true,
    .kept_size = offsetof(certificate_request, certificate),
    .finish = finish_request,
    .judge = judge_request,
};

/* ResourceClaim. */

typedef struct resource_claim {
    ksettle__body body;
    bool is_allocated;
    ksettle__span allocation; /* not kept */
} resource_claim;

static const ksettle__field resource_claim_status[] = {
    KSETTLE__FIELD("allocation", 0, RAW, offsetof(resource_claim, allocation)),
    {0},
};

static void finish_resource_claim(ksettle__draft *draft)
{
    resource_claim *body = (void *)draft;
    body->is_allocated = body->allocation.size > 0;
}

static void judge_resource_claim(const ksettle_object *object, ksettle_verdict *verdict)
{
    const resource_claim *body = ksettle__object_body(object, &ksettle__resource_claim);
    if (body->is_allocated)
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "Allocated", "its devices are allocated");
    else
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "Pending",
                            "it gets its devices when a pod that uses it is scheduled");
}

const ksettle__kind ksettle__resource_claim = {
    .status = resource_claim_status,
    .json_only = true,
    .kept_size = offsetof(resource_claim, allocation),
    .finish = finish_resource_claim,
    .judge = judge_resource_claim,
};
