#pragma once
#include "why-scope.h"
