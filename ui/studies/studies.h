#pragma once

#include "core/imaging/study.h"

#include <QCoreApplication>
#include <QString>

#include <map>
#include <memory>
#include <optional>
#include <vector>

namespace cebag::ui {

/// All the series that are open, from however many folders.
class Studies {
    Q_DECLARE_TR_FUNCTIONS(Studies)

public:
    struct Place {
        std::shared_ptr<const Series> series;
        int slice = 0;

        const Source& image() const {
            return series->slices.at(static_cast<std::size_t>(slice)).image;
        }
    };

    /// Replaces what that opening had found so far.
    void update(int opening, std::vector<Series> series);
    /// `study` has its patient and study.
    void addReport(const Series& study, const std::filesystem::path& file);
    void clear();

    /// By patient and study. A series that was opened twice, whole or in part, comes once.
    const std::vector<std::shared_ptr<const Series>>& series() const { return series_; }
    std::optional<Place> placeOf(const Source& image) const;

    /// Those of the one study that all these images are of.
    std::vector<std::filesystem::path> reportsOn(const Sources& images) const;

    bool spansPatients(const Sources& images) const;
    /// How much of their studies these images are, as a sentence with no identifier.
    QString coverageOf(const Sources& images) const;

private:
    std::map<int, std::vector<std::shared_ptr<const Series>>> openings_;
    std::vector<std::shared_ptr<const Series>> series_;
    std::map<std::filesystem::path, Series> reports_;
};

/// Where to start: the middle of a volume, or the first of anything else.
std::size_t firstSliceOf(const Series& series);
Sources imagesOf(const Series& series);

} // namespace cebag::ui
