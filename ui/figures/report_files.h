#pragma once

#include "core/identity/own_ids.h"
#include "core/report/report.h"
#include "ui/figures/figure.h"

#include <QSizeF>

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace cebag {
struct Assessment;
}

/// What a report exports, from the window and from the command line alike.
namespace cebag::ui {

/// The range of a figure's sides in millimetres, and of its resolution.
inline constexpr double leastMillimetres = 40;
inline constexpr double mostMillimetres = 600;
inline constexpr int leastDotsPerInch = 50;
inline constexpr int mostDotsPerInch = 1200;

struct ExportOptions {
    QSizeF millimetres{140, 100};
    int dotsPerInch = 300;
    std::vector<FigureFormat> formats{FigureFormat::Svg, FigureFormat::Pdf, FigureFormat::Png};
    /// For each report, if the user has asked for their own ids in cases.csv; else empty.
    std::vector<OwnIds> ownIds;
};

struct ExportFile {
    std::string name; ///< Relative, with '/' between folders.
    /// Call it on the UI thread, where it takes a few milliseconds. What it returns gives the bytes
    /// and may be called on any thread.
    std::function<std::function<std::string()>()> prepare;
};

/// Every table and figure of the reports, their evidence, and a paragraph of methods. For any
/// thread. Throws an Error if the size or the resolution is out of range.
std::vector<ExportFile> exportFilesOf(const std::vector<std::shared_ptr<const Report>>& reports,
                                      const ExportOptions& options);

/// The same for a risk model's assessment, with this threshold for abstaining.
std::vector<ExportFile> exportFilesOf(const std::shared_ptr<const Assessment>& assessment,
                                      double threshold, const ExportOptions& options);

struct PreparedFile {
    std::string name;
    std::function<std::string()> bytes;
};

/// All at once, for a program with no window to keep alive. Call it on the UI thread.
std::vector<PreparedFile> prepared(std::span<const ExportFile> files);

/// Into a folder, or into one zip if the path ends in .zip. For any thread. It writes nothing until
/// it has all the bytes, replaces only files of these names, and each only by a whole one.
void saveExport(const std::filesystem::path& path, std::span<const PreparedFile> files,
                const std::stop_token& stop);

} // namespace cebag::ui
