#ifndef SITE_H
#define SITE_H

#include <ksettle.h>

void site_reconcile(ksettle_run *run, const ksettle_object *site, void *arg);

#endif
