#pragma once

#include "core/environment/wheels/wheel_choice.h" // TEMPORARY
