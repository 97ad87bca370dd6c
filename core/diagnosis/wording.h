#pragma once

#include "core/diagnosis/catalogue.h"
#include "core/diagnosis/diagnosis.h"

// Puts facts into the catalogue's sentences. This is the last step: nothing reads the result but the user.
namespace ldscope {

class RuleContext;

// The phrases of one entry, for one set of facts. `files` gives names to the ids among them, and may be null where
// there are none.
class Wording {
public:
    Wording(const CatalogueEntry& entry, const Facts& facts, const RuleContext* files = nullptr);

    // From the first line for the phrase whose conditions hold and whose facts are all known. If no line has all its
    // facts, the last whose conditions hold is used with gaps, since half a summary is better than none.
    std::string sentence(std::string_view phrase) const;
    // From every line for the phrase that holds and is complete, without repeats.
    Strings sentences(std::string_view phrase) const;
    std::vector<PackageId> packages(std::string_view phrase) const; // from the first line that applies
    bool holds(const CatalogueLine& line) const;                    // by its conditions alone
    std::string fill(std::string_view text) const { return listInWords(names(expand(text, true))); } // with gaps

private:
    Fact valueOf(std::string_view name) const;
    Fact placeholder(std::string_view text) const;
    Fact filtered(const Fact& input, std::string_view filter) const;
    std::optional<Strings> commandsFor(const Fact& input, std::string_view filter, std::string_view argument) const;
    Fact filteredItem(const Fact::Item& item, std::string_view filter) const;
    Fact expand(std::string_view text, bool withGaps = false) const;
    Strings names(const Fact& fact) const;

    const CatalogueEntry& m_entry;
    const Facts& m_facts;
    const RuleContext* m_files;
};

// With the kind and every sentence of the diagnosis. `files` is null for a witness that has no ids.
Finding wordFinding(const Diagnosis& diagnosis, Witness witness, const RuleContext* files = nullptr);

} // namespace ldscope
