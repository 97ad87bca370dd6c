#include "core/binary/macho/load_commands.h"

#include <llvm/BinaryFormat/MachO.h>
#include <openssl/sha.h>

#include <algorithm>

namespace ldscope::macho {

namespace MachO = llvm::MachO;

namespace {

constexpr std::uint64_t hashedAtOnce = 1 << 20;

// CS_HASHTYPE_*, in rising order of strength.
enum class HashType : std::uint8_t { Sha1 = 1, Sha256 = 2, Sha256Truncated = 3, Sha384 = 4 };

struct CodeDirectory {
    HashType type;
    std::uint64_t hashSize;
    std::uint64_t pageSize;
    std::uint64_t signedBytes;
    std::string_view hashes;
};

using Digest = std::array<unsigned char, SHA384_DIGEST_LENGTH>;

// OpenSSL's one-call and EVP functions would load its configuration, which may be the inspected environment's.
Digest digestOf(std::string_view page, HashType type)
{
    Digest digest{};
    const auto run = [&](auto state, auto begin, auto update, auto end) {
        begin(&state);
        update(&state, page.data(), page.size());
        end(digest.data(), &state);
    };
    if (type == HashType::Sha1)
        run(SHA_CTX{}, SHA1_Init, SHA1_Update, SHA1_Final);
    else if (type == HashType::Sha384)
        run(SHA512_CTX{}, SHA384_Init, SHA384_Update, SHA384_Final);
    else
        run(SHA256_CTX{}, SHA256_Init, SHA256_Update, SHA256_Final);
    return digest;
}

// A signature may hold one directory for each kind of hash. The kernel uses the strongest.
std::optional<CodeDirectory> bestDirectory(std::string_view signature)
{
    using Directory = MachO::CS_CodeDirectory;
    const ByteView blobs(signature, true);
    std::optional<CodeDirectory> best;
    // A CS_SuperBlob: its magic, length and count, and then a type and an offset for each blob.
    for (std::uint64_t i = 0; blobs.u32(0) == MachO::CSMAGIC_EMBEDDED_SIGNATURE && i < blobs.u32(8); ++i) {
        const std::uint64_t at = blobs.u32(16 + (8 * i));
        if (blobs.u32(at) != MachO::CSMAGIC_CODEDIRECTORY)
            continue;
        const HashType type{blobs.u8(at + offsetof(Directory, hashType))};
        const std::uint64_t hashSize = blobs.u8(at + offsetof(Directory, hashSize));
        const auto pageBits = blobs.u8(at + offsetof(Directory, pageSize));
        const bool usable = type >= HashType::Sha1 && type <= HashType::Sha384 && hashSize >= SHA_DIGEST_LENGTH
            && hashSize <= Digest().size() && pageBits >= 12 && pageBits <= 16;
        if (usable && (!best || type > best->type))
            best = {type, hashSize, std::uint64_t{1} << pageBits, blobs.u32(at + offsetof(Directory, codeLimit)),
                    blobs.slice(at + blobs.u32(at + offsetof(Directory, hashOffset)),
                                blobs.u32(at + offsetof(Directory, nCodeSlots)) * hashSize)};
    }
    return best;
}

bool pagesMatch(const FileParts& slice, const CodeDirectory& directory)
{
    auto hashes = directory.hashes;
    for (std::uint64_t at = 0; at < directory.signedBytes && !slice.stop().stop_requested(); at += hashedAtOnce) {
        const auto piece = slice.read(at, std::min(hashedAtOnce, directory.signedBytes - at));
        for (std::uint64_t page = 0; page < piece.size(); page += directory.pageSize) {
            const auto digest = digestOf(std::string_view(piece).substr(page, directory.pageSize), directory.type);
            if (!hashes.starts_with({reinterpret_cast<const char*>(digest.data()), directory.hashSize}))
                return false;
            hashes.remove_prefix(directory.hashSize);
        }
    }
    return true;
}

} // namespace

MachOFacts::Signature checkSignature(const LoadCommands& commands)
{
    using Signature = MachOFacts::Signature;
    const auto* command = commands.find(MachO::LC_CODE_SIGNATURE);
    if (!command)
        return Signature::None;
    const auto range = command->table();
    const auto signature = commands.readTable(range);
    std::optional<CodeDirectory> directory;
    try {
        directory = bestDirectory(signature);
    } catch (const OutOfBounds&) {
        return Signature::Stale;
    }
    // dyld insists that everything before the signature is covered.
    const bool covers =
        directory && directory->signedBytes >= range.offset && commands.slice().holds(0, directory->signedBytes);
    return covers && pagesMatch(commands.slice(), *directory) ? Signature::Valid : Signature::Stale;
}

} // namespace ldscope::macho
