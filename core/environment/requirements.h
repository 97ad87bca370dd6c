#pragma once

#include "core/environment/packages/requirements.h" // TEMPORARY
