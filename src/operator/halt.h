#ifndef KSETTLE_CONTROLLER_HALT_H
#define KSETTLE_CONTROLLER_HALT_H

#include <ksettle/controller.h>

/*
 * For a controller that is about to be closed, which would tell no one: cuts off its open runs, and
 * tells the user of each before it returns. Call it from the loop; the user may close anything.
 */
void ksettle__controller_halt(ksettle_controller *controller, const char *why);

#endif
