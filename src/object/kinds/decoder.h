/* From a document to a draft, and from the draft to a record. */
#ifndef KSETTLE_KINDS_DECODER_H
#define KSETTLE_KINDS_DECODER_H

#include "base/buffer.h"
#include "object/kinds/record.h"

/* Memory that one document after another uses. Zero is empty. */
typedef struct ksettle__scratch {
    ksettle__arena arena;
    ksettle__buffer packed;
} ksettle__scratch;

/* Keeps enough for a usual object, so that one huge object does not hold memory for good. */
void ksettle__scratch_reset(ksettle__scratch *scratch);
void ksettle__scratch_free(ksettle__scratch *scratch);

/* The draft lies in the arena, and may have a problem. Fails with KSETTLE_EPROTO or ENOMEM. */
int ksettle__decode_draft(const ksettle__decoder *decoder, const ksettle__document *document,
                          ksettle__arena *arena, ksettle__draft **draft, ksettle_error **error);

/* Spoils the draft, which came from `document`. Fails with KSETTLE_EPROTO or ENOMEM. */
int ksettle__decode_record(ksettle__decoder *decoder, const ksettle__document *document,
                           ksettle__draft *draft, ksettle__scratch *scratch,
                           const ksettle_object **object, ksettle_error **error);

#endif
