#include "core/exchange/imported_labeller.h"

#include "core/exchange/lookup.h"
#include "core/tables/span_cell.h"

#include <algorithm>
#include <format>

namespace cebag::labellers {

namespace {

using exchange::Entry;
using exchange::Lookup;

Label labelIn(const Lookup& lookup, const Answered& answered) {
    const Result<const Entry*> row = lookup.find(answered);
    if (!row.ok()) {
        return Label::none(row.error().cause());
    }
    const Entry& entry = *row.value();
    // In our own export, a review is the label that counts.
    Label label = entry.label.value_or(Label());
    if (entry.review && entry.review != label.hallucinated) {
        label = Label::scored(*entry.review ? 0 : 1);
    }
    if (label.hallucinated == true) {
        const auto spans = attempt([&] { return spansIn(entry["spans"], answered.answer); });
        if (spans.ok()) {
            label.spans = spans.value();
        } else {
            label.note = spans.error().what();
        }
    }
    return label;
}

class FromTable : public Labeller {
public:
    LabellerInfo info() const override {
        return {.name = "import",
                .summary = "Takes labels that were made elsewhere from a table, by id.",
                .file = "a table of labels"};
    }

    Grader grader(const std::filesystem::path& file) const override {
        exchange::Notes notes;
        const auto lookup = std::make_shared<const Lookup>(file, ImportOptions(), notes);
        if (lookup->sheet().labelling.empty() &&
            std::ranges::none_of(lookup->sheet().entries,
                                 [](const Entry& entry) { return entry.review.has_value(); })) {
            throw Error(std::format("{} has no labels.", file.string()),
                        "Give it a column 'label', with 1 for hallucinated and 0 for correct, or "
                        "one called 'correct', 'label_score' or 'green_score'.");
        }
        return [lookup](std::span<const Answered> answers, Services&, const std::stop_token& stop) {
            std::vector<Label> labels;
            labels.reserve(answers.size());
            for (const Answered& answered : answers) {
                throwIfStopped(stop);
                labels.push_back(labelIn(*lookup, answered));
            }
            return labels;
        };
    }
};

} // namespace

std::shared_ptr<const Labeller> imported() {
    return std::make_shared<FromTable>();
}

} // namespace cebag::labellers
