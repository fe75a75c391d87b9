/* The pieces from which tables, log lines and summaries are made. */
#ifndef KSETTLE_CLI_DESCRIBE_H
#define KSETTLE_CLI_DESCRIBE_H

#include "base/display.h"
#include "cli/terminal.h"

#include <ksettle/gate.h>
#include <ksettle/object.h>

/* "deployment/web", " -n shop" unless that is `home_ns`, and any " --context eu". Returns `out`. */
const char *cli_label(char out[KSETTLE__LABEL_SIZE], const ksettle_item *item, const char *home_ns);

/* "deployment.apps/web", as kubectl's -o name. */
void cli_describe_name(cli_canvas *canvas, const ksettle_item *item);

cli_style cli_state_style(ksettle_state state);

/* On a live terminal, a sign of the state and a space. */
void cli_describe_mark(cli_canvas *canvas, ksettle_state state);

/* How many of the desired pods are surely both updated and available. */
int32_t cli_counts_done(const ksettle_counts *counts);

void cli_describe_bar(cli_canvas *canvas, const ksettle_counts *counts, size_t width);

/* One line; and beneath it the container's log, if that has been read. */
void cli_describe_cause(cli_canvas *canvas, const ksettle_cause *cause, size_t indent);
void cli_describe_log(cli_canvas *canvas, const ksettle_cause *cause, size_t indent);

/* Both, for each cause; or why causes are not known. */
void cli_describe_causes(cli_canvas *canvas, const ksettle_item *item, size_t indent);

/* The item's verdict, less the clause that repeats its first cause. */
void cli_brief_verdict(const ksettle_item *item, ksettle_verdict *verdict);

/* "LABEL STATE: MESSAGE" to the end of the line. */
void cli_describe_verdict(cli_canvas *canvas, const ksettle_item *item, const char *home_ns);

/* A line for each line of `text`, after `indent` spaces and `prefix`. */
void cli_describe_lines(cli_canvas *canvas, const char *text, size_t indent, const char *prefix);

#endif
