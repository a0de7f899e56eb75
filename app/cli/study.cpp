#include "core/imaging/study.h"

#include "app/cli/command.h"
#include "app/cli/json.h"
#include "app/cli/terminal.h"
#include "core/text/unicode.h"

#include <format>
#include <iostream>

namespace cebag::cli {

namespace {

Json jsonOf(const Series& series) {
    Json slices = Json::array();
    for (const Slice& slice : series.slices) {
        Json& entry = slices.emplace_back();
        entry["path"] = slice.image->name;
        entry["frame"] = slice.image->frame + 1;
        entry["position"] = orNull(slice.position);
    }
    return {{"patient", series.patientName},
            {"patient_id", series.patientId},
            {"study_uid", series.studyUid},
            {"study_date", series.studyDate},
            {"study_description", series.studyDescription},
            {"series_uid", series.uid},
            {"series_number", orNull(series.number)},
            {"series_description", series.description},
            {"modality", series.modality},
            {"frames", series.slices.size()},
            {"slices", std::move(slices)}};
}

Json jsonOf(const StudyIndex& index) {
    Json json{{"series", Json::array()}, {"skipped", Json::array()}, {"files", index.filesRead}};
    for (const Series& series : index.series) {
        json["series"].push_back(jsonOf(series));
    }
    for (const SkippedFile& file : index.skipped) {
        json["skipped"].push_back({{"path", file.path}, {"reason", file.reason}});
    }
    return json;
}

void printLine(std::size_t level, std::initializer_list<std::string> parts) {
    std::string line;
    for (const std::string& part : parts) {
        if (!part.empty()) {
            line += (line.empty() ? "" : "  ") + printable(part);
        }
    }
    std::cout << std::string(2 * level, ' ') << line << '\n';
}

void printTree(const StudyIndex& index) {
    const Series* last = nullptr;
    for (const Series& series : index.series) {
        if (!last || patientOf(*last) != patientOf(series)) {
            printLine(0, {"Patient", series.patientName.empty() ? "(no name)" : series.patientName,
                          series.patientId});
        }
        if (!last || studyOf(*last) != studyOf(series)) {
            printLine(1, {"Study", series.studyDate, series.studyDescription});
        }
        const std::size_t count = series.slices.size();
        printLine(2, {series.number ? std::format("Series {}", *series.number) : "Series",
                      series.modality, series.description,
                      std::format("{} image{}", count, count == 1 ? "" : "s")});
        printLine(3, {count == 1 ? "" : "from", series.slices.front().image->name});
        last = &series;
    }
    if (index.series.empty()) {
        printLine(0, {"No DICOM images were found."});
    }
    if (!index.skipped.empty()) {
        printLine(0, {"Skipped"});
    }
    for (const SkippedFile& file : index.skipped) {
        printLine(1, {file.path, file.reason});
    }
}

} // namespace

Command studyCommand() {
    struct Arguments {
        std::vector<std::string> paths;
        bool json = false;
    };
    const auto arguments = std::make_shared<Arguments>();
    return {"study",
            "List the patients, studies and series in DICOM files",
            {{"PATH", "", "A file, a folder, a DICOMDIR or a zip", &arguments->paths, true},
             jsonOption(arguments->json)},
            [arguments](const Registry& /*registry*/) {
                const std::vector<std::filesystem::path> roots(arguments->paths.begin(),
                                                               arguments->paths.end());
                const StudyIndex index = indexStudies(roots, {}, {});
                if (arguments->json) {
                    printJson(jsonOf(index));
                } else {
                    printTree(index);
                }
            }};
}

} // namespace cebag::cli
