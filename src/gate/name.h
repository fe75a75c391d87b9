/* The name of a target. The engine owns it, and the watch that covers it borrows it. */
#ifndef KSETTLE_GATE_NAME_H
#define KSETTLE_GATE_NAME_H

typedef struct ksettle__name {
    char *ns;
    char *name;
    struct ksettle__target_watch *watch; /* NULL until there is one */
} ksettle__name;

#endif
