#ifndef KSETTLE_KINDS_REPLY_H
#define KSETTLE_KINDS_REPLY_H

#include "object/codec/document.h"

/* The error in the Status of a watch's ERROR event. Never NULL. */
ksettle_error *ksettle__event_to_error(const ksettle__document *document);

#endif
