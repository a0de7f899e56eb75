#include "ui/studies/studies.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace cebag::ui {

namespace {

bool includes(const Series& whole, const Series& part) {
    if (whole.uid != part.uid || whole.slices.size() < part.slices.size()) {
        return false;
    }
    std::set<std::pair<std::string_view, std::string_view>> files;
    for (const Slice& slice : whole.slices) {
        files.emplace(slice.image->name, slice.image->stamp);
    }
    return std::ranges::all_of(part.slices, [&](const Slice& slice) {
        return files.contains({slice.image->name, slice.image->stamp});
    });
}

} // namespace

std::size_t firstSliceOf(const Series& series) {
    const bool volume =
        series.slices.size() > 2 && series.slices.front().position != series.slices.back().position;
    return volume ? series.slices.size() / 2 : 0;
}

Sources imagesOf(const Series& series) {
    Sources images;
    std::ranges::transform(series.slices, std::back_inserter(images), &Slice::image);
    return images;
}

void Studies::update(int opening, std::vector<Series> series) {
    auto& found = openings_[opening];
    found.clear();
    for (Series& each : series) {
        found.push_back(std::make_shared<const Series>(std::move(each)));
    }

    series_.clear();
    for (auto [number, later] : openings_) {
        std::erase_if(series_, [&](const auto& old) {
            return std::ranges::any_of(later,
                                       [&](const auto& added) { return includes(*added, *old); });
        });
        std::erase_if(later, [&](const auto& added) {
            return std::ranges::any_of(series_,
                                       [&](const auto& old) { return includes(*old, *added); });
        });
        series_.insert(series_.end(), later.begin(), later.end());
    }
    std::ranges::stable_sort(series_, {}, [](const auto& each) { return studyOf(*each); });
}

void Studies::addReport(const Series& study, const std::filesystem::path& file) {
    reports_[file] = study;
}

std::vector<std::filesystem::path> Studies::reportsOn(const Sources& images) const {
    std::vector<std::filesystem::path> files;
    for (const auto& [file, study] : reports_) {
        const auto isOfIt = [&](const Source& image) {
            const std::optional<Place> place = placeOf(image);
            return place && place->series->studyUid == study.studyUid &&
                   place->series->patientId == study.patientId;
        };
        if (!study.studyUid.empty() && !images.empty() && std::ranges::all_of(images, isOfIt)) {
            files.push_back(file);
        }
    }
    return files;
}

void Studies::clear() {
    reports_.clear();
    openings_.clear();
    series_.clear();
}

std::optional<Studies::Place> Studies::placeOf(const Source& image) const {
    for (const auto& series : series_) {
        const auto found = std::ranges::find_if(
            series->slices, [&](const Slice& slice) { return sameFrame(slice.image, image); });
        if (found != series->slices.end()) {
            return Place{series, static_cast<int>(found - series->slices.begin())};
        }
    }
    return std::nullopt;
}

bool Studies::spansPatients(const Sources& images) const {
    std::set<std::tuple<std::string, std::string>> patients;
    for (const Source& image : images) {
        if (const std::optional<Place> place = placeOf(image)) {
            patients.insert(patientOf(*place->series));
        }
    }
    return patients.size() > 1;
}

QString Studies::coverageOf(const Sources& images) const {
    std::vector<std::shared_ptr<const Series>> studies;
    std::size_t total = 0;
    for (const Source& image : images) {
        const std::optional<Place> place = placeOf(image);
        const auto inItsStudy = [&](const auto& other) {
            return studyOf(*other) == studyOf(*place->series);
        };
        if (!place) {
            ++total;
        } else if (std::ranges::none_of(studies, inItsStudy)) {
            studies.push_back(place->series);
            for (const auto& other : series_) {
                total += inItsStudy(other) ? other->slices.size() : 0;
            }
        }
    }
    if (studies.empty()) {
        return images.size() == 1 ? tr("The model saw this one image only.")
                                  : tr("The model saw these %1 images only.").arg(images.size());
    }
    if (total == 1) {
        return tr("The model saw the one image opened from this study.");
    }
    return (studies.size() == 1
                ? tr("The model saw %1 of the %2 images opened from this study.")
                : tr("The model saw %1 of the %2 images opened from these studies."))
        .arg(images.size())
        .arg(total);
}

} // namespace cebag::ui
