#include "core/imaging/dicom/dicomdir.h"

#include "core/imaging/dicom/dicom_file.h"

#include <format>
#include <map>
#include <set>

namespace cebag::dicom {

namespace fs = std::filesystem;

namespace {

/// Discs are written in capitals, and systems show their names in either case, some with ISO 9660's
/// dot and version at the end.
std::string asOnDisc(const fs::path& path) {
    std::string name = path.generic_string();
    for (const std::string_view ending : {";1", "."}) {
        name.resize(name.size() - (name.ends_with(ending) ? ending.size() : 0));
    }
    for (char& letter : name) {
        letter = letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
    }
    return name;
}

/// By their names as on a disc. Empty if it is no DICOMDIR.
std::map<std::string, fs::path> pathsListedIn(const File& file) {
    std::unique_ptr<Contents> contents = file.open();
    std::string start = contents->read(0, startSize);
    if (!isDicom(start)) {
        return {};
    }
    const DicomFile dicom(std::move(contents), std::move(start));
    std::map<std::string, fs::path> paths;
    for (const Item& record : dicom.dataSet()[DCM_DirectoryRecordSequence].items()) {
        fs::path path;
        for (const std::string_view name : valuesIn(record[DCM_ReferencedFileID].text())) {
            path /= fs::path(name).relative_path();
        }
        if (!path.empty()) {
            paths.emplace(asOnDisc(path), path);
        }
    }
    return paths;
}

} // namespace

bool forEachListedFile(const File& file, const std::function<void(const File&)>& onFile,
                       const OnUnreadable& onUnreadable, const std::stop_token& stop) {
    const auto listed = attempt([&] { return pathsListedIn(file); });
    if (!listed.ok() || listed.value().empty()) {
        return false; // Examining it as any other file says what is wrong.
    }
    // The list only selects among what lies beside it, so it cannot lead anywhere else.
    std::map<std::string, fs::path> missing = listed.value();
    const fs::path folder = file.path().has_parent_path() ? file.path().parent_path() : ".";
    const auto onCandidate = [&](const File& candidate) {
        if (missing.erase(asOnDisc(candidate.path().lexically_relative(folder))) > 0) {
            onFile(candidate);
        }
    };
    if (file.isInZip()) {
        forEachFile(folder, onCandidate, onUnreadable, stop);
    } else {
        std::set<std::string> tops;
        for (const auto& [name, path] : missing) {
            tops.insert(name.substr(0, name.find('/')));
        }
        std::error_code failure;
        for (const fs::path& entry :
             std::set<fs::path>(fs::directory_iterator(folder, failure), {})) {
            if (tops.contains(asOnDisc(entry.filename()))) {
                forEachFile(entry, onCandidate, onUnreadable, stop);
            }
        }
    }
    for (const auto& [name, path] : missing) {
        onUnreadable(folder / path,
                     Error(std::format("{} is listed in the DICOMDIR, but is missing.",
                                       (folder / path).string()),
                           "Copy the whole disc."));
    }
    return true;
}

} // namespace cebag::dicom
