#pragma once

#include "core/environment/stored/open_snapshot.h" // TEMPORARY
