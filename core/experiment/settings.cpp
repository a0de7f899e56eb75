#include "core/experiment/settings.h"

#include "core/digest/digest.h"
#include "core/experiment/plan.h"
#include "core/inference/model.h"
#include "core/text/tokenizer_files.h"

#include <QFile>

#include <format>
#include <future>

namespace cebag {

namespace fs = std::filesystem;

namespace {

constexpr const char* protocolName = "protocol";
constexpr const char* systemText = "system text";
constexpr const char* instruction = "instruction";
constexpr const char* tiles = "tiles";
constexpr const char* ct = "CT";
constexpr const char* turns = "turn format";

std::string sha256Of(const fs::path& path, const std::stop_token& stop) {
    constexpr qint64 chunk = 1 << 22;
    QFile file(path);
    Digest hash;
    for (bool open = file.open(QIODevice::ReadOnly); open && !file.atEnd();
         open = file.error() == QFile::NoError) {
        throwIfStopped(stop);
        hash.add(file.read(chunk));
    }
    if (file.error() != QFile::NoError) {
        throw Error(
            std::format("{} cannot be read: {}.", path.string(), file.errorString().toStdString()),
            "Check its permissions, or copy the model again.");
    }
    return hash.finish();
}

/// Reading gigabytes takes a while.
std::string hashOf(const fs::path& path, const Workshop& workshop) {
    constexpr std::size_t hexDigits = 64;
    constexpr std::uintmax_t worthKeeping = 10'000'000;
    // The hub's cache names large files by this very hash.
    const fs::path real = fs::canonical(path);
    if (real.parent_path().filename() == "blobs" && real.filename().string().size() == hexDigits) {
        return real.filename().string();
    }
    const auto compute = [&] { return sha256Of(path, workshop.stop); };
    return fs::file_size(real) < worthKeeping ? compute() : workshop.index.hashOf(real, compute);
}

/// Of those that are there.
std::string digestOfFiles(std::vector<fs::path> files, const Workshop& workshop) {
    std::erase_if(files, [](const fs::path& file) { return !fs::is_regular_file(file); });
    std::vector<std::future<std::string>> shards;
    shards.reserve(files.size());
    for (const fs::path& file : files) {
        shards.push_back(std::async(std::launch::async, hashOf, file, std::cref(workshop)));
    }
    std::vector<std::string> hashes;
    std::ranges::transform(shards, std::back_inserter(hashes), &std::future<std::string>::get);
    return digestOfSet(std::move(hashes));
}

} // namespace

std::string weightsDigestOf(const ModelSource& source, const Workshop& workshop) {
    std::vector<fs::path> files;
    for (const fs::directory_entry& entry : fs::directory_iterator(source.folder)) {
        if (entry.path().extension() == ".safetensors") {
            files.push_back(entry.path());
        }
    }
    if (const auto read = engine::weightFilesOf(source.folder);
        read.front().extension() == ".bin") {
        files = read;
    }
    if (!source.adapter.empty()) {
        std::ranges::copy(engine::adapterFilesOf(source.adapter), std::back_inserter(files));
        files.push_back(source.adapter / "adapter_config.json");
    }
    return digestOfFiles(files, workshop);
}

std::string revisionOf(const ModelSource& source) {
    return source.folder.parent_path().filename() == "snapshots" ? source.folder.filename().string()
                                                                 : "";
}

Settings settingsFor(const ModelSource& source, const engine::Options& options,
                     const Protocol& protocol, const Workshop& workshop) {
    const fs::path& folder = source.folder;
    const ModelDescription model = workshop.registry.familyOf(folder).describe(folder);
    requireFit(protocol, model.recipe);
    const BlockSize block = largestBlockFor(model.network, options);
    Settings settings{
        {setting::weights, weightsDigestOf(source, workshop)},
        {"tokenizer", digestOfFiles(tokenizerFilesOf(folder), workshop)},
        {"model configuration",
         digestOfFiles({folder / "config.json", folder / "generation_config.json",
                        folder / "preprocessor_config.json", folder / "processor_config.json"},
                       workshop)},
        {setting::device, kindOfDevice(options)},
        {setting::precision, std::string(nameOf(options.precision))},
        {setting::threads, std::to_string(options.threads)},
        {setting::blockSize, std::format("up to {} cases, {} images", block.cases, block.images)},
        {setting::numerics, std::to_string(numericsVersion)},
        {protocolName, protocol.name},
        {systemText, protocol.system},
        {instruction, protocol.instruction},
        {tiles, protocol.tiles ? "yes" : "no"},
        {setting::maxNewTokens, std::to_string(protocol.maxNewTokens)}};
    if (model.recipe.ct) {
        settings[ct] = nameOf(showsThreeWindows(model.recipe, protocol) ? CtInput::ThreeWindows
                                                                        : CtInput::OneWindow);
    }
    // Where the model overrules the protocol, the methods must say so.
    if (model.turn.imageAlwaysFirst) {
        settings[turns] = model.turn.name + ", with the image first" +
                          (model.turn.takesSystem ? "" : " and no system text");
    }
    return settings;
}

Settings guidedOrNot(Settings settings) {
    settings.try_emplace(setting::guide, "none");
    return settings;
}

Protocol protocolOf(const RunHeader& header) {
    const Protocol* named = findProtocol(settingIn(header, protocolName));
    if (named == nullptr) {
        return protocols().front();
    }
    Protocol protocol = *named;
    protocol.system = settingIn(header, systemText);
    protocol.instruction = settingIn(header, instruction);
    protocol.tiles = settingIn(header, tiles) == "yes";
    protocol.ct = ctInputNamed(settingIn(header, ct));
    protocol.maxNewTokens =
        QString::fromStdString(settingIn(header, setting::maxNewTokens)).toInt();
    return protocol;
}

engine::Options engineOptionsOf(const RunHeader& header) {
    const std::string kind = settingIn(header, setting::device);
    return {engine::precisionNamed(settingIn(header, setting::precision)),
            kind == "cuda" ? "cuda:0" : kind,
            QString::fromStdString(settingIn(header, setting::threads)).toInt()};
}

} // namespace cebag
