#include "core/domain/run.h"

#include "core/domain/run_settings.h"

namespace cebag {

namespace {

std::string withoutOwner(const std::string& model) {
    return model.substr(model.rfind('/') + 1);
}

/// " with reweigh", or nothing.
std::string guideIn(const RunHeader& header) {
    const std::string guide = settingIn(header, setting::guide);
    return guide.empty() ? "" : " with " + guide.substr(0, guide.rfind('-'));
}

} // namespace

std::string modelLabelOf(const RunHeader& header) {
    const std::string name =
        header.model.empty() ? "an unnamed model" : header.model + guideIn(header);
    return header.caveat.empty() ? name : name + " (" + header.caveat + ")";
}

std::string titleOf(const RunHeader& header) {
    return header.dataset + (header.mode == "all" ? "" : ", " + header.mode) +
           (header.model.empty() ? "" : " · " + withoutOwner(header.model) + guideIn(header));
}

std::string prefixOf(const RunHeader& header) {
    constexpr std::size_t longest = 100;
    std::string prefix;
    for (const char letter :
         header.dataset + '_' + header.mode + '_' + withoutOwner(header.model) + guideIn(header)) {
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

Observation& changeable(Trial& trial) {
    const auto copy = std::make_shared<Observation>(*trial.seen);
    trial.seen = copy;
    return *copy;
}

std::map<std::string, std::vector<float>> marksIn(const Trial& trial) {
    std::map<std::string, std::vector<float>> marks = trial.marks;
    if (trial.seen && trial.seen->words && !trial.seen->words->words.empty()) {
        marks[spanDetector] = tokenMarksOf(trial.seen->evidence, trial.seen->words->words);
    }
    return marks;
}

const Audit* auditIn(const Trial& trial) {
    return trial.seen && trial.seen->audit ? &*trial.seen->audit : nullptr;
}

Taps tapsLackedBy(const Trial& trial, const Taps& taps) {
    Taps lacked = taps;
    std::erase_if(lacked, [&](Tap tap) {
        return !trial.failure.empty() ||
               (trial.seen && trial.seen->trace && trial.seen->trace->contains(tap));
    });
    return lacked;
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
