#include <ksettle/common.h>

const char *ksettle_version(void)
{
    return KSETTLE_VERSION;
}
