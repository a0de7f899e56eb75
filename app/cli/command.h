#pragma once

#include "core/extension/registry.h"

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace cebag::cli {

/// One option of a subcommand, as data, so that only main.cpp compiles the parser.
struct Option {
    /// A count is a whole number of at least 1.
    using Count = std::optional<int>;

    std::string name; ///< "--model", or "MODEL" for a positional one.
    std::string valueName;
    std::string help;
    std::variant<bool*, Count*, std::string*, std::optional<std::string>*,
                 std::vector<std::string>*>
        target;
    bool required = false;
    std::vector<std::string> choices;
};

/// A subcommand. `run` owns what its options point to, and throws Error or UsageError.
struct Command {
    std::string name; ///< Two words for one of a family: "risk fit".
    std::string summary;
    std::vector<Option> options;
    std::function<void(const Registry&)> run;
    bool draws = false; ///< It makes figures, so it needs Qt's offscreen platform.
};

/// Options that make no sense together.
class UsageError : public Error {
public:
    using Error::Error;
};

inline Option jsonOption(bool& target) {
    return {"--json", "", "Print one JSON value", &target};
}

inline std::vector<Option> joined(std::initializer_list<std::vector<Option>> lists) {
    std::vector<Option> all;
    for (const std::vector<Option>& list : lists) {
        all.insert(all.end(), list.begin(), list.end());
    }
    return all;
}

Command askCommand();
Command evaluateCommand();
Command reproduceCommand();
Command importCommand();
Command labelCommand();
Command reportCommand();
Command riskFitCommand();
Command riskApplyCommand();
Command riskMetricsCommand();
Command auditCommand();
Command libraryCommand();
Command trainCommand();
Command mergeCommand();
Command submitCommand();
Command datasetCommand();
Command studyCommand();
Command renderCommand();
Command pullCommand();
Command doctorCommand();

} // namespace cebag::cli
