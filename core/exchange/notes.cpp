#include "core/exchange/notes.h"

#include "core/tables/names.h"

#include <algorithm>
#include <format>

namespace cebag::exchange {

void Notes::add(const std::string& note) {
    if (std::ranges::count(notes_, note) == 0) {
        notes_.push_back(note);
    }
}

void Notes::addCase(const std::string& sentence, std::string name) {
    cases_[sentence].push_back(std::move(name));
}

std::vector<std::string> Notes::all() const {
    std::vector<std::string> notes = notes_;
    notes.reserve(notes.size() + cases_.size());
    for (const auto& [sentence, names] : cases_) {
        notes.push_back(std::format("{} {} ({}): {}", names.size(),
                                    names.size() == 1 ? "case" : "cases", quotedList(names),
                                    sentence));
    }
    return notes;
}

} // namespace cebag::exchange
