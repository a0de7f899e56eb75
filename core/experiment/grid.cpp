#include "core/experiment/grid.h"

#include "core/inference/model_source.h"
#include "core/json/json_file.h"

#include <nlohmann/json.hpp>

#include <format>

namespace cebag {

namespace fs = std::filesystem;
using nlohmann::json;

namespace {

constexpr int formatVersion = 1;
constexpr const char* seeManual = "The manual's page on benchmarks shows a grid.";

/// Takes the keys of an object one by one, so that a misspelt one is left over and refused.
class Reader {
public:
    Reader(json object, fs::path file) : object_(std::move(object)), file_(std::move(file)) {
        require(object_.is_object(), "an entry that should be an object is not");
    }

    void require(bool holds, const std::string& fault) const {
        if (!holds) {
            throw Error(std::format("In the grid {}, {}.", file_.string(), fault), seeManual);
        }
    }

    template <typename T>
    void operator()(const char* key, T& target) {
        if (const json value = object_.value(key, json()); !value.is_null()) {
            const Result<T> read = attempt([&] { return value.get<T>(); });
            require(read.ok() && json(read.value()) == value,
                    std::format("'{}' has a value of the wrong kind", key));
            target = read.value();
        }
        object_.erase(key);
    }
    void operator()(const char* key, std::optional<int>& target) {
        if (!object_.value(key, json()).is_null()) {
            (*this)(key, target.emplace());
        }
        object_.erase(key);
    }

    void finish() const {
        require(object_.empty(),
                std::format("there is no key '{}'", object_.empty() ? "" : object_.begin().key()));
    }

private:
    json object_;
    fs::path file_;
};

struct Writer {
    nlohmann::ordered_json object;

    template <typename T>
    void operator()(const char* key, const T& value) {
        if (value != T()) {
            object[key] = value;
        }
    }
    void operator()(const char* key, const std::optional<int>& value) {
        if (value) {
            object[key] = *value;
        }
    }
};

/// The keys that are stored as they are, for a Reader or a Writer.
void plainKeys(auto& visit, auto& dataset)
    requires requires { dataset.selection; }
{
    visit("path", dataset.path);
    visit("split", dataset.selection.split);
    visit("language", dataset.selection.language);
    visit("columns", dataset.columns);
    visit("sheet", dataset.sheet);
    visit("images", dataset.images);
    visit("limit", dataset.limit);
    visit("name", dataset.name);
}

void plainKeys(auto& visit, auto& common)
    requires requires { common.methods; }
{
    visit("detectors", common.methods.detectors);
    visit("labeller", common.methods.labeller);
    visit("labeller_file", common.methods.labellerFile);
    visit("nli", common.methods.nli);
    visit("embedder", common.methods.embedder);
    visit("kb", common.methods.library);
    visit("span", common.methods.span);
    visit("guide", common.methods.guide);
    visit("judge", common.methods.judge);
    visit("draws", common.methods.draws);
    visit("seed", common.methods.seed);
    visit("device", common.options.device);
    visit("threads", common.options.threads);
    visit("tiles", common.protocol.tiles);
    visit("max_new_tokens", common.protocol.maxNewTokens);
}

void lookBeside(std::string& path, const fs::path& grid) {
    std::error_code absent;
    if (!path.empty() && fs::exists(grid.parent_path() / path, absent)) {
        path = (grid.parent_path() / path).string();
    }
}

DatasetChoice datasetOf(const json& entry, DatasetChoice dataset, const fs::path& file) {
    Reader read(entry.is_string() ? json{{"path", entry}} : entry, file);
    std::string mode = nameOf(dataset.selection.mode);
    plainKeys(read, dataset);
    read("mode", mode);
    read.finish();
    read.require(modeNamed(mode).has_value(), "a 'mode' is not open, closed or all");
    read.require(!dataset.path.empty(), "a dataset has no 'path'");
    read.require(dataset.limit.value_or(1) > 0, "a 'limit' is below 1");
    dataset.selection.mode = modeNamed(mode).value_or(Mode::All);
    lookBeside(dataset.path, file);
    lookBeside(dataset.images, file);
    return dataset;
}

} // namespace

std::vector<Experiment> Grid::experiments() const {
    std::vector<Experiment> all;
    for (const std::string& model : models) {
        for (const DatasetChoice& dataset : datasets) {
            Experiment& experiment = all.emplace_back(common);
            experiment.model = model;
            experiment.dataset = dataset;
        }
    }
    return all;
}

Grid readGrid(const fs::path& file, const Experiment& common) {
    Reader read(readJson(file, seeManual), file);
    Grid grid{.common = common};
    int format = formatVersion;
    read("cebag_grid", format);
    read.require(format <= formatVersion, "the format is that of a newer version");

    Protocol& protocol = grid.common.protocol;
    std::string name = protocol.name;
    read("protocol", name);
    read.require(findProtocol(name) != nullptr, std::format("there is no protocol '{}'", name));
    protocol = name == protocol.name ? protocol : *findProtocol(name);
    read("system", protocol.system);
    read("instruction", protocol.instruction);
    std::string ct = nameOf(protocol.ct);
    read("ct", ct);
    protocol.ct = ctInputNamed(ct);
    read.require(nameOf(protocol.ct) == ct, "'ct' is not auto, three-windows or one-window");
    std::string precision(nameOf(common.options.precision));
    read("precision", precision);
    grid.common.options.precision = engine::precisionNamed(precision);
    read.require(nameOf(grid.common.options.precision) == precision,
                 std::format("there is no precision '{}'", precision));
    plainKeys(read, grid.common);
    Methods& methods = grid.common.methods;
    read.require(protocol.maxNewTokens > 0 && methods.draws.value_or(1) > 0 &&
                     grid.common.options.threads >= 0,
                 "'max_new_tokens', 'draws' or 'threads' is below 1");

    std::vector<json> datasets;
    read("models", grid.models);
    read("datasets", datasets);
    read.finish();
    read.require(!grid.models.empty() && !datasets.empty(), "'models' or 'datasets' is missing");
    for (const json& entry : datasets) {
        grid.datasets.push_back(datasetOf(entry, common.dataset, file));
    }
    for (std::string& model : grid.models) {
        lookBeside(model, file);
        ModelParts parts = partsOf(model);
        lookBeside(parts.base, file);
        lookBeside(parts.adapter, file);
        model = withAdapter(parts.base, parts.adapter);
    }
    for (std::string* path : {&methods.labellerFile, &methods.nli, &methods.judge,
                              &methods.embedder, &methods.library, &methods.span, &methods.guide}) {
        lookBeside(*path, file);
    }
    return grid;
}

std::string gridFileOf(const Grid& grid) {
    Writer write;
    write("cebag_grid", formatVersion);
    write("models", grid.models);
    for (const DatasetChoice& dataset : grid.datasets) {
        Writer entry;
        plainKeys(entry, dataset);
        entry("mode", nameOf(dataset.selection.mode));
        write.object["datasets"].push_back(entry.object);
    }
    plainKeys(write, grid.common);
    write("precision", std::string(nameOf(grid.common.options.precision)));
    write("protocol", grid.common.protocol.name);
    if (grid.common.protocol.ct != CtInput::AsTrained) {
        write("ct", nameOf(grid.common.protocol.ct));
    }
    // Even if empty, which is not the protocol's own.
    write.object["system"] = grid.common.protocol.system;
    write.object["instruction"] = grid.common.protocol.instruction;
    return write.object.dump(2) + '\n';
}

} // namespace cebag
