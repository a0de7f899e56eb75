#pragma once

#include "core/domain/array.h"
#include "core/domain/run_settings.h"

#include <filesystem>
#include <set>

namespace cebag {

inline constexpr const char* trainedExtension = ".cebag-detector";
inline constexpr const char* reweighGuide = "reweigh";
inline constexpr const char* streamingDetector = "uniprobe_stream";

/// A trained detector or a calibration, with what it belongs to. It holds no text of any case.
struct Trained {
    std::string detector;
    std::string model; ///< The answering model; for the span detector, its language model.
    Settings settings; ///< Of that model, its protocol and its helpers, which must be the same.
    std::string dataset;
    std::set<std::string> seen; ///< The ids of the images and passages whose labels it learnt from.
    std::size_t cases = 0;
    std::string labels;        ///< As in Fitting.
    std::optional<double> auc; ///< Out of fold: of words for the span detector, else of answers.
    Learnt learnt;
};

/// Throws an Error that names the file if it is of another kind, newer or damaged.
Trained readTrained(const std::filesystem::path& file);
std::string fileOf(const Trained& trained);
/// Throws an Error unless the path is free or holds a trained detector.
void requireRoomFor(const std::filesystem::path& file);
void saveTrained(const Trained& trained, const std::filesystem::path& file);

/// "cortex-" and eight hex digits of a digest of its file.
std::string nameOf(const Trained& trained);

/// The span detector that comes with the program.
Trained builtInSpanDetector();

/// Throws an Error unless `here`, as settingsFor() gives it, agrees with what it was trained under.
void requireSameModel(const Trained& trained, const std::string& model, const Settings& here);

} // namespace cebag
