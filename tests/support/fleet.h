/* A scripted API server with more Deployments, and faster changes, than a shared real one bears. */
#ifndef TEST_SUPPORT_FLEET_H
#define TEST_SUPPORT_FLEET_H

#include "support/server.h"

/* It lists app-0, app-1 and so on in the namespace "default", all ready. One for each test. */
server *fleet_start(size_t count);

/* Has the watch send this many more changes to app-0, whose generation counts them from 2. */
void fleet_change(size_t count);

/* Has the watch add this many more Deployments, and delete each at once. Not with changes. */
void fleet_visit(size_t count);

void fleet_stop(server *api);

#endif
