#include "core/experiment/viewing.h"

#include "core/experiment/plan.h"
#include "core/imaging/raster.h"
#include "core/inference/protocol.h"

#include <QtConcurrentMap>

#include <format>

namespace cebag {

namespace {

std::vector<std::vector<Views>> seenIn(const Viewing& viewing, const Brief& brief,
                                       const ImageRecipe& recipe, const std::stop_token& stop) {
    const Trial& trial = *viewing.trial;
    const Sources& sources = brief.sources.at(trial.id);
    const std::vector<std::uint64_t>& seeds = viewing.perturbations;
    std::vector<std::vector<Views>> seen(std::max<std::size_t>(1, seeds.size()));
    std::string look;
    for (std::size_t index = 0; index < sources.size(); ++index) {
        throwIfStopped(stop);
        const Image image = readImage(*sources[index]);
        look += lookOf(image);
        for (std::size_t copy = 0; copy < seen.size(); ++copy) {
            throwIfStopped(stop);
            seen[copy].push_back(
                viewsOf(image, recipe, brief.protocol,
                        seeds.empty() ? std::nullopt : std::optional(seeds[copy] + index)));
        }
    }
    if (look != trial.look) {
        throw Error(std::format("{} has the pixels of case {}, but is shown through another "
                                "window than when the run began.",
                                sources.front()->name, trial.id),
                    "Start the benchmark again from its dataset, which resumes it.");
    }
    return seen;
}

} // namespace

void view(std::span<Viewing> viewings, const Brief& brief, const ImageRecipe& recipe, int threads,
          const std::stop_token& stop) {
    // A mammogram takes some hundred megabytes while it is being made into views.
    constexpr int mostThreads = 6;
    QThreadPool pool;
    pool.setMaxThreadCount(std::min(threads, mostThreads));
    std::vector<std::optional<Error>> failures(viewings.size());
    QtConcurrent::blockingMap(&pool, viewings.begin(), viewings.end(), [&](Viewing& viewing) {
        try {
            viewing.seen = seenIn(viewing, brief, recipe, stop);
        } catch (...) {
            failures[static_cast<std::size_t>(&viewing - viewings.data())] = currentError();
        }
    });
    throwIfStopped(stop);
    for (const std::optional<Error>& failure : failures) {
        if (failure) {
            throw Error(*failure);
        }
    }
}

} // namespace cebag
