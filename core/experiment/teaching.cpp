#include "core/experiment/teaching.h"

#include "core/experiment/consulting.h"
#include "core/experiment/plan.h"
#include "core/experiment/settings.h"
#include "core/experiment/viewing.h"
#include "core/inference/demands.h"
#include "core/runs/run_file.h"
#include "core/spans/corpus.h"
#include "core/spans/remembered.h"
#include "core/training/token_folds.h"

#include <format>
#include <ranges>

namespace cebag {

namespace {

/// As in ReWEIGH's paper.
constexpr std::size_t calibrationImages = 500;

double shareOf(std::size_t done, std::size_t total) {
    return static_cast<double>(done) / static_cast<double>(total);
}

Taught teachSpans(const Lesson& lesson, const Workshop& workshop, const OnTeaching& onProgress) {
    const spans::Corpus corpus = spans::readCorpus(lesson.source, workshop.stop);
    const std::size_t sources = corpus.sources.size();
    if (sources < 2 * std::size_t{foldCount}) {
        throw Error(std::format("{} has answers to only {} texts of evidence.",
                                lesson.source.string(), sources),
                    std::format("Give at least {}; some hundreds are better.", 2 * foldCount));
    }
    Trained trained{.detector = spanDetector,
                    .settings = {{setting::features, nameOf(lesson.features)}},
                    .dataset = corpus.name,
                    .labels = "It learnt from labelled spans."};
    const HelperSources helpers =
        spanHelpersOf(lesson.nli, lesson.reader, trained.settings, workshop);
    trained.model = helpers.judge.value_or(ModelSource()).name;
    const engine::Options options = engine::resolve(workshop.options);
    const std::string precision(nameOf(options.precision));
    std::unique_ptr<Services> models;
    spans::Remembered services(workshop.index.madeFolder() / "span-features.sqlite",
                               {trained.settings[setting::nliWeights] + precision,
                                trained.settings[setting::readerWeights] + precision},
                               [&]() -> Services& {
                                   models = models ? std::move(models)
                                                   : loadHelpers(workshop.registry, helpers,
                                                                 options, workshop.stop);
                                   return *models;
                               });

    SpanData data{{networks::Layout::Span, lesson.features != spans::FeatureSet::Published}};
    for (std::uint32_t group = 0; const spans::Source& source : corpus.sources) {
        onProgress(std::format("Features of text {} of {}", group + 1, sources),
                   shareOf(group, sources));
        throwIfStopped(workshop.stop);
        std::vector<std::string> texts;
        std::ranges::transform(source.answers, std::back_inserter(texts),
                               &spans::LabelledAnswer::text);
        auto answer = source.answers.begin();
        for (Result<Array>& rows :
             featuresOf(source.context, texts, lesson.features, services, workshop.stop)) {
            if (!rows.ok()) {
                throw Error(std::format("{}, row {}: {}", lesson.source.string(), answer->row,
                                        rows.error().cause()),
                            rows.error().nextStep());
            }
            data.samples.push_back(
                {.rows = std::move(rows).value(), .labels = wordLabelsOf(*answer), .group = group});
            data.generators.push_back(answer++->generator);
        }
        ++group;
    }
    models.reset();

    SpanFindings findings =
        studySpans(data, lesson.study, {workshop.options.threads, workshop.stop},
                   std::bind_front(onProgress, "Training"));
    trained.cases = data.samples.size();
    if (const std::optional<Estimate>& auc = findings.figures.front().auc) {
        trained.auc = auc->value;
    }
    trained.learnt = std::move(findings.learnt);
    return {std::move(trained), std::move(findings.figures)};
}

/// What does not change the meaning of a trace is left out.
Trained originIn(const RunHeader& header, const std::string& detector) {
    Trained trained{detector, header.model, header.settings, header.dataset};
    for (const char* name :
         {setting::device, setting::precision, setting::threads, setting::blockSize,
          setting::numerics, setting::maxNewTokens, setting::cases, setting::guide}) {
        trained.settings.erase(name);
    }
    return trained;
}

std::vector<std::string> subjectsOf(const Trial& trial) {
    return trial.imageIds.empty() ? std::vector{trial.passageId} : trial.imageIds;
}

Taught teachTokens(const Run& run, const TokenDetector& detector, const Workshop& workshop,
                   const OnTeaching& onProgress) {
    const DetectorInfo info = detector.info();
    const Syllabus syllabus = syllabusOf(run, info.needs.taps);
    if (syllabus.specimens.empty()) {
        throw Error(std::format("The run has no traces for {}.", info.title),
                    std::format("Add that detector to it first, in the Run menu or with 'evaluate "
                                "--detectors {}'.",
                                info.name));
    }
    Scores scores = storedScores(run, info.name);
    if (lacksFitting(run, info) || !anyIn(scores)) {
        const std::vector<Marks> marks =
            marksOutOfFold(syllabus, detector, {workshop.options.threads, workshop.stop},
                           std::bind_front(onProgress, "Cross-validating"));
        for (std::size_t at = 0; at < marks.size(); ++at) {
            scores[syllabus.specimens[at].trial] = marks[at].score;
        }
    }
    std::vector<RankedCase> cases;
    for (const Specimen& labelled : labelledIn(run)) {
        if (const std::optional<double>& score = scores[labelled.trial]) {
            cases.push_back({*score, labelled.example.hallucinated, 0, labelled.example.group});
        }
    }
    Taught taught{originIn(run.header, info.name)};
    Trained& trained = taught.trained;
    for (const TokenSpecimen& specimen : syllabus.specimens) {
        if (specimen.teaches) {
            ++trained.cases;
            std::ranges::move(subjectsOf(run.trials[specimen.trial]),
                              std::inserter(trained.seen, trained.seen.end()));
        }
    }
    trained.labels = syllabus.fitting.labels;
    trained.auc = Ranking(cases).measure(Metric::Auc);
    trained.learnt =
        fitOnAll(syllabus, detector,
                 {.onProgress = std::bind_front(onProgress, "Training"), .stop = workshop.stop});
    return taught;
}

Taught calibrateReweigh(const Run& run, const Workshop& workshop, const OnTeaching& onProgress) {
    std::map<std::string, std::vector<const Trial*>> byImage;
    for (const Trial& trial : run.trials) {
        if (!trial.imageIds.empty() && trial.failure.empty()) {
            byImage[shownIn(trial)].push_back(&trial);
        }
    }
    if (byImage.empty()) {
        throw Error("ReWEIGH weighs tokens by what a model sees in an image, and the run has none.",
                    "Give a run of a vision-language model on images; it needs no labels.");
    }
    const ModelSource source = workshop.findModel(workshop.index.placeNamed(run.header.model));
    const Protocol protocol = protocolOf(run.header);
    Taught taught{originIn(run.header, reweighGuide)};
    taught.trained.settings.erase(setting::traces);
    checkTrained(taught.trained, source, protocol, workshop);
    const ModelFamily& family = workshop.registry.familyOf(source.folder);
    ReweighCalibration calibration(family.networkOf(source.folder).text.layers.size());
    Model model(workshop.registry, source, workshop.options, nullptr, workshop.stop);
    const auto findById = workshop.index.finder({}, workshop.stop);
    const std::size_t total = std::min(byImage.size(), calibrationImages);
    std::vector<DrawQuery> waiting;
    for (std::size_t done = 0;
         const auto& trials : byImage | std::views::values | std::views::take(total)) {
        onProgress(std::format("Image {} of {}", done + 1, total), shareOf(done, total));
        std::array shown{Viewing{trials.front()}};
        view(shown,
             {.sources = {{trials.front()->id, requireImages(*trials.front(), findById)}},
              .protocol = protocol},
             model.info().recipe, 1, workshop.stop);
        for (const Trial* trial : trials) {
            waiting.push_back({.images = shown.front().seen.front(),
                               .question = trial->question,
                               .guide = calibration.guide()});
        }
        ++done;
        if (done % BlockSize().images == 0 || done == total) {
            for (const Result<Draw>& drawn :
                 model.draw(std::exchange(waiting, {}), protocol, workshop.stop)) {
                taught.trained.cases += drawn.ok() ? 1 : 0;
            }
        }
    }
    taught.trained.labels = "It was calibrated without labels.";
    taught.trained.learnt = calibration.finish();
    return taught;
}

} // namespace

std::vector<std::string> teachable(const Registry& registry) {
    std::vector<std::string> names{spanDetector};
    for (const auto& detector : registry.tokenDetectors) {
        names.push_back(detector->info().name);
    }
    names.emplace_back(reweighGuide);
    return names;
}

Taught teach(const Lesson& lesson, const Workshop& workshop, const OnTeaching& onProgress) {
    if (lesson.detector == spanDetector) {
        return teachSpans(lesson, workshop, onProgress);
    }
    const Run run = readRun(lesson.source);
    try {
        if (run.header.imported) {
            throw Error("It holds imported work, which no model here made.",
                        "Give a run that a benchmark has written.");
        }
        const auto detector = workshop.registry.findTokenDetector(lesson.detector);
        return detector ? teachTokens(run, *detector, workshop, onProgress)
                        : calibrateReweigh(run, workshop, onProgress);
    } catch (const Error& error) {
        throw Error(lesson.source.string() + ": " + error.cause(), error.nextStep());
    }
}

void requireFairTrial(const Trained& guide, std::span<const Trial> trials,
                      const Protocol& protocol) {
    if (protocol.sampling.temperature > 0) {
        throw Error(
            std::format("A guide decodes greedily, and the protocol '{}' samples.", protocol.name),
            "Choose the default protocol.");
    }
    for (const Trial& trial : trials) {
        if (trial.givenAnswer) {
            throw Error("A guide changes what the model writes, and these answers are given.",
                        "Leave out either --guide or --answers.");
        }
        if (guide.detector == reweighGuide && trial.imageIds.empty() && trial.failure.empty()) {
            throw Error(std::format("ReWEIGH takes an image, and case {} has none.", trial.id),
                        "Give it only cases with images.");
        }
        if (std::ranges::any_of(subjectsOf(trial),
                                [&](const std::string& id) { return guide.seen.contains(id); })) {
            throw Error(std::format("The guide has learnt from the image or passage of case {}, "
                                    "which would flatter it.",
                                    trial.id),
                        "Run it on cases that it has not seen.");
        }
    }
}

} // namespace cebag
