#include "core/binary/isolated_reader.h"

#include "core/binary/facts_codec.h"

#include <algorithm>

namespace ldscope {
namespace {

host::ReaderLimits readerLimitsFor(std::uint64_t inputSize)
{
    return {std::chrono::seconds(5 + (inputSize >> 20U)), (std::uint64_t{512} << 20U) + (16 * inputSize)};
}

std::string describeReaderFailure(host::ReaderFailure failure)
{
    switch (failure) {
    case host::ReaderFailure::NotStarted:
        return "no process could be started to read it";
    case host::ReaderFailure::TooSlow:
        return "reading it takes too long";
    case host::ReaderFailure::OutOfMemory:
        return "reading it takes too much memory";
    case host::ReaderFailure::Cancelled:
        return "reading it was cancelled";
    case host::ReaderFailure::Crashed:
        break;
    }
    return "it crashed the reader";
}

// This runs in the reader process. Both ends are one program, so the ranges travel as they lie in memory.
std::string answerRequest(IsolatedReader::Parse parse, Strings request)
{
    auto known = decodeFacts(request.at(0)).value();
    ReaderInput input{std::move(request.at(1)), std::move(request.at(2))};
    input.code.resize(request.at(3).size() / sizeof(FileRange));
    std::ranges::copy(request.at(3), reinterpret_cast<char*>(input.code.data()));

    // A parser that throws leaves names that point into its own objects, so it works on a copy.
    auto parsed = known;
    const bool finished = catchDefects(known, [&] { parse(input, parsed); });
    return encodeFacts(finished ? parsed : known);
}

} // namespace

SymbolType ReaderInput::typeAt(std::uint64_t address) const
{
    const auto holds = [&](const FileRange& section) { return address - section.offset < section.size; };
    return std::ranges::any_of(code, holds) ? SymbolType::Function : SymbolType::Data;
}

IsolatedReader::IsolatedReader(std::string_view name, Parse parse)
    : m_pool(name, [parse](Strings request) { return answerRequest(parse, std::move(request)); })
{
}

void IsolatedReader::read(const ReaderInput& input, Binary& binary, const std::stop_token& stop,
                          std::optional<host::ReaderLimits> limits) const
{
    const std::string_view code(reinterpret_cast<const char*>(input.code.data()),
                                input.code.size() * sizeof(FileRange));
    const auto answer =
        m_pool.run({encodeFacts(binary), input.image, input.chainedFixups, code},
                   limits.value_or(readerLimitsFor(input.image.size() + input.chainedFixups.size())), stop);
    if (auto parsed = decodeFacts(answer.value_or("")))
        binary = *std::move(parsed);
    else
        noteDefect(binary,
                   {Defect::BeyondReader, describeReaderFailure(answer.error_or(host::ReaderFailure::Crashed))});
}

} // namespace ldscope
