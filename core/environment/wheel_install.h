#pragma once

#include "core/environment/wheels/wheel_install.h" // TEMPORARY
