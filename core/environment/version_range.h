#pragma once

#include "core/environment/packages/version_range.h" // TEMPORARY
