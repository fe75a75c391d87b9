#ifndef KSETTLE_MANAGER_LOG_PRINT_H
#define KSETTLE_MANAGER_LOG_PRINT_H

/* In the order of ksettle_log_level, then NULL. */
extern const char *const ksettle__log_level_names[];

#endif
