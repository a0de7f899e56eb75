#include "core/training/trained.h"

#include "core/digest/digest.h"
#include "core/domain/bytes.h"
#include "core/files/save.h"
#include "core/json/json_file.h"
#include "core/learn/blob.h"

#include <QFile>

#include <cmath>
#include <format>

namespace cebag {

namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr const char* formatKey = "cebag_detector";
constexpr int formatVersion = 1;
constexpr std::uintmax_t sizeLimit = 64'000'000;
constexpr const char* giveTrained = "Give a file that 'train' or the window has saved.";

template <typename Whole, typename Visit>
void visitFields(Whole& trained, Visit visit) {
    visit("detector", trained.detector);
    visit("model", trained.model);
    visit("settings", trained.settings);
    visit("dataset", trained.dataset);
    visit("seen", trained.seen);
    visit("cases", trained.cases);
    visit("labels", trained.labels);
}

Trained fieldsOf(const json& whole) {
    Trained trained;
    visitFields(trained, [&](const char* key, auto& field) { whole.at(key).get_to(field); });
    if (whole.contains("auc")) {
        trained.auc = whole.at("auc").get<double>();
    }
    for (const auto& [name, stored] : whole.at("learnt").items()) {
        const Array& array = trained.learnt[name] = {stored.at("rows"), stored.at("columns"),
                                                     learn::numbersIn<float>(stored.at("numbers"))};
        learn::require(array.isWhole() && std::ranges::all_of(array.numbers, [](float number) {
                           return std::isfinite(number);
                       }));
    }
    learn::require(!trained.learnt.empty() && !trained.settings.empty());
    return trained;
}

Trained trainedIn(std::string_view bytes, const fs::path& file) {
    const json whole = parseJson(bytes, file, giveTrained);
    if (!whole.is_object() || !whole.value(formatKey, json()).is_number_unsigned()) {
        throw Error(std::format("{} is not a trained detector.", file.string()), giveTrained);
    }
    if (whole[formatKey] > formatVersion) {
        throw Error(
            std::format("The trained detector {} has format {}, and this version reads up to {}.",
                        file.string(), whole[formatKey].dump(), formatVersion),
            "Open it with a newer CEBaG Workbench.");
    }
    Result<Trained> trained = attempt([&] { return fieldsOf(whole); });
    if (!trained.ok()) {
        throw Error(std::format("The trained detector {} is damaged.", file.string()),
                    "Copy it again, or train it anew.");
    }
    return std::move(trained).value();
}

} // namespace

Trained readTrained(const fs::path& file) {
    return trainedIn(readFile(file, sizeLimit), file);
}

std::string fileOf(const Trained& trained) {
    json whole{{formatKey, formatVersion}};
    visitFields(trained, [&](const char* key, const auto& field) { whole[key] = field; });
    if (trained.auc) {
        whole["auc"] = *trained.auc;
    }
    for (const auto& [name, array] : trained.learnt) {
        whole["learnt"][name] = {{"rows", array.rows},
                                 {"columns", array.columns},
                                 {"numbers", learn::blobOf(std::span(array.numbers))}};
    }
    return whole.dump(1, ' ', false, json::error_handler_t::replace) + '\n';
}

void requireRoomFor(const fs::path& file) {
    std::error_code absent;
    if (!fs::is_directory(fs::absolute(file).parent_path(), absent)) {
        throw Error(std::format("There is no folder for {}.", file.string()),
                    "Make that folder, or choose another.");
    }
    if (fs::exists(file, absent) && fs::file_size(file, absent) != 0 &&
        !attempt([&] { return readTrained(file); }).ok()) {
        throw Error(
            std::format("{} is there already and is no trained detector of this version, so "
                        "it is left alone.",
                        file.string()),
            "Choose another name.");
    }
}

void saveTrained(const Trained& trained, const fs::path& file) {
    requireRoomFor(file);
    saveFile(file, fileOf(trained));
}

std::string nameOf(const Trained& trained) {
    Digest digest;
    digest.add(fileOf(trained));
    return std::format("{}-{:.8}", trained.detector, digest.finish());
}

Trained builtInSpanDetector() {
    QFile file(":/span.cebag-detector");
    return trainedIn(file.open(QIODevice::ReadOnly) ? file.readAll().toStdString() : "",
                     file.fileName().toStdString());
}

void requireSameModel(const Trained& trained, const std::string& model, const Settings& here) {
    const auto weights = trained.settings.find(setting::weights);
    if (weights == trained.settings.end() || weights->second != here.at(setting::weights)) {
        throw Error(std::format("This {} belongs to {}, and the model here is {}.",
                                trained.detector, trained.model,
                                model == trained.model ? "other weights of that name" : model),
                    "Train one on this model's answers.");
    }
    if (const std::string other =
            differences(trained.settings, here, "when it was trained", "here");
        !other.empty()) {
        throw Error(
            std::format("This {} was trained under other settings.{}", trained.detector, other),
            "Use the same, or train one under these.");
    }
}

} // namespace cebag
