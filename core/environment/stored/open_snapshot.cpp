#include "core/environment/stored/snapshot_payload.h"
#include "core/environment/stored/stored.h"
#include "core/source/snapshot/container.h"

namespace ldscope {

bool isSnapshot(const File& file)
{
    // A transfer that took the file for text changes its first byte and the line ends after this word.
    constexpr auto word = snapshot::magic.substr(1, 7);
    const auto head = file.read(0, std::min<std::uint64_t>(file.size(), snapshot::magic.size())).value_or("");
    return head.starts_with(snapshot::magic.substr(0, 4)) || head.starts_with("\xef\xbf\xbd" + std::string(word));
}

Result<Target> openSnapshot(const File& file, std::string label)
{
    const auto payload = snapshot::unpack(file);
    if (!payload)
        return fail(payload.error().kind, label + ": " + payload.error().message);
    auto target = snapshot::decodePayload(*payload);
    if (!target)
        return fail(Error::Kind::Invalid, label + ": the snapshot is damaged: its tree of files is malformed");
    target->label = std::move(label);
    return *std::move(target);
}

} // namespace ldscope
