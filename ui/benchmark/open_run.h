#pragma once

#include "core/report/report.h"

#include <QDeadlineTimer>
#include <QString>

#include <filesystem>
#include <map>
#include <memory>

namespace cebag::ui {

/// A run that the window lists. It belongs to the UI thread.
struct OpenRun {
    std::filesystem::path path; ///< Empty while it waits to be made.
    QString title;
    QString activity;                     ///< What is being done to it; empty for nothing.
    std::shared_ptr<const Report> report; ///< Null until it has been read.
    std::vector<std::weak_ptr<const Report>> earlier; ///< Those that may still be on show.
    std::set<std::string> leftOut;                    ///< The detectors that the user has unticked.
    QDeadlineTimer rest; ///< Until then, mere progress does not bring a new report.
    /// Those made in this window, by trial, which the report may not have caught up with.
    std::map<std::size_t, std::optional<bool>> reviews;
    std::map<std::size_t, std::map<TextSpan, bool>> claimReviews;
};

using RunPointer = std::shared_ptr<OpenRun>;

/// Some of a report's trials, on their way to the Inspect page.
struct Selection {
    QString title;
    std::shared_ptr<const Report> report;
    std::vector<std::size_t> trials;
};

} // namespace cebag::ui
