/* reloader: needs list and watch on Deployments, ConfigMaps and Secrets, and patch on the first. */
#include "reloader.h"

static int setup(ksettle_manager *manager, void *arg, ksettle_error **error)
{
    (void)arg;
    ksettle_controller *controller;
    return ksettle_manager_add(manager, &reloader_controller, &controller, error) ||
           ksettle_controller_watch(controller, &reloader_config_maps, error) ||
           ksettle_controller_watch(controller, &reloader_secrets, error);
}

int main(int argc, char **argv)
{
    return ksettle_main(argc, argv,
                        KSETTLE_OPTS(ksettle_main_opts, .name = "reloader", .setup = setup));
}
