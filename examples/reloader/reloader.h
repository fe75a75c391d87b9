#ifndef RELOADER_H
#define RELOADER_H

#include <ksettle.h>

extern const ksettle_controller_opts reloader_controller;
extern const ksettle_watch_opts reloader_config_maps;
extern const ksettle_watch_opts reloader_secrets;

#endif
