#pragma once

#include "core/base/job.h"
#include "core/source/source.h"

namespace ldscope::linking {

// The name in what a user typed or pasted: "Unknown builtin op: aten::mul." gives "aten::mul".
std::string neededName(std::string_view text);
// One name a line or separated by commas, a JSON array, or the YAML of PyTorch's selective build.
Strings namesInList(std::string_view text);
// The operators that TorchScript code calls.
Strings namesInTorchScript(std::string_view code);
// From such a list, or from a TorchScript model. A model's pickles are never opened.
Result<Strings> readNeededNames(const SourcePtr& source, const std::string& path, const Job& job = {});
// Whether a call to this function subscribes to all registrations. See operator_names.tsv.
bool addsListener(std::string_view symbol);

} // namespace ldscope::linking
