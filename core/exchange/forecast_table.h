#pragma once

#include "core/stats/decision.h"

#include <filesystem>
#include <string>

namespace cebag {

struct ForecastTable {
    std::vector<Forecast> risks;    ///< Never empty.
    std::vector<std::string> notes; ///< On the rows that were left out.
};

/// Two columns of any table that import takes, by their headers.
ForecastTable readForecasts(const std::filesystem::path& table, const std::string& score,
                            const std::string& label);

} // namespace cebag
