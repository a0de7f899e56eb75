#include "core/imaging/dicom/catalogue.h"

#include "core/imaging/dicom/slice_order.h"

#include <format>

namespace cebag::dicom {

namespace {

/// The patient is part of it, so that UIDs that an anonymiser used twice never mix two people.
std::vector<std::string> seriesKeyOf(const Instance& instance) {
    const Series& series = instance.series;
    std::vector key{series.patientName, series.patientId, series.studyUid, series.uid};
    if (series.uid.empty()) {
        const std::filesystem::path path = instance.frames.front().image->name;
        key.insert(key.end(), {path.parent_path().string(), series.studyDate, series.modality,
                               series.description, std::to_string(series.number.value_or(0))});
    }
    return key;
}

/// More than the UID, since some anonymisers give every slice the same one.
std::string identityOf(const Instance& instance) {
    const Plane plane = instance.frames.front().plane.value_or(Plane());
    return std::format("{} {} {} {} {} {}", instance.uid, instance.number.value_or(0),
                       instance.frames.size(), plane.corner[0], plane.corner[1], plane.corner[2]);
}

} // namespace

void Catalogue::add(Instance instance) {
    Entry& entry = series_[seriesKeyOf(instance)];
    if (!instance.uid.empty() && !entry.identities.insert(identityOf(instance)).second) {
        add(SkippedFile{instance.frames.front().image->name,
                        "It is another copy of an image that is listed."});
        return;
    }
    ++files_;
    if (!entry.instances.empty()) {
        instance.series = {}; // The first file describes the series.
    }
    entry.instances.push_back(std::move(instance));
    entry.ordered.clear();
}

void Catalogue::add(SkippedFile skipped) {
    ++files_;
    skipped_.push_back(std::move(skipped));
}

StudyIndex Catalogue::index() {
    // The series of a study stay together even if they disagree about when it began.
    using Study = std::tuple<std::string_view, std::string_view, std::string_view>;
    using Start = std::pair<std::string_view, std::string_view>;
    const auto studyOf = [](const Series& series) {
        return Study(series.patientName, series.patientId, series.studyUid);
    };
    std::map<Study, Start> starts;
    std::vector<Entry*> entries;
    for (auto& [key, entry] : series_) {
        const Instance& first = entry.instances.front();
        starts.try_emplace(studyOf(first.series), first.series.studyDate, first.studyTime);
        entries.push_back(&entry);
    }
    std::ranges::stable_sort(entries, {}, [&](const Entry* entry) {
        const Series& series = entry->instances.front().series;
        const Start start =
            series.studyUid.empty() ? Start(series.studyDate, "") : starts.at(studyOf(series));
        return std::tuple(std::tie(series.patientName, series.patientId), start,
                          std::tie(series.studyUid), !series.number, series.number);
    });

    StudyIndex index{.skipped = skipped_, .filesRead = files_};
    for (Entry* entry : entries) {
        if (entry->ordered.empty()) {
            entry->ordered = orderedSlices(entry->instances);
        }
        index.series.emplace_back(entry->instances.front().series).slices = entry->ordered;
    }
    return index;
}

} // namespace cebag::dicom
