#include "ui/session/workshop.h"

#include "ui/session/progress.h"

namespace cebag::ui {

std::vector<std::string> toBeFetched(std::vector<std::string> models, const hub::Settings& hub) {
    std::set<std::string> listed;
    std::erase_if(models, [&](const std::string& model) {
        return !listed.insert(model).second || !couldBeOnHub(model) || isOnThisMachine(model, hub);
    });
    return models;
}

Workshop workshopOf(const Supplies& supplies,
                    const std::function<void(const QString&, double)>& show,
                    const std::stop_token& stop) {
    const auto findModel = [=](const std::string& model) {
        if (std::ranges::count(supplies.downloads, model) == 0 ||
            isOnThisMachine(model, supplies.hub)) {
            return locateModel(model, supplies.hub);
        }
        Throttle throttle;
        const auto onProgress = [&](const hub::Progress& progress) {
            if (throttle.passes(shareOf(progress))) {
                show(describe(progress), shareOf(progress));
            }
        };
        return fetchModel(model, supplies.hub, supplies.registry, onProgress, stop,
                          supplies.options);
    };
    const auto showCount = [show](const QString& words, std::size_t done, std::size_t total) {
        show(words, static_cast<double>(done) / static_cast<double>(total));
    };
    const auto onImagesRead = [showCount](std::size_t done, std::size_t total) {
        if (done % (total / 50 + 1) == 0) {
            showCount(QCoreApplication::translate("Progress", "Reading image %1 of %2")
                          .arg(done)
                          .arg(total),
                      done, total);
        }
    };
    const auto onIndexed = [showCount](const IndexProgress& progress) {
        showCount(qString(progress.describe()), progress.done, progress.total);
    };
    return {.registry = supplies.registry,
            .index = supplies.index,
            .findModel = findModel,
            .onImagesRead = onImagesRead,
            .stop = stop,
            .options = supplies.options,
            .onIndexed = onIndexed};
}

} // namespace cebag::ui
