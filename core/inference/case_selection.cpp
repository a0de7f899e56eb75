#include "core/inference/case_selection.h"

#include "core/domain/error.h"
#include "core/text/unicode.h"

#include <format>
#include <set>

namespace cebag {

namespace {

/// The value to keep; empty for all. `valueOf` takes a case or a skipped row.
std::string resolve(const Dataset& dataset, const auto& valueOf, const std::string& given,
                    const std::string& usual, const char* noun) {
    std::set<std::string> present;
    for (const Case& item : dataset.cases) {
        present.insert(valueOf(item));
    }
    for (const SkippedRow& row : dataset.skipped) {
        present.insert(valueOf(row));
    }
    present.erase("");
    std::string wanted = given.empty() ? usual : caseFolded(given);
    if (present.contains(wanted)) {
        return wanted;
    }
    if (given.empty() || wanted == "all") {
        return {};
    }
    std::string names;
    for (const std::string& name : present) {
        names += name + ", ";
    }
    throw Error(std::format("{} has no {} '{}'.", dataset.name, noun, given),
                present.empty() ? std::format("It has no {0}s at all, so leave out --{0}.", noun)
                                : std::format("Choose {}or all.", names));
}

} // namespace

Dataset selectCases(Dataset dataset, const CaseSelection& selection) {
    const std::string split = resolve(
        dataset, [](const auto& row) { return row.split; }, selection.split, "test", "split");
    const std::string language = resolve(
        dataset, [](const auto& row) { return row.language; }, selection.language, "en",
        "language");
    const auto differs = [](const std::string& value, const std::string& wanted) {
        return !wanted.empty() && value != wanted;
    };
    std::erase_if(dataset.cases, [&](const Case& item) {
        return differs(item.split, split) || differs(item.language, language) ||
               (selection.mode != Mode::All && item.closed != (selection.mode == Mode::Closed));
    });
    std::erase_if(dataset.skipped, [&](const SkippedRow& row) {
        return (!row.split.empty() && differs(row.split, split)) ||
               (!row.language.empty() && differs(row.language, language));
    });
    return dataset;
}

} // namespace cebag
