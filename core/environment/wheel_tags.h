#pragma once

#include "core/environment/wheels/wheel_tags.h" // TEMPORARY
