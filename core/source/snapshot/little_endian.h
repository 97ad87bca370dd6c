#pragma once

// TEMPORARY: for snapshot_payload.cpp, until it uses ByteView itself.
#include "core/base/byte_view.h"
#include "core/source/snapshot/container.h"

namespace ldscope::snapshot {

inline std::uint64_t numberIn(std::string_view bytes)
{
    return ByteView(std::string(bytes).append(8, '\0')).u64(0);
}

} // namespace ldscope::snapshot
