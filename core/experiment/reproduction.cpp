#include "core/experiment/reproduction.h"

#include "core/domain/bytes.h"
#include "core/domain/paper.h"
#include "core/experiment/pace.h"
#include "core/inference/dataset_source.h"
#include "core/inference/demands.h"
#include "core/report/wording.h"

#include <algorithm>
#include <format>

namespace cebag {

namespace fs = std::filesystem;

namespace {

using Part = Requirement::Role;

const CatalogueEntry& helperEntry(bool judge) {
    static const CatalogueEntry nli{
        "DeBERTa-v2 xlarge, to compare draws", paper::nli, {}, 1'780'000'000};
    static const CatalogueEntry green{"GREEN, to label", paper::judge, {}, 13'500'000'000};
    return judge ? green : nli;
}

/// What decides a model's time.
struct Shape {
    double towerFlops;
    double textWeights;
    double imageTokens;
    bool imageShared; ///< It comes before the question, so the questions on it share its tokens.
};

Shape shapeOf(std::string_view model) {
    const bool gemma = model == paper::medGemma || model == paper::medGemma15;
    return gemma ? Shape{5.5e12, 3.3e9, 256, false} : Shape{0.37e12, 7e9, 576, true};
}

/// The share of the speed of bare products that whole passes reach.
constexpr double efficiency = 0.7;
/// In tokens.
constexpr double questionTokens = 16;
constexpr double answerTokens = 16;
constexpr double pair = 40;
constexpr double judgesPrompt = 330;
constexpr double judgesReply = 200;

Pace paceOf(const Shape& shape, const engine::Speed& speed) {
    const double flops = speed.flops * efficiency;
    const double row = 2 * shape.textWeights / flops;
    const double step = shape.textWeights / speed.weightsPerSecond;
    const double image = shape.imageTokens * row;
    constexpr double together = 10;
    return {shape.towerFlops / flops + (shape.imageShared ? image : 0),
            (questionTokens + answerTokens) * row + answerTokens * step / together +
                (shape.imageShared ? 0 : image),
            (questionTokens + answerTokens) * row, answerTokens * step, 2 * 0.68e9 * pair / flops};
}

std::vector<paper::Part> partsOf(const Reproduction& choice) {
    std::vector<paper::Part> parts;
    std::ranges::copy_if(paper::parts, std::back_inserter(parts), [&](const paper::Part& part) {
        return !choice.without.contains(part.id);
    });
    return parts;
}

std::vector<std::string> modelsOf(const Reproduction& choice) {
    std::vector<std::string> models(paper::models.begin(), paper::models.end());
    std::erase_if(models, [&](const std::string& id) { return choice.without.contains(id); });
    return models;
}

std::uintmax_t downloadOf(std::span<const Requirement> requirements) {
    std::uintmax_t bytes = 0;
    for (const Requirement& requirement : requirements) {
        bytes += requirement.download;
    }
    return bytes;
}

std::optional<Error> faultOf(const std::function<void()>& check) {
    try {
        check();
        return std::nullopt;
    } catch (const Error& error) {
        return error;
    }
}

void requireDisk(std::uintmax_t bytes, fs::path folder) {
    std::error_code unknown;
    while (folder.has_relative_path() && !fs::exists(folder, unknown)) {
        folder = folder.parent_path();
    }
    if (const fs::space_info disk = fs::space(folder, unknown);
        !unknown && disk.available < bytes) {
        throw Error(std::format("The downloads take {}, and {} has {} free.", formatBytes(bytes),
                                folder.string(), formatBytes(disk.available)),
                    "Leave out a model, or set HF_HUB_CACHE to a folder on a larger disk.");
    }
}

} // namespace

std::string Requirement::state() const {
    if (fault) {
        return asked ? "No access" : "Too large for the memory";
    }
    if (download == 0) {
        return "On this machine";
    }
    if (asked) {
        return "Access confirmed";
    }
    return gated ? "Needs a token" : "Not downloaded";
}

std::vector<Requirement> requirementsOf(const Reproduction& choice, const hub::Settings& hub) {
    std::vector<Requirement> all;
    const auto add = [&](Part role, const CatalogueEntry& entry) {
        all.push_back({.role = role,
                       .title = entry.title,
                       .id = entry.id,
                       .download = isOnThisMachine(entry.id, hub) ? 0 : entry.bytes,
                       .memory = demandOf(entry, choice.options).footprint,
                       .gated = entry.gated});
    };
    for (const std::string& model : modelsOf(choice)) {
        add(Part::Model, *findInCatalogue(model));
    }
    add(Part::Helper, helperEntry(false));
    add(Part::Helper, helperEntry(true));
    for (const paper::Part& part : partsOf(choice)) {
        if (all.back().id != part.id) {
            all.push_back({Part::Dataset, part.dataset, part.id,
                           isDatasetOnThisMachine(part.id, hub) ? 0 : part.bytes});
        }
    }
    return all;
}

void checkMemory(std::vector<Requirement>& requirements, const engine::Options& options) {
    for (Requirement& one : requirements) {
        one.fault = faultOf([&] { requireRoom({one.id, one.memory}, options); });
    }
}

void checkAccess(std::vector<Requirement>& requirements, const hub::Settings& hub,
                 const std::stop_token& stop) {
    for (Requirement& one : requirements) {
        if (one.download > 0 && !one.fault) {
            one.asked = true;
            one.fault = faultOf([&] {
                const hub::Kind kind =
                    one.role == Part::Dataset ? hub::Kind::Dataset : hub::Kind::Model;
                // Even with all of its bytes here, a download has still to be finished.
                one.download = std::max<std::uintmax_t>(1, hub::weigh(hub, one.id, stop, kind));
            });
        }
    }
}

std::vector<Error> obstaclesTo(const Reproduction& choice,
                               std::span<const Requirement> requirements, const Registry& registry,
                               const hub::Settings& hub) {
    std::vector faults{
        faultOf([&] { registry.labeller(paper::labeller).grader(choice.greensPrompt); }),
        faultOf([&] { requireDisk(downloadOf(requirements), hub.cache); })};
    std::ranges::transform(requirements, std::back_inserter(faults), &Requirement::fault);
    std::vector<Error> obstacles;
    for (const std::optional<Error>& fault : faults) {
        if (fault) {
            obstacles.push_back(*fault);
        }
    }
    if (modelsOf(choice).empty() || partsOf(choice).empty()) {
        obstacles.emplace_back("Nothing is left to run.", "Keep a model and a dataset.");
    }
    return obstacles;
}

double secondsFor(const Reproduction& choice, const engine::Speed& speed) {
    constexpr double greensWeights = 6.6e9;
    const double together = kindOfDevice(choice.options) == "cpu" ? 2 : 20;
    const double label = judgesPrompt * 2 * greensWeights / (speed.flops * efficiency) +
                         judgesReply * greensWeights / speed.weightsPerSecond / together;
    double seconds = 0;
    for (const paper::Part& part : partsOf(choice)) {
        const int cases = std::min(part.cases, choice.limit.value_or(part.cases));
        const auto share = [&](int whole) {
            return static_cast<std::size_t>((whole * cases + part.cases - 1) / part.cases);
        };
        const Workload work{share(part.cases), share(part.open), share(part.images)};
        for (const std::string& model : modelsOf(choice)) {
            seconds += cases * label + secondsFor(work, {true, true, true}, paper::draws,
                                                  paceOf(shapeOf(model), speed));
        }
    }
    return seconds / static_cast<double>(forEachDevice(choice.options).size());
}

std::string outlookOf(const Reproduction& choice, std::span<const Requirement> requirements,
                      const std::optional<engine::Speed>& speed) {
    const std::uintmax_t bytes = downloadOf(requirements);
    std::string text = std::format(
        "{}, with {}.", counted(gridOf(choice).experiments().size(), "run"),
        bytes == 0 ? "nothing to download" : "about " + formatBytes(bytes) + " to download");
    if (speed) {
        text += std::format(" They would take roughly {} on {}, and can be stopped and resumed.",
                            roughDuration(secondsFor(choice, *speed)), describe(choice.options));
    }
    return text;
}

void fetch(std::span<const Requirement> requirements, const Registry& registry,
           const hub::Settings& hub, const std::function<void(const hub::Progress&)>& onProgress,
           const std::stop_token& stop) {
    const std::uintmax_t total = downloadOf(requirements);
    std::uintmax_t before = 0;
    for (const Requirement& one : requirements) {
        const auto overAll = [&](const hub::Progress& own) {
            const std::uintmax_t left = std::min(own.total - own.done, one.download);
            onProgress({one.id, before + one.download - left, total});
        };
        if (one.download > 0 && one.role == Part::Dataset) {
            fetchDataset(one.id, hub, overAll, stop);
        } else if (one.download > 0) {
            fetchModel(one.id, hub, registry, overAll, stop);
        }
        before += one.download;
    }
}

Grid gridOf(const Reproduction& choice) {
    Grid grid{.models = modelsOf(choice)};
    for (const paper::Part& part : partsOf(choice)) {
        DatasetChoice& dataset = grid.datasets.emplace_back();
        dataset.path = part.id;
        dataset.selection.mode = modeNamed(part.mode).value_or(Mode::All);
        dataset.limit = choice.limit;
    }
    grid.common.options = choice.options;
    grid.common.protocol = *findProtocol(paper::protocol);
    grid.common.methods = {{"avg_prob", "max_prob", "avg_ent", "max_ent"},
                           paper::labeller,
                           choice.greensPrompt,
                           paper::nli,
                           paper::judge,
                           paper::draws};
    for (const paper::Mean& mean : paper::means) {
        grid.common.methods.detectors.emplace_back(mean.detector);
    }
    return grid;
}

} // namespace cebag
