/*
 * The objects through which a commit reaches a workload: commit, source, artifact, parent, child.
 *
 * Each source and each parent is a link of that chain. A link says which objects it has applied,
 * which it is built from, and whether it is current. That is all read from statuses, with no I/O.
 */
#ifndef KSETTLE_GATE_SOURCES_PARENT_H
#define KSETTLE_GATE_SOURCES_PARENT_H

#include "base/json.h"

#include <ksettle/object.h>

#define KSETTLE__IGNORE_ANNOTATION "ksettle/ignore"
#define KSETTLE__INPUT_LEFT_OUT                                                                    \
    "an object that it reads is left out, so a change to that is not waited for"

enum {
    KSETTLE__SOURCE_MAX_OBJECTS = 20 * 1000,
    KSETTLE__SOURCE_NAME_SIZE = 254, /* of a name, with its NUL */
    KSETTLE__MAX_BRANCHES = 16,      /* of one link, that are compared with the commit */
    KSETTLE__HASH_SIZE = 65,
};

typedef struct ksettle__object_name {
    const char *group; /* NULL or "" if `version` is the whole apiVersion */
    const char *version;
    const char *kind;
    const char *ns; /* NULL or "" for that of the link */
    const char *name;
} ksettle__object_name;

typedef enum ksettle__children_place {
    KSETTLE__CHILDREN_UNLISTED, /* the controller has written no list yet */
    KSETTLE__CHILDREN_LISTED,   /* in `objects`, which may be empty */
    KSETTLE__CHILDREN_IN_HELM,  /* only in the Helm record that `helm` names */
    KSETTLE__CHILDREN_REMOTE,   /* in the cluster that `cluster` names */
} ksettle__children_place;

/* One revision of a Helm release. */
typedef struct ksettle__helm_record {
    char name[KSETTLE__SOURCE_NAME_SIZE];
    char ns[KSETTLE__SOURCE_NAME_SIZE];
    uint32_t revision; /* 0 if there is none to read */
    bool has_failed;
} ksettle__helm_record;

typedef struct ksettle__children {
    ksettle__children_place place;

    /* Arrays of manifests that hold only a name. They are the caller's; NULL after a failure. */
    json_t *objects;
    json_t *sources;

    /* Where the children are listed too, this record may know more: it is pending, or failed. */
    ksettle__helm_record helm;

    /* To follow "in", such as "the cluster https://prod.example". */
    char cluster[KSETTLE__SOURCE_NAME_SIZE + 64];

    /* How many of the last `objects` are there only to say why it is not ready. */
    size_t explainers;

    ksettle_error *error; /* while they are being listed: the first, after which none is added */
} ksettle__children;

typedef enum ksettle__link_state {
    KSETTLE__LINK_CURRENT,  /* its children have the spec of this release */
    KSETTLE__LINK_APPLYING, /* its own status is about this release; some children may not be */
    KSETTLE__LINK_BEHIND,   /* even its own status is about another release */
} ksettle__link_state;

typedef struct ksettle__link {
    const struct ksettle__link_kind *kind;
    struct ksettle__chain *chain;
    const ksettle_object *object; /* borrowed */
    json_t *json;
    bool is_target;     /* the commit concerns it, whatever its source */
    bool is_hidden;     /* it lies above the targets, and counts only for what it applies to them */
    bool is_used;       /* it is the source of another link, which reports its trouble */
    bool is_listed;     /* it is a child of some link */
    bool changed_child; /* the spec of one of its own children has changed during the wait */

    /* From its latest object. */
    ksettle__object_name source; /* the name is NULL if it has none */
    char chart[2 * KSETTLE__SOURCE_NAME_SIZE];
    char difference[300];     /* names a child that is out of sync; or "" */
    int64_t status_written_s; /* 0 if that is not known */

    /* From its latest assessment. */
    ksettle__link_state state;
    ksettle_state trouble; /* what holds it back: progressing, paused, degraded or failed */
    char why[600];
    const char *weaker; /* NULL, or why being current proves less than it might; a constant */
    bool has_commits;   /* false if it can never report one */
    bool is_concerned;  /* it has the commit, or must get it */
    uint32_t climb;     /* the number of the last to pass it; see engine/links.c */

    /* What it has been seen to do. */
    uint32_t first_revisions[KSETTLE__MAX_BRANCHES];
    uint32_t had_commit_on;     /* the hash of a branch; 0 if it has not had the commit */
    bool applied_commit;        /* it did more than try the commit */
    int64_t current_generation; /* at which a hidden one was current for the commit; or 0 */
    uint32_t conditions;        /* a hash; 0 until it is first read */
    uint64_t began_version;     /* its resourceVersion as its latest reconciliation began; or 0 */
    int64_t first_compared_s;   /* when Argo CD had last compared it, at first sight */
    bool was_sound;             /* and it has been seen with no error in that */
    bool was_refreshed;         /* an ApplicationSet has been seen with a request to refresh */
    uint64_t commit_seen_ms;    /* on a branch that one of its generators reads; or 0 */
    uint32_t tried_template;    /* the hash of the one that Flagger was last seen to analyse */
    char analysis[KSETTLE__SOURCE_NAME_SIZE]; /* a Rollout's latest AnalysisRun, or "" */
} ksettle__link;

typedef enum ksettle__link_role {
    KSETTLE__APPLIES,   /* a GitOps parent */
    KSETTLE__GENERATES, /* its children are parents, and stand in for it */
    KSETTLE__FETCHES,   /* a source */
    KSETTLE__DELIVERS,  /* it applies nothing, and its few children are always followed */
} ksettle__link_role;

/* What the gate knows of an object that a link refers to. */
typedef struct ksettle__found {
    bool is_item;
    bool awaits_release;
    const ksettle_object *object; /* NULL unless it is there */
    ksettle__link *link;          /* of a source that is there, which has just been assessed */
} ksettle__found;

/* What the links of one cluster have in common. */
typedef struct ksettle__chain {
    const char *commit; /* or NULL */
    bool waits;         /* what cannot be told now may show later */
    uint64_t now_ms;
    uint64_t again_ms; /* when time alone may change some link */

    /* If the object is left out and not watched, that becomes the link's weaker evidence. With a
     * commit, a name that gives a version is watched from then on. */
    ksettle__found (*find)(ksettle__link *link, const ksettle__object_name *name);

    /* These two take time, and give false or NULL until then. */
    bool (*descends)(struct ksettle__chain *chain, const char *hash);

    /* Gives {"written": SECONDS, "data": HASH} for a ConfigMap or Secret that lies beside `sibling`
     * and is of its kind. The answer stands until `keeper` changes. */
    const json_t *(*read_config)(struct ksettle__chain *chain, const ksettle_object *sibling,
                                 const char *name, const ksettle_object *keeper);

    /* Of the commit. */
    json_t *branches; /* those that it was seen on; NULL if there are none */
    json_t *later;    /* the hashes that were seen to follow it; likewise */
    bool learnt;      /* one of those has grown, so every link must be assessed again */
    bool out_of_memory;
} ksettle__chain;

typedef struct ksettle__link_kind {
    const char *group;
    const char *kind;
    ksettle__link_role role;
    bool always; /* it is a link even where neither a commit nor children are asked for */

    /* `children` starts with empty arrays, and unlisted if it is a parent. */
    void (*list)(ksettle__link *link, ksettle__children *children);

    /* The link starts as current. May be NULL. */
    void (*assess)(ksettle__link *link);
} ksettle__link_kind;

/* NULL if that kind is no link. */
const ksettle__link_kind *ksettle__link_kind_of(const char *group, const char *kind);

/*
 * Takes in a whole object, and gives its children. Fails with KSETTLE_EPROTO, KSETTLE_ELIMIT or
 * KSETTLE_ENOMEM.
 */
int ksettle__link_read(ksettle__link *link, const ksettle_object *object,
                       ksettle__children *children, ksettle_error **error);
void ksettle__link_assess(ksettle__link *link);

/* Accepts NULL. */
void ksettle__link_free(ksettle__link *link);

/* Whether an annotation tells the parent not to apply the object, or not to wait for it. */
bool ksettle__parent_ignores(const ksettle_object *child);

/* Whether the object bears the mark of a parent that applied or made it. */
bool ksettle__has_parent(const ksettle_object *object);

/*
 * The Kustomization or Application that the object's marks name; false if there is none. `json` is
 * the object's, or NULL. The name may point into `text`.
 */
bool ksettle__name_applier(const ksettle_object *object, const json_t *json,
                           ksettle__object_name *name, char text[KSETTLE__SOURCE_NAME_SIZE]);

/* Whether a warning about the link tells of a failed check, which a rollback's own will hide. */
bool ksettle__link_is_halted_by(const ksettle__link *link, const char *warning);

/* Whether `text` is 7 to 64 hexadecimal digits. */
bool ksettle__is_commit(const char *text);

/* By managedFields, when that subresource was last written; "" is the object's own. Or 0. */
int64_t ksettle__last_write_s(const json_t *object, const char *subresource);

/* The rest is for the files of this folder. */

extern const ksettle__link_kind ksettle__flux_kinds[];
extern const ksettle__link_kind ksettle__argo_kinds[];
extern const ksettle__link_kind ksettle__canary_kinds[];
extern const ksettle__link_kind ksettle__certificate_kinds[];

/* Appends one manifest. Fails with KSETTLE_EPROTO if a part is missing, or at a limit. */
int ksettle__names_add(json_t *names, const ksettle__object_name *name, ksettle_error **error);
void ksettle__children_add(ksettle__children *children, const ksettle__object_name *name);

/* A part of an object, which may be NULL. NULL if there is none; without memory, the gate fails. */
json_t *ksettle__chain_json_at(ksettle__chain *chain, const ksettle_object *object,
                               const char *path);

void ksettle__link_set(ksettle__link *link, ksettle__link_state state, ksettle_state trouble,
                       const char *format, ...) KSETTLE_PRINTF(4, 5);

/* Sets the link behind, with no trouble. */
#define KSETTLE__AWAIT(link, ...)                                                                  \
    ksettle__link_set(link, KSETTLE__LINK_BEHIND, KSETTLE_STATE_PROGRESSING, __VA_ARGS__)

bool ksettle__json_text_is(const json_t *object, const char *path, const char *text);
int64_t ksettle__json_time_at(const json_t *object, const char *path); /* 0 if it has none */

/* What a link follows in one repository, and how far it has come. */
typedef struct ksettle__branch {
    const char *url; /* "" if it is not known */
    const char *ref;
    const char *revision;
    int64_t fetched_s; /* when it last looked for a newer revision; 0 if it does not say */
    bool is_pending;   /* it has taken the revision up, but has not applied it */
} ksettle__branch;

typedef enum ksettle__commit_state {
    KSETTLE__COMMIT_ELSEWHERE, /* none is asked for, or it is not on the link's branches */
    KSETTLE__COMMIT_AWAITED,   /* the link has been set behind, and says so */
    KSETTLE__COMMIT_REACHED,   /* it has the commit, or a later one */
} ksettle__commit_state;

ksettle__commit_state ksettle__commit_compare(ksettle__link *link, const ksettle__branch *branches,
                                              size_t count);

/* Tells of a revision that the link has applied, though it may since have taken up another. */
void ksettle__commit_see_applied(ksettle__link *link, const char *revision);

/* Whether the commit has been seen on the branch, or on one that it may stand for. */
bool ksettle__commit_is_on(const ksettle__chain *chain, const ksettle__branch *branch);

/* Gives the hash in "HASH", "main@sha1:HASH", "main/HASH" or "1.2.3+HASH", in lower case; or "". */
const char *ksettle__revision_hash(const char *revision, char out[KSETTLE__HASH_SIZE]);

#endif
