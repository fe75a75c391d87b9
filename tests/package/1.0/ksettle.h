/* The headers of release 1.0.0 in one file, without their comments. Never change it. */
/* clang-format off */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <jansson.h>
#include <uv.h>

#define KSETTLE_VERSION "1.0.0"
#define KSETTLE_OPTS(type, ...) (&(type){.size = sizeof(type), __VA_ARGS__})
#define KSETTLE_LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#define KSETTLE_ALL_NAMESPACES "*"
#define KSETTLE_NEVER UINT32_MAX
typedef uint32_t ksettle_flag;
const char *ksettle_version(void);
typedef enum ksettle_code {
    KSETTLE_OK = 0,
    KSETTLE_ENOMEM = -1,
    KSETTLE_EINVAL = -2,
    KSETTLE_ECONFIG = -3,
    KSETTLE_ECONNECT = -4,
    KSETTLE_ETLS = -5,
    KSETTLE_ETIMEDOUT = -6,
    KSETTLE_EAUTH = -7,
    KSETTLE_EFORBIDDEN = -8,
    KSETTLE_ENOTFOUND = -9,
    KSETTLE_ECONFLICT = -10,
    KSETTLE_EEXPIRED = -11,
    KSETTLE_EBUSY = -12,
    KSETTLE_EREJECTED = -13,
    KSETTLE_ESERVER = -14,
    KSETTLE_EPROTO = -15,
    KSETTLE_ELIMIT = -16,
    KSETTLE_ENOKIND = -17,
    KSETTLE_ECANCELED = -18,
    KSETTLE_EOBJECT = -19,
} ksettle_code;
typedef struct ksettle_error ksettle_error;
ksettle_code ksettle_error_code(const ksettle_error *error);
const char *ksettle_error_message(const ksettle_error *error);
int ksettle_error_http_status(const ksettle_error *error);
const char *ksettle_error_reason(const ksettle_error *error);
uint32_t ksettle_error_retry_after_ms(const ksettle_error *error);
ksettle_error *ksettle_error_copy(const ksettle_error *error);
void ksettle_error_free(ksettle_error *error);
typedef enum ksettle_log_level {
    KSETTLE_LOG_ERROR,
    KSETTLE_LOG_WARNING,
    KSETTLE_LOG_INFO,
    KSETTLE_LOG_DEBUG,
} ksettle_log_level;
typedef void (*ksettle_log_cb)(ksettle_log_level level, const char *message, void *arg);
typedef struct ksettle_client ksettle_client;
typedef enum ksettle_transport {
    KSETTLE_TRANSPORT_AUTO,
    KSETTLE_TRANSPORT_WEBSOCKET,
    KSETTLE_TRANSPORT_HTTP,
} ksettle_transport;
typedef struct ksettle_client_opts {
    size_t size;
    const char *kubeconfig;
    const char *context;
    const char *cluster;
    const char *user;
    const char *ns;
    const char *server;
    const char *token;
    const char *certificate_authority;
    const char *client_certificate;
    const char *client_key;
    const char *tls_server_name;
    const char *as_user;
    const char *as_uid;
    const char *const *as_groups;
    const char *name;
    ksettle_log_cb on_log;
    void *arg;
    ksettle_flag insecure_skip_tls_verify;
    ksettle_transport watch_transport;
    ksettle_flag json_only;
    uint32_t request_timeout_ms;
    uint32_t max_backoff_ms;
    uint32_t writes_per_second;
    uint32_t write_burst;
    uint32_t reserved;
} ksettle_client_opts;
int ksettle_client_new(uv_loop_t *loop, const ksettle_client_opts *opts, ksettle_client **client, ksettle_error **error);
void ksettle_client_close(ksettle_client *client);
uv_loop_t *ksettle_client_loop(const ksettle_client *client);
const char *ksettle_client_namespace(const ksettle_client *client);
const char *ksettle_client_server(const ksettle_client *client);
typedef struct ksettle_object ksettle_object;
typedef enum ksettle_detail {
    KSETTLE_DETAIL_DEFAULT,
    KSETTLE_DETAIL_METADATA,
    KSETTLE_DETAIL_STATUS,
    KSETTLE_DETAIL_WHOLE,
} ksettle_detail;
int ksettle_object_parse(const char *json, size_t size, const ksettle_object **object, ksettle_error **error);
const ksettle_object *ksettle_object_ref(const ksettle_object *object);
void ksettle_object_unref(const ksettle_object *object);
const char *ksettle_object_problem(const ksettle_object *object);
const char *ksettle_object_api_version(const ksettle_object *object);
const char *ksettle_object_kind(const ksettle_object *object);
const char *ksettle_object_namespace(const ksettle_object *object);
const char *ksettle_object_name(const ksettle_object *object);
const char *ksettle_object_uid(const ksettle_object *object);
const char *ksettle_object_resource_version(const ksettle_object *object);
int64_t ksettle_object_generation(const ksettle_object *object);
int64_t ksettle_object_observed_generation(const ksettle_object *object);
int64_t ksettle_object_creation_time(const ksettle_object *object);
int64_t ksettle_object_deletion_time(const ksettle_object *object);
const char *ksettle_object_label(const ksettle_object *object, const char *key);
const char *ksettle_object_annotation(const ksettle_object *object, const char *key);
typedef struct ksettle_owner {
    const char *api_version;
    const char *kind;
    const char *name;
    const char *uid;
    ksettle_flag controller;
    ksettle_flag block_owner_deletion;
} ksettle_owner;
const char *ksettle_object_label_at(const ksettle_object *object, size_t index);
const char *ksettle_object_annotation_at(const ksettle_object *object, size_t index);
const char *ksettle_object_finalizer_at(const ksettle_object *object, size_t index);
const ksettle_owner *ksettle_object_owner_at(const ksettle_object *object, size_t index);
const ksettle_owner *ksettle_object_controlling_owner(const ksettle_object *object);
bool ksettle_object_has_finalizer(const ksettle_object *object, const char *finalizer);
json_t *ksettle_object_json(const ksettle_object *object);
int64_t ksettle_object_int(const ksettle_object *object, const char *path, int64_t fallback);
bool ksettle_object_bool(const ksettle_object *object, const char *path, bool fallback);
const char *ksettle_object_string(const ksettle_object *object, const char *path, const char *fallback);
typedef struct ksettle_request ksettle_request;
typedef struct ksettle_reply ksettle_reply;
typedef enum ksettle_verb {
    KSETTLE_GET,
    KSETTLE_LIST_PAGE,
    KSETTLE_CREATE,
    KSETTLE_UPDATE,
    KSETTLE_APPLY,
    KSETTLE_MERGE_PATCH,
    KSETTLE_JSON_PATCH,
    KSETTLE_STRATEGIC_PATCH,
    KSETTLE_DELETE,
} ksettle_verb;
typedef void (*ksettle_reply_cb)(ksettle_reply *reply, void *arg);
typedef struct ksettle_request_opts {
    size_t size;
    const char *resource;
    const char *ns;
    const char *name;
    const char *subresource;
    const char *path;
    const char *const *params;
    const json_t *body;
    const char *field_manager;
    const char *if_uid;
    const char *if_resource_version;
    ksettle_reply_cb on_reply;
    void *arg;
    ksettle_verb verb;
    ksettle_flag force;
    uint32_t timeout_ms;
    ksettle_flag immediate;
} ksettle_request_opts;
int ksettle_request_start(ksettle_client *client, const ksettle_request_opts *opts, ksettle_request **request, ksettle_error **error);
void ksettle_request_cancel(ksettle_request *request);
const ksettle_error *ksettle_reply_error(const ksettle_reply *reply);
int ksettle_reply_http_status(const ksettle_reply *reply);
const char *ksettle_reply_body(const ksettle_reply *reply, size_t *size);
json_t *ksettle_reply_json(const ksettle_reply *reply);
const ksettle_object *ksettle_reply_object(ksettle_reply *reply);
typedef struct ksettle_resource ksettle_resource;
const char *ksettle_resource_group(const ksettle_resource *resource);
const char *ksettle_resource_api_version(const ksettle_resource *resource);
const char *ksettle_resource_kind(const ksettle_resource *resource);
const char *ksettle_resource_plural(const ksettle_resource *resource);
bool ksettle_resource_namespaced(const ksettle_resource *resource);
const char *ksettle_resource_name(const ksettle_resource *resource);
const ksettle_resource *ksettle_resource_find(ksettle_client *client, const char *name);
typedef void (*ksettle_resource_cb)(const ksettle_resource *resource, const ksettle_error *error, void *arg);
int ksettle_resource_resolve(ksettle_client *client, const char *name, ksettle_resource_cb on_resolved, void *arg, ksettle_request **request, ksettle_error **error);
int ksettle_manifest_parse(const void *data, size_t size, const char *file_name, json_t **objects, ksettle_error **error);
#define KSETTLE_HAS(status, field) ((((status)->present >> (((const char *)&(status)->field - (const char *)(status)) / 4)) & 1) != 0)
typedef struct ksettle_condition {
    const char *type;
    const char *status;
    const char *reason;
    const char *message;
    int64_t last_transition_time;
    int64_t last_update_time;
    int64_t observed_generation;
} ksettle_condition;
const ksettle_condition *ksettle_object_condition(const ksettle_object *object, const char *type);
const ksettle_condition *ksettle_object_condition_at(const ksettle_object *object, size_t index);
typedef struct ksettle_counts {
    int32_t desired;
    int32_t current;
    int32_t updated;
    int32_t ready;
    int32_t available;
} ksettle_counts;
const ksettle_counts *ksettle_object_counts(const ksettle_object *object);
bool ksettle_object_has_counts(const ksettle_object *object);
typedef struct ksettle_deployment_status {
    uint64_t present;
    int64_t observed_generation;
    int32_t replicas;
    int32_t updated_replicas;
    int32_t ready_replicas;
    int32_t available_replicas;
    int32_t unavailable_replicas;
    int32_t terminating_replicas;
    int32_t collision_count;
} ksettle_deployment_status;
typedef struct ksettle_replica_set_status {
    uint64_t present;
    int64_t observed_generation;
    int32_t replicas;
    int32_t fully_labeled_replicas;
    int32_t ready_replicas;
    int32_t available_replicas;
    int32_t terminating_replicas;
} ksettle_replica_set_status;
typedef struct ksettle_stateful_set_status {
    uint64_t present;
    int64_t observed_generation;
    const char *current_revision;
    const char *update_revision;
    int32_t replicas;
    int32_t current_replicas;
    int32_t updated_replicas;
    int32_t ready_replicas;
    int32_t available_replicas;
    int32_t collision_count;
} ksettle_stateful_set_status;
typedef struct ksettle_daemon_set_status {
    uint64_t present;
    int64_t observed_generation;
    int32_t desired_number_scheduled;
    int32_t current_number_scheduled;
    int32_t updated_number_scheduled;
    int32_t number_ready;
    int32_t number_available;
    int32_t number_unavailable;
    int32_t number_misscheduled;
    int32_t collision_count;
} ksettle_daemon_set_status;
typedef struct ksettle_autoscaler_status {
    uint64_t present;
    int64_t observed_generation;
    int64_t last_scale_time;
    int32_t current_replicas;
    int32_t desired_replicas;
    int32_t current_cpu_utilization_percentage;
} ksettle_autoscaler_status;
typedef struct ksettle_crd_status {
    uint64_t present;
    const char *plural;
    const char *singular;
    const char *kind;
    const char *list_kind;
    const char *const *short_names;
    const char *const *categories;
    const char *const *stored_versions;
} ksettle_crd_status;
const ksettle_deployment_status *ksettle_object_deployment_status(const ksettle_object *object);
const ksettle_replica_set_status *ksettle_object_replica_set_status(const ksettle_object *object);
const ksettle_stateful_set_status *ksettle_object_stateful_set_status(const ksettle_object *object);
const ksettle_daemon_set_status *ksettle_object_daemon_set_status(const ksettle_object *object);
const ksettle_autoscaler_status *ksettle_object_autoscaler_status(const ksettle_object *object);
const ksettle_crd_status *ksettle_object_crd_status(const ksettle_object *object);
json_t *ksettle_object_status_json(const ksettle_object *object);
typedef enum ksettle_state {
    KSETTLE_STATE_UNKNOWN,
    KSETTLE_STATE_READY,
    KSETTLE_STATE_PROGRESSING,
    KSETTLE_STATE_DEGRADED,
    KSETTLE_STATE_FAILED,
    KSETTLE_STATE_PAUSED,
    KSETTLE_STATE_TERMINATING,
    KSETTLE_STATE_MISSING,
} ksettle_state;
const char *ksettle_state_name(ksettle_state state);
typedef struct ksettle_verdict {
    ksettle_state state;
    char reason[64];
    char message[700];
    char warning[256];
} ksettle_verdict;
void ksettle_judge(const ksettle_object *object, ksettle_verdict *verdict);
void ksettle_judge_updated(const ksettle_object *object, ksettle_verdict *verdict);
ksettle_detail ksettle_judge_detail(const char *group, const char *kind);
void ksettle_verdict_set(ksettle_verdict *verdict, ksettle_state state, const char *reason, const char *format, ...);
typedef struct ksettle_expression ksettle_expression;
int ksettle_expression_parse(const char *text, ksettle_expression **expression, ksettle_error **error);
void ksettle_expression_free(ksettle_expression *expression);
const char *ksettle_expression_text(const ksettle_expression *expression);
ksettle_detail ksettle_expression_detail(const ksettle_expression *expression);
void ksettle_expression_judge(const ksettle_expression *expression, const ksettle_object *object, ksettle_verdict *verdict);
typedef struct ksettle_rules ksettle_rules;
int ksettle_rules_new(ksettle_rules **rules, ksettle_error **error);
ksettle_rules *ksettle_rules_ref(ksettle_rules *rules);
void ksettle_rules_unref(ksettle_rules *rules);
int ksettle_rules_add_file(ksettle_rules *rules, const char *path, ksettle_error **error);
int ksettle_rules_add_text(ksettle_rules *rules, const void *data, size_t size, const char *file_name, ksettle_error **error);
typedef void (*ksettle_judge_fn)(const ksettle_object *object, ksettle_verdict *verdict, void *arg);
typedef struct ksettle_rule_opts {
    size_t size;
    const char *group;
    const char *kind;
    ksettle_judge_fn judge;
    void *arg;
    ksettle_detail detail;
    uint32_t reserved;
} ksettle_rule_opts;
int ksettle_rules_add_callback(ksettle_rules *rules, const ksettle_rule_opts *opts, ksettle_error **error);
void ksettle_rules_judge(ksettle_rules *rules, const ksettle_object *object, ksettle_verdict *verdict);
ksettle_detail ksettle_rules_detail(ksettle_rules *rules, const char *group, const char *kind);
typedef struct ksettle_informer ksettle_informer;
typedef struct ksettle_informer_opts {
    size_t size;
    const char *resource;
    const char *const *namespaces;
    const char *label_selector;
    const char *field_selector;
    void (*on_added)(ksettle_informer *informer, const ksettle_object *object, void *arg);
    void (*on_modified)(ksettle_informer *informer, const ksettle_object *before, const ksettle_object *after, void *arg);
    void (*on_deleted)(ksettle_informer *informer, const ksettle_object *object, void *arg);
    void (*on_synced)(ksettle_informer *informer, void *arg);
    void (*on_freshness)(ksettle_informer *informer, bool fresh, void *arg);
    void (*on_error)(ksettle_informer *informer, const ksettle_error *error, void *arg);
    void *arg;
    ksettle_detail detail;
    uint32_t shard;
    uint32_t shard_count;
    uint32_t reserved;
} ksettle_informer_opts;
uint32_t ksettle_shard_of(const char *ns, const char *name, uint32_t shard_count);
int ksettle_informer_start(ksettle_client *client, const ksettle_informer_opts *opts, ksettle_informer **informer, ksettle_error **error);
void ksettle_informer_close(ksettle_informer *informer);
const ksettle_resource *ksettle_informer_resource(const ksettle_informer *informer);
bool ksettle_informer_synced(const ksettle_informer *informer);
bool ksettle_informer_fresh(const ksettle_informer *informer);
uint64_t ksettle_informer_last_contact_ms(const ksettle_informer *informer);
const ksettle_error *ksettle_informer_last_error(const ksettle_informer *informer);
void ksettle_informer_relist(ksettle_informer *informer);
typedef struct ksettle_informer_stats {
    uint64_t lists;
    uint64_t watches;
    uint64_t events;
    uint64_t errors;
} ksettle_informer_stats;
const ksettle_informer_stats *ksettle_informer_get_stats(ksettle_informer *informer);
const ksettle_object *ksettle_informer_get(const ksettle_informer *informer, const char *ns, const char *name);
size_t ksettle_informer_count(const ksettle_informer *informer);
const ksettle_object *ksettle_informer_next(const ksettle_informer *informer, size_t *cursor);
typedef struct ksettle_index_keys ksettle_index_keys;
typedef void (*ksettle_index_fn)(const ksettle_object *object, ksettle_index_keys *keys, void *arg);
void ksettle_index_add(ksettle_index_keys *keys, const char *key);
typedef struct ksettle_query {
    size_t size;
    const char *ns;
    const char *owner_uid;
    const char *label_selector;
    ksettle_index_fn index;
    void *index_arg;
    const char *index_key;
} ksettle_query;
int ksettle_informer_find(ksettle_informer *informer, const ksettle_query *query, const ksettle_object ***objects, ksettle_error **error);
typedef struct ksettle_gate ksettle_gate;
typedef struct ksettle_event ksettle_event;
typedef struct ksettle_item ksettle_item;
typedef enum ksettle_gate_mode {
    KSETTLE_GATE_WAIT,
    KSETTLE_GATE_ONCE,
    KSETTLE_GATE_WATCH,
} ksettle_gate_mode;
typedef enum ksettle_outcome {
    KSETTLE_OUTCOME_PENDING,
    KSETTLE_OUTCOME_READY,
    KSETTLE_OUTCOME_FAILED,
    KSETTLE_OUTCOME_TIMEOUT,
    KSETTLE_OUTCOME_SUPERSEDED,
    KSETTLE_OUTCOME_DELETED,
    KSETTLE_OUTCOME_ERROR,
} ksettle_outcome;
const char *ksettle_outcome_name(ksettle_outcome outcome);
typedef enum ksettle_on_paused {
    KSETTLE_PAUSED_WAIT,
    KSETTLE_PAUSED_PASS,
    KSETTLE_PAUSED_FAIL,
} ksettle_on_paused;
typedef struct ksettle_gate_opts {
    size_t size;
    const char *const *targets;
    const json_t *manifests;
    const char *ns;
    const char *label_selector;
    const char *field_selector;
    const char *const *until;
    const char *const *fail_on;
    ksettle_rules *rules;
    const char *min_available;
    const char *const *images;
    const char *revision;
    const char *const *annotations;
    void (*on_event)(ksettle_gate *gate, const ksettle_event *event, void *arg);
    void (*on_done)(ksettle_gate *gate, ksettle_outcome outcome, void *arg);
    void *arg;
    ksettle_gate_mode mode;
    uint32_t timeout_ms;
    uint32_t stable_for_ms;
    uint32_t fail_after_ms;
    uint32_t min_objects;
    ksettle_on_paused on_paused;
    ksettle_flag follow;
    ksettle_flag ignore_progress_deadline;
    ksettle_flag no_causes;
    uint32_t shard;
    uint32_t shard_count;
    uint32_t reserved;
} ksettle_gate_opts;
int ksettle_gate_start(ksettle_client *client, const ksettle_gate_opts *opts, ksettle_gate **gate, ksettle_error **error);
int ksettle_gate_judge(const ksettle_gate_opts *opts, ksettle_gate **gate, ksettle_error **error);
void ksettle_gate_close(ksettle_gate *gate);
bool ksettle_gate_synced(const ksettle_gate *gate);
bool ksettle_gate_fresh(const ksettle_gate *gate);
bool ksettle_gate_is_open(const ksettle_gate *gate, const char *target, char *why, size_t why_size);
ksettle_outcome ksettle_gate_outcome(const ksettle_gate *gate);
const char *ksettle_gate_message(const ksettle_gate *gate);
const ksettle_error *ksettle_gate_error(const ksettle_gate *gate);
const char *ksettle_gate_missing_rule(const ksettle_gate *gate);
json_t *ksettle_gate_result_json(const ksettle_gate *gate);
ksettle_informer *ksettle_gate_informer_at(const ksettle_gate *gate, size_t index, const char **name);
ksettle_item *ksettle_gate_next(const ksettle_gate *gate, const ksettle_item *item);
size_t ksettle_gate_count(const ksettle_gate *gate);
size_t ksettle_gate_count_in(const ksettle_gate *gate, ksettle_state state);
typedef enum ksettle_event_type {
    KSETTLE_EVENT_ADDED,
    KSETTLE_EVENT_MODIFIED,
    KSETTLE_EVENT_DELETED,
    KSETTLE_EVENT_MISSING,
    KSETTLE_EVENT_SYNCED,
    KSETTLE_EVENT_STALE,
    KSETTLE_EVENT_FRESH,
    KSETTLE_EVENT_OPENED,
    KSETTLE_EVENT_CLOSED,
    KSETTLE_EVENT_STABLE,
    KSETTLE_EVENT_NOTICE,
} ksettle_event_type;
ksettle_event_type ksettle_event_get_type(const ksettle_event *event);
ksettle_item *ksettle_event_item(const ksettle_event *event);
const char *ksettle_event_message(const ksettle_event *event);
json_t *ksettle_event_json(const ksettle_event *event);
const char *ksettle_item_api_version(const ksettle_item *item);
const char *ksettle_item_kind(const ksettle_item *item);
const char *ksettle_item_namespace(const ksettle_item *item);
const char *ksettle_item_name(const ksettle_item *item);
const ksettle_object *ksettle_item_object(const ksettle_item *item);
bool ksettle_item_named(const ksettle_item *item);
bool ksettle_item_matches(const ksettle_item *item, const char *target);
ksettle_state ksettle_item_state(const ksettle_item *item);
void ksettle_item_verdict(const ksettle_item *item, ksettle_verdict *verdict);
ksettle_state ksettle_item_previous_state(const ksettle_item *item);
uint64_t ksettle_item_unsettled_since_ms(const ksettle_item *item);
typedef struct ksettle_cause {
    const char *reason;
    const char *message;
    const char *container;
    const char *const *pods;
    const char *log;
    uint32_t pod_count;
    int32_t exit_code;
    ksettle_flag harmful;
} ksettle_cause;
const ksettle_cause *ksettle_item_cause_at(const ksettle_item *item, size_t index);
json_t *ksettle_item_json(const ksettle_item *item);
void *ksettle_item_data(const ksettle_item *item);
void ksettle_item_set_data(ksettle_item *item, void *data);
typedef struct ksettle_run ksettle_run;
const char *ksettle_run_namespace(const ksettle_run *run);
const char *ksettle_run_name(const ksettle_run *run);
const ksettle_object *ksettle_run_object(const ksettle_run *run);
uint32_t ksettle_run_failures(const ksettle_run *run);
const ksettle_object *ksettle_run_get(ksettle_run *run, const char *resource, const char *ns, const char *name);
const ksettle_object *ksettle_run_owned(ksettle_run *run, const char *resource, const char *name);
typedef void (*ksettle_write_cb)(ksettle_run *run, const ksettle_object *object, const ksettle_error *error, void *arg);
bool ksettle_run_apply(ksettle_run *run, json_t *object, ksettle_write_cb on_written, void *arg);
bool ksettle_run_apply_owned(ksettle_run *run, json_t *object, ksettle_write_cb on_written, void *arg);
bool ksettle_run_delete(ksettle_run *run, const ksettle_object *object, ksettle_write_cb on_written, void *arg);
void ksettle_run_request(ksettle_run *run, const ksettle_request_opts *opts, ksettle_write_cb on_written, void *arg);
void ksettle_run_ignore_error(ksettle_run *run);
bool ksettle_run_add_finalizer(ksettle_run *run, const char *finalizer);
bool ksettle_run_remove_finalizer(ksettle_run *run, const char *finalizer);
void ksettle_run_set_status(ksettle_run *run, json_t *status);
bool ksettle_run_set_condition(ksettle_run *run, const char *type, const char *status, const char *reason, const char *format, ...);
typedef enum ksettle_severity {
    KSETTLE_SEVERITY_NORMAL,
    KSETTLE_SEVERITY_WARNING,
} ksettle_severity;
void ksettle_run_record_event(ksettle_run *run, ksettle_severity severity, const char *reason, const char *format, ...);
void ksettle_run_requeue(ksettle_run *run, int64_t delay_ms);
void ksettle_run_fail(ksettle_run *run, const char *format, ...);
void ksettle_run_give_up(ksettle_run *run, const char *format, ...);
void ksettle_run_hold(ksettle_run *run);
void ksettle_run_release(ksettle_run *run);
bool ksettle_run_active(const ksettle_run *run);
bool ksettle_run_defer(ksettle_run *run, void (*dispose)(void *data), void *data);
int ksettle_set_owner(json_t *object, const ksettle_object *owner, ksettle_error **error);
typedef struct ksettle_election ksettle_election;
typedef struct ksettle_election_opts {
    size_t size;
    const char *name;
    const char *ns;
    const char *identity;
    void (*on_elected)(ksettle_election *election, void *arg);
    void (*on_lost)(ksettle_election *election, void *arg);
    void (*on_error)(ksettle_election *election, const ksettle_error *error, void *arg);
    void *arg;
    uint32_t lease_ms;
    uint32_t renew_ms;
    uint32_t retry_ms;
    uint32_t reserved;
} ksettle_election_opts;
int ksettle_election_start(ksettle_client *client, const ksettle_election_opts *opts, ksettle_election **election, ksettle_error **error);
bool ksettle_election_leading(const ksettle_election *election);
const char *ksettle_election_identity(const ksettle_election *election);
const char *ksettle_election_holder(const ksettle_election *election);
typedef void (*ksettle_stopped_cb)(void *arg);
void ksettle_election_stop(ksettle_election *election, uint32_t grace_ms, ksettle_stopped_cb on_stopped, void *arg);
void ksettle_election_close(ksettle_election *election);
typedef struct ksettle_controller ksettle_controller;
typedef bool (*ksettle_filter_fn)(const ksettle_object *before, const ksettle_object *after, void *arg);
bool ksettle_filter_generation(const ksettle_object *before, const ksettle_object *after, void *arg);
bool ksettle_filter_labels(const ksettle_object *before, const ksettle_object *after, void *arg);
bool ksettle_filter_counts(const ksettle_object *before, const ksettle_object *after, void *arg);
typedef struct ksettle_controller_opts {
    size_t size;
    const char *name;
    const char *resource;
    const char *const *owns;
    const char *const *namespaces;
    const char *label_selector;
    const char *field_selector;
    ksettle_filter_fn filter;
    ksettle_election *election;
    void (*reconcile)(ksettle_run *run, const ksettle_object *object, void *arg);
    void (*on_run_ended)(ksettle_run *run, const ksettle_error *error, void *arg);
    void *arg;
    ksettle_detail detail;
    uint32_t max_runs;
    uint32_t run_timeout_ms;
    uint32_t resync_ms;
    uint32_t cache_wait_ms;
    ksettle_flag run_while_stale;
    uint32_t retry_first_ms;
    uint32_t retry_max_ms;
    uint32_t retries_per_second;
    uint32_t retry_burst;
} ksettle_controller_opts;
int ksettle_controller_start(ksettle_client *client, const ksettle_controller_opts *opts, ksettle_controller **controller, ksettle_error **error);
typedef struct ksettle_watch_opts {
    size_t size;
    const char *resource;
    const char *const *namespaces;
    const char *label_selector;
    const char *field_selector;
    ksettle_filter_fn filter;
    void (*map)(ksettle_controller *controller, const ksettle_object *object, void *arg);
    void *arg;
    ksettle_detail detail;
    ksettle_flag owned;
} ksettle_watch_opts;
int ksettle_controller_watch(ksettle_controller *controller, const ksettle_watch_opts *opts, ksettle_error **error);
ksettle_informer *ksettle_controller_informer(const ksettle_controller *controller, const char *resource);
ksettle_informer *ksettle_controller_informer_at(const ksettle_controller *controller, size_t index);
void ksettle_controller_enqueue(ksettle_controller *controller, const char *ns, const char *name);
typedef struct ksettle_trigger ksettle_trigger;
int ksettle_trigger_new(ksettle_controller *controller, ksettle_trigger **trigger, ksettle_error **error);
int ksettle_trigger_fire(ksettle_trigger *trigger, const char *ns, const char *name, ksettle_error **error);
void ksettle_trigger_free(ksettle_trigger *trigger);
bool ksettle_controller_fresh(const ksettle_controller *controller);
typedef struct ksettle_controller_stats {
    uint64_t keys_ready;
    uint64_t keys_delayed;
    uint64_t keys_lagging;
    uint64_t runs_open;
    uint64_t oldest_run_ms;
    uint64_t runs;
    uint64_t runs_failed;
    uint64_t runs_timed_out;
    uint64_t queue_ms;
    uint64_t run_ms;
    uint64_t writes;
    uint64_t writes_skipped;
    uint64_t event_writes;
    uint64_t cache_waits_expired;
} ksettle_controller_stats;
const ksettle_controller_stats *ksettle_controller_get_stats(ksettle_controller *controller);
void ksettle_controller_stop(ksettle_controller *controller, uint32_t grace_ms, ksettle_stopped_cb on_stopped, void *arg);
void ksettle_controller_close(ksettle_controller *controller);
