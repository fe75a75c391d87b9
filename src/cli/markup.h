/* Text from the cluster, written so that it stays text in XML, HTML and Markdown. */
#ifndef KSETTLE_CLI_MARKUP_H
#define KSETTLE_CLI_MARKUP_H

#include "base/buffer.h"

#include <ksettle/gate.h>

/* For an element or a quoted attribute. Line breaks are kept. */
void cli_put_xml(ksettle__buffer *out, const char *text);

/* For one line of a paragraph or a table's cell. */
void cli_put_markdown(ksettle__buffer *out, const char *text);

/* An item's causes with their logs, as the last lines of a wait have them, for an element. */
void cli_put_causes(ksettle__buffer *out, const ksettle_item *item);

#endif
