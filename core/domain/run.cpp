#include "core/domain/run.h"

namespace cebag {

namespace {

std::string withoutOwner(const std::string& model) {
    return model.substr(model.rfind('/') + 1);
}

} // namespace

std::string modelLabelOf(const RunHeader& header) {
    const std::string name = header.model.empty() ? "an unnamed model" : header.model;
    return header.caveat.empty() ? name : name + " (" + header.caveat + ")";
}

std::string titleOf(const RunHeader& header) {
    return header.dataset + (header.mode == "all" ? "" : ", " + header.mode) +
           (header.model.empty() ? "" : " · " + withoutOwner(header.model));
}

std::string prefixOf(const RunHeader& header) {
    constexpr std::size_t longest = 100;
    std::string prefix;
    for (const char letter :
         header.dataset + '_' + header.mode + '_' + withoutOwner(header.model)) {
        if ((letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9')) {
            prefix += letter;
        } else if (letter >= 'A' && letter <= 'Z') {
            prefix += static_cast<char>(letter - 'A' + 'a');
        } else if (!prefix.empty() && prefix.back() != '_') {
            prefix += '_';
        }
    }
    return prefix.substr(0, prefix.find_last_not_of('_', longest) + 1);
}

const Audit* auditIn(const Trial& trial) {
    return trial.seen && trial.seen->audit ? &*trial.seen->audit : nullptr;
}

const Label* labellersLabel(const RunHeader& header, const Trial& trial) {
    const auto found =
        header.labelling ? trial.labels.find(header.labelling->title) : trial.labels.end();
    return found == trial.labels.end() ? nullptr : &found->second;
}

std::optional<Label> labelOf(const RunHeader& header, const Trial& trial) {
    const Label* label = labellersLabel(header, trial);
    // A reviewer who agrees leaves the labeller's partial credit standing.
    if (trial.review && (label == nullptr || label->hallucinated != trial.review)) {
        return Label::scored(*trial.review ? 0 : 1);
    }
    return label != nullptr && label->hallucinated ? std::optional(*label) : std::nullopt;
}

} // namespace cebag
