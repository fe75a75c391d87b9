/* Compares a commit with the revisions that GitOps tools report. */
#ifndef KSETTLE_GATE_SOURCES_COMMIT_H
#define KSETTLE_GATE_SOURCES_COMMIT_H

#include <ksettle/common.h>

/* Whether `text` is 7 to 64 hexadecimal digits. */
bool ksettle__is_commit(const char *text);

/*
 * Whether `revision` is that commit. It may be a hash alone, "main@sha1:HASH", "main/HASH", or a
 * chart's version "1.2.3+HASH". Either hash may be the shorter.
 */
bool ksettle__revision_is(const char *revision, const char *commit);

#endif
