/*
 * Asks a kubelet whether a pod's containers still run, as their status can be many seconds late.
 *
 * A followed log stays open for as long as its container runs. So one new pod of an item has its
 * logs opened, and is believed once they have stayed open for the minimum uptime. A proxy may cut a
 * stream too, so an end only starts the count again. Silence holds the item until the node
 * controller would have noticed a lost node. A prompt refusal leaves only the status to go by.
 */
#include "base/error.h"
#include "base/text.h"
#include "gate/engine/internal.h"
#include "gate/pods/examine.h"
#include "object/kinds/pod.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_CONTAINERS = 4, /* of one pod */
    MAX_ASKED = 16,     /* pods at once, in one cluster */
    PROMPT_MS = 5000,
    POLL_MS = 250,
    REST_MS = 1000,
};

typedef enum check_state {
    RESTING,
    ASKING,
    CONFIRMED, /* from here on, it is over */
    REFUSED,
} check_state;

typedef struct container_stream {
    ksettle__log_channel reader;
    struct ksettle__kubelet_check *check;
    bool answered;
} container_stream;

typedef struct ksettle__kubelet_check {
    ksettle__context *context;
    check_state state;
    uint64_t since_ms; /* of the state; while ASKING, of the latest answer if there is one */
    uint32_t runs_digest;
    uint8_t count;
    uint8_t unanswered;
    bool was_cut;   /* a log has ended, if only at once, as when the node cannot follow any */
    bool has_ended; /* one has after it had been open for a while */
    const char *weaker;
    container_stream streams[MAX_CONTAINERS]; /* while ASKING */
    char pod[];
} kubelet_check;

static void hang_up(kubelet_check *self, check_state state)
{
    for (size_t i = 0; i < self->count; i++) {
        ksettle__cancel(&self->streams[i].reader.channel);
        ksettle__log_lines_free(&self->streams[i].reader.log.lines);
    }
    self->context->kubelets_asked -= self->state == ASKING;
    self->count = 0;
    self->state = state;
    self->since_ms = self->context->engine->now_ms;
}

static void refuse(kubelet_check *self, const char *weaker)
{
    hang_up(self, REFUSED);
    self->weaker = weaker;
}

static bool take(ksettle__channel *channel, const ksettle__input *input)
{
    container_stream *stream = KSETTLE__CONTAINER(channel, container_stream, reader.channel);
    kubelet_check *self = stream->check;
    const uint64_t now_ms = self->context->engine->now_ms;
    assert(self->state == ASKING);
    if (input->type == KSETTLE__INPUT_LOG) {
        if (!stream->answered) {
            stream->answered = true;
            self->unanswered--;
            self->since_ms = now_ms;
        }
        return false;
    }

    /* A kubelet answers 400 for a container that is waiting to run again. */
    const ksettle_code code = input->error ? input->error->code : KSETTLE_OK;
    self->was_cut |= stream->answered || !code || code == KSETTLE_EREJECTED;
    self->has_ended |= stream->answered && now_ms - self->since_ms >= REST_MS;
    if (self->was_cut || code == KSETTLE_EBUSY || now_ms - self->since_ms >= PROMPT_MS)
        hang_up(self, RESTING);
    else if (code == KSETTLE_EFORBIDDEN)
        refuse(self, "its node was not asked, as there is no permission to get pods/log");
    else
        refuse(self, "its node could not be asked, so the status of its pods was believed");
    return false;
}

static void ask(kubelet_check *self, const ksettle_object *pod)
{
    ksettle__context *context = self->context;
    if (!self->was_cut && context->kubelets_asked >= MAX_ASKED) {
        refuse(self, "its node was not asked, as so many others were");
        return;
    }
    context->kubelets_asked++;
    self->state = ASKING;
    self->since_ms = context->engine->now_ms;
    for (ksettle__container each = {.pod = pod};
         self->count < MAX_CONTAINERS && ksettle__container_next(&each);) {
        if (!ksettle__container_needs_uptime(&each))
            continue;
        container_stream *stream = &self->streams[self->count++];
        *stream = (container_stream){.reader.channel = {.cluster = context->cluster, .take = take},
                                     .check = self};
        const ksettle__log_query query = {.ns = ksettle_object_namespace(pod),
                                          .pod = self->pod,
                                          .container = each.name,
                                          .follows = true,
                                          .tail_only = true};
        if (!context->cluster->ops->read_log(&stream->reader, &query)) {
            refuse(self, "its node could not be asked, so the status of its pods was believed");
            return;
        }
    }
    self->unanswered = self->count;
    assert(self->count > 0);
}

void ksettle__kubelet_check_free(kubelet_check *self)
{
    if (!self)
        return;
    hang_up(self, REFUSED);
    free(self);
}

const char *ksettle__kubelet_check_pod(const kubelet_check *self)
{
    return self ? self->pod : NULL;
}

/* Moves the check on by the clock. Returns when to do so again, unless it is over. */
static uint64_t advance(kubelet_check *self, const ksettle__sample *sample)
{
    const ksettle__engine *engine = self->context->engine;
    const bool is_recent = engine->now_ms < sample->uptime->recent_until_ms;
    if (self->state < CONFIRMED && !is_recent && !self->has_ended) {
        if (self->state == ASKING && !self->unanswered && !self->was_cut)
            hang_up(self, CONFIRMED);
        else
            refuse(self, "its node gave no answer, so the status of its pods was believed");
    }
    if (self->state == RESTING && (!self->since_ms || engine->now_ms >= self->since_ms + REST_MS))
        ask(self, sample->pod);
    if (self->state == RESTING)
        return self->since_ms + REST_MS;
    if (self->state != ASKING || self->unanswered)
        return engine->now_ms + POLL_MS;
    const uint64_t due_ms = self->since_ms + engine->settings.min_uptime_ms;
    if (engine->now_ms >= due_ms)
        hang_up(self, CONFIRMED);
    return self->has_ended ? due_ms : KSETTLE__MIN(due_ms, sample->uptime->recent_until_ms);
}

void ksettle__ask_kubelet(ksettle__context *context, kubelet_check **check,
                          const ksettle__sample *sample, ksettle__pod_report *report)
{
    kubelet_check *self = *check;
    if (!sample->pod)
        return;
    if (!self || self->runs_digest != sample->uptime->runs_digest) {
        const char *name = ksettle_object_name(sample->pod);
        ksettle__kubelet_check_free(self);
        if (!(self = *check = calloc(1, sizeof *self + strlen(name) + 1))) {
            report->failed = true;
            return;
        }
        *self = (kubelet_check){.context = context, .runs_digest = sample->uptime->runs_digest};
        memcpy(self->pod, name, strlen(name) + 1);
    }

    const uint64_t again_ms = advance(self, sample);
    if (self->state == REFUSED && !report->weaker)
        report->weaker = self->weaker;
    if (self->state >= CONFIRMED)
        return;
    report->recheck_ms = KSETTLE__MIN(report->recheck_ms, again_ms);
    if (report->hold != KSETTLE__HOLD_NONE)
        return;
    const char *why = "its node has yet to show that it stays up";
    if (self->was_cut)
        why = "its log ended, so a container may have stopped";
    ksettle__report_hold(report, KSETTLE__HOLD_YOUNG,
                         ksettle__text_new("pod %s is said to be running, and %s", self->pod, why));
}
