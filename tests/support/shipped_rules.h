/* Checks of the shipped rules, on objects that are sketched at generation 2. */
#ifndef TEST_SUPPORT_SHIPPED_RULES_H
#define TEST_SUPPORT_SHIPPED_RULES_H

#include "support/scratch.h"
#include "support/sketch.h"
#include "support/suite.h"

#include <ksettle/object.h>

#define STATUS(conditions) "status: {" CONDITIONS(conditions) "}"
#define STATUS_WITH(fields, conditions) "status: {" fields ", " CONDITIONS(conditions) "}"
#define BECAUSE(type, status, reason) IS_WITH(type, status, "reason: " #reason)
#define ANNOTATED(annotation) "metadata: {name: a, generation: 2, annotations: {" annotation "}}, "
#define READY STATUS(IS(Ready, True))

/* The fixture. */
void shipped_set_up(void);
void shipped_tear_down(void);

/* Names the kinds that the checks after it are about, up to the end of the block. */
#define ABOUT(api_version, ...) shipped_about(api_version, KSETTLE_LIST(__VA_ARGS__))
void shipped_about(const char *api_version, const char *const *kinds);

/* `message` is a part of the verdict's. */
void shipped_check(int line, ksettle_state state, const char *fields, const char *message);

#define ready(fields) shipped_check(__LINE__, KSETTLE_STATE_READY, fields, "")
#define progressing(fields) shipped_check(__LINE__, KSETTLE_STATE_PROGRESSING, fields, "")
#define degraded(fields) shipped_check(__LINE__, KSETTLE_STATE_DEGRADED, fields, "")
#define degraded_saying(message, fields)                                                           \
    shipped_check(__LINE__, KSETTLE_STATE_DEGRADED, fields, message)
#define failed(fields) shipped_check(__LINE__, KSETTLE_STATE_FAILED, fields, "")
#define paused(fields) shipped_check(__LINE__, KSETTLE_STATE_PAUSED, fields, "")

/* For kinds that are ready when one condition is True, and degraded when it is False. */
void follows_condition(const char *type);

#endif
