/* The game loop and its task graph. */
#pragma once

#include <stdbool.h>

/* Multiplies the work in the tasks of that name. False if there are none. */
bool game_scale_task(const char *name, double factor);
void game_run(unsigned frames, unsigned workers);
