#include "plugins/datasets/names.h"

#include <QRegularExpression>
#include <QString>

#include <map>

namespace cebag::datasets {

namespace {

const std::map<std::string, std::string>& splitSpellings() {
    static const std::map<std::string, std::string> spellings{
        {"train", "train"},         {"training", "train"},       {"test", "test"},
        {"testing", "test"},        {"val", "validation"},       {"valid", "validation"},
        {"validate", "validation"}, {"validation", "validation"}};
    return spellings;
}

} // namespace

std::string splitNamed(std::string_view name) {
    const std::string spelling = folded(name);
    const auto usual = splitSpellings().find(spelling);
    return usual == splitSpellings().end() ? spelling : usual->second;
}

std::string splitWithin(std::string_view name) {
    static const QRegularExpression betweenWords("[^a-z]+");
    for (const QString& word : QString::fromStdString(folded(name)).split(betweenWords)) {
        if (const auto usual = splitSpellings().find(word.toStdString());
            usual != splitSpellings().end()) {
            return usual->second;
        }
    }
    return {};
}

} // namespace cebag::datasets
