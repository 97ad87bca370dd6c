#pragma once

#include "core/environment/stored/packed.h" // TEMPORARY
