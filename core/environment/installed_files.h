#pragma once

#include "core/environment/packages/packages.h" // TEMPORARY
