#pragma once

#include "core/environment/stored/snapshot_payload.h" // TEMPORARY
