// The least that any checker must do: walk the folders, map each library, and hash each dynamic symbol's name.
//     floor_bench FOLDER
// It trusts its input, so use it only on environments that you made.
#include <cstdio>
#include <elf.h>
#include <fcntl.h>
#include <filesystem>
#include <span>
#include <string_view>
#include <sys/mman.h>
#include <unistd.h>

namespace {

struct Tally {
    std::size_t symbols = 0;
    std::size_t hash = 0;
};

void hashSymbols(const char* file, Tally& tally)
{
    const auto* header = reinterpret_cast<const Elf64_Ehdr*>(file);
    const std::span sections(reinterpret_cast<const Elf64_Shdr*>(file + header->e_shoff), header->e_shnum);
    for (const auto& section : sections) {
        if (section.sh_type != SHT_DYNSYM)
            continue;
        const char* names = file + sections[section.sh_link].sh_offset;
        for (const auto& symbol : std::span(reinterpret_cast<const Elf64_Sym*>(file + section.sh_offset),
                                            section.sh_size / sizeof(Elf64_Sym))) {
            tally.hash ^= std::hash<std::string_view>()(names + symbol.st_name);
            ++tally.symbols;
        }
    }
}

} // namespace

int main(int argc, char** argv)
{
    if (argc != 2)
        return 2;
    Tally tally;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(argv[1])) {
        if (!entry.path().native().contains(".so") || entry.is_symlink() || !entry.is_regular_file())
            continue;
        const int descriptor = ::open(entry.path().c_str(), O_RDONLY);
        const auto size = entry.file_size();
        void* mapped = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        ::close(descriptor);
        if (mapped == MAP_FAILED)
            continue;
        if (std::string_view(static_cast<const char*>(mapped), size).starts_with(ELFMAG "\x02"))
            hashSymbols(static_cast<const char*>(mapped), tally);
        ::munmap(mapped, size);
    }
    std::printf("%zu symbols, hash %zx\n", tally.symbols, tally.hash);
}
