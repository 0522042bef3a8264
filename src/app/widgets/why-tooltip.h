#pragma once

#include "why-canvas.h"
