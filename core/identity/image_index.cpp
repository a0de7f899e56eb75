#include "core/identity/image_index.h"

#include "core/domain/bytes.h"
#include "core/files/file.h"
#include "core/files/save.h"
#include "core/identity/ids.h"
#include "core/imaging/raster.h"
#include "core/imaging/study.h"

#include <QDir>
#include <QStandardPaths>
#include <QUuid>

#include <nlohmann/json.hpp>

#include <format>
#include <map>

namespace cebag {

namespace fs = std::filesystem;

namespace {

constexpr int formatVersion = 1;

/// Hashed, because the key comes from a run file and must not be taken for a path.
std::string fileFor(const char* kind, const std::string& key) {
    return std::format("{}-{}.json", kind, digestOf({&key, 1}));
}

std::string textOf(const nlohmann::json& value) {
    return nlohmann::json{{"format", formatVersion}, {"value", value}}.dump(
        -1, ' ', false, nlohmann::json::error_handler_t::replace);
}

template <typename T>
T valueIn(const fs::path& file, const T& otherwise) {
    const Result<T> value = attempt(
        [&] { return nlohmann::json::parse(readFile(file, 1'000'000'000)).at("value").get<T>(); });
    return value.ok() ? value.value() : otherwise;
}

/// The stamp of the file, or of the zip that holds it. Empty if there is neither.
std::string outerStampOf(fs::path path) {
    while (const std::optional<fs::path> zip = zipAbove(path)) {
        path = *zip;
    }
    return stampOf(path);
}

/// Finding a file in a zip means listing the zip, so that waits until the image is wanted.
Source imageAt(const fs::path& path) {
    if (!stampOf(path).empty()) {
        return imageFile(path);
    }
    const std::string stamp = outerStampOf(path);
    const auto read = [path, stamp] {
        if (outerStampOf(path) != stamp) {
            throw Error(std::format("The zip that holds {} has changed or gone.", path.string()),
                        "Open the table again.");
        }
        return fileAt(path).read(imageFileLimit);
    };
    return std::make_shared<const ImageSource>(
        ImageSource{.name = path.string(), .read = read, .stamp = stamp});
}

std::map<std::string, Source> imagesUnder(const fs::path& root, const std::stop_token& stop) {
    std::map<std::string, Source> images;
    const auto look = [&](const Source& source) {
        throwIfStopped(stop);
        if (const auto id = attempt([&] { return imageId(readImage(*source)); }); id.ok()) {
            images.emplace(id.value(), source);
        }
    };
    const StudyIndex index = indexStudies({&root, 1}, {}, stop);
    for (const Series& series : index.series) {
        for (const Slice& slice : series.slices) {
            look(slice.image);
        }
    }
    for (const SkippedFile& file : index.skipped) {
        if (file.picture) {
            look(file.picture);
        }
    }
    return images;
}

} // namespace

ImageIndex ImageIndex::standard() {
    const QDir data(QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation));
    return ImageIndex(data.filesystemPath() / "cebag-workbench" / "private-index");
}

const fs::path& ImageIndex::madeFolder() const {
    std::error_code failure;
    fs::create_directories(folder_, failure);
    fs::permissions(folder_, fs::perms::owner_all, failure);
    if (failure) {
        throw Error(std::format("The private index {} cannot be made: {}.", folder_.string(),
                                failure.message()),
                    "Check that you own that folder, and that there is free space.");
    }
    return folder_;
}

void ImageIndex::write(const std::string& name, const std::string& bytes) const {
    saveFile(madeFolder() / name, bytes, Readers::Owner);
}

void ImageIndex::record(const std::string& id, const ImageSource& source, bool verified) const {
    fs::path path = fs::absolute(source.name);
    if (source.stamp.empty() && verified) {
        write(id, source.read());
        path = folder_ / id;
    }
    // Escaped, because a path need not be UTF-8.
    const QByteArray escaped = QByteArray::fromStdString(path.string()).toPercentEncoding("/ ");
    const nlohmann::json entry{{"format", formatVersion},
                               {"path", escaped.toStdString()},
                               {"frame", source.frame},
                               {"stamp", verified ? outerStampOf(path) : "unverified"}};
    write(id + ".json", entry.dump());
}

std::string ImageIndex::add(const Source& source, const std::string& earlier) const {
    const Result<std::string> now = attempt([&] { return imageId(readImage(*source)); });
    const bool verified = now.ok() && (earlier.empty() || now.value() == earlier);
    std::string id = verified ? now.value() : earlier;
    if (verified || (!id.empty() && !find(id))) {
        record(id, *source, verified);
    }
    return id;
}

void ImageIndex::remember(const std::string& id, const Source& source) const {
    // Of several copies, the one in use counts: their windows may differ.
    const Source known = find(id);
    if (!known || (!source->stamp.empty() && known->name != fs::absolute(source->name))) {
        record(id, *source, true);
    }
}

std::string ImageIndex::rememberOwnIds(const OwnIds& ids, std::string key) const {
    if (!ids.empty()) {
        key = key.empty() ? QUuid::createUuid().toString(QUuid::Id128).toStdString() : key;
        write(fileFor("ids", key), textOf(ids));
    }
    return key;
}

OwnIds ImageIndex::ownIds(const std::string& key) const {
    return valueIn(folder_ / fileFor("ids", key), OwnIds());
}

void ImageIndex::rememberPassages(const Passages& passages) const {
    for (const auto& [id, text] : passages) {
        if (passage(id) != text) {
            write(fileFor("passage", id), textOf(text));
        }
    }
}

std::string ImageIndex::passage(const std::string& id) const {
    return id.empty() ? "" : valueIn(folder_ / fileFor("passage", id), std::string());
}

Passages ImageIndex::passages(const std::set<std::string>& ids) const {
    Passages found;
    for (const std::string& id : ids) {
        if (std::string text = passage(id); !text.empty()) {
            found.emplace(id, std::move(text));
        }
    }
    return found;
}

void ImageIndex::rememberPlace(const std::string& name, const std::string& location) const {
    // A hub id finds itself.
    if (placeNamed(name) != location) {
        write(fileFor("model", name), textOf(location));
    }
}

std::string ImageIndex::placeNamed(const std::string& name) const {
    return valueIn(folder_ / fileFor("model", name), name);
}

std::string ImageIndex::hashOf(const fs::path& file,
                               const std::function<std::string()>& compute) const {
    const std::string name = fileFor("hash", file.string() + '\n' + stampOf(file));
    std::string hash = valueIn(folder_ / name, std::string());
    if (hash.empty()) {
        write(name, textOf(hash = compute()));
    }
    return hash;
}

Source ImageIndex::find(const std::string& id) const {
    if (!isImageId(id)) {
        return nullptr;
    }
    const Result<Source> found = attempt([&]() -> Source {
        const auto entry = nlohmann::json::parse(readFile(folder_ / (id + ".json"), 100'000));
        const fs::path path =
            QByteArray::fromStdString(entry.at("path")).percentDecoded().toStdString();
        const Source source = withFrame(imageAt(path), entry.at("frame"));
        const bool untouched =
            entry.at("format") == formatVersion && entry.at("stamp") == outerStampOf(path);
        return untouched || imageId(readImage(*source)) == id ? source : nullptr;
    });
    return found.ok() ? found.value() : nullptr;
}

std::function<Source(const std::string&)> ImageIndex::finder(fs::path elsewhere,
                                                             std::stop_token stop) const {
    return [*this, elsewhere = std::move(elsewhere), stop = std::move(stop),
            known = std::map<std::string, Source>(),
            there = std::optional<std::map<std::string, Source>>()](
               const std::string& id) mutable -> Source {
        if (!isImageId(id)) {
            return nullptr;
        }
        Source& source = known[id];
        if (!source) {
            source = find(id);
        }
        if (!source && !elsewhere.empty()) {
            if (!there) {
                there = imagesUnder(elsewhere, stop);
            }
            if (const auto match = there->find(id); match != there->end()) {
                source = match->second;
                record(id, *source, true);
            }
        }
        return source;
    };
}

} // namespace cebag
