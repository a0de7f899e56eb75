#include "core/hub/selection.h"

#include <QRegularExpression>

#include <algorithm>
#include <array>

namespace cebag::hub {
namespace {

struct Pattern {
    std::string_view prefix;
    std::string_view suffix;

    bool matches(std::string_view name) const {
        return name.starts_with(prefix) && name.ends_with(suffix);
    }
};

// In order of preference. Repositories often hold the same weights in several forms.
constexpr std::array weightPatterns{Pattern{"model", ".safetensors"}, Pattern{"", ".safetensors"},
                                    Pattern{"pytorch_model", ".bin"}};

std::vector<RepoFile> modelFiles(const std::vector<RepoFile>& files) {
    std::vector<RepoFile> selected;
    const auto take = [&](const Pattern& pattern) {
        const std::size_t before = selected.size();
        for (const RepoFile& file : files) {
            if (isPlainName(file.name) && pattern.matches(file.name)) {
                selected.push_back(file);
            }
        }
        return selected.size() > before;
    };
    for (const std::string_view suffix : {".json", ".jinja", ".model"}) {
        take({"", suffix});
    }
    if (std::ranges::count(selected, "tokenizer.json", &RepoFile::name) == 0) {
        take({"merges", ".txt"});
    }
    for (const Pattern& pattern : weightPatterns) {
        if (take(pattern)) {
            break;
        }
    }
    std::ranges::stable_partition(selected,
                                  [](const RepoFile& file) { return file.name == configName; });
    return selected;
}

bool isPlainPath(std::string_view path) {
    const std::size_t slash = path.find('/');
    return isPlainName(path.substr(0, slash)) &&
           (slash == std::string_view::npos || isPlainPath(path.substr(slash + 1)));
}

std::vector<RepoFile> datasetFiles(const std::vector<RepoFile>& files) {
    std::vector<RepoFile> selected;
    const auto take = [&](const QString& pattern) {
        const QRegularExpression form(QRegularExpression::anchoredPattern(pattern),
                                      QRegularExpression::CaseInsensitiveOption);
        const std::size_t before = selected.size();
        std::ranges::copy_if(files, std::back_inserter(selected), [&](const RepoFile& file) {
            return form.match(QString::fromStdString(file.name)).hasMatch() &&
                   isPlainPath(file.name);
        });
        return selected.size() > before;
    };
    // Parquet holds its images, so any others are copies.
    if (!take(R"((data/)?[^/]+\.parquet)")) {
        if (!take(R"([^/]+\.(csv|tsv|xlsx|json|jsonl))")) {
            return {};
        }
        if (!take(R"([^/]*(imgs|images)\.zip)")) {
            take(R"(.+\.(png|jpe?g|tiff?|dcm))");
        }
    }
    take(QRegularExpression::escape(QString::fromUtf8(cardName)));
    return selected;
}

} // namespace

bool isHex(std::string_view text, std::size_t digits) {
    return text.size() == digits &&
           text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

bool isPlainName(std::string_view name) {
    return !name.empty() && !name.starts_with('.') &&
           std::ranges::none_of(
               name, [](unsigned char c) { return c < ' ' || c == '/' || c == '\\' || c == ':'; });
}

bool isWeights(std::string_view name) {
    return std::ranges::any_of(weightPatterns,
                               [&](const Pattern& pattern) { return pattern.matches(name); });
}

std::vector<RepoFile> selectFiles(const std::vector<RepoFile>& files, Kind kind) {
    return kind == Kind::Model ? modelFiles(files) : datasetFiles(files);
}

} // namespace cebag::hub
