#include "core/tables/names.h"

#include <QString>

#include <algorithm>
#include <format>

namespace cebag {

namespace {

QString foldedText(std::string_view name) {
    return QString::fromUtf8(name).normalized(QString::NormalizationForm_C).toCaseFolded();
}

} // namespace

std::string folded(std::string_view name) {
    return foldedText(name).toStdString();
}

std::string plain(std::string_view name) {
    return foldedText(name)
        .removeIf([](QChar character) { return !character.isLetterOrNumber(); })
        .toStdString();
}

std::string quotedList(const std::vector<std::string>& names) {
    const std::size_t shown = std::min<std::size_t>(names.size(), 12);
    std::string text;
    for (std::size_t index = 0; index < shown; ++index) {
        if (index > 0) {
            text += index + 1 == names.size() ? " and " : ", ";
        }
        text += std::format("'{}'", names[index]);
    }
    return shown == names.size() ? text : std::format("{} and {} more", text, names.size() - shown);
}

bool isYesOrNo(std::string_view reference) {
    const std::string word = folded(reference.substr(0, reference.find_last_not_of('.') + 1));
    return word == "yes" || word == "no";
}

} // namespace cebag
