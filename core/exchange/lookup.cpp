#include "core/exchange/lookup.h"

#include "core/tables/names.h"

#include <algorithm>
#include <format>

namespace cebag::exchange {

namespace {

bool hasOtherReference(const Entry& entry, const Answered& answered) {
    const std::vector<std::string> theirs = itemsOf(entry["reference"]);
    return !theirs.empty() && !answered.references.empty() &&
           !std::ranges::equal(theirs, answered.references, {}, plain, plain);
}

} // namespace

Lookup::Lookup(const std::filesystem::path& file, const ImportOptions& options, Notes& notes) {
    std::vector<Input> inputs;
    inputs.push_back(readInput(fileAt(file), options));
    sheet_ = std::move(sheetsOf(std::move(inputs), options, notes).front());
    if (!sheet_.hasIds) {
        throw Error(std::format("{} has no id column, and rows are never matched by their order.",
                                file.string()),
                    "Add a column 'id' with the run's ids or your own.");
    }
    if (sheet_.idsArePlaces && std::ranges::none_of(sheet_.entries, [](const Entry& entry) {
            return entry.has("question");
        })) {
        throw Error(std::format("{} has img_idx but no questions, so nothing shows that it numbers "
                                "this run's cases.",
                                file.string()),
                    "Add the questions, or a column 'id'.");
    }
    for (std::size_t index = 0; index < sheet_.entries.size(); ++index) {
        places_.emplace(sheet_.entries[index].id, index);
    }
    places_.erase("");
}

Result<const Entry*> Lookup::find(const Answered& answered) const {
    Entry wanted;
    if (!answered.question.empty()) {
        wanted.cells = {{"question", answered.question}};
    }
    wanted.cells["answer"] = answered.answer;
    std::string why = "The table has no row for it.";
    for (const std::string& key : sheet_.idsArePlaces ? std::vector{std::to_string(answered.number)}
                                                      : std::vector{answered.id, answered.ownId}) {
        if (const auto place = places_.find(key); place != places_.end()) {
            const Entry& entry = sheet_.entries[place->second];
            std::string role = differenceBetween(wanted, entry);
            // A place says little, and many cases share a question and an answer.
            if (role.empty() && sheet_.idsArePlaces && hasOtherReference(entry, answered)) {
                role = "reference";
            }
            if (role.empty()) {
                return &entry;
            }
            why = why.starts_with("The table has no")
                      ? std::format("Its row in the table has another {}.", role)
                      : why;
        }
    }
    return Error(why, "Give the table that was made for this run's answers.");
}

} // namespace cebag::exchange
