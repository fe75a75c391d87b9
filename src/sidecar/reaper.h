/* Waits for the orphans that a container's first process inherits. Elsewhere there are none. */
#ifndef KSETTLE_SIDECAR_REAPER_H
#define KSETTLE_SIDECAR_REAPER_H

#include <uv.h>

typedef struct sidecar_reaper {
    uv_signal_t signal;
    uv_timer_t timer;
} sidecar_reaper;

void sidecar_reaper_start(sidecar_reaper *reaper, uv_loop_t *loop);
void sidecar_reaper_close(sidecar_reaper *reaper);

#endif
