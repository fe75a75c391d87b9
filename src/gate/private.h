/* What only the command, the sidecar and the library's own handles ask of a gate. */
#ifndef KSETTLE_GATE_PRIVATE_H
#define KSETTLE_GATE_PRIVATE_H

#include <ksettle/gate.h>

/*
 * Among the `manifests` of a gate's options, a string stands for the JSON text of one. That takes a
 * fraction of the memory of its tree.
 */

/* Whether everything has been listed once. It has not while a kind is not served. */
bool ksettle__gate_synced(const ksettle_gate *gate);

/* The first notices, which the result keeps; NULL past the last. */
const char *ksettle__gate_note_at(const ksettle_gate *gate, size_t index);

/* Before its first event: causes are to quote nothing that a container wrote or was given. */
void ksettle__gate_hide_output(ksettle_gate *gate);

size_t ksettle__gate_count_in(const ksettle_gate *gate, ksettle_state state);

/*
 * The informers that watch the targets, only to read their health; NULL past the last, and once the
 * gate has ended. `name`, unless NULL, receives a description that is unique in the gate. Both are
 * borrowed until control returns to the loop.
 */
ksettle_informer *ksettle__gate_informer_at(const ksettle_gate *gate, size_t index,
                                            const char **name);

/*
 * Shorter sentences, for a report that shows the details separately. The first says why the gate is
 * closed or has ended, without the message of the item that it names. The second is the item's
 * verdict, without the cause that the gate adds to a degraded one.
 */
void ksettle__gate_brief_message(const ksettle_gate *gate, char *out, size_t size);
void ksettle__item_brief_verdict(const ksettle_item *item, ksettle_verdict *verdict);

/* What a verdict rests on. The strings are constants, and each list ends in NULL. */
typedef struct ksettle__item_checks {
    const char *names[12];  /* of the checks that apply, in their order */
    const char *unmet;      /* the first that is not met, or NULL */
    const char *weaker[12]; /* the lesser evidence that some went by, a sentence each */
} ksettle__item_checks;

void ksettle__item_list_checks(const ksettle_item *item, ksettle__item_checks *checks);

/* Whether it is KIND, KIND/NAME or KIND/NAMESPACE/NAME. */
bool ksettle__item_matches(const ksettle_item *item, const char *target);

/* The state before the item's latest event, which may be the same; at first, unknown. */
ksettle_state ksettle__item_previous_state(const ksettle_item *item);

/*
 * When the gate last saw the item stop being ready, or first saw it unready, as uv_now() counts; 0
 * if it never has. It keeps its value once the item is ready, and so gives the length of a rollout.
 */
uint64_t ksettle__item_unsettled_since_ms(const ksettle_item *item);

/* Why the causes of an unfinished item are not being followed; otherwise "". It is a constant. */
const char *ksettle__item_causes_note(const ksettle_item *item);

/* A pointer that is the gate's owner's to use and to free. NULL at first. */
void *ksettle__item_data(const ksettle_item *item);
void ksettle__item_set_data(ksettle_item *item, void *data);

/* Whose line it is, for KSETTLE_EVENT_LOG; otherwise "". */
const char *ksettle__event_pod(const ksettle_event *event);
const char *ksettle__event_container(const ksettle_event *event);

#endif
