#include "plugins/datasets/names.h"

#include <QRegularExpression>
#include <QString>

#include <algorithm>
#include <format>
#include <map>

namespace cebag::datasets {

namespace {

QString foldedText(std::string_view name) {
    return QString::fromUtf8(name).normalized(QString::NormalizationForm_C).toCaseFolded();
}

const std::map<std::string, std::string>& splitSpellings() {
    static const std::map<std::string, std::string> spellings{
        {"train", "train"},         {"training", "train"},       {"test", "test"},
        {"testing", "test"},        {"val", "validation"},       {"valid", "validation"},
        {"validate", "validation"}, {"validation", "validation"}};
    return spellings;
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

std::string splitNamed(std::string_view name) {
    const std::string spelling = folded(name);
    const auto usual = splitSpellings().find(spelling);
    return usual == splitSpellings().end() ? spelling : usual->second;
}

std::string splitWithin(std::string_view name) {
    static const QRegularExpression betweenWords("[^a-z]+");
    for (const QString& word : foldedText(name).split(betweenWords)) {
        if (const auto usual = splitSpellings().find(word.toStdString());
            usual != splitSpellings().end()) {
            return usual->second;
        }
    }
    return {};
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

} // namespace cebag::datasets
