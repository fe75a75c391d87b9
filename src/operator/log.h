#ifndef KSETTLE_OPERATOR_LOG_H
#define KSETTLE_OPERATOR_LOG_H

/* In the order of ksettle_log_level, then NULL. */
extern const char *const ksettle__log_level_names[];

#endif
