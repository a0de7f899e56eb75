#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace cebag {

/// A model that the workbench offers by name.
struct CatalogueEntry {
    std::string title;
    std::string id;
    std::string architecture;
    std::uintmax_t bytes = 0; ///< Of its weights, at two each.
    bool inPaper = false;
    bool gated = false; ///< Its terms must be accepted on its page, and a token sent.
};

/// The paper's medical models first.
const std::vector<CatalogueEntry>& catalogue();

/// Null if it has no such model.
const CatalogueEntry* findInCatalogue(const std::string& id);

/// Small enough that a new user has an answer within minutes.
inline constexpr const char* starterModel = "HuggingFaceTB/SmolVLM-500M-Instruct";

} // namespace cebag
