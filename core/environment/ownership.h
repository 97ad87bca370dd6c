#pragma once

#include "core/environment/packages/ownership.h" // TEMPORARY
