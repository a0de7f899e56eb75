#include "core/experiment/pace.h"

#include "core/experiment/stopwatch.h"
#include "core/risk/signals.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <random>

namespace cebag {

namespace {

constexpr int trialSide = 512;
constexpr int questions = 16;
constexpr int nliPairs = 32;
constexpr int shortAnswer = 8;
constexpr int longAnswer = 50;

/// New each time, so that no cache has it.
Images noise() {
    std::minstd_rand random(std::random_device{}());
    std::vector<std::uint8_t> pixels(static_cast<std::size_t>(trialSide) * trialSide);
    std::ranges::generate(pixels, [&] { return static_cast<std::uint8_t>(random()); });
    return {std::make_shared<const Image>(trialSide, trialSide, 1, std::move(pixels))};
}

std::string questionNumber(int number) {
    return std::format("What is shown in region {} of this image?", number);
}

double nliPace(const Registry& registry, const ModelSource& nli, const engine::Options& options,
               const std::stop_token& stop) {
    const std::unique_ptr<Services> services = loadHelpers(registry, {nli}, options, stop);
    std::vector<TextPair> pairs;
    pairs.reserve(nliPairs);
    for (int number = 0; number < nliPairs; ++number) {
        pairs.push_back({questionNumber(number) + " A mass in the left lung.",
                         questionNumber(number) + " It is the lower lobe."});
    }
    services->entail(pairs, stop); // The first call also builds its kernels.
    Stopwatch watch;
    services->entail(pairs, stop);
    return watch.lap() / static_cast<double>(pairs.size());
}

} // namespace

Pace measurePace(Model& model, const Protocol& protocol, const Registry& registry,
                 const std::optional<ModelSource>& nli, const std::stop_token& stop) {
    Protocol brief = protocol;
    brief.maxNewTokens = std::min(brief.maxNewTokens, shortAnswer);
    const Images images = noise();
    const Views views = model.viewsOf(images, brief).front();
    std::vector<Posed> queries;
    queries.reserve(questions);
    for (int number = 0; number < questions; ++number) {
        queries.push_back({{views}, questionNumber(number)});
    }
    const std::filesystem::path& folder = model.info().source.folder;
    Pace pace{.largestBlock = largestBlockFor(registry.familyOf(folder).networkOf(folder),
                                              model.info().options)};
    Stopwatch watch;
    model.prepare(images, brief, stop);
    pace.image = watch.lap();
    const double before = model.workDone().contrastSeconds;
    model.answer(queries, brief, {}, stop);
    pace.textPass = (model.workDone().contrastSeconds - before) / questions;
    pace.answer = watch.lap() / questions - pace.textPass;
    brief.maxNewTokens = 1;
    model.answer({queries.data(), 1}, brief, {}, stop);
    pace.longAnswer = watch.lap() * std::min(protocol.maxNewTokens, longAnswer);
    pace.nliPair = nli ? nliPace(registry, *nli, model.info().options, stop) : pace.textPass / 2;
    return pace;
}

void WorkCount::add(const Case& item) {
    ++cases_;
    open_ += item.closed == true ? 0 : 1;
    for (const Source& image : item.images) {
        images_.insert(image.get());
    }
}

Workload workloadOf(const Run& run) {
    Workload work{run.trials.size()};
    std::unordered_set<std::string_view> images;
    for (const Trial& trial : run.trials) {
        work.open += trial.closed == true ? 0 : 1;
        images.insert(trial.imageIds.begin(), trial.imageIds.end());
    }
    work.images = images.size();
    return work;
}

double secondsFor(const Workload& work, const Needs& needs, int draws, const Pace& pace) {
    const auto cases = static_cast<double>(work.cases);
    const auto images = static_cast<double>(work.images);
    const int kinds = (needs.draws ? 1 : 0) + (needs.perturbedDraws ? 1 : 0);
    const double texts = kinds * draws;
    // Draws to an open question seldom agree, so a good part of all their pairs is compared.
    const auto open = static_cast<double>(work.open);
    constexpr double pairsOfAnAudit = 12; // Five for a claim, and longer ones than those timed.
    const double cool = needs.signals ? coolDrawCount : 0;
    const double pairs =
        open * (texts * texts + cool * cool) / 3 + (cases - open) * (texts + cool) +
        (needs.audit ? cases * pairsOfAnAudit : 0) + (needs.words ? cases * pairsOfAnAudit : 0);
    const double traces = needs.taps.empty() ? 0 : pace.answer + pace.textPass;
    const BlockSize block = blockSizeFor(work.cases, work.images, pace.largestBlock);
    const double blocks = std::max(cases / static_cast<double>(block.cases),
                                   images / static_cast<double>(block.images));
    return blocks * pace.longAnswer * (1 + 2 * kinds + (needs.signals ? 2 : 0)) +
           images * pace.image * (1 + (needs.perturbedDraws ? draws : 0)) +
           cases *
               (pace.answer * (1 + texts + cool) + (needs.textPass ? pace.textPass : 0) + traces) +
           pairs * pace.nliPair;
}

std::string roughDuration(double seconds) {
    if (seconds < 90) {
        return std::format("{:.0f} s",
                           std::max(1.0, seconds < 20 ? seconds : 5 * std::round(seconds / 5)));
    }
    if (seconds > 72 * 3600) {
        return std::format("{:.0f} days", seconds / 86'400);
    }
    return seconds < 90 * 60 ? std::format("{:.0f} min", seconds / 60)
                             : std::format("{:.1f} h", seconds / 3600);
}

} // namespace cebag
