#pragma once

#include "app/cli/command.h"
#include "app/cli/json.h"
#include "core/experiment/consulting.h"

namespace cebag::cli {

/// What trained detectors add to one question.
class TokenOptions {
public:
    /// They point into this object.
    std::vector<Option> options();

    /// Reads the files, and throws unless they belong to the model.
    void check(const ModelSource& model, const Protocol& protocol, const Workshop& workshop);
    void consult(Model& model, const Query& query, const Evidence& answer, const Protocol& protocol,
                 const Registry& registry);

    void addTo(Json& json) const;
    void print(const Evidence& answer) const;

private:
    std::vector<std::string> detectorFiles_;
    std::string guideFile_;
    Advisers advisers_;
    Counsel counsel_;
};

} // namespace cebag::cli
