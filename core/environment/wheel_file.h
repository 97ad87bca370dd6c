#pragma once

#include "core/environment/wheels/wheel_file.h" // TEMPORARY
