#pragma once

#include "core/exchange/sheet.h"
#include "core/extension/labeller.h"

#include <unordered_map>

namespace cebag::exchange {

/// A table's rows for the cases of a run that exists already.
class Lookup {
public:
    /// Throws if the table has no ids.
    Lookup(const std::filesystem::path& file, const ImportOptions& options, Notes& notes);

    const Sheet& sheet() const { return sheet_; }
    /// An error's cause says why there is none, and names neither the file nor an id.
    Result<const Entry*> find(const Answered& answered) const;

private:
    Sheet sheet_;
    std::unordered_map<std::string, std::size_t> places_;
};

} // namespace cebag::exchange
