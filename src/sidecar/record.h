/* Records as text: one line of ASCII, without the line break. */
#ifndef KSETTLE_SIDECAR_RECORD_H
#define KSETTLE_SIDECAR_RECORD_H

#include "base/buffer.h"

#include <ksettle/gate.h>

/* Appends `record` and releases it. NULL, for want of memory, makes the buffer fail. */
void sidecar_put_json(ksettle__buffer *out, json_t *record);

/* The length of the group that starts an item's API version; 0 for the core group. */
size_t sidecar_group_length(const ksettle_item *item);

#endif
