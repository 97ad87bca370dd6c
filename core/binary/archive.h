#pragma once

#include "core/base/job.h"
#include "core/binary/object/object.h"

namespace ldscope {

struct ArchiveMember {
    std::string name; // several members may share one
    std::string file; // where its bytes are: the archive itself, unless that is thin
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    Object object; // its symbols and initializers, or why they are unknown
};

// A static library: .a in GNU's or BSD's form, thin or not, or a Windows .lib.
struct Archive {
    bool isThin = false;
    bool hasIndex = false;
    std::vector<ArchiveMember> members;
};

bool looksLikeArchive(const File& file);
// A member that cannot be read is no error: see its Object::problem. `wanted` picks the slice of a fat archive.
Result<Archive> readArchive(const Source& source, const std::string& path, const Job& job = {},
                            Machine wanted = Machine::Unknown);
Result<std::unique_ptr<File>> openMember(const Source& source, const ArchiveMember& member);

} // namespace ldscope
