#include "core/domain/error.h"
#include "core/json/json_file.h"
#include "core/text/unicode.h"
#include "plugins/datasets/readers.h"

#include <nlohmann/json.hpp>

#include <format>
#include <map>

namespace cebag::datasets {

namespace fs = std::filesystem;

namespace {

constexpr const char* listName = "VQA_RAD Dataset Public.json";
constexpr const char* imagesName = "VQA_RAD Image Folder";
constexpr const char* fetchAgain = "Download VQA-RAD again, and keep its files together.";

/// Downloads and copies change letter case and turn spaces into underscores.
std::string plainName(const fs::path& path) {
    std::string name = caseFolded(path.filename().string());
    std::erase_if(name,
                  [](char letter) { return letter == ' ' || letter == '_' || letter == '-'; });
    return name;
}

/// Empty if the folder has nothing of that name.
fs::path entryNamed(const fs::path& folder, const char* name) {
    std::error_code unreadable;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
        if (plainName(entry.path()) == plainName(name)) {
            return entry.path();
        }
    }
    return {};
}

fs::path listAt(const fs::path& path) {
    return plainName(path) == plainName(listName) ? fs::absolute(path) : entryNamed(path, listName);
}

/// By their case-folded names.
using Images = std::map<std::string, std::shared_ptr<const ImageSource>>;

Images imagesIn(const fs::path& folder) {
    Images images;
    std::error_code failure;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, failure)) {
        images[caseFolded(entry.path().filename().string())] = imageFile(entry.path());
    }
    if (failure) {
        throw Error(std::format("{} cannot be read: {}.", folder.string(), failure.message()),
                    "Check that you have permission to read it.");
    }
    return images;
}

/// Some ids and answers are stored as numbers.
std::string field(const nlohmann::json& row, const char* key) {
    const auto value = row.find(key);
    if (value == row.end() || !(value->is_string() || value->is_number())) {
        return {};
    }
    return value->is_string() ? trimmed(value->get_ref<const std::string&>()) : value->dump();
}

class VqaRad : public DatasetReader {
public:
    std::string name() const override { return "VQA-RAD"; }

    std::string hubId() const override { return "flaviagiammarino/vqa-rad"; }

    bool recognises(const fs::path& path) const override { return !listAt(path).empty(); }

    Dataset read(const fs::path& path, const DatasetOptions& /*options*/) const override {
        const fs::path list = listAt(path);
        if (list.empty()) {
            throw Error(std::format("There is no '{}' in {}.", listName, path.string()),
                        fetchAgain);
        }
        const nlohmann::json rows = readJson(list, fetchAgain);
        if (!rows.is_array()) {
            throw Error(std::format("{} does not hold a list of questions.", list.string()),
                        fetchAgain);
        }
        const fs::path folder = entryNamed(list.parent_path(), imagesName);
        if (!fs::is_directory(folder)) {
            throw Error(std::format("There is no '{}' beside {}.", imagesName, list.string()),
                        fetchAgain);
        }
        const Images images = imagesIn(folder);

        Dataset dataset{name()};
        std::size_t number = 0;
        for (const nlohmann::json& row : rows) {
            ++number;
            const std::string imageName = field(row, "image_name");
            const auto image = images.find(caseFolded(imageName));
            if (field(row, "question").empty()) {
                dataset.skipped.push_back({number, "It has no question."});
            } else if (imageName.empty()) {
                dataset.skipped.push_back({number, "It names no image."});
            } else if (image == images.end()) {
                dataset.skipped.push_back(
                    {number, std::format("Its image '{}' is missing.", imageName)});
            } else {
                dataset.cases.push_back(caseOf(row, image->second));
            }
        }
        return dataset;
    }

private:
    static Case caseOf(const nlohmann::json& row, std::shared_ptr<const ImageSource> image) {
        Case made{
            .id = field(row, "qid"), .images = {std::move(image)}, .question = field(row, "question")};
        if (const std::string phrasing = caseFolded(field(row, "phrase_type")); !phrasing.empty()) {
            made.split = phrasing.starts_with("test_") ? "test" : "train";
        }
        if (const std::string answer = field(row, "answer"); !answer.empty()) {
            made.reference = answer;
            // The paper's rule. The file's own answer_type also calls either-or questions closed.
            made.closed = caseFolded(answer) == "yes" || caseFolded(answer) == "no";
        }
        return made;
    }
};

} // namespace

std::shared_ptr<const DatasetReader> vqaRad() {
    return std::make_shared<VqaRad>();
}

} // namespace cebag::datasets
