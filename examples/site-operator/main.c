/* site-operator: runs the controller until it is told to stop. --help lists its flags. */
#include "site.h"

static int setup(ksettle_manager *manager, void *metrics, ksettle_error **error)
{
    return site_define_metrics(ksettle_manager_metrics(manager), metrics, error);
}

int main(int argc, char **argv)
{
    site_metrics metrics = {0};
    const ksettle_controller_opts controller = site_controller(&metrics);
    const ksettle_main_opts opts = {
        .size = sizeof opts,
        .name = "site-operator",
        .controllers = KSETTLE_OPTS_LIST(ksettle_controller_opts, &controller),
        .setup = setup,
        .arg = &metrics,
    };
    return ksettle_main(argc, argv, &opts);
}
