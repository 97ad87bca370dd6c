#include "core/source/sha256.h"

#include <fmt/ranges.h>
#include <openssl/sha.h>

#include <array>

namespace ldscope {

Result<std::string> sha256Of(const File& file, const std::stop_token& stop)
{
    // The EVP interface would load OpenSSL's configuration and providers, which may be the inspected
    // environment's own.
    SHA256_CTX state;
    SHA256_Init(&state);
    constexpr std::uint64_t chunk = 1U << 20U;
    for (std::uint64_t offset = 0; offset < file.size(); offset += chunk) {
        const auto bytes =
            stop.stop_requested() ? cancelled() : file.read(offset, std::min(chunk, file.size() - offset));
        if (!bytes)
            return std::unexpected(bytes.error());
        SHA256_Update(&state, bytes->data(), bytes->size());
    }
    std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
    SHA256_Final(digest.data(), &state);
    return fmt::format("{:02x}", fmt::join(digest, ""));
}

} // namespace ldscope
