<abi-corpus version='2.1' architecture='elf-amd-x86_64' soname='libksettle.so.1'>
  <elf-function-symbols>
    <elf-symbol name='ksettle_base64' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_client_close' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_client_loop' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_client_namespace' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_client_new' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_client_server' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_controller_check' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_controller_close' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_controller_enqueue' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_controller_fresh' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_controller_get_stats' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_controller_informer' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_controller_informer_at' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_controller_name' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_controller_resource_at' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_controller_start' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_controller_stop' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_controller_watch' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_controller_when_synced' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_election_close' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_election_holder' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_election_identity' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_election_leading' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_election_start' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_election_stop' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_error_code' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_error_copy' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_error_free' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_error_http_status' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_error_message' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_error_reason' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_error_retry_after_ms' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_event_container' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_event_get_type' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_event_item' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_event_json' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_event_message' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_event_pod' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_expression_awaits_failure' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_expression_detail' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_expression_free' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_expression_judge' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_expression_parse' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_expression_text' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_filter_counts' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_filter_generation' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_filter_labels' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_flags_free' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_flags_parse' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_gate_close' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_gate_count' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_gate_count_in' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_gate_error' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_gate_fresh' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_gate_informer_at' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_gate_is_open' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_gate_judge' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_gate_message' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_gate_missing_rule' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_gate_next' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_gate_outcome' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_gate_result_json' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_gate_start' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_gate_synced' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_histogram_bound_ms' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_index_add' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_informer_close' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_informer_confirm' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_informer_confirming' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_informer_count' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_informer_find' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_informer_fresh' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_informer_get' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_informer_get_stats' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_informer_last_contact_ms' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_informer_last_error' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_informer_next' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_informer_relist' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_informer_resource' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_informer_start' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_informer_synced' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_item_api_version' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_item_cause_at' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_item_causes_note' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_item_context' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_item_data' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_item_json' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_item_kind' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_item_matches' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_item_name' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_item_named' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_item_namespace' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_item_object' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_item_previous_state' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_item_set_data' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_item_state' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_item_unsettled_since_ms' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_item_verdict' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_judge' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_judge_detail' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_judge_updated' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_log_print' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_loop_client' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_loop_close' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_loop_fd' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_loop_new' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_loop_step' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_loop_wait' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_loop_wait_gate' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_main' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_manager_add' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_manager_address' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_manager_check' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_manager_client' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_manager_close' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_manager_election' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_manager_fail' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_manager_log' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_manager_metrics' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_manager_metrics_text' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_manager_start' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_manager_stop' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_manifest_each' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_manifest_parse' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_metric_add' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_metric_observe' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_metric_remove' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_metric_set' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_metrics_define' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_metrics_free' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_metrics_new' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_metrics_text' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_annotation' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_annotation_at' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_api_version' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_autoscaler_status' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_bool' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_condition' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_condition_at' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_controlling_owner' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_counts' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_crd_status' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_creation_time' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_daemon_set_status' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_data' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_deletion_time' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_deployment_status' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_detail' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_duration' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_finalizer_at' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_generation' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_has' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_has_counts' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_has_finalizer' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_int' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_json' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_json_at' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_kind' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_label' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_label_at' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_name' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_namespace' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_observed_generation' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_owner_at' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_parse' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_pod_phase' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_problem' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_quantity' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_ref' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_replica_set_status' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_resource_version' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_stateful_set_status' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_status_is_behind' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_status_is_empty' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_status_json' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_string' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_uid' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_object_unref' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_outcome_name' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_reply_body' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_reply_error' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_reply_http_status' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_reply_json' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_reply_object' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_reply_warning_at' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_request_cancel' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_request_start' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_resource_api_version' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_resource_find' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_resource_group' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_resource_kind' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_resource_name' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_resource_namespaced' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_resource_plural' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_resource_resolve' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_rules_add_callback' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_rules_add_file' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_rules_add_text' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_rules_detail' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_rules_judge' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_rules_new' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_rules_ref' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_rules_unref' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_run_active' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_run_add_finalizer' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_run_apply' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_run_apply_child' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_run_apply_owned' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_run_children' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_run_create_child' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_run_defer' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_run_delete' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_run_fail' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_run_failures' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_run_gate' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_run_get' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_run_give_up' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_run_hold' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_run_ignore_error' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_run_list' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_run_log' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_run_name' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_run_namespace' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_run_object' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_run_on_cut_off' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_run_owned' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_run_patch' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_run_record_event' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_run_release' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_run_remove_condition' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_run_remove_finalizer' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_run_request' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_run_requeue' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_run_set_condition' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_run_set_status' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_run_template' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_set_owner' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_shard_of' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_state_name' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_template_fill' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_test_event_at' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_test_fail_write' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_test_free' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_test_get' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_test_log_at' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_test_new' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_test_put' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_test_remove' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_test_requeue_ms' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_test_run' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_test_watch' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_test_write_at' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_trigger_fire' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_trigger_free' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_trigger_new' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_verdict_set' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_version' version='KSETTLE_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_view_free' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_view_is_open' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_view_new' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_view_verdict' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ksettle_view_wait' version='KSETTLE_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='controller.c' language='LANG_C11'>
    <type-decl name='bool' size-in-bits='8' id='c894953d'/>
    <enum-decl name='ksettle_detail' id='cb378042'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='KSETTLE_DETAIL_DEFAULT' value='0'/>
      <enumerator name='KSETTLE_DETAIL_METADATA' value='1'/>
      <enumerator name='KSETTLE_DETAIL_STATUS' value='2'/>
      <enumerator name='KSETTLE_DETAIL_WHOLE' value='3'/>
    </enum-decl>
    <class-decl name='ksettle_controller_opts' size-in-bits='1152' is-struct='yes' visibility='default' id='b893b6e9'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='resource' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='owns' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='namespaces' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='label_selector' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='field_selector' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='filter' type-id='bdee0ab6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='reconcile' type-id='0e2c0fa8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='on_run_ended' type-id='629079b2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='arg' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='detail' type-id='fe424fbe' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='800'>
        <var-decl name='max_runs' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='run_timeout_ms' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='864'>
        <var-decl name='resync_ms' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='cache_wait_ms' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='928'>
        <var-decl name='run_while_stale' type-id='02ec7fc1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='retry_first_ms' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='992'>
        <var-decl name='retry_max_ms' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='retries_per_second' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1056'>
        <var-decl name='retry_burst' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='sync_timeout_ms' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1120'>
        <var-decl name='strict' type-id='02ec7fc1' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='ksettle_controller' type-id='750b3436' id='24f49e23'/>
    <typedef-decl name='ksettle_controller_opts' type-id='b893b6e9' id='daffb1f2'/>
    <typedef-decl name='ksettle_detail' type-id='cb378042' id='fe424fbe'/>
    <typedef-decl name='ksettle_filter_fn' type-id='0bec2760' id='bdee0ab6'/>
    <typedef-decl name='ksettle_flag' type-id='8f92235e' id='02ec7fc1'/>
    <typedef-decl name='ksettle_run' type-id='37474bff' id='319d83f8'/>
    <typedef-decl name='ksettle_stopped_cb' type-id='b7f9d8e6' id='a19ef304'/>
    <typedef-decl name='ksettle_synced_cb' type-id='e2f12b7f' id='2bb02413'/>
    <pointer-type-def type-id='9b3b543e' size-in-bits='64' id='0bec2760'/>
    <qualified-type-def type-id='80f4b756' const='yes' id='b99c00c9'/>
    <pointer-type-def type-id='b99c00c9' size-in-bits='64' id='13956559'/>
    <qualified-type-def type-id='daffb1f2' const='yes' id='eb81b642'/>
    <pointer-type-def type-id='eb81b642' size-in-bits='64' id='253225b8'/>
    <pointer-type-def type-id='24f49e23' size-in-bits='64' id='eb8eb60c'/>
    <pointer-type-def type-id='eb8eb60c' size-in-bits='64' id='f7a8bdd2'/>
    <pointer-type-def type-id='319d83f8' size-in-bits='64' id='478301b7'/>
    <pointer-type-def type-id='ea2ef1db' size-in-bits='64' id='e2f12b7f'/>
    <pointer-type-def type-id='61746848' size-in-bits='64' id='629079b2'/>
    <pointer-type-def type-id='3b9c73fe' size-in-bits='64' id='0e2c0fa8'/>
    <pointer-type-def type-id='c5c76c9c' size-in-bits='64' id='b7f9d8e6'/>
    <function-decl name='ksettle_controller_stop' mangled-name='ksettle_controller_stop' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_controller_stop@@KSETTLE_1.0'>
      <parameter type-id='eb8eb60c'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='a19ef304'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_controller_when_synced' mangled-name='ksettle_controller_when_synced' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_controller_when_synced@@KSETTLE_1.1'>
      <parameter type-id='eb8eb60c'/>
      <parameter type-id='2bb02413'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_controller_start' mangled-name='ksettle_controller_start' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_controller_start@@KSETTLE_1.0'>
      <parameter type-id='253225b8'/>
      <parameter type-id='f7a8bdd2'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ksettle_controller_close' mangled-name='ksettle_controller_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_controller_close@@KSETTLE_1.0'>
      <parameter type-id='eb8eb60c'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <class-decl name='ksettle_controller' is-struct='yes' visibility='default' is-declaration-only='yes' id='750b3436'/>
    <class-decl name='ksettle_run' is-struct='yes' visibility='default' is-declaration-only='yes' id='37474bff'/>
    <function-type size-in-bits='64' id='9b3b543e'>
      <parameter type-id='eaa32e2f'/>
      <return type-id='c894953d'/>
    </function-type>
    <function-type size-in-bits='64' id='ea2ef1db'>
      <parameter type-id='eb8eb60c'/>
      <parameter type-id='9050556f'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='61746848'>
      <parameter type-id='478301b7'/>
      <parameter type-id='9050556f'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='3b9c73fe'>
      <parameter type-id='478301b7'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='c5c76c9c'>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='figures.c' language='LANG_C11'>
    <class-decl name='ksettle_controller_stats' size-in-bits='3072' is-struct='yes' visibility='default' id='cf279676'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='keys_ready' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='keys_delayed' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='keys_lagging' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='runs_open' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='oldest_run_ms' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='runs' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='runs_failed' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='runs_timed_out' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='queue_ms' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='run_ms' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='writes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='writes_skipped' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='event_writes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='cache_waits_expired' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='keys_added' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='retries' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='requeues' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='writes_failed' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='write_warnings' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1216'>
        <var-decl name='queue_time' type-id='5f239207' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2112'>
        <var-decl name='run_time' type-id='5f239207' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3008'>
        <var-decl name='keys_low_priority' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ksettle_histogram' size-in-bits='896' is-struct='yes' visibility='default' id='11c479c4'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='count' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='sum_us' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='buckets' type-id='f30ca671' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__uint64_t' type-id='f0981eeb' id='8910171f'/>
    <typedef-decl name='ksettle_controller_stats' type-id='cf279676' id='95186f3f'/>
    <typedef-decl name='ksettle_histogram' type-id='11c479c4' id='5f239207'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <array-type-def dimensions='1' type-id='9c313c2d' size-in-bits='768' id='f30ca671'>
      <subrange length='12' type-id='f0981eeb' id='84827bdc'/>
    </array-type-def>
    <qualified-type-def type-id='24f49e23' const='yes' id='e7fce7d3'/>
    <pointer-type-def type-id='e7fce7d3' size-in-bits='64' id='2c212cfb'/>
    <qualified-type-def type-id='95186f3f' const='yes' id='3703cb0f'/>
    <pointer-type-def type-id='3703cb0f' size-in-bits='64' id='bff8cb3f'/>
    <function-decl name='ksettle_controller_name' mangled-name='ksettle_controller_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_controller_name@@KSETTLE_1.1'>
      <parameter type-id='2c212cfb'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ksettle_controller_informer' mangled-name='ksettle_controller_informer' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_controller_informer@@KSETTLE_1.0'>
      <parameter type-id='2c212cfb'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_controller_informer_at' mangled-name='ksettle_controller_informer_at' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_controller_informer_at@@KSETTLE_1.0'>
      <parameter type-id='2c212cfb'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_controller_resource_at' mangled-name='ksettle_controller_resource_at' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_controller_resource_at@@KSETTLE_1.1'>
      <parameter type-id='2c212cfb'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ksettle_controller_fresh' mangled-name='ksettle_controller_fresh' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_controller_fresh@@KSETTLE_1.0'>
      <parameter type-id='2c212cfb'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='ksettle_controller_check' mangled-name='ksettle_controller_check' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_controller_check@@KSETTLE_1.1'>
      <parameter type-id='2c212cfb'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ksettle_histogram_bound_ms' mangled-name='ksettle_histogram_bound_ms' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_histogram_bound_ms@@KSETTLE_1.1'>
      <parameter type-id='b59d7dce'/>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='ksettle_controller_get_stats' mangled-name='ksettle_controller_get_stats' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_controller_get_stats@@KSETTLE_1.0'>
      <parameter type-id='eb8eb60c'/>
      <return type-id='bff8cb3f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='filters.c' language='LANG_C11'>
    <function-decl name='ksettle_filter_generation' mangled-name='ksettle_filter_generation' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_filter_generation@@KSETTLE_1.0'>
      <parameter type-id='eaa32e2f'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='ksettle_filter_labels' mangled-name='ksettle_filter_labels' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_filter_labels@@KSETTLE_1.0'>
      <parameter type-id='eaa32e2f'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='ksettle_filter_counts' mangled-name='ksettle_filter_counts' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_filter_counts@@KSETTLE_1.0'>
      <parameter type-id='eaa32e2f'/>
      <return type-id='c894953d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='apply.c' language='LANG_C11'>
    <typedef-decl name='ksettle_write_cb' type-id='629079b2' id='b8d1766a'/>
    <function-decl name='ksettle_run_apply' mangled-name='ksettle_run_apply' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_run_apply@@KSETTLE_1.0'>
      <parameter type-id='478301b7'/>
      <parameter type-id='a59846be'/>
      <parameter type-id='b8d1766a'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='ksettle_run_apply_owned' mangled-name='ksettle_run_apply_owned' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_run_apply_owned@@KSETTLE_1.0'>
      <parameter type-id='478301b7'/>
      <parameter type-id='a59846be'/>
      <parameter type-id='b8d1766a'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='ksettle_run_apply_child' mangled-name='ksettle_run_apply_child' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_run_apply_child@@KSETTLE_1.1'>
      <parameter type-id='478301b7'/>
      <parameter type-id='a59846be'/>
      <parameter type-id='b8d1766a'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='ksettle_run_create_child' mangled-name='ksettle_run_create_child' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_run_create_child@@KSETTLE_1.1'>
      <parameter type-id='478301b7'/>
      <parameter type-id='a59846be'/>
      <parameter type-id='b8d1766a'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='c894953d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='own_object.c' language='LANG_C11'>
    <type-decl name='variadic parameter type' id='2c1145c5'/>
    <function-decl name='ksettle_run_add_finalizer' mangled-name='ksettle_run_add_finalizer' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_run_add_finalizer@@KSETTLE_1.0'>
      <parameter type-id='478301b7'/>
      <parameter type-id='80f4b756'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='ksettle_run_remove_finalizer' mangled-name='ksettle_run_remove_finalizer' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_run_remove_finalizer@@KSETTLE_1.0'>
      <parameter type-id='478301b7'/>
      <parameter type-id='80f4b756'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='ksettle_run_set_status' mangled-name='ksettle_run_set_status' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_run_set_status@@KSETTLE_1.0'>
      <parameter type-id='478301b7'/>
      <parameter type-id='a59846be'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_run_set_condition' mangled-name='ksettle_run_set_condition' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_run_set_condition@@KSETTLE_1.0'>
      <parameter type-id='478301b7'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter is-variadic='yes'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='ksettle_run_remove_condition' mangled-name='ksettle_run_remove_condition' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_run_remove_condition@@KSETTLE_1.1'>
      <parameter type-id='478301b7'/>
      <parameter type-id='80f4b756'/>
      <return type-id='c894953d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='owner.c' language='LANG_C11'>
    <function-decl name='ksettle_set_owner' mangled-name='ksettle_set_owner' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_set_owner@@KSETTLE_1.0'>
      <parameter type-id='a59846be'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='reads.c' language='LANG_C11'>
    <function-decl name='ksettle_run_get' mangled-name='ksettle_run_get' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_run_get@@KSETTLE_1.0'>
      <parameter type-id='478301b7'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_run_owned' mangled-name='ksettle_run_owned' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_run_owned@@KSETTLE_1.0'>
      <parameter type-id='478301b7'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_run_list' mangled-name='ksettle_run_list' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_run_list@@KSETTLE_1.1'>
      <parameter type-id='478301b7'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_run_children' mangled-name='ksettle_run_children' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_run_children@@KSETTLE_1.1'>
      <parameter type-id='478301b7'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_run_template' mangled-name='ksettle_run_template' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_run_template@@KSETTLE_1.1'>
      <parameter type-id='478301b7'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='a59846be'/>
      <return type-id='a59846be'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='requests.c' language='LANG_C11'>
    <enum-decl name='ksettle_gate_mode' id='e5a8e2fe'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='KSETTLE_GATE_WAIT' value='0'/>
      <enumerator name='KSETTLE_GATE_ONCE' value='1'/>
      <enumerator name='KSETTLE_GATE_WATCH' value='2'/>
    </enum-decl>
    <enum-decl name='ksettle_on_paused' id='1250fcfd'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='KSETTLE_PAUSED_WAIT' value='0'/>
      <enumerator name='KSETTLE_PAUSED_PASS' value='1'/>
      <enumerator name='KSETTLE_PAUSED_FAIL' value='2'/>
    </enum-decl>
    <enum-decl name='ksettle_outcome' id='af23f7e1'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='KSETTLE_OUTCOME_PENDING' value='0'/>
      <enumerator name='KSETTLE_OUTCOME_READY' value='1'/>
      <enumerator name='KSETTLE_OUTCOME_FAILED' value='2'/>
      <enumerator name='KSETTLE_OUTCOME_TIMEOUT' value='3'/>
      <enumerator name='KSETTLE_OUTCOME_SUPERSEDED' value='4'/>
      <enumerator name='KSETTLE_OUTCOME_DELETED' value='5'/>
      <enumerator name='KSETTLE_OUTCOME_ERROR' value='6'/>
    </enum-decl>
    <enum-decl name='ksettle_severity' id='9b808414'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='KSETTLE_SEVERITY_NORMAL' value='0'/>
      <enumerator name='KSETTLE_SEVERITY_WARNING' value='1'/>
    </enum-decl>
    <enum-decl name='ksettle_verb' id='09bb1e22'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='KSETTLE_GET' value='0'/>
      <enumerator name='KSETTLE_LIST_PAGE' value='1'/>
      <enumerator name='KSETTLE_CREATE' value='2'/>
      <enumerator name='KSETTLE_UPDATE' value='3'/>
      <enumerator name='KSETTLE_APPLY' value='4'/>
      <enumerator name='KSETTLE_MERGE_PATCH' value='5'/>
      <enumerator name='KSETTLE_JSON_PATCH' value='6'/>
      <enumerator name='KSETTLE_STRATEGIC_PATCH' value='7'/>
      <enumerator name='KSETTLE_DELETE' value='8'/>
    </enum-decl>
    <class-decl name='ksettle_gate_context' size-in-bits='192' is-struct='yes' visibility='default' id='6893e9fd'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ksettle_gate_opts' size-in-bits='1792' is-struct='yes' visibility='default' id='8a887720'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='targets' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='manifests' type-id='23762b7d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='ns' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='label_selector' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='field_selector' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='until' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='fail_on' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='min_available' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='images' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='revision' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='annotations' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='on_event' type-id='b7f9d8e6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='on_done' type-id='b37fffc2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='arg' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='mode' type-id='2e28cb72' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1056'>
        <var-decl name='timeout_ms' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='stable_for_ms' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1120'>
        <var-decl name='fail_after_ms' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='min_objects' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1184'>
        <var-decl name='on_paused' type-id='5b599d01' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1216'>
        <var-decl name='follow' type-id='02ec7fc1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1248'>
        <var-decl name='ignore_progress_deadline' type-id='02ec7fc1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1280'>
        <var-decl name='no_causes' type-id='02ec7fc1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1312'>
        <var-decl name='shard' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1344'>
        <var-decl name='shard_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1376'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1408'>
        <var-decl name='min_uptime_ms' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1440'>
        <var-decl name='logs' type-id='02ec7fc1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1472'>
        <var-decl name='helm_releases' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1536'>
        <var-decl name='exclude' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1600'>
        <var-decl name='commit' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1664'>
        <var-decl name='contexts' type-id='a81ad555' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1728'>
        <var-decl name='children' type-id='02ec7fc1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1760'>
        <var-decl name='match_images' type-id='02ec7fc1' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ksettle_request_opts' size-in-bits='960' is-struct='yes' visibility='default' id='cba2b42a'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='resource' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='ns' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='subresource' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='path' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='params' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='body' type-id='23762b7d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='field_manager' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='if_uid' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='if_resource_version' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='on_reply' type-id='48b6a1d3' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='arg' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='verb' type-id='6e0be01e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='864'>
        <var-decl name='force' type-id='02ec7fc1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='timeout_ms' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='928'>
        <var-decl name='immediate' type-id='02ec7fc1' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='ksettle_gate_context' type-id='6893e9fd' id='8516455c'/>
    <typedef-decl name='ksettle_gate_mode' type-id='e5a8e2fe' id='2e28cb72'/>
    <typedef-decl name='ksettle_gate_opts' type-id='8a887720' id='218bb48b'/>
    <typedef-decl name='ksettle_on_paused' type-id='1250fcfd' id='5b599d01'/>
    <typedef-decl name='ksettle_outcome' type-id='af23f7e1' id='8ffb0ca5'/>
    <typedef-decl name='ksettle_reply_cb' type-id='b7f9d8e6' id='48b6a1d3'/>
    <typedef-decl name='ksettle_request_opts' type-id='cba2b42a' id='22710183'/>
    <typedef-decl name='ksettle_severity' type-id='9b808414' id='d3b69330'/>
    <typedef-decl name='ksettle_verb' type-id='09bb1e22' id='6e0be01e'/>
    <qualified-type-def type-id='502253d5' const='yes' id='3d458885'/>
    <pointer-type-def type-id='3d458885' size-in-bits='64' id='23762b7d'/>
    <qualified-type-def type-id='8516455c' const='yes' id='146e818c'/>
    <pointer-type-def type-id='146e818c' size-in-bits='64' id='cff61852'/>
    <qualified-type-def type-id='cff61852' const='yes' id='81b5be5d'/>
    <pointer-type-def type-id='81b5be5d' size-in-bits='64' id='a81ad555'/>
    <qualified-type-def type-id='218bb48b' const='yes' id='9a367a9b'/>
    <pointer-type-def type-id='9a367a9b' size-in-bits='64' id='74c324a3'/>
    <qualified-type-def type-id='22710183' const='yes' id='5f9b7133'/>
    <pointer-type-def type-id='5f9b7133' size-in-bits='64' id='9ab30a5b'/>
    <pointer-type-def type-id='95b8c5e8' size-in-bits='64' id='b37fffc2'/>
    <function-decl name='ksettle_run_delete' mangled-name='ksettle_run_delete' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_run_delete@@KSETTLE_1.0'>
      <parameter type-id='478301b7'/>
      <parameter type-id='b8d1766a'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='ksettle_run_patch' mangled-name='ksettle_run_patch' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_run_patch@@KSETTLE_1.1'>
      <parameter type-id='478301b7'/>
      <parameter type-id='a59846be'/>
      <parameter type-id='b8d1766a'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='ksettle_run_request' mangled-name='ksettle_run_request' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_run_request@@KSETTLE_1.0'>
      <parameter type-id='478301b7'/>
      <parameter type-id='9ab30a5b'/>
      <parameter type-id='b8d1766a'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_run_record_event' mangled-name='ksettle_run_record_event' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_run_record_event@@KSETTLE_1.0'>
      <parameter type-id='478301b7'/>
      <parameter type-id='d3b69330'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter is-variadic='yes'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_run_gate' mangled-name='ksettle_run_gate' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_run_gate@@KSETTLE_1.1'>
      <parameter type-id='478301b7'/>
      <parameter type-id='74c324a3'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-type size-in-bits='64' id='95b8c5e8'>
      <parameter type-id='8ffb0ca5'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='run.c' language='LANG_C11'>
    <enum-decl name='ksettle_log_level' id='3f2f879a'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='KSETTLE_LOG_ERROR' value='0'/>
      <enumerator name='KSETTLE_LOG_WARNING' value='1'/>
      <enumerator name='KSETTLE_LOG_INFO' value='2'/>
      <enumerator name='KSETTLE_LOG_DEBUG' value='3'/>
    </enum-decl>
    <type-decl name='long int' size-in-bits='64' id='95e97e5f'/>
    <typedef-decl name='__int64_t' type-id='95e97e5f' id='0c9942d2'/>
    <typedef-decl name='int64_t' type-id='0c9942d2' id='9da381c4'/>
    <typedef-decl name='ksettle_cut_off_cb' type-id='629079b2' id='1f6f307d'/>
    <typedef-decl name='ksettle_log_level' type-id='3f2f879a' id='1580b216'/>
    <qualified-type-def type-id='319d83f8' const='yes' id='425482a8'/>
    <pointer-type-def type-id='425482a8' size-in-bits='64' id='ed0972a6'/>
    <function-decl name='ksettle_run_active' mangled-name='ksettle_run_active' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_run_active@@KSETTLE_1.0'>
      <parameter type-id='ed0972a6'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='ksettle_run_namespace' mangled-name='ksettle_run_namespace' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_run_namespace@@KSETTLE_1.0'>
      <parameter type-id='ed0972a6'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ksettle_run_name' mangled-name='ksettle_run_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_run_name@@KSETTLE_1.0'>
      <parameter type-id='ed0972a6'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ksettle_run_object' mangled-name='ksettle_run_object' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_run_object@@KSETTLE_1.0'>
      <parameter type-id='ed0972a6'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_run_failures' mangled-name='ksettle_run_failures' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_run_failures@@KSETTLE_1.0'>
      <parameter type-id='ed0972a6'/>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='ksettle_run_log' mangled-name='ksettle_run_log' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_run_log@@KSETTLE_1.1'>
      <parameter type-id='ed0972a6'/>
      <parameter type-id='1580b216'/>
      <parameter type-id='80f4b756'/>
      <parameter is-variadic='yes'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_run_requeue' mangled-name='ksettle_run_requeue' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_run_requeue@@KSETTLE_1.0'>
      <parameter type-id='478301b7'/>
      <parameter type-id='9da381c4'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_run_fail' mangled-name='ksettle_run_fail' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_run_fail@@KSETTLE_1.0'>
      <parameter type-id='478301b7'/>
      <parameter type-id='80f4b756'/>
      <parameter is-variadic='yes'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_run_give_up' mangled-name='ksettle_run_give_up' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_run_give_up@@KSETTLE_1.0'>
      <parameter type-id='478301b7'/>
      <parameter type-id='80f4b756'/>
      <parameter is-variadic='yes'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_run_hold' mangled-name='ksettle_run_hold' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_run_hold@@KSETTLE_1.0'>
      <parameter type-id='478301b7'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_run_release' mangled-name='ksettle_run_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_run_release@@KSETTLE_1.0'>
      <parameter type-id='478301b7'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_run_on_cut_off' mangled-name='ksettle_run_on_cut_off' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_run_on_cut_off@@KSETTLE_1.1'>
      <parameter type-id='478301b7'/>
      <parameter type-id='1f6f307d'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_run_defer' mangled-name='ksettle_run_defer' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_run_defer@@KSETTLE_1.0'>
      <parameter type-id='478301b7'/>
      <parameter type-id='b7f9d8e6'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='c894953d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='steps.c' language='LANG_C11'>
    <function-decl name='ksettle_run_ignore_error' mangled-name='ksettle_run_ignore_error' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_run_ignore_error@@KSETTLE_1.0'>
      <parameter type-id='478301b7'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='trigger.c' language='LANG_C11'>
    <typedef-decl name='ksettle_trigger' type-id='e6767dce' id='9d0e4821'/>
    <pointer-type-def type-id='9d0e4821' size-in-bits='64' id='ce90fc74'/>
    <pointer-type-def type-id='ce90fc74' size-in-bits='64' id='8c3d47fa'/>
    <class-decl name='ksettle_trigger' is-struct='yes' visibility='default' is-declaration-only='yes' id='e6767dce'/>
    <function-decl name='ksettle_trigger_new' mangled-name='ksettle_trigger_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_trigger_new@@KSETTLE_1.0'>
      <parameter type-id='eb8eb60c'/>
      <parameter type-id='8c3d47fa'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ksettle_trigger_fire' mangled-name='ksettle_trigger_fire' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_trigger_fire@@KSETTLE_1.0'>
      <parameter type-id='ce90fc74'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ksettle_trigger_free' mangled-name='ksettle_trigger_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_trigger_free@@KSETTLE_1.0'>
      <parameter type-id='ce90fc74'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='watches.c' language='LANG_C11'>
    <class-decl name='ksettle_watch_opts' size-in-bits='576' is-struct='yes' visibility='default' id='22dedeec'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='resource' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='namespaces' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='label_selector' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='field_selector' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='filter' type-id='bdee0ab6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='map' type-id='2ddcd915' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='arg' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='detail' type-id='fe424fbe' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='544'>
        <var-decl name='owned' type-id='02ec7fc1' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='ksettle_watch_opts' type-id='22dedeec' id='e71d6bc9'/>
    <qualified-type-def type-id='e71d6bc9' const='yes' id='06d77299'/>
    <pointer-type-def type-id='06d77299' size-in-bits='64' id='78298fc9'/>
    <pointer-type-def type-id='64164159' size-in-bits='64' id='2ddcd915'/>
    <function-decl name='ksettle_controller_enqueue' mangled-name='ksettle_controller_enqueue' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_controller_enqueue@@KSETTLE_1.0'>
      <parameter type-id='eb8eb60c'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_controller_watch' mangled-name='ksettle_controller_watch' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_controller_watch@@KSETTLE_1.0'>
      <parameter type-id='eb8eb60c'/>
      <parameter type-id='78298fc9'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-type size-in-bits='64' id='64164159'>
      <parameter type-id='eb8eb60c'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='index.c' language='LANG_C11'>
    <typedef-decl name='ksettle_index_keys' type-id='9f97be5f' id='898641f2'/>
    <pointer-type-def type-id='898641f2' size-in-bits='64' id='662eeaf7'/>
    <class-decl name='ksettle_index_keys' is-struct='yes' visibility='default' is-declaration-only='yes' id='9f97be5f'/>
    <function-decl name='ksettle_index_add' mangled-name='ksettle_index_add' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_index_add@@KSETTLE_1.0'>
      <parameter type-id='662eeaf7'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='autoscaler.c' language='LANG_C11'>
    <class-decl name='ksettle_autoscaler_status' size-in-bits='320' is-struct='yes' visibility='default' id='4ca9ec38'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='present' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='observed_generation' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='last_scale_time' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='current_replicas' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='desired_replicas' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='current_cpu_utilization_percentage' type-id='3ff5601b' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='ksettle_autoscaler_status' type-id='4ca9ec38' id='d9c934db'/>
    <qualified-type-def type-id='d9c934db' const='yes' id='f244634b'/>
    <pointer-type-def type-id='f244634b' size-in-bits='64' id='c2a871b3'/>
    <function-decl name='ksettle_object_autoscaler_status' mangled-name='ksettle_object_autoscaler_status' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_autoscaler_status@@KSETTLE_1.0'>
      <return type-id='c2a871b3'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='crd.c' language='LANG_C11'>
    <class-decl name='ksettle_crd_status' size-in-bits='512' is-struct='yes' visibility='default' id='e049feec'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='present' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='plural' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='singular' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='kind' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='list_kind' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='short_names' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='categories' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='stored_versions' type-id='13956559' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='ksettle_crd_status' type-id='e049feec' id='9480a2b1'/>
    <qualified-type-def type-id='9480a2b1' const='yes' id='005a2ba1'/>
    <pointer-type-def type-id='005a2ba1' size-in-bits='64' id='18f28bd1'/>
    <function-decl name='ksettle_object_crd_status' mangled-name='ksettle_object_crd_status' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_crd_status@@KSETTLE_1.0'>
      <return type-id='18f28bd1'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='daemon_set.c' language='LANG_C11'>
    <class-decl name='ksettle_daemon_set_status' size-in-bits='384' is-struct='yes' visibility='default' id='d93ee578'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='present' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='observed_generation' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='desired_number_scheduled' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='current_number_scheduled' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='updated_number_scheduled' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='number_ready' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='number_available' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='number_unavailable' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='number_misscheduled' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='collision_count' type-id='3ff5601b' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='ksettle_daemon_set_status' type-id='d93ee578' id='c2cf9297'/>
    <qualified-type-def type-id='c2cf9297' const='yes' id='d8340ce7'/>
    <pointer-type-def type-id='d8340ce7' size-in-bits='64' id='26f026b7'/>
    <function-decl name='ksettle_object_daemon_set_status' mangled-name='ksettle_object_daemon_set_status' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_daemon_set_status@@KSETTLE_1.0'>
      <return type-id='26f026b7'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='decoder.c' language='LANG_C11'>
    <typedef-decl name='ksettle_object' type-id='7fdb74e5' id='3c1f92dc'/>
    <qualified-type-def type-id='3c1f92dc' const='yes' id='4427edcc'/>
    <pointer-type-def type-id='4427edcc' size-in-bits='64' id='30db8112'/>
    <pointer-type-def type-id='30db8112' size-in-bits='64' id='218c6b28'/>
    <function-decl name='ksettle_object_parse' mangled-name='ksettle_object_parse' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_parse@@KSETTLE_1.0'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='218c6b28'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <class-decl name='ksettle_object' is-struct='yes' visibility='default' is-declaration-only='yes' id='7fdb74e5'/>
  </abi-instr>
  <abi-instr address-size='64' path='deployment.c' language='LANG_C11'>
    <class-decl name='ksettle_deployment_status' size-in-bits='384' is-struct='yes' visibility='default' id='5f661678'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='present' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='observed_generation' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='replicas' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='updated_replicas' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='ready_replicas' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='available_replicas' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='unavailable_replicas' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='terminating_replicas' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='collision_count' type-id='3ff5601b' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='ksettle_deployment_status' type-id='5f661678' id='e835026f'/>
    <qualified-type-def type-id='e835026f' const='yes' id='7e8f787f'/>
    <pointer-type-def type-id='7e8f787f' size-in-bits='64' id='90da6dcf'/>
    <function-decl name='ksettle_object_deployment_status' mangled-name='ksettle_object_deployment_status' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_deployment_status@@KSETTLE_1.0'>
      <return type-id='90da6dcf'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='object.c' language='LANG_C11'>
    <class-decl name='ksettle_condition' size-in-bits='448' is-struct='yes' visibility='default' id='ea067403'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='type' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='status' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='reason' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='message' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='last_transition_time' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='last_update_time' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='observed_generation' type-id='9da381c4' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ksettle_counts' size-in-bits='160' is-struct='yes' visibility='default' id='5a8587f2'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='desired' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='current' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='updated' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='ready' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='available' type-id='3ff5601b' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ksettle_owner' size-in-bits='320' is-struct='yes' visibility='default' id='4507f6d9'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='api_version' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='kind' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='uid' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='controller' type-id='02ec7fc1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='block_owner_deletion' type-id='02ec7fc1' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='ksettle_condition' type-id='ea067403' id='3392a948'/>
    <typedef-decl name='ksettle_counts' type-id='5a8587f2' id='9ef3850f'/>
    <typedef-decl name='ksettle_owner' type-id='4507f6d9' id='87fe686a'/>
    <qualified-type-def type-id='3392a948' const='yes' id='06768918'/>
    <pointer-type-def type-id='06768918' size-in-bits='64' id='5e99f9b6'/>
    <qualified-type-def type-id='9ef3850f' const='yes' id='3fce29ff'/>
    <pointer-type-def type-id='3fce29ff' size-in-bits='64' id='468bda4f'/>
    <qualified-type-def type-id='87fe686a' const='yes' id='4fb9215a'/>
    <pointer-type-def type-id='4fb9215a' size-in-bits='64' id='f06fa350'/>
    <function-decl name='ksettle_object_ref' mangled-name='ksettle_object_ref' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_ref@@KSETTLE_1.0'>
      <parameter type-id='30db8112'/>
      <return type-id='30db8112'/>
    </function-decl>
    <function-decl name='ksettle_object_unref' mangled-name='ksettle_object_unref' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_unref@@KSETTLE_1.0'>
      <parameter type-id='30db8112'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_object_problem' mangled-name='ksettle_object_problem' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_problem@@KSETTLE_1.0'>
      <parameter type-id='30db8112'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ksettle_object_detail' mangled-name='ksettle_object_detail' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_detail@@KSETTLE_1.1'>
      <parameter type-id='30db8112'/>
      <return type-id='fe424fbe'/>
    </function-decl>
    <function-decl name='ksettle_object_api_version' mangled-name='ksettle_object_api_version' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_api_version@@KSETTLE_1.0'>
      <parameter type-id='30db8112'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ksettle_object_kind' mangled-name='ksettle_object_kind' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_kind@@KSETTLE_1.0'>
      <parameter type-id='30db8112'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ksettle_object_namespace' mangled-name='ksettle_object_namespace' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_namespace@@KSETTLE_1.0'>
      <parameter type-id='30db8112'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ksettle_object_name' mangled-name='ksettle_object_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_name@@KSETTLE_1.0'>
      <parameter type-id='30db8112'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ksettle_object_uid' mangled-name='ksettle_object_uid' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_uid@@KSETTLE_1.0'>
      <parameter type-id='30db8112'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ksettle_object_resource_version' mangled-name='ksettle_object_resource_version' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_resource_version@@KSETTLE_1.0'>
      <parameter type-id='30db8112'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ksettle_object_generation' mangled-name='ksettle_object_generation' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_generation@@KSETTLE_1.0'>
      <parameter type-id='30db8112'/>
      <return type-id='9da381c4'/>
    </function-decl>
    <function-decl name='ksettle_object_observed_generation' mangled-name='ksettle_object_observed_generation' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_observed_generation@@KSETTLE_1.0'>
      <parameter type-id='30db8112'/>
      <return type-id='9da381c4'/>
    </function-decl>
    <function-decl name='ksettle_object_creation_time' mangled-name='ksettle_object_creation_time' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_creation_time@@KSETTLE_1.0'>
      <parameter type-id='30db8112'/>
      <return type-id='9da381c4'/>
    </function-decl>
    <function-decl name='ksettle_object_deletion_time' mangled-name='ksettle_object_deletion_time' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_deletion_time@@KSETTLE_1.0'>
      <parameter type-id='30db8112'/>
      <return type-id='9da381c4'/>
    </function-decl>
    <function-decl name='ksettle_object_label' mangled-name='ksettle_object_label' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_label@@KSETTLE_1.0'>
      <parameter type-id='30db8112'/>
      <parameter type-id='80f4b756'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ksettle_object_annotation' mangled-name='ksettle_object_annotation' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_annotation@@KSETTLE_1.0'>
      <parameter type-id='30db8112'/>
      <parameter type-id='80f4b756'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ksettle_object_label_at' mangled-name='ksettle_object_label_at' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_label_at@@KSETTLE_1.0'>
      <parameter type-id='30db8112'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ksettle_object_annotation_at' mangled-name='ksettle_object_annotation_at' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_annotation_at@@KSETTLE_1.0'>
      <parameter type-id='30db8112'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ksettle_object_finalizer_at' mangled-name='ksettle_object_finalizer_at' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_finalizer_at@@KSETTLE_1.0'>
      <parameter type-id='30db8112'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ksettle_object_has_finalizer' mangled-name='ksettle_object_has_finalizer' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_has_finalizer@@KSETTLE_1.0'>
      <parameter type-id='30db8112'/>
      <parameter type-id='80f4b756'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='ksettle_object_owner_at' mangled-name='ksettle_object_owner_at' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_owner_at@@KSETTLE_1.0'>
      <parameter type-id='30db8112'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='f06fa350'/>
    </function-decl>
    <function-decl name='ksettle_object_controlling_owner' mangled-name='ksettle_object_controlling_owner' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_controlling_owner@@KSETTLE_1.0'>
      <parameter type-id='30db8112'/>
      <return type-id='f06fa350'/>
    </function-decl>
    <function-decl name='ksettle_object_condition_at' mangled-name='ksettle_object_condition_at' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_condition_at@@KSETTLE_1.0'>
      <parameter type-id='30db8112'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='5e99f9b6'/>
    </function-decl>
    <function-decl name='ksettle_object_condition' mangled-name='ksettle_object_condition' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_condition@@KSETTLE_1.0'>
      <parameter type-id='30db8112'/>
      <parameter type-id='80f4b756'/>
      <return type-id='5e99f9b6'/>
    </function-decl>
    <function-decl name='ksettle_object_counts' mangled-name='ksettle_object_counts' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_counts@@KSETTLE_1.0'>
      <parameter type-id='30db8112'/>
      <return type-id='468bda4f'/>
    </function-decl>
    <function-decl name='ksettle_object_has_counts' mangled-name='ksettle_object_has_counts' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_has_counts@@KSETTLE_1.0'>
      <parameter type-id='30db8112'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='ksettle_object_json' mangled-name='ksettle_object_json' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_json@@KSETTLE_1.0'>
      <parameter type-id='30db8112'/>
      <return type-id='a59846be'/>
    </function-decl>
    <function-decl name='ksettle_object_json_at' mangled-name='ksettle_object_json_at' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_json_at@@KSETTLE_1.1'>
      <parameter type-id='30db8112'/>
      <parameter type-id='80f4b756'/>
      <return type-id='a59846be'/>
    </function-decl>
    <function-decl name='ksettle_object_has' mangled-name='ksettle_object_has' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_has@@KSETTLE_1.1'>
      <parameter type-id='30db8112'/>
      <parameter type-id='80f4b756'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='ksettle_object_int' mangled-name='ksettle_object_int' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_int@@KSETTLE_1.0'>
      <parameter type-id='30db8112'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='9da381c4'/>
      <return type-id='9da381c4'/>
    </function-decl>
    <function-decl name='ksettle_object_bool' mangled-name='ksettle_object_bool' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_bool@@KSETTLE_1.0'>
      <parameter type-id='30db8112'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='c894953d'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='ksettle_object_string' mangled-name='ksettle_object_string' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_string@@KSETTLE_1.0'>
      <parameter type-id='30db8112'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='replica_set.c' language='LANG_C11'>
    <class-decl name='ksettle_replica_set_status' size-in-bits='320' is-struct='yes' visibility='default' id='55fb8394'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='present' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='observed_generation' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='replicas' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='fully_labeled_replicas' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='ready_replicas' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='available_replicas' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='terminating_replicas' type-id='3ff5601b' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='ksettle_replica_set_status' type-id='55fb8394' id='b7ea6615'/>
    <qualified-type-def type-id='b7ea6615' const='yes' id='eec12cc5'/>
    <pointer-type-def type-id='eec12cc5' size-in-bits='64' id='c919bc3d'/>
    <function-decl name='ksettle_object_replica_set_status' mangled-name='ksettle_object_replica_set_status' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_replica_set_status@@KSETTLE_1.0'>
      <return type-id='c919bc3d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='stateful_set.c' language='LANG_C11'>
    <class-decl name='ksettle_stateful_set_status' size-in-bits='448' is-struct='yes' visibility='default' id='d1e9e6c4'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='present' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='observed_generation' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='current_revision' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='update_revision' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='replicas' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='current_replicas' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='updated_replicas' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='ready_replicas' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='available_replicas' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='collision_count' type-id='3ff5601b' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='ksettle_stateful_set_status' type-id='d1e9e6c4' id='a5968d83'/>
    <qualified-type-def type-id='a5968d83' const='yes' id='e0569113'/>
    <pointer-type-def type-id='e0569113' size-in-bits='64' id='61469cbb'/>
    <function-decl name='ksettle_object_stateful_set_status' mangled-name='ksettle_object_stateful_set_status' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_stateful_set_status@@KSETTLE_1.0'>
      <return type-id='61469cbb'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='status_json.c' language='LANG_C11'>
    <function-decl name='ksettle_object_status_json' mangled-name='ksettle_object_status_json' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_status_json@@KSETTLE_1.0'>
      <parameter type-id='30db8112'/>
      <return type-id='a59846be'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='verdict.c' language='LANG_C11'>
    <function-decl name='ksettle_state_name' mangled-name='ksettle_state_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_state_name@@KSETTLE_1.0'>
      <parameter type-id='6615b530'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ksettle_verdict_set' mangled-name='ksettle_verdict_set' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_verdict_set@@KSETTLE_1.0'>
      <parameter type-id='59c1d3df'/>
      <parameter type-id='6615b530'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter is-variadic='yes'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_object_status_is_behind' mangled-name='ksettle_object_status_is_behind' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_status_is_behind@@KSETTLE_1.1'>
      <parameter type-id='30db8112'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='ksettle_judge' mangled-name='ksettle_judge' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_judge@@KSETTLE_1.0'>
      <parameter type-id='30db8112'/>
      <parameter type-id='59c1d3df'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_judge_updated' mangled-name='ksettle_judge_updated' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_judge_updated@@KSETTLE_1.0'>
      <parameter type-id='30db8112'/>
      <parameter type-id='59c1d3df'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_judge_detail' mangled-name='ksettle_judge_detail' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_judge_detail@@KSETTLE_1.0'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <return type-id='fe424fbe'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='resource.c' language='LANG_C11'>
    <typedef-decl name='ksettle_resource' type-id='6e96abfe' id='641cb1db'/>
    <qualified-type-def type-id='641cb1db' const='yes' id='3ed7b8eb'/>
    <pointer-type-def type-id='3ed7b8eb' size-in-bits='64' id='ae97d7d3'/>
    <function-decl name='ksettle_resource_group' mangled-name='ksettle_resource_group' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_resource_group@@KSETTLE_1.0'>
      <parameter type-id='ae97d7d3'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ksettle_resource_api_version' mangled-name='ksettle_resource_api_version' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_resource_api_version@@KSETTLE_1.0'>
      <parameter type-id='ae97d7d3'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ksettle_resource_kind' mangled-name='ksettle_resource_kind' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_resource_kind@@KSETTLE_1.0'>
      <parameter type-id='ae97d7d3'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ksettle_resource_plural' mangled-name='ksettle_resource_plural' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_resource_plural@@KSETTLE_1.0'>
      <parameter type-id='ae97d7d3'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ksettle_resource_namespaced' mangled-name='ksettle_resource_namespaced' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_resource_namespaced@@KSETTLE_1.0'>
      <parameter type-id='ae97d7d3'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='ksettle_resource_name' mangled-name='ksettle_resource_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_resource_name@@KSETTLE_1.0'>
      <parameter type-id='ae97d7d3'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <class-decl name='ksettle_resource' is-struct='yes' visibility='default' is-declaration-only='yes' id='6e96abfe'/>
  </abi-instr>
  <abi-instr address-size='64' path='shard.c' language='LANG_C11'>
    <function-decl name='ksettle_shard_of' mangled-name='ksettle_shard_of' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_shard_of@@KSETTLE_1.0'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='8f92235e'/>
      <return type-id='8f92235e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='flags.c' language='LANG_C11'>
    <enum-decl name='ksettle_log_format' id='142eb0f7'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='KSETTLE_LOG_TEXT' value='0'/>
      <enumerator name='KSETTLE_LOG_JSON' value='1'/>
    </enum-decl>
    <class-decl name='ksettle_flag_opts' size-in-bits='384' is-struct='yes' visibility='default' id='faab639b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='placeholder' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='help' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='value' type-id='7d3cd834' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='on' type-id='d8e6b335' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ksettle_flags' size-in-bits='576' is-struct='yes' visibility='default' id='31960e41'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='help' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='kubeconfig' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='context' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='namespaces' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='listen' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='lease_name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='lease_ns' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='leader_elect' type-id='02ec7fc1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='480'>
        <var-decl name='grace_ms' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='log_level' type-id='1580b216' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='544'>
        <var-decl name='log_format' type-id='72636c33' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='ksettle_flag_opts' type-id='faab639b' id='a148fcb8'/>
    <typedef-decl name='ksettle_flags' type-id='31960e41' id='4c4d0536'/>
    <typedef-decl name='ksettle_log_format' type-id='142eb0f7' id='72636c33'/>
    <pointer-type-def type-id='c894953d' size-in-bits='64' id='d8e6b335'/>
    <qualified-type-def type-id='26a90f95' const='yes' id='57de658a'/>
    <pointer-type-def type-id='57de658a' size-in-bits='64' id='f319fae0'/>
    <qualified-type-def type-id='a148fcb8' const='yes' id='61836428'/>
    <pointer-type-def type-id='61836428' size-in-bits='64' id='83d66f26'/>
    <qualified-type-def type-id='83d66f26' const='yes' id='8fa8f3d9'/>
    <pointer-type-def type-id='8fa8f3d9' size-in-bits='64' id='19f80789'/>
    <pointer-type-def type-id='4c4d0536' size-in-bits='64' id='d11c2379'/>
    <pointer-type-def type-id='d11c2379' size-in-bits='64' id='824b9ba9'/>
    <function-decl name='ksettle_flags_parse' mangled-name='ksettle_flags_parse' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_flags_parse@@KSETTLE_1.1'>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='f319fae0'/>
      <parameter type-id='19f80789'/>
      <parameter type-id='824b9ba9'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ksettle_flags_free' mangled-name='ksettle_flags_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_flags_free@@KSETTLE_1.1'>
      <parameter type-id='d11c2379'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='log_print.c' language='LANG_C11'>
    <function-decl name='ksettle_log_print' mangled-name='ksettle_log_print' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_log_print@@KSETTLE_1.1'>
      <parameter type-id='7296bebd'/>
      <parameter type-id='72636c33'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='main.c' language='LANG_C11'>
    <class-decl name='ksettle_main_opts' size-in-bits='640' is-struct='yes' visibility='default' id='598a8aae'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='controllers' type-id='53b10433' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='flags' type-id='19f80789' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='client' type-id='fa78554b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='election' type-id='f596b08b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='setup' type-id='c319cf2a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='not_ready' type-id='3fdc4b69' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='on_stopping' type-id='b7f9d8e6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='arg' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='ksettle_main_opts' type-id='598a8aae' id='2e289bd1'/>
    <typedef-decl name='ksettle_not_ready_fn' type-id='210f3c1d' id='3fdc4b69'/>
    <pointer-type-def type-id='ee0042e1' size-in-bits='64' id='210f3c1d'/>
    <qualified-type-def type-id='253225b8' const='yes' id='cf5f16cb'/>
    <pointer-type-def type-id='cf5f16cb' size-in-bits='64' id='53b10433'/>
    <qualified-type-def type-id='2e289bd1' const='yes' id='44026401'/>
    <pointer-type-def type-id='44026401' size-in-bits='64' id='3ac3afb1'/>
    <pointer-type-def type-id='a25be3a8' size-in-bits='64' id='c319cf2a'/>
    <function-decl name='ksettle_main' mangled-name='ksettle_main' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_main@@KSETTLE_1.1'>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='f319fae0'/>
      <parameter type-id='3ac3afb1'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-type size-in-bits='64' id='ee0042e1'>
      <parameter type-id='eaa32e2f'/>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='a25be3a8'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='manager.c' language='LANG_C11'>
    <class-decl name='ksettle_manager_opts' size-in-bits='704' is-struct='yes' visibility='default' id='cfd46dcc'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='namespaces' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='election' type-id='f596b08b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='listen' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='not_ready' type-id='3fdc4b69' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='on_stopping' type-id='65e3558e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='on_stopped' type-id='3b3bf270' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='arg' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='grace_ms' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='672'>
        <var-decl name='signals' type-id='02ec7fc1' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='ksettle_manager' type-id='7e858f25' id='f78c5c96'/>
    <typedef-decl name='ksettle_manager_opts' type-id='cfd46dcc' id='046e1509'/>
    <qualified-type-def type-id='f78c5c96' const='yes' id='7defc366'/>
    <pointer-type-def type-id='7defc366' size-in-bits='64' id='8c7070a4'/>
    <qualified-type-def type-id='046e1509' const='yes' id='3b1f3f39'/>
    <pointer-type-def type-id='3b1f3f39' size-in-bits='64' id='25304ae9'/>
    <pointer-type-def type-id='f78c5c96' size-in-bits='64' id='e4ea90f5'/>
    <pointer-type-def type-id='e4ea90f5' size-in-bits='64' id='3c420f0d'/>
    <pointer-type-def type-id='839bd0a6' size-in-bits='64' id='3b3bf270'/>
    <pointer-type-def type-id='e9494bec' size-in-bits='64' id='65e3558e'/>
    <class-decl name='ksettle_manager' is-struct='yes' visibility='default' is-declaration-only='yes' id='7e858f25'/>
    <function-decl name='ksettle_manager_close' mangled-name='ksettle_manager_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_manager_close@@KSETTLE_1.1'>
      <parameter type-id='e4ea90f5'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_manager_log' mangled-name='ksettle_manager_log' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_manager_log@@KSETTLE_1.1'>
      <parameter type-id='8c7070a4'/>
      <parameter type-id='1580b216'/>
      <parameter type-id='80f4b756'/>
      <parameter is-variadic='yes'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_manager_stop' mangled-name='ksettle_manager_stop' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_manager_stop@@KSETTLE_1.1'>
      <parameter type-id='e4ea90f5'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_manager_fail' mangled-name='ksettle_manager_fail' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_manager_fail@@KSETTLE_1.1'>
      <parameter type-id='e4ea90f5'/>
      <parameter type-id='80f4b756'/>
      <parameter is-variadic='yes'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_manager_check' mangled-name='ksettle_manager_check' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_manager_check@@KSETTLE_1.1'>
      <parameter type-id='8c7070a4'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ksettle_manager_metrics_text' mangled-name='ksettle_manager_metrics_text' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_manager_metrics_text@@KSETTLE_1.1'>
      <parameter type-id='8c7070a4'/>
      <return type-id='26a90f95'/>
    </function-decl>
    <function-decl name='ksettle_manager_start' mangled-name='ksettle_manager_start' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_manager_start@@KSETTLE_1.1'>
      <parameter type-id='25304ae9'/>
      <parameter type-id='3c420f0d'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ksettle_manager_add' mangled-name='ksettle_manager_add' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_manager_add@@KSETTLE_1.1'>
      <parameter type-id='e4ea90f5'/>
      <parameter type-id='253225b8'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ksettle_manager_client' mangled-name='ksettle_manager_client' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_manager_client@@KSETTLE_1.1'>
      <parameter type-id='8c7070a4'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_manager_metrics' mangled-name='ksettle_manager_metrics' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_manager_metrics@@KSETTLE_1.1'>
      <parameter type-id='8c7070a4'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_manager_election' mangled-name='ksettle_manager_election' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_manager_election@@KSETTLE_1.1'>
      <parameter type-id='8c7070a4'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_manager_address' mangled-name='ksettle_manager_address' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_manager_address@@KSETTLE_1.1'>
      <parameter type-id='8c7070a4'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-type size-in-bits='64' id='839bd0a6'>
      <parameter type-id='e4ea90f5'/>
      <parameter type-id='9050556f'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='e9494bec'>
      <parameter type-id='e4ea90f5'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='reply.c' language='LANG_C11'>
    <typedef-decl name='ksettle_reply' type-id='ec93651a' id='af7db779'/>
    <qualified-type-def type-id='af7db779' const='yes' id='87f4d189'/>
    <pointer-type-def type-id='87f4d189' size-in-bits='64' id='a9660399'/>
    <pointer-type-def type-id='af7db779' size-in-bits='64' id='a71c7ee8'/>
    <function-decl name='ksettle_reply_warning_at' mangled-name='ksettle_reply_warning_at' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_reply_warning_at@@KSETTLE_1.1'>
      <parameter type-id='a9660399'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ksettle_reply_error' mangled-name='ksettle_reply_error' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_reply_error@@KSETTLE_1.0'>
      <parameter type-id='a9660399'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_reply_http_status' mangled-name='ksettle_reply_http_status' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_reply_http_status@@KSETTLE_1.0'>
      <parameter type-id='a9660399'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ksettle_reply_body' mangled-name='ksettle_reply_body' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_reply_body@@KSETTLE_1.0'>
      <parameter type-id='a9660399'/>
      <parameter type-id='78c01427'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ksettle_reply_json' mangled-name='ksettle_reply_json' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_reply_json@@KSETTLE_1.0'>
      <parameter type-id='a9660399'/>
      <return type-id='a59846be'/>
    </function-decl>
    <function-decl name='ksettle_reply_object' mangled-name='ksettle_reply_object' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_reply_object@@KSETTLE_1.0'>
      <parameter type-id='a71c7ee8'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <class-decl name='ksettle_reply' is-struct='yes' visibility='default' is-declaration-only='yes' id='ec93651a'/>
  </abi-instr>
  <abi-instr address-size='64' path='host.c' language='LANG_C11'>
    <typedef-decl name='ksettle_test' type-id='2196d62e' id='bc75494b'/>
    <pointer-type-def type-id='bc75494b' size-in-bits='64' id='8b995cd4'/>
    <pointer-type-def type-id='8b995cd4' size-in-bits='64' id='c06d63da'/>
    <function-decl name='ksettle_test_new' mangled-name='ksettle_test_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_test_new@@KSETTLE_1.1'>
      <parameter type-id='fd6909d4'/>
      <parameter type-id='253225b8'/>
      <parameter type-id='c06d63da'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ksettle_test_run' mangled-name='ksettle_test_run' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_test_run@@KSETTLE_1.1'>
      <parameter type-id='8b995cd4'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <class-decl name='ksettle_test' is-struct='yes' visibility='default' is-declaration-only='yes' id='2196d62e'/>
  </abi-instr>
  <abi-instr address-size='64' path='results.c' language='LANG_C11'>
    <class-decl name='ksettle_test_event' size-in-bits='192' is-struct='yes' visibility='default' id='d5ae3ed1'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='severity' type-id='d3b69330' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='reason' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='message' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ksettle_test_write' size-in-bits='384' is-struct='yes' visibility='default' id='94476d36'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='verb' type-id='6e0be01e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='http_status' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='resource' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='subresource' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='ns' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='body' type-id='23762b7d' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='ksettle_test_event' type-id='d5ae3ed1' id='199359b4'/>
    <typedef-decl name='ksettle_test_write' type-id='94476d36' id='c86a706b'/>
    <qualified-type-def type-id='bc75494b' const='yes' id='a7f1cdfb'/>
    <pointer-type-def type-id='a7f1cdfb' size-in-bits='64' id='32a70003'/>
    <qualified-type-def type-id='199359b4' const='yes' id='f3f2a504'/>
    <pointer-type-def type-id='f3f2a504' size-in-bits='64' id='34fa076a'/>
    <qualified-type-def type-id='c86a706b' const='yes' id='36a9505b'/>
    <pointer-type-def type-id='36a9505b' size-in-bits='64' id='7d89a1e3'/>
    <function-decl name='ksettle_test_write_at' mangled-name='ksettle_test_write_at' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_test_write_at@@KSETTLE_1.1'>
      <parameter type-id='32a70003'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='7d89a1e3'/>
    </function-decl>
    <function-decl name='ksettle_test_event_at' mangled-name='ksettle_test_event_at' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_test_event_at@@KSETTLE_1.1'>
      <parameter type-id='32a70003'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='34fa076a'/>
    </function-decl>
    <function-decl name='ksettle_test_log_at' mangled-name='ksettle_test_log_at' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_test_log_at@@KSETTLE_1.1'>
      <parameter type-id='32a70003'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='7296bebd'/>
    </function-decl>
    <function-decl name='ksettle_test_requeue_ms' mangled-name='ksettle_test_requeue_ms' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_test_requeue_ms@@KSETTLE_1.1'>
      <parameter type-id='32a70003'/>
      <return type-id='9da381c4'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='test.c' language='LANG_C11'>
    <function-decl name='ksettle_test_watch' mangled-name='ksettle_test_watch' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_test_watch@@KSETTLE_1.1'>
      <parameter type-id='8b995cd4'/>
      <parameter type-id='78298fc9'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ksettle_test_free' mangled-name='ksettle_test_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_test_free@@KSETTLE_1.1'>
      <parameter type-id='8b995cd4'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_test_put' mangled-name='ksettle_test_put' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_test_put@@KSETTLE_1.1'>
      <parameter type-id='8b995cd4'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ksettle_test_get' mangled-name='ksettle_test_get' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_test_get@@KSETTLE_1.1'>
      <parameter type-id='32a70003'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_test_remove' mangled-name='ksettle_test_remove' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_test_remove@@KSETTLE_1.1'>
      <parameter type-id='8b995cd4'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='ksettle_test_fail_write' mangled-name='ksettle_test_fail_write' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_test_fail_write@@KSETTLE_1.1'>
      <parameter type-id='8b995cd4'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='data.c' language='LANG_C11'>
    <pointer-type-def type-id='26a90f95' size-in-bits='64' id='9b23c9ad'/>
    <function-decl name='ksettle_object_data' mangled-name='ksettle_object_data' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_data@@KSETTLE_1.1'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='9b23c9ad'/>
      <parameter type-id='78c01427'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ksettle_base64' mangled-name='ksettle_base64' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_base64@@KSETTLE_1.1'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='a59846be'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='quantity.c' language='LANG_C11'>
    <pointer-type-def type-id='9da381c4' size-in-bits='64' id='cb785ebf'/>
    <function-decl name='ksettle_object_quantity' mangled-name='ksettle_object_quantity' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_quantity@@KSETTLE_1.1'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='cb785ebf'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ksettle_object_duration' mangled-name='ksettle_object_duration' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_duration@@KSETTLE_1.1'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='cb785ebf'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='template.c' language='LANG_C11'>
    <function-decl name='ksettle_template_fill' mangled-name='ksettle_template_fill' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_template_fill@@KSETTLE_1.1'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='23762b7d'/>
      <parameter type-id='42b71afc'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='error.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <enum-decl name='ksettle_code' id='b565a7ea'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='KSETTLE_OK' value='0'/>
      <enumerator name='KSETTLE_ENOMEM' value='-1'/>
      <enumerator name='KSETTLE_EINVAL' value='-2'/>
      <enumerator name='KSETTLE_ECONFIG' value='-3'/>
      <enumerator name='KSETTLE_ECONNECT' value='-4'/>
      <enumerator name='KSETTLE_ETLS' value='-5'/>
      <enumerator name='KSETTLE_ETIMEDOUT' value='-6'/>
      <enumerator name='KSETTLE_EAUTH' value='-7'/>
      <enumerator name='KSETTLE_EFORBIDDEN' value='-8'/>
      <enumerator name='KSETTLE_ENOTFOUND' value='-9'/>
      <enumerator name='KSETTLE_ECONFLICT' value='-10'/>
      <enumerator name='KSETTLE_EEXPIRED' value='-11'/>
      <enumerator name='KSETTLE_EBUSY' value='-12'/>
      <enumerator name='KSETTLE_EREJECTED' value='-13'/>
      <enumerator name='KSETTLE_ESERVER' value='-14'/>
      <enumerator name='KSETTLE_EPROTO' value='-15'/>
      <enumerator name='KSETTLE_ELIMIT' value='-16'/>
      <enumerator name='KSETTLE_ENOKIND' value='-17'/>
      <enumerator name='KSETTLE_ECANCELED' value='-18'/>
      <enumerator name='KSETTLE_EOBJECT' value='-19'/>
    </enum-decl>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <typedef-decl name='__uint32_t' type-id='f0981eec' id='62f1140c'/>
    <typedef-decl name='ksettle_code' type-id='b565a7ea' id='54225a2e'/>
    <typedef-decl name='ksettle_error' type-id='e65ffbb0' id='aaa6418f'/>
    <typedef-decl name='uint32_t' type-id='62f1140c' id='8f92235e'/>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='9cac1fee'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eec'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <qualified-type-def type-id='aaa6418f' const='yes' id='c1f9361f'/>
    <pointer-type-def type-id='c1f9361f' size-in-bits='64' id='9050556f'/>
    <pointer-type-def type-id='aaa6418f' size-in-bits='64' id='f094c176'/>
    <type-decl name='void' id='48b5725f'/>
    <function-decl name='ksettle_error_code' mangled-name='ksettle_error_code' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_error_code@@KSETTLE_1.0'>
      <parameter type-id='9050556f'/>
      <return type-id='54225a2e'/>
    </function-decl>
    <function-decl name='ksettle_error_message' mangled-name='ksettle_error_message' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_error_message@@KSETTLE_1.0'>
      <parameter type-id='9050556f'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ksettle_error_http_status' mangled-name='ksettle_error_http_status' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_error_http_status@@KSETTLE_1.0'>
      <parameter type-id='9050556f'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ksettle_error_reason' mangled-name='ksettle_error_reason' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_error_reason@@KSETTLE_1.0'>
      <parameter type-id='9050556f'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ksettle_error_retry_after_ms' mangled-name='ksettle_error_retry_after_ms' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_error_retry_after_ms@@KSETTLE_1.0'>
      <parameter type-id='9050556f'/>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='ksettle_error_copy' mangled-name='ksettle_error_copy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_error_copy@@KSETTLE_1.0'>
      <parameter type-id='9050556f'/>
      <return type-id='f094c176'/>
    </function-decl>
    <function-decl name='ksettle_error_free' mangled-name='ksettle_error_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_error_free@@KSETTLE_1.0'>
      <parameter type-id='f094c176'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <class-decl name='ksettle_error' is-struct='yes' visibility='default' is-declaration-only='yes' id='e65ffbb0'/>
  </abi-instr>
  <abi-instr address-size='64' path='version.c' language='LANG_C11'>
    <function-decl name='ksettle_version' mangled-name='ksettle_version' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_version@@KSETTLE_1.0'>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='loop.c' language='LANG_C11'>
    <enum-decl name='ksettle_transport' id='65d652c8'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='KSETTLE_TRANSPORT_AUTO' value='0'/>
      <enumerator name='KSETTLE_TRANSPORT_WEBSOCKET' value='1'/>
      <enumerator name='KSETTLE_TRANSPORT_HTTP' value='2'/>
    </enum-decl>
    <class-decl name='ksettle_client_opts' size-in-bits='1536' is-struct='yes' visibility='default' id='6e44ecdc'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='kubeconfig' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='context' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='cluster' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='user' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='ns' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='server' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='token' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='certificate_authority' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='client_certificate' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='client_key' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='tls_server_name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='as_user' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='as_uid' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='as_groups' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='on_log' type-id='219a2db1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='arg' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='insecure_skip_tls_verify' type-id='02ec7fc1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1184'>
        <var-decl name='watch_transport' type-id='7577adcc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1216'>
        <var-decl name='json_only' type-id='02ec7fc1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1248'>
        <var-decl name='request_timeout_ms' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1280'>
        <var-decl name='max_backoff_ms' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1312'>
        <var-decl name='writes_per_second' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1344'>
        <var-decl name='write_burst' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1376'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1408'>
        <var-decl name='kuberc' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1472'>
        <var-decl name='on_log_record' type-id='165cd35f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ksettle_log_record' size-in-bits='384' is-struct='yes' visibility='default' id='d03557f8'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='level' type-id='1580b216' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='message' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='controller' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='resource' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='ns' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='ksettle_client_opts' type-id='6e44ecdc' id='3ce2c933'/>
    <typedef-decl name='ksettle_done_fn' type-id='0bec2760' id='aa0ba960'/>
    <typedef-decl name='ksettle_log_cb' type-id='2c824218' id='219a2db1'/>
    <typedef-decl name='ksettle_log_record' type-id='d03557f8' id='3a8e8e55'/>
    <typedef-decl name='ksettle_log_record_cb' type-id='4f627ce2' id='165cd35f'/>
    <typedef-decl name='ksettle_loop' type-id='378ce47c' id='a78c3e15'/>
    <typedef-decl name='ksettle_transport' type-id='65d652c8' id='7577adcc'/>
    <qualified-type-def type-id='3ce2c933' const='yes' id='1e379043'/>
    <pointer-type-def type-id='1e379043' size-in-bits='64' id='fa78554b'/>
    <qualified-type-def type-id='3a8e8e55' const='yes' id='c81bb045'/>
    <pointer-type-def type-id='c81bb045' size-in-bits='64' id='7296bebd'/>
    <qualified-type-def type-id='a78c3e15' const='yes' id='64a279c5'/>
    <pointer-type-def type-id='64a279c5' size-in-bits='64' id='5ac5f33d'/>
    <pointer-type-def type-id='a78c3e15' size-in-bits='64' id='bb69287a'/>
    <pointer-type-def type-id='bb69287a' size-in-bits='64' id='568a75f0'/>
    <pointer-type-def type-id='bfd7ec50' size-in-bits='64' id='4f627ce2'/>
    <pointer-type-def type-id='c472ac2e' size-in-bits='64' id='2c824218'/>
    <class-decl name='ksettle_loop' is-struct='yes' visibility='default' is-declaration-only='yes' id='378ce47c'/>
    <function-decl name='ksettle_loop_new' mangled-name='ksettle_loop_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_loop_new@@KSETTLE_1.1'>
      <parameter type-id='fa78554b'/>
      <parameter type-id='568a75f0'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ksettle_loop_client' mangled-name='ksettle_loop_client' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_loop_client@@KSETTLE_1.1'>
      <parameter type-id='5ac5f33d'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_loop_fd' mangled-name='ksettle_loop_fd' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_loop_fd@@KSETTLE_1.1'>
      <parameter type-id='5ac5f33d'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ksettle_loop_step' mangled-name='ksettle_loop_step' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_loop_step@@KSETTLE_1.1'>
      <parameter type-id='bb69287a'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_loop_wait' mangled-name='ksettle_loop_wait' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_loop_wait@@KSETTLE_1.1'>
      <parameter type-id='bb69287a'/>
      <parameter type-id='aa0ba960'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='8f92235e'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='ksettle_loop_wait_gate' mangled-name='ksettle_loop_wait_gate' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_loop_wait_gate@@KSETTLE_1.1'>
      <parameter type-id='bb69287a'/>
      <parameter type-id='74c324a3'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ksettle_loop_close' mangled-name='ksettle_loop_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_loop_close@@KSETTLE_1.1'>
      <parameter type-id='bb69287a'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-type size-in-bits='64' id='bfd7ec50'>
      <parameter type-id='7296bebd'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='c472ac2e'>
      <parameter type-id='1580b216'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='view.c' language='LANG_C11'>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='2048' id='d1617432'>
      <subrange length='256' type-id='f0981eeb' id='36e5b9fa'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='512' id='59daf3ef'>
      <subrange length='64' type-id='f0981eeb' id='b10be967'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='5600' id='f6a59a1e'>
      <subrange length='700' type-id='f0981eeb' id='334b5186'/>
    </array-type-def>
    <enum-decl name='ksettle_state' id='1e177944'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='KSETTLE_STATE_UNKNOWN' value='0'/>
      <enumerator name='KSETTLE_STATE_READY' value='1'/>
      <enumerator name='KSETTLE_STATE_PROGRESSING' value='2'/>
      <enumerator name='KSETTLE_STATE_DEGRADED' value='3'/>
      <enumerator name='KSETTLE_STATE_FAILED' value='4'/>
      <enumerator name='KSETTLE_STATE_PAUSED' value='5'/>
      <enumerator name='KSETTLE_STATE_TERMINATING' value='6'/>
      <enumerator name='KSETTLE_STATE_MISSING' value='7'/>
    </enum-decl>
    <class-decl name='ksettle_verdict' size-in-bits='8192' is-struct='yes' visibility='default' id='0ec3c8a7'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='state' type-id='6615b530' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='reason' type-id='59daf3ef' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='544'>
        <var-decl name='message' type-id='f6a59a1e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='6144'>
        <var-decl name='warning' type-id='d1617432' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='ksettle_state' type-id='1e177944' id='6615b530'/>
    <typedef-decl name='ksettle_verdict' type-id='0ec3c8a7' id='bd6af6f8'/>
    <typedef-decl name='ksettle_view' type-id='ff5b84b7' id='69ed11ea'/>
    <pointer-type-def type-id='a84c031d' size-in-bits='64' id='26a90f95'/>
    <pointer-type-def type-id='bd6af6f8' size-in-bits='64' id='59c1d3df'/>
    <pointer-type-def type-id='69ed11ea' size-in-bits='64' id='34a867ff'/>
    <pointer-type-def type-id='34a867ff' size-in-bits='64' id='ba1b744f'/>
    <class-decl name='ksettle_view' is-struct='yes' visibility='default' is-declaration-only='yes' id='ff5b84b7'/>
    <function-decl name='ksettle_view_new' mangled-name='ksettle_view_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_view_new@@KSETTLE_1.1'>
      <parameter type-id='74c324a3'/>
      <parameter type-id='ba1b744f'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ksettle_view_is_open' mangled-name='ksettle_view_is_open' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_view_is_open@@KSETTLE_1.1'>
      <parameter type-id='34a867ff'/>
      <parameter type-id='26a90f95'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='ksettle_view_verdict' mangled-name='ksettle_view_verdict' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_view_verdict@@KSETTLE_1.1'>
      <parameter type-id='34a867ff'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='59c1d3df'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_view_wait' mangled-name='ksettle_view_wait' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_view_wait@@KSETTLE_1.1'>
      <parameter type-id='34a867ff'/>
      <parameter type-id='8f92235e'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='ksettle_view_free' mangled-name='ksettle_view_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_view_free@@KSETTLE_1.1'>
      <parameter type-id='34a867ff'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='decide.c' language='LANG_C11'>
    <function-decl name='ksettle_outcome_name' mangled-name='ksettle_outcome_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_outcome_name@@KSETTLE_1.0'>
      <parameter type-id='8ffb0ca5'/>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='item.c' language='LANG_C11'>
    <enum-decl name='ksettle_event_type' id='82d0d37a'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='KSETTLE_EVENT_ADDED' value='0'/>
      <enumerator name='KSETTLE_EVENT_MODIFIED' value='1'/>
      <enumerator name='KSETTLE_EVENT_DELETED' value='2'/>
      <enumerator name='KSETTLE_EVENT_MISSING' value='3'/>
      <enumerator name='KSETTLE_EVENT_SYNCED' value='4'/>
      <enumerator name='KSETTLE_EVENT_STALE' value='5'/>
      <enumerator name='KSETTLE_EVENT_FRESH' value='6'/>
      <enumerator name='KSETTLE_EVENT_OPENED' value='7'/>
      <enumerator name='KSETTLE_EVENT_CLOSED' value='8'/>
      <enumerator name='KSETTLE_EVENT_STABLE' value='9'/>
      <enumerator name='KSETTLE_EVENT_NOTICE' value='10'/>
      <enumerator name='KSETTLE_EVENT_LOG' value='11'/>
    </enum-decl>
    <class-decl name='ksettle_cause' size-in-bits='512' is-struct='yes' visibility='default' id='6713ad5d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='reason' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='message' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='container' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='pods' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='log' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='pod_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='exit_code' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='harmful' type-id='02ec7fc1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='previous_log' type-id='02ec7fc1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='nodes' type-id='13956559' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int32_t' type-id='95e97e5e' id='33f57a65'/>
    <typedef-decl name='int32_t' type-id='33f57a65' id='3ff5601b'/>
    <typedef-decl name='ksettle_cause' type-id='6713ad5d' id='49ece846'/>
    <typedef-decl name='ksettle_event' type-id='1d290512' id='7067a7fd'/>
    <typedef-decl name='ksettle_event_type' type-id='82d0d37a' id='c4bfe676'/>
    <typedef-decl name='ksettle_item' type-id='2d435d65' id='1a62e358'/>
    <qualified-type-def type-id='49ece846' const='yes' id='14acd636'/>
    <pointer-type-def type-id='14acd636' size-in-bits='64' id='a8150e14'/>
    <qualified-type-def type-id='7067a7fd' const='yes' id='0be34fed'/>
    <pointer-type-def type-id='0be34fed' size-in-bits='64' id='7dd69645'/>
    <qualified-type-def type-id='1a62e358' const='yes' id='415504c8'/>
    <pointer-type-def type-id='415504c8' size-in-bits='64' id='bad6afc6'/>
    <pointer-type-def type-id='1a62e358' size-in-bits='64' id='aba8ce25'/>
    <function-decl name='ksettle_item_context' mangled-name='ksettle_item_context' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_item_context@@KSETTLE_1.1'>
      <parameter type-id='bad6afc6'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ksettle_item_api_version' mangled-name='ksettle_item_api_version' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_item_api_version@@KSETTLE_1.0'>
      <parameter type-id='bad6afc6'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ksettle_item_kind' mangled-name='ksettle_item_kind' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_item_kind@@KSETTLE_1.0'>
      <parameter type-id='bad6afc6'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ksettle_item_namespace' mangled-name='ksettle_item_namespace' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_item_namespace@@KSETTLE_1.0'>
      <parameter type-id='bad6afc6'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ksettle_item_name' mangled-name='ksettle_item_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_item_name@@KSETTLE_1.0'>
      <parameter type-id='bad6afc6'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ksettle_item_object' mangled-name='ksettle_item_object' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_item_object@@KSETTLE_1.0'>
      <parameter type-id='bad6afc6'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_item_named' mangled-name='ksettle_item_named' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_item_named@@KSETTLE_1.0'>
      <parameter type-id='bad6afc6'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='ksettle_item_state' mangled-name='ksettle_item_state' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_item_state@@KSETTLE_1.0'>
      <parameter type-id='bad6afc6'/>
      <return type-id='6615b530'/>
    </function-decl>
    <function-decl name='ksettle_item_previous_state' mangled-name='ksettle_item_previous_state' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_item_previous_state@@KSETTLE_1.0'>
      <parameter type-id='bad6afc6'/>
      <return type-id='6615b530'/>
    </function-decl>
    <function-decl name='ksettle_item_unsettled_since_ms' mangled-name='ksettle_item_unsettled_since_ms' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_item_unsettled_since_ms@@KSETTLE_1.0'>
      <parameter type-id='bad6afc6'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='ksettle_item_cause_at' mangled-name='ksettle_item_cause_at' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_item_cause_at@@KSETTLE_1.0'>
      <parameter type-id='bad6afc6'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='a8150e14'/>
    </function-decl>
    <function-decl name='ksettle_item_causes_note' mangled-name='ksettle_item_causes_note' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_item_causes_note@@KSETTLE_1.1'>
      <parameter type-id='bad6afc6'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ksettle_item_data' mangled-name='ksettle_item_data' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_item_data@@KSETTLE_1.0'>
      <parameter type-id='bad6afc6'/>
      <return type-id='eaa32e2f'/>
    </function-decl>
    <function-decl name='ksettle_item_set_data' mangled-name='ksettle_item_set_data' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_item_set_data@@KSETTLE_1.0'>
      <parameter type-id='aba8ce25'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_event_get_type' mangled-name='ksettle_event_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_event_get_type@@KSETTLE_1.0'>
      <parameter type-id='7dd69645'/>
      <return type-id='c4bfe676'/>
    </function-decl>
    <function-decl name='ksettle_event_item' mangled-name='ksettle_event_item' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_event_item@@KSETTLE_1.0'>
      <parameter type-id='7dd69645'/>
      <return type-id='aba8ce25'/>
    </function-decl>
    <function-decl name='ksettle_event_pod' mangled-name='ksettle_event_pod' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_event_pod@@KSETTLE_1.1'>
      <parameter type-id='7dd69645'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ksettle_event_container' mangled-name='ksettle_event_container' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_event_container@@KSETTLE_1.1'>
      <parameter type-id='7dd69645'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ksettle_event_message' mangled-name='ksettle_event_message' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_event_message@@KSETTLE_1.0'>
      <parameter type-id='7dd69645'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <class-decl name='ksettle_item' is-struct='yes' visibility='default' is-declaration-only='yes' id='2d435d65'/>
    <class-decl name='ksettle_event' is-struct='yes' visibility='default' is-declaration-only='yes' id='1d290512'/>
  </abi-instr>
  <abi-instr address-size='64' path='verdict.c' language='LANG_C11'>
    <function-decl name='ksettle_item_verdict' mangled-name='ksettle_item_verdict' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_item_verdict@@KSETTLE_1.0'>
      <parameter type-id='bad6afc6'/>
      <parameter type-id='59c1d3df'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='gate.c' language='LANG_C11'>
    <typedef-decl name='ksettle_gate' type-id='0b2068d9' id='47762a38'/>
    <pointer-type-def type-id='47762a38' size-in-bits='64' id='2603f0f1'/>
    <pointer-type-def type-id='2603f0f1' size-in-bits='64' id='b33428c1'/>
    <function-decl name='ksettle_gate_close' mangled-name='ksettle_gate_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_gate_close@@KSETTLE_1.0'>
      <parameter type-id='2603f0f1'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_gate_start' mangled-name='ksettle_gate_start' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_gate_start@@KSETTLE_1.0'>
      <parameter type-id='74c324a3'/>
      <parameter type-id='b33428c1'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ksettle_gate_judge' mangled-name='ksettle_gate_judge' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_gate_judge@@KSETTLE_1.0'>
      <parameter type-id='74c324a3'/>
      <parameter type-id='b33428c1'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <class-decl name='ksettle_gate' is-struct='yes' visibility='default' is-declaration-only='yes' id='0b2068d9'/>
  </abi-instr>
  <abi-instr address-size='64' path='getters.c' language='LANG_C11'>
    <pointer-type-def type-id='80f4b756' size-in-bits='64' id='7d3cd834'/>
    <qualified-type-def type-id='47762a38' const='yes' id='0b8e0228'/>
    <pointer-type-def type-id='0b8e0228' size-in-bits='64' id='328d2926'/>
    <function-decl name='ksettle_gate_synced' mangled-name='ksettle_gate_synced' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_gate_synced@@KSETTLE_1.0'>
      <parameter type-id='328d2926'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='ksettle_gate_fresh' mangled-name='ksettle_gate_fresh' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_gate_fresh@@KSETTLE_1.0'>
      <parameter type-id='328d2926'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='ksettle_gate_outcome' mangled-name='ksettle_gate_outcome' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_gate_outcome@@KSETTLE_1.0'>
      <parameter type-id='328d2926'/>
      <return type-id='8ffb0ca5'/>
    </function-decl>
    <function-decl name='ksettle_gate_message' mangled-name='ksettle_gate_message' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_gate_message@@KSETTLE_1.0'>
      <parameter type-id='328d2926'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ksettle_gate_error' mangled-name='ksettle_gate_error' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_gate_error@@KSETTLE_1.0'>
      <parameter type-id='328d2926'/>
      <return type-id='9050556f'/>
    </function-decl>
    <function-decl name='ksettle_gate_missing_rule' mangled-name='ksettle_gate_missing_rule' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_gate_missing_rule@@KSETTLE_1.0'>
      <parameter type-id='328d2926'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ksettle_gate_informer_at' mangled-name='ksettle_gate_informer_at' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_gate_informer_at@@KSETTLE_1.0'>
      <parameter type-id='328d2926'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='7d3cd834'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_gate_next' mangled-name='ksettle_gate_next' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_gate_next@@KSETTLE_1.0'>
      <parameter type-id='328d2926'/>
      <parameter type-id='bad6afc6'/>
      <return type-id='aba8ce25'/>
    </function-decl>
    <function-decl name='ksettle_gate_count' mangled-name='ksettle_gate_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_gate_count@@KSETTLE_1.0'>
      <parameter type-id='328d2926'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='ksettle_gate_count_in' mangled-name='ksettle_gate_count_in' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_gate_count_in@@KSETTLE_1.0'>
      <parameter type-id='328d2926'/>
      <parameter type-id='6615b530'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='ksettle_item_matches' mangled-name='ksettle_item_matches' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_item_matches@@KSETTLE_1.0'>
      <parameter type-id='bad6afc6'/>
      <parameter type-id='80f4b756'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='ksettle_gate_is_open' mangled-name='ksettle_gate_is_open' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_gate_is_open@@KSETTLE_1.0'>
      <parameter type-id='328d2926'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='26a90f95'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='c894953d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='record.c' language='LANG_C11'>
    <function-decl name='ksettle_item_json' mangled-name='ksettle_item_json' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_item_json@@KSETTLE_1.0'>
      <parameter type-id='bad6afc6'/>
      <return type-id='a59846be'/>
    </function-decl>
    <function-decl name='ksettle_event_json' mangled-name='ksettle_event_json' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_event_json@@KSETTLE_1.0'>
      <parameter type-id='7dd69645'/>
      <return type-id='a59846be'/>
    </function-decl>
    <function-decl name='ksettle_gate_result_json' mangled-name='ksettle_gate_result_json' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_gate_result_json@@KSETTLE_1.0'>
      <return type-id='a59846be'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='metrics.c' language='LANG_C11'>
    <type-decl name='double' size-in-bits='64' id='a0eb0f08'/>
    <enum-decl name='ksettle_metric_type' id='c41272e8'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='KSETTLE_METRIC_COUNTER' value='0'/>
      <enumerator name='KSETTLE_METRIC_GAUGE' value='1'/>
      <enumerator name='KSETTLE_METRIC_HISTOGRAM' value='2'/>
    </enum-decl>
    <class-decl name='ksettle_metric_opts' size-in-bits='384' is-struct='yes' visibility='default' id='8d545cf5'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='help' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='labels' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='bounds' type-id='a6370261' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='bound_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='type' type-id='8830161c' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='ksettle_metric' type-id='4f39e382' id='e35236a3'/>
    <typedef-decl name='ksettle_metric_opts' type-id='8d545cf5' id='4d165b72'/>
    <typedef-decl name='ksettle_metric_type' type-id='c41272e8' id='8830161c'/>
    <typedef-decl name='ksettle_metrics' type-id='a921d463' id='aa6c4970'/>
    <qualified-type-def type-id='a0eb0f08' const='yes' id='c80c3491'/>
    <pointer-type-def type-id='c80c3491' size-in-bits='64' id='a6370261'/>
    <qualified-type-def type-id='4d165b72' const='yes' id='ceb06b22'/>
    <pointer-type-def type-id='ceb06b22' size-in-bits='64' id='67b87d98'/>
    <pointer-type-def type-id='e35236a3' size-in-bits='64' id='02bc57a0'/>
    <pointer-type-def type-id='02bc57a0' size-in-bits='64' id='d87dce3e'/>
    <pointer-type-def type-id='aa6c4970' size-in-bits='64' id='fa1d08c3'/>
    <pointer-type-def type-id='fa1d08c3' size-in-bits='64' id='a4b506cb'/>
    <class-decl name='ksettle_metric' is-struct='yes' visibility='default' is-declaration-only='yes' id='4f39e382'/>
    <class-decl name='ksettle_metrics' is-struct='yes' visibility='default' is-declaration-only='yes' id='a921d463'/>
    <function-decl name='ksettle_metrics_new' mangled-name='ksettle_metrics_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_metrics_new@@KSETTLE_1.1'>
      <parameter type-id='a4b506cb'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ksettle_metrics_free' mangled-name='ksettle_metrics_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_metrics_free@@KSETTLE_1.1'>
      <parameter type-id='fa1d08c3'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_metrics_define' mangled-name='ksettle_metrics_define' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_metrics_define@@KSETTLE_1.1'>
      <parameter type-id='fa1d08c3'/>
      <parameter type-id='67b87d98'/>
      <parameter type-id='d87dce3e'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ksettle_metric_add' mangled-name='ksettle_metric_add' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_metric_add@@KSETTLE_1.1'>
      <parameter type-id='02bc57a0'/>
      <parameter type-id='13956559'/>
      <parameter type-id='a0eb0f08'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='ksettle_metric_set' mangled-name='ksettle_metric_set' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_metric_set@@KSETTLE_1.1'>
      <parameter type-id='02bc57a0'/>
      <parameter type-id='13956559'/>
      <parameter type-id='a0eb0f08'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='ksettle_metric_observe' mangled-name='ksettle_metric_observe' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_metric_observe@@KSETTLE_1.1'>
      <parameter type-id='02bc57a0'/>
      <parameter type-id='13956559'/>
      <parameter type-id='a0eb0f08'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='ksettle_metric_remove' mangled-name='ksettle_metric_remove' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_metric_remove@@KSETTLE_1.1'>
      <parameter type-id='02bc57a0'/>
      <parameter type-id='13956559'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='ksettle_metrics_text' mangled-name='ksettle_metrics_text' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_metrics_text@@KSETTLE_1.1'>
      <parameter type-id='fa1d08c3'/>
      <return type-id='26a90f95'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='manifest.c' language='LANG_C11'>
    <enum-decl name='json_type' naming-typedef-id='cbefe9bb' id='5542efef'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='JSON_OBJECT' value='0'/>
      <enumerator name='JSON_ARRAY' value='1'/>
      <enumerator name='JSON_STRING' value='2'/>
      <enumerator name='JSON_INTEGER' value='3'/>
      <enumerator name='JSON_REAL' value='4'/>
      <enumerator name='JSON_TRUE' value='5'/>
      <enumerator name='JSON_FALSE' value='6'/>
      <enumerator name='JSON_NULL' value='7'/>
    </enum-decl>
    <class-decl name='json_t' size-in-bits='128' is-struct='yes' visibility='default' id='f5243228'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='type' type-id='cbefe9bb' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='refcount' type-id='8bdf3d15' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='json_t' type-id='f5243228' id='502253d5'/>
    <typedef-decl name='json_type' type-id='5542efef' id='cbefe9bb'/>
    <typedef-decl name='ksettle_manifest_fn' type-id='2ce58a2f' id='cc46741f'/>
    <typedef-decl name='size_t' type-id='f0981eeb' id='b59d7dce'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eeb'/>
    <pointer-type-def type-id='f5a76103' size-in-bits='64' id='2ce58a2f'/>
    <pointer-type-def type-id='502253d5' size-in-bits='64' id='a59846be'/>
    <pointer-type-def type-id='a59846be' size-in-bits='64' id='42b71afc'/>
    <pointer-type-def type-id='f094c176' size-in-bits='64' id='162c63d4'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <qualified-type-def type-id='b59d7dce' volatile='yes' id='8bdf3d15'/>
    <function-decl name='ksettle_manifest_each' mangled-name='ksettle_manifest_each' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_manifest_each@@KSETTLE_1.1'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='cc46741f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ksettle_manifest_parse' mangled-name='ksettle_manifest_parse' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_manifest_parse@@KSETTLE_1.0'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='42b71afc'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-type size-in-bits='64' id='f5a76103'>
      <parameter type-id='a59846be'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='election.c' language='LANG_C11'>
    <class-decl name='ksettle_election_opts' size-in-bits='640' is-struct='yes' visibility='default' id='a0cf27d0'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='ns' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='identity' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='on_elected' type-id='626599de' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='on_lost' type-id='626599de' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='on_error' type-id='a00ba8a0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='arg' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='lease_ms' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='544'>
        <var-decl name='renew_ms' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='retry_ms' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='608'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='ksettle_election' type-id='d6932ee9' id='8f3db4b0'/>
    <typedef-decl name='ksettle_election_opts' type-id='a0cf27d0' id='9ea1f5b3'/>
    <qualified-type-def type-id='8f3db4b0' const='yes' id='8d5760a0'/>
    <pointer-type-def type-id='8d5760a0' size-in-bits='64' id='0a8cf93e'/>
    <qualified-type-def type-id='9ea1f5b3' const='yes' id='14d5d003'/>
    <pointer-type-def type-id='14d5d003' size-in-bits='64' id='f596b08b'/>
    <pointer-type-def type-id='8f3db4b0' size-in-bits='64' id='481fa8c1'/>
    <pointer-type-def type-id='481fa8c1' size-in-bits='64' id='74d6e9f1'/>
    <pointer-type-def type-id='200b946e' size-in-bits='64' id='a00ba8a0'/>
    <pointer-type-def type-id='f0dc9bd4' size-in-bits='64' id='626599de'/>
    <class-decl name='ksettle_election' is-struct='yes' visibility='default' is-declaration-only='yes' id='d6932ee9'/>
    <function-decl name='ksettle_election_start' mangled-name='ksettle_election_start' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_election_start@@KSETTLE_1.0'>
      <parameter type-id='f596b08b'/>
      <parameter type-id='74d6e9f1'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ksettle_election_leading' mangled-name='ksettle_election_leading' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_election_leading@@KSETTLE_1.0'>
      <parameter type-id='0a8cf93e'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='ksettle_election_identity' mangled-name='ksettle_election_identity' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_election_identity@@KSETTLE_1.0'>
      <parameter type-id='0a8cf93e'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ksettle_election_holder' mangled-name='ksettle_election_holder' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_election_holder@@KSETTLE_1.0'>
      <parameter type-id='0a8cf93e'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ksettle_election_stop' mangled-name='ksettle_election_stop' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_election_stop@@KSETTLE_1.0'>
      <parameter type-id='481fa8c1'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='a19ef304'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_election_close' mangled-name='ksettle_election_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_election_close@@KSETTLE_1.0'>
      <parameter type-id='481fa8c1'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-type size-in-bits='64' id='200b946e'>
      <parameter type-id='481fa8c1'/>
      <parameter type-id='9050556f'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='f0dc9bd4'>
      <parameter type-id='481fa8c1'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='cache.c' language='LANG_C11'>
    <class-decl name='ksettle_informer_stats' size-in-bits='256' is-struct='yes' visibility='default' id='cc1e9734'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='lists' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='watches' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='events' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='errors' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ksettle_query' size-in-bits='448' is-struct='yes' visibility='default' id='482f49aa'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='ns' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='owner_uid' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='label_selector' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='index' type-id='ad2a69a2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='index_arg' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='index_key' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='ksettle_index_fn' type-id='b7f9d8e6' id='ad2a69a2'/>
    <typedef-decl name='ksettle_informer' type-id='413bdc70' id='2521f555'/>
    <typedef-decl name='ksettle_informer_stats' type-id='cc1e9734' id='f11dce05'/>
    <typedef-decl name='ksettle_query' type-id='482f49aa' id='957fcb85'/>
    <qualified-type-def type-id='2521f555' const='yes' id='123587a5'/>
    <pointer-type-def type-id='123587a5' size-in-bits='64' id='3944661d'/>
    <qualified-type-def type-id='f11dce05' const='yes' id='878f6e35'/>
    <pointer-type-def type-id='878f6e35' size-in-bits='64' id='85ca5acd'/>
    <qualified-type-def type-id='957fcb85' const='yes' id='a2606cb5'/>
    <pointer-type-def type-id='a2606cb5' size-in-bits='64' id='3ccafe4d'/>
    <pointer-type-def type-id='2521f555' size-in-bits='64' id='7b280236'/>
    <pointer-type-def type-id='b59d7dce' size-in-bits='64' id='78c01427'/>
    <function-decl name='ksettle_informer_resource' mangled-name='ksettle_informer_resource' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_informer_resource@@KSETTLE_1.0'>
      <parameter type-id='3944661d'/>
      <return type-id='ae97d7d3'/>
    </function-decl>
    <function-decl name='ksettle_informer_synced' mangled-name='ksettle_informer_synced' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_informer_synced@@KSETTLE_1.0'>
      <parameter type-id='3944661d'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='ksettle_informer_fresh' mangled-name='ksettle_informer_fresh' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_informer_fresh@@KSETTLE_1.0'>
      <parameter type-id='3944661d'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='ksettle_informer_confirming' mangled-name='ksettle_informer_confirming' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_informer_confirming@@KSETTLE_1.1'>
      <parameter type-id='3944661d'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='ksettle_informer_last_contact_ms' mangled-name='ksettle_informer_last_contact_ms' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_informer_last_contact_ms@@KSETTLE_1.0'>
      <parameter type-id='3944661d'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='ksettle_informer_last_error' mangled-name='ksettle_informer_last_error' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_informer_last_error@@KSETTLE_1.0'>
      <parameter type-id='3944661d'/>
      <return type-id='9050556f'/>
    </function-decl>
    <function-decl name='ksettle_informer_get_stats' mangled-name='ksettle_informer_get_stats' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_informer_get_stats@@KSETTLE_1.0'>
      <parameter type-id='7b280236'/>
      <return type-id='85ca5acd'/>
    </function-decl>
    <function-decl name='ksettle_informer_get' mangled-name='ksettle_informer_get' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_informer_get@@KSETTLE_1.0'>
      <parameter type-id='3944661d'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_informer_count' mangled-name='ksettle_informer_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_informer_count@@KSETTLE_1.0'>
      <parameter type-id='3944661d'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='ksettle_informer_next' mangled-name='ksettle_informer_next' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_informer_next@@KSETTLE_1.0'>
      <parameter type-id='3944661d'/>
      <parameter type-id='78c01427'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_informer_find' mangled-name='ksettle_informer_find' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_informer_find@@KSETTLE_1.0'>
      <parameter type-id='7b280236'/>
      <parameter type-id='3ccafe4d'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <class-decl name='ksettle_informer' is-struct='yes' visibility='default' is-declaration-only='yes' id='413bdc70'/>
  </abi-instr>
  <abi-instr address-size='64' path='client.c' language='LANG_C11'>
    <typedef-decl name='ksettle_client' type-id='66bfd7d5' id='180fdb30'/>
    <typedef-decl name='uv_loop_t' type-id='e3189017' id='179e78dd'/>
    <qualified-type-def type-id='180fdb30' const='yes' id='0ccd41e0'/>
    <pointer-type-def type-id='0ccd41e0' size-in-bits='64' id='f11e90fe'/>
    <pointer-type-def type-id='180fdb30' size-in-bits='64' id='0ec81ee5'/>
    <pointer-type-def type-id='0ec81ee5' size-in-bits='64' id='14087fdd'/>
    <pointer-type-def type-id='179e78dd' size-in-bits='64' id='fd6909d4'/>
    <function-decl name='ksettle_client_new' mangled-name='ksettle_client_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_client_new@@KSETTLE_1.0'>
      <parameter type-id='fd6909d4'/>
      <parameter type-id='fa78554b'/>
      <parameter type-id='14087fdd'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ksettle_client_close' mangled-name='ksettle_client_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_client_close@@KSETTLE_1.0'>
      <parameter type-id='0ec81ee5'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_client_loop' mangled-name='ksettle_client_loop' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_client_loop@@KSETTLE_1.0'>
      <parameter type-id='f11e90fe'/>
      <return type-id='fd6909d4'/>
    </function-decl>
    <function-decl name='ksettle_client_namespace' mangled-name='ksettle_client_namespace' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_client_namespace@@KSETTLE_1.0'>
      <parameter type-id='f11e90fe'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ksettle_client_server' mangled-name='ksettle_client_server' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_client_server@@KSETTLE_1.0'>
      <parameter type-id='f11e90fe'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <class-decl name='ksettle_client' is-struct='yes' visibility='default' is-declaration-only='yes' id='66bfd7d5'/>
    <class-decl name='uv_loop_s' is-struct='yes' visibility='default' is-declaration-only='yes' id='e3189017'/>
  </abi-instr>
  <abi-instr address-size='64' path='discovery.c' language='LANG_C11'>
    <function-decl name='ksettle_resource_find' mangled-name='ksettle_resource_find' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_resource_find@@KSETTLE_1.0'>
      <parameter type-id='0ec81ee5'/>
      <parameter type-id='80f4b756'/>
      <return type-id='ae97d7d3'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='informer.c' language='LANG_C11'>
    <class-decl name='ksettle_informer_opts' size-in-bits='1088' is-struct='yes' visibility='default' id='c0256f73'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='resource' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='namespaces' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='label_selector' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='field_selector' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='on_added' type-id='347e8b87' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='on_modified' type-id='347e8b87' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='on_deleted' type-id='347e8b87' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='on_synced' type-id='347e8b87' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='on_freshness' type-id='c2a33c43' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='on_error' type-id='cb482699' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='arg' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='detail' type-id='fe424fbe' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='800'>
        <var-decl name='shard' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='shard_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='864'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='on_confirmed' type-id='347e8b87' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='on_gap' type-id='347e8b87' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='shares_connection' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1056'>
        <var-decl name='reserved2' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='ksettle_informer_opts' type-id='c0256f73' id='e7afe55c'/>
    <qualified-type-def type-id='e7afe55c' const='yes' id='384a374c'/>
    <pointer-type-def type-id='384a374c' size-in-bits='64' id='02d53592'/>
    <pointer-type-def type-id='7b280236' size-in-bits='64' id='fbfb5214'/>
    <pointer-type-def type-id='8fc7ad87' size-in-bits='64' id='c2a33c43'/>
    <pointer-type-def type-id='239f7a95' size-in-bits='64' id='cb482699'/>
    <pointer-type-def type-id='a53ddc73' size-in-bits='64' id='347e8b87'/>
    <function-decl name='ksettle_informer_start' mangled-name='ksettle_informer_start' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_informer_start@@KSETTLE_1.0'>
      <parameter type-id='0ec81ee5'/>
      <parameter type-id='02d53592'/>
      <parameter type-id='fbfb5214'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ksettle_informer_close' mangled-name='ksettle_informer_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_informer_close@@KSETTLE_1.0'>
      <parameter type-id='7b280236'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_informer_confirm' mangled-name='ksettle_informer_confirm' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_informer_confirm@@KSETTLE_1.1'>
      <parameter type-id='7b280236'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_informer_relist' mangled-name='ksettle_informer_relist' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_informer_relist@@KSETTLE_1.0'>
      <parameter type-id='7b280236'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-type size-in-bits='64' id='8fc7ad87'>
      <parameter type-id='7b280236'/>
      <parameter type-id='c894953d'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='239f7a95'>
      <parameter type-id='7b280236'/>
      <parameter type-id='9050556f'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='a53ddc73'>
      <parameter type-id='7b280236'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='request.c' language='LANG_C11'>
    <typedef-decl name='ksettle_request' type-id='c32e672b' id='815dd120'/>
    <typedef-decl name='ksettle_resource_cb' type-id='8e9509b6' id='2cd6dbcd'/>
    <pointer-type-def type-id='815dd120' size-in-bits='64' id='344ec82b'/>
    <pointer-type-def type-id='344ec82b' size-in-bits='64' id='5904d993'/>
    <pointer-type-def type-id='a9549a64' size-in-bits='64' id='8e9509b6'/>
    <class-decl name='ksettle_request' is-struct='yes' visibility='default' is-declaration-only='yes' id='c32e672b'/>
    <function-decl name='ksettle_request_start' mangled-name='ksettle_request_start' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_request_start@@KSETTLE_1.0'>
      <parameter type-id='0ec81ee5'/>
      <parameter type-id='9ab30a5b'/>
      <parameter type-id='5904d993'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ksettle_resource_resolve' mangled-name='ksettle_resource_resolve' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_resource_resolve@@KSETTLE_1.0'>
      <parameter type-id='0ec81ee5'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='2cd6dbcd'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='5904d993'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ksettle_request_cancel' mangled-name='ksettle_request_cancel' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_request_cancel@@KSETTLE_1.0'>
      <parameter type-id='344ec82b'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-type size-in-bits='64' id='a9549a64'>
      <parameter type-id='ae97d7d3'/>
      <parameter type-id='9050556f'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='custom.c' language='LANG_C11'>
    <function-decl name='ksettle_object_status_is_empty' mangled-name='ksettle_object_status_is_empty' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_status_is_empty@@KSETTLE_1.1'>
      <return type-id='c894953d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='pod.c' language='LANG_C11'>
    <enum-decl name='ksettle_pod_phase' id='50cac092'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='KSETTLE_POD_UNKNOWN' value='0'/>
      <enumerator name='KSETTLE_POD_PENDING' value='1'/>
      <enumerator name='KSETTLE_POD_RUNNING' value='2'/>
      <enumerator name='KSETTLE_POD_SUCCEEDED' value='3'/>
      <enumerator name='KSETTLE_POD_FAILED' value='4'/>
    </enum-decl>
    <typedef-decl name='ksettle_pod_phase' type-id='50cac092' id='b8907616'/>
    <function-decl name='ksettle_object_pod_phase' mangled-name='ksettle_object_pod_phase' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_object_pod_phase@@KSETTLE_1.1'>
      <return type-id='b8907616'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='expression.c' language='LANG_C11'>
    <typedef-decl name='ksettle_expression' type-id='cd89f404' id='ae800041'/>
    <qualified-type-def type-id='ae800041' const='yes' id='5ff1eef1'/>
    <pointer-type-def type-id='5ff1eef1' size-in-bits='64' id='e4db02c1'/>
    <pointer-type-def type-id='ae800041' size-in-bits='64' id='448bd0d2'/>
    <pointer-type-def type-id='448bd0d2' size-in-bits='64' id='e019f668'/>
    <class-decl name='ksettle_expression' is-struct='yes' visibility='default' is-declaration-only='yes' id='cd89f404'/>
    <function-decl name='ksettle_expression_parse' mangled-name='ksettle_expression_parse' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_expression_parse@@KSETTLE_1.0'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='e019f668'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ksettle_expression_free' mangled-name='ksettle_expression_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_expression_free@@KSETTLE_1.0'>
      <parameter type-id='448bd0d2'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_expression_text' mangled-name='ksettle_expression_text' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_expression_text@@KSETTLE_1.0'>
      <parameter type-id='e4db02c1'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ksettle_expression_detail' mangled-name='ksettle_expression_detail' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_expression_detail@@KSETTLE_1.0'>
      <parameter type-id='e4db02c1'/>
      <return type-id='fe424fbe'/>
    </function-decl>
    <function-decl name='ksettle_expression_awaits_failure' mangled-name='ksettle_expression_awaits_failure' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_expression_awaits_failure@@KSETTLE_1.1'>
      <parameter type-id='e4db02c1'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='ksettle_expression_judge' mangled-name='ksettle_expression_judge' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_expression_judge@@KSETTLE_1.0'>
      <parameter type-id='e4db02c1'/>
      <parameter type-id='59c1d3df'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='rules.c' language='LANG_C11'>
    <class-decl name='ksettle_rule_opts' size-in-bits='384' is-struct='yes' visibility='default' id='6ce55fe3'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='group' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='kind' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='judge' type-id='7fd2e70f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='arg' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='detail' type-id='fe424fbe' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='ksettle_judge_fn' type-id='f8da510c' id='7fd2e70f'/>
    <typedef-decl name='ksettle_rule_opts' type-id='6ce55fe3' id='c2dde4d8'/>
    <typedef-decl name='ksettle_rules' type-id='8b83ecc9' id='c0237c96'/>
    <qualified-type-def type-id='c2dde4d8' const='yes' id='20b10248'/>
    <pointer-type-def type-id='20b10248' size-in-bits='64' id='d8a6c046'/>
    <pointer-type-def type-id='c0237c96' size-in-bits='64' id='4cf2b161'/>
    <pointer-type-def type-id='4cf2b161' size-in-bits='64' id='6d0d1911'/>
    <pointer-type-def type-id='87c4fe4a' size-in-bits='64' id='f8da510c'/>
    <class-decl name='ksettle_rules' is-struct='yes' visibility='default' is-declaration-only='yes' id='8b83ecc9'/>
    <function-decl name='ksettle_rules_new' mangled-name='ksettle_rules_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_rules_new@@KSETTLE_1.0'>
      <parameter type-id='6d0d1911'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ksettle_rules_ref' mangled-name='ksettle_rules_ref' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_rules_ref@@KSETTLE_1.0'>
      <parameter type-id='4cf2b161'/>
      <return type-id='4cf2b161'/>
    </function-decl>
    <function-decl name='ksettle_rules_unref' mangled-name='ksettle_rules_unref' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_rules_unref@@KSETTLE_1.0'>
      <parameter type-id='4cf2b161'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ksettle_rules_add_text' mangled-name='ksettle_rules_add_text' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_rules_add_text@@KSETTLE_1.0'>
      <parameter type-id='4cf2b161'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ksettle_rules_add_file' mangled-name='ksettle_rules_add_file' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_rules_add_file@@KSETTLE_1.0'>
      <parameter type-id='4cf2b161'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ksettle_rules_add_callback' mangled-name='ksettle_rules_add_callback' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_rules_add_callback@@KSETTLE_1.0'>
      <parameter type-id='4cf2b161'/>
      <parameter type-id='d8a6c046'/>
      <parameter type-id='162c63d4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ksettle_rules_detail' mangled-name='ksettle_rules_detail' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_rules_detail@@KSETTLE_1.0'>
      <parameter type-id='4cf2b161'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <return type-id='fe424fbe'/>
    </function-decl>
    <function-decl name='ksettle_rules_judge' mangled-name='ksettle_rules_judge' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ksettle_rules_judge@@KSETTLE_1.0'>
      <parameter type-id='4cf2b161'/>
      <parameter type-id='59c1d3df'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-type size-in-bits='64' id='87c4fe4a'>
      <parameter type-id='59c1d3df'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
</abi-corpus>
