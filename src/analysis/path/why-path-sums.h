#pragma once
#include "why-path.h"
