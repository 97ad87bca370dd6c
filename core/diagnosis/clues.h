#pragma once

#include "core/diagnosis/rule_context.h"

// Small questions about an group that several rules ask.
namespace ldscope {

// The file that the loader or Python found and would not use, or None.
BinaryId refusedFile(const FailureGroup& group);
// "torch 2.5.1", or the Python module that asks if no binary does.
std::string askerOf(const RuleContext& context, const FailureGroup& group);
PackageId packageOfModule(const RuleContext& context, ModuleId module);
// "import torchvision loads _C.so, which needs libc10.so", down to the file at fault.
std::string describeChain(const RuleContext& context, const FailureGroup& group);
// "The loader tried lib (RUNPATH) and the system's folders."
std::string describeSearch(const RuleContext& context, const Edge& edge);

// The request that brought a library into the process of this load. Null if Python code opened it.
const Edge* firstRequestFor(const Load& load, BinaryId library);
// "it is on LD_LIBRARY_PATH", "libfoo.so had loaded it already".
std::string whyChosen(const RuleContext& context, const Load& load, BinaryId library);
bool comesFromVariable(SearchRule rule);

// For a library that is not found. It is an error only if the package cannot do without it.
Severity severityOfAbsence(const RuleContext& context, const FailureGroup& group);
// What an outside library belongs to: "the NVIDIA driver". Empty for one that ldscope does not know.
std::string_view outsideSupplierOf(std::string_view library);
// "Its wheel is tagged py3-none-any, which claims that it runs anywhere." Empty without tags.
std::string describeWheelTags(const RuleContext& context, BinaryId file);
// Whether the file's package also has a build of it, under the same name, that suits this platform.
bool hasNativeTwin(const RuleContext& context, BinaryId file);

} // namespace ldscope
