#include "core/experiment/plan.h"

#include "core/engine/memory.h"
#include "core/identity/groups.h"
#include "core/identity/ids.h"
#include "core/imaging/raster.h"
#include "core/imaging/tags.h"
#include "core/runs/image_cells.h"
#include "core/tables/table.h"

#include <QRegularExpression>
#include <QtConcurrentMap>

#include <algorithm>
#include <atomic>
#include <format>
#include <ranges>

namespace cebag {

namespace {

/// What one reading of an image tells the plan.
struct Sighting {
    std::string id;
    std::string look;
    std::string patient; ///< From its tags. It goes no further than the grouping.
    std::optional<Error> unreadable;
    std::optional<Error> unrecorded;
};

/// Empty if the tags have none, or only what anonymising puts in every file.
std::string patientIn(const ImageSource& source) {
    static const QRegularExpression placeholder(R"(\A\W*(anon[a-z]*|unknown|none|removed|0*)\W*\z)",
                                                QRegularExpression::CaseInsensitiveOption |
                                                    QRegularExpression::UseUnicodePropertiesOption);
    const std::vector<Tag> tags = readTags(source);
    // The id before the name, which is spelt in many ways.
    for (const char* number : {"(0010,0020)", "(0010,0010)"}) {
        const auto tag = std::ranges::find(tags, number, &Tag::number);
        if (tag != tags.end() && !QString::fromStdString(tag->value).contains(placeholder)) {
            return number + tag->value;
        }
    }
    return {};
}

Sighting sight(const Source& source, const ImageIndex& index) {
    Sighting sighting;
    try {
        const Image image = readImage(*source);
        sighting = {imageId(image), lookOf(image), patientIn(*source)};
        index.remember(sighting.id, source);
    } catch (const Error& error) {
        (sighting.id.empty() ? sighting.unreadable : sighting.unrecorded) = error;
    }
    return sighting;
}

std::map<Source, Sighting> sightAll(const Dataset& dataset, const Workshop& workshop) {
    std::map<Source, Sighting> sightings;
    Sources inOrder;
    for (const Case& item : dataset.cases) {
        for (const Source& source : item.images) {
            if (sightings.try_emplace(source).second) {
                inOrder.push_back(source);
            }
        }
    }
    std::atomic<std::size_t> done = 0;
    QThreadPool pool;
    QtConcurrent::blockingMap(&pool, inOrder, [&](const Source& source) {
        if (!workshop.stop.stop_requested()) {
            const auto sighted = attempt([&] { return sight(source, workshop.index); });
            sightings.at(source) =
                sighted.ok() ? sighted.value() : Sighting{.unrecorded = sighted.error()};
            workshop.onImagesRead(++done, inOrder.size());
        }
    });
    throwIfStopped(workshop.stop);
    for (const Source& source : inOrder) {
        const Sighting& sighting = sightings.at(source);
        if (sighting.unrecorded) {
            throw Error(*sighting.unrecorded);
        }
        if (sighting.unreadable) {
            workshop.onUnreadable(*sighting.unreadable);
        }
    }
    return sightings;
}

Trial trialOf(const Case& item, const std::map<Source, Sighting>& sightings) {
    Trial trial{.id = item.id,
                .windows = windowsOf(item.images),
                .question = item.question,
                .reference = item.reference,
                .closed = item.closed,
                .type = item.type,
                .givenAnswer = item.answer,
                .passageId = passageId(item.passage)};
    for (const Source& source : item.images) {
        trial.imageIds.push_back(sightings.at(source).id);
        trial.look += sightings.at(source).look;
    }
    if (std::ranges::count(trial.imageIds, "") > 0) {
        trial.imageIds.clear();
        trial.failure = "Its image could not be read.";
    }
    trial.image = item.imageName.empty() ? joinedItems(trial.imageIds) : item.imageName;
    if (trial.id.empty()) {
        trial.id = caseId(std::array{joinedItems(trial.imageIds), trial.windows + trial.passageId,
                                     trial.question});
    }
    return trial;
}

/// The table knows better than tags, which anonymising often makes all alike.
std::vector<std::string> patientsOf(const Case& item, const std::map<Source, Sighting>& sightings) {
    if (!item.patient.empty()) {
        return {item.patient};
    }
    std::vector<std::string> patients;
    std::ranges::transform(item.images, std::back_inserter(patients),
                           [&](const Source& source) { return sightings.at(source).patient; });
    std::erase(patients, "");
    return patients;
}

/// Of what was given about the case, and not of what was found out.
std::string digestOfCase(const Trial& trial) {
    const auto marked = [](const std::optional<std::string>& text) {
        return text ? '+' + *text : "";
    };
    return digestOf(std::array{trial.id, joinedItems(trial.imageIds), trial.windows,
                               trial.look + trial.passageId, trial.question,
                               marked(trial.reference), marked(trial.givenAnswer), trial.group});
}

/// Numbers the repeats of an id by their content, so that the order of the rows does not matter.
void tellRepeatsApart(std::vector<Trial>& trials) {
    std::map<std::string, std::multimap<std::string, Trial*>> byId;
    for (Trial& trial : trials) {
        byId[trial.id].emplace(digestOfCase(trial), &trial);
    }
    for (const auto& [id, repeats] : byId) {
        int number = 1;
        for (Trial* trial : repeats | std::views::values | std::views::drop(1)) {
            const std::string repeat = std::to_string(++number);
            trial->id =
                isCaseId(id) ? caseId(std::array{id, repeat}) : std::format("{}#{}", id, repeat);
        }
    }
}

} // namespace

std::string lookOf(const Image& image) {
    return std::format("{} {} {} {};", image.window.width, image.window.level, image.inverted,
                       image.pixelAspect);
}

std::string shownIn(const Trial& trial) {
    return trial.imageIds.empty() ? trial.passageId : joinedItems(trial.imageIds) + trial.windows;
}

std::string digestOfSet(std::vector<std::string> parts) {
    constexpr std::size_t digits = 16;
    std::ranges::sort(parts);
    return digestOf(parts).substr(0, digits);
}

BlockSize largestBlockFor(const ModelSpec& model, const engine::Options& options) {
    constexpr std::uintmax_t smallModel = 2'500'000'000;
    const bool fast =
        kindOfDevice(options) != "cpu" || engine::footprintOf(model, options).weights < smallModel;
    return fast ? BlockSize{128, 24} : BlockSize();
}

BlockSize blockSizeFor(std::size_t cases, std::size_t images, BlockSize largest) {
    constexpr std::size_t fewestBlocks = 4;
    const BlockSize least;
    const std::size_t factor = std::max(cases / least.cases, images / least.images) / fewestBlocks;
    return {std::clamp(factor * least.cases, least.cases, largest.cases),
            std::clamp(factor * least.images, least.images, largest.images)};
}

Plan planOf(const Dataset& dataset, const Workshop& workshop, BlockSize largest) {
    const std::map<Source, Sighting> sightings = sightAll(dataset, workshop);
    Plan plan{.groupedBy = sightings.empty() ? "passage" : "image"};
    std::vector<std::vector<std::string>> links;
    for (const Case& item : dataset.cases) {
        Trial& trial = plan.trials.emplace_back(trialOf(item, sightings));
        trial.position = static_cast<int>(links.size());
        std::vector<std::string>& shared = links.emplace_back(trial.imageIds);
        if (!item.passage.empty()) {
            plan.passages[trial.passageId] = item.passage;
        }
        // Many images share a report that says no more than "Normal."
        if (item.images.empty()) {
            shared.push_back(trial.passageId);
        }
        for (const std::string& patient : patientsOf(item, sightings)) {
            shared.push_back("patient " + patient);
            plan.groupedBy = "patient";
        }
    }
    tellRepeatsApart(plan.trials);
    assignGroups(plan.trials, links);
    assignBlocks(plan.trials, largest);
    std::vector<std::string> digests;
    for (std::size_t i = 0; i < plan.trials.size(); ++i) {
        const Trial& trial = plan.trials[i];
        digests.push_back(digestOfCase(trial));
        plan.images[trial.id] = dataset.cases[i].images;
        if (!dataset.cases[i].ownId.empty()) {
            plan.ownIds[trial.id] = dataset.cases[i].ownId;
        }
    }
    workshop.index.rememberPassages(plan.passages);
    plan.digest = digestOfSet(std::move(digests));
    return plan;
}

void assignBlocks(std::vector<Trial>& trials, BlockSize largest) {
    std::map<std::string, std::map<std::string, Trial*>> byImage;
    for (Trial& trial : trials) {
        byImage[shownIn(trial)][trial.id] = &trial;
    }
    const BlockSize size = blockSizeFor(trials.size(), byImage.size(), largest);
    int block = 0;
    std::size_t cases = 0;
    std::size_t images = 0;
    const auto startBlock = [&] {
        block += cases > 0 ? 1 : 0;
        cases = images = 0;
    };
    for (const auto& onImage : byImage | std::views::values) {
        const std::size_t own = onImage.begin()->second->imageIds.size();
        if (cases + onImage.size() > size.cases || images + own > size.images) {
            startBlock();
        }
        images += own;
        for (Trial* trial : onImage | std::views::values) {
            if (cases == size.cases) {
                startBlock();
                images = own;
            }
            trial->block = block;
            ++cases;
        }
    }
}

Sources findImages(const Trial& trial, const std::function<Source(const std::string&)>& findById) {
    const std::vector<std::string> windows = itemsOf(trial.windows);
    Sources images;
    for (const std::string& id : trial.imageIds) {
        const Source image = findById(id);
        if (!image) {
            return {};
        }
        images.push_back(images.size() < windows.size()
                             ? withWindow(image, parseWindow(windows[images.size()]))
                             : image);
    }
    return images;
}

Sources requireImages(const Trial& trial,
                      const std::function<Source(const std::string&)>& findById) {
    Sources found = findImages(trial, findById);
    if (found.size() < trial.imageIds.size()) {
        throw Error(
            std::format("The image of case {} is not on this machine, or has changed.", trial.id),
            "Point at the images with Run > Look for the images.");
    }
    return found;
}

} // namespace cebag
