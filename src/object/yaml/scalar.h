/* The types of unquoted scalars, by the YAML 1.1 rules that kubectl applies. */
#ifndef KSETTLE_CONFIG_SCALAR_H
#define KSETTLE_CONFIG_SCALAR_H

#include <jansson.h>

/* Null, a boolean, a number or a string. `.inf` and `.nan` stay strings. NULL without memory. */
json_t *ksettle__scalar_resolve(const char *text);

#endif
