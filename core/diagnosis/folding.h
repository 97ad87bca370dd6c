#pragma once

#include "core/diagnosis/diagnosis.h"

// One cause gives one finding, however many files it breaks and in however many ways.
namespace ldscope {

// The worse of the two keeps its cause and its facts, and takes in the other's files, packages and symbols.
void foldInto(Diagnosis& kept, Diagnosis other);

class RuleContext;
// Folds the diagnoses that rules gave different keys or kinds, and that still have one cure.
void foldRelated(std::vector<Diagnosis>& all, const RuleContext& context);

} // namespace ldscope
