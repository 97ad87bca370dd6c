#pragma once

// TEMPORARY
#include "core/usage/usage.h"
