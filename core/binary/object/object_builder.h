#pragma once

#include "core/binary/file_parts.h"
#include "core/binary/object/object.h"

#include <llvm/Support/Error.h>

// LLVM's Object library parses the three formats, and these readers say what its tables mean to a linker. They run in
// this process, so they call only what returns an error or was validated when the file was opened. Much of LLVM's
// generic ObjectFile interface does not qualify: on a damaged file it ends the process.
namespace ldscope {

// Collects what a reader finds. Names may point into the file's bytes until finish().
class ObjectBuilder {
public:
    ObjectBuilder(std::uint64_t fileSize, ObjectText* text);

    Object object;

    // Every name that a reader takes from a string table passes through this. Throws if they add up to too much.
    std::string_view counted(std::string_view bytes);
    void addSection(std::string_view contents, bool isCode);
    void addSymbol(const ObjectSymbol& symbol);
    void addLocalSymbol(std::string_view name);
    void addInitializer(std::string_view name, bool onlyIostreams = false);
    void finish();

private:
    ObjectText* m_text;
    std::uint64_t m_budget;
};

// These throw LLVM's error as a BadBinary.
void checked(llvm::Error error);
template <class T> T checked(llvm::Expected<T> value)
{
    checked(value.takeError());
    return std::move(*value);
}

// Each checks the header first, and reads the whole file only if it is an object. They throw BadBinary or OutOfBounds.
void readElfObject(const FileParts& file, ObjectBuilder& builder);
void readMachOObject(const FileParts& file, ObjectBuilder& builder);
void readCoffObject(const FileParts& file, ObjectBuilder& builder);

} // namespace ldscope
