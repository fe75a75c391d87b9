/* Puts libyaml's errors into words. */
#ifndef KSETTLE_CONFIG_SYNTAX_H
#define KSETTLE_CONFIG_SYNTAX_H

#include "object/yaml/splitter.h"

#include <ksettle/common.h>
#include <yaml.h>

#define KSETTLE__NO_BREAK_SPACE "\xC2\xA0"

/* For a parser that has failed on `document`. Quotes none of the text. */
ksettle_error *ksettle__syntax_error(const yaml_parser_t *parser, const ksettle__document *document,
                                     const char *file_name);

#endif
