#pragma once

#include "core/domain/run.h"
#include "core/engine/engine.h"
#include "core/extension/registry.h"
#include "core/identity/image_index.h"
#include "core/inference/case_selection.h"
#include "core/inference/protocol.h"

#include <optional>
#include <string>
#include <vector>

/// What a user asks of a benchmark, from the window, the command line or a grid.
namespace cebag {

struct DatasetChoice {
    std::string path; ///< Or a hub id.
    CaseSelection selection;
    std::map<std::string, std::string> columns; ///< These three are as in DatasetOptions.
    std::string sheet;
    std::string images;
    std::optional<int> limit; ///< Only the first so many cases.
    std::string name;         ///< For figures. A table's file name is never used: it may identify.
};

inline constexpr const char* ownTableName = "Own table";
inline constexpr const char* usualLabeller = "auto";
inline constexpr const char* noLabeller = "none";
inline constexpr int usualDraws = 10;

/// What to find out about the answers. Whatever is left empty is as the run has it, or as usual.
struct Methods {
    std::vector<std::string> detectors; ///< Added to those that the run has.
    std::string labeller;
    std::string labellerFile;
    std::string nli; ///< These two are folders or hub ids.
    std::string judge;
    std::optional<int> draws;
    std::optional<int> seed;
    std::string embedder; ///< Likewise a folder or a hub id.
    std::string library;  ///< The audit's folder or file, or "none". Giving one asks for the audit.
    std::string span;     ///< A trained span detector's file. Giving one asks for that detector.
    std::string guide;    ///< The file of what the model should answer with; see guideOf().
};

struct Experiment {
    std::string model; ///< As locateModel() takes it.
    engine::Options options;
    Protocol protocol = protocols().front();
    DatasetChoice dataset;
    Methods methods;
    Shard shard;
};

DatasetOptions readerOptionsOf(const DatasetChoice& choice, const ImageIndex& index,
                               const std::stop_token& stop);

/// The chosen cases of a dataset that has been read.
Dataset casesOf(Dataset whole, const DatasetChoice& choice);

/// Whether its name and its ids are those of a published dataset, and so identify nobody.
bool isPublic(const Dataset& dataset);

/// What figures call the chosen cases, of which there is at least one.
std::string datasetNameOf(const DatasetChoice& choice, const Dataset& cases);

/// Every detector that needs only the two passes.
std::vector<std::string> usualDetectors(const Registry& registry);

std::string nameOf(Mode mode);
/// Empty for any other name.
std::optional<Mode> modeNamed(const std::string& name);

} // namespace cebag
