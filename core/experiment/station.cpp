#include "core/experiment/station.h"

#include "core/engine/memory.h"
#include "core/experiment/auditor.h"
#include "core/experiment/clustering.h"
#include "core/experiment/fitting.h"
#include "core/experiment/plan.h"
#include "core/experiment/scoring.h"
#include "core/experiment/settings.h"
#include "core/experiment/stopwatch.h"
#include "core/experiment/viewing.h"
#include "core/identity/ids.h"
#include "core/risk/signals.h"
#include "core/runs/answered.h"
#include "core/runs/image_cells.h"

#include <algorithm>
#include <format>
#include <ranges>

namespace cebag {

namespace {

constexpr Sampling drawSampling{.temperature = 1, .topP = 0.9, .topK = 50};

std::uint64_t seedOf(const std::vector<std::string>& parts) {
    constexpr int hex = 16;
    return std::stoull(digestOf(parts).substr(0, hex), nullptr, hex);
}

std::vector<Draw>& drawsOf(Observation& seen, Stage stage) {
    if (stage == Stage::CoolDraws) {
        return seen.coolDraws;
    }
    return stage == Stage::PerturbedDraws ? seen.perturbedDraws : seen.draws;
}

/// With only some of its draws, a case would be scored on other terms than the rest.
void keepDraws(Trial& trial, Stage stage, std::span<const Result<Draw>> draws) {
    if (!std::ranges::all_of(draws, &Result<Draw>::ok)) {
        return;
    }
    Observation& seen = changeable(trial);
    std::vector<Draw>& kept = drawsOf(seen, stage);
    kept.clear();
    for (const Result<Draw>& drawn : draws) {
        kept.push_back(drawn.value());
    }
    if (stage != Stage::CoolDraws) {
        seen.clusters.clear();
    }
}

/// The trials that show a model the same, by a name for that.
using ByImage = std::map<std::string, std::vector<Trial*>>;

ByImage byImage(std::span<std::pair<std::size_t, Trial>> batch) {
    ByImage groups;
    for (Trial& trial : batch | std::views::values) {
        groups[shownIn(trial) + trial.look].push_back(&trial);
    }
    return groups;
}

/// How many images' perturbed copies may be in memory together.
std::size_t perturbedTogether(const ImageRecipe& recipe, const Protocol& protocol, int copies) {
    constexpr std::size_t budget = 100'000'000;
    const auto side =
        static_cast<std::size_t>(std::max(1, protocol.tiles ? recipe.longEdge : recipe.side));
    return std::max<std::size_t>(1, budget / (3 * side * side * static_cast<std::size_t>(copies)));
}

} // namespace

Station::Station(std::shared_ptr<const Brief> brief, engine::Options options)
    : brief_(std::move(brief)), options_(std::move(options)) {}

double Station::perform(const Task& task, Model* model, const std::stop_token& stop) {
    Batch batch;
    brief_->file->inspect([&](const Run& run) {
        for (const std::size_t index : task.trials) {
            const Trial& trial = run.trials[index];
            if (task.stage == Stage::Answer ? isUnanswered(trial) : trial.seen != nullptr) {
                batch.emplace_back(index, trial);
            }
        }
    });
    Seconds seconds;
    if (task.stage == Stage::Labels) {
        seconds = label(batch, stop);
    } else if (task.stage == Stage::Clusters) {
        seconds = cluster(batch, stop);
    } else if (task.stage == Stage::Signals) {
        seconds = measureSignals(batch, stop);
    } else if (task.stage == Stage::Audit) {
        seconds = audit(batch, stop);
    } else if (task.stage == Stage::Words) {
        seconds = markWords(batch, stop);
    } else if (task.stage == Stage::Traces) {
        seconds = trace(batch, *model, stop);
    } else if (task.stage == Stage::Answer) {
        seconds = answer(batch, *model, stop);
    } else {
        seconds = draw(batch, task.stage, *model, stop);
    }
    // A stop that a plugin took for one case's failure must not be recorded as that.
    throwIfStopped(stop);

    std::map<std::size_t, Trial> found(batch.begin(), batch.end());
    RunFile::Change change{.edit = [&](std::size_t index, Trial& trial) {
        // The user may have reviewed it meanwhile.
        found.at(index).review = trial.review;
        found.at(index).claimReviews = trial.claimReviews;
        trial = found.at(index);
    }};
    std::ranges::copy(found | std::views::keys, std::back_inserter(change.trials));
    double total = 0;
    for (const auto& [stage, taken] : seconds) {
        change.seconds[stage][task.block] = taken;
        total += taken;
    }
    brief_->file->commit(change);
    engine::trimHeap();
    return total;
}

std::string Station::passageOf(const Trial& trial) const {
    const Passages& passages = brief_->toolkit.passages;
    if (!trial.passageId.empty() && !passages.contains(trial.passageId)) {
        throw Error(std::format("The evidence of case {} is not on this machine.", trial.id),
                    "Start the benchmark again from its table, which resumes it.");
    }
    return trial.passageId.empty() ? "" : passages.at(trial.passageId);
}

Services& Station::helper(bool judge, const std::stop_token& stop) {
    std::unique_ptr<Services>& services = judge ? judge_ : nli_;
    if (!services) {
        HelperSources sources = brief_->toolkit.helpers;
        (judge ? sources.nli : sources.judge).reset();
        sources.embedder = judge ? std::nullopt : sources.embedder;
        services = loadHelpers(brief_->registry, sources, options_, stop);
    }
    return *services;
}

std::vector<std::pair<Trial*, Posed>> Station::pose(Batch& batch, const Model& model,
                                                    const std::stop_token& stop) const {
    const ByImage groups = byImage(batch);
    std::vector<Viewing> viewings;
    for (const std::vector<Trial*>& group : groups | std::views::values) {
        viewings.push_back({group.front()});
    }
    view(viewings, *brief_, model.info().recipe, options_.threads, stop);

    std::vector<std::pair<Trial*, Posed>> posed;
    auto viewing = viewings.begin();
    for (const std::vector<Trial*>& group : groups | std::views::values) {
        for (Trial* trial : group) {
            posed.emplace_back(trial, Posed{viewing->seen.front(), trial->question,
                                            trial->givenAnswer, passageOf(*trial)});
        }
        ++viewing;
    }
    return posed;
}

Station::Seconds Station::trace(Batch& batch, Model& model, const std::stop_token& stop) {
    Stopwatch watch;
    const Taps wanted = needsOf(brief_->header.detectors, brief_->registry).taps;
    const std::vector<DetectorInfo> detectors = tokenDetectorsIn(brief_->header, brief_->registry);
    auto posed = pose(batch, model, stop);
    Taps taps;
    std::vector<Posed> queries;
    for (auto& [trial, query] : posed) {
        taps.merge(tapsLackedBy(*trial, wanted));
        query.tokens = idsOf(trial->seen->evidence);
        queries.push_back(query);
    }
    std::vector<Result<Trace>> traces = model.trace(queries, taps, brief_->protocol, stop);
    for (std::size_t i = 0; i < posed.size(); ++i) {
        Observation& seen = changeable(*posed[i].first);
        Trace whole = seen.trace ? *seen.trace : Trace();
        for (const DetectorInfo& info : traces[i].ok() ? std::vector<DetectorInfo>() : detectors) {
            posed[i].first->scores[info.name] = {std::nullopt, traces[i].error().what()};
        }
        Trace fresh = traces[i].ok() ? std::move(traces[i]).value() : Trace();
        for (const Tap tap : taps) {
            whole.try_emplace(tap, std::move(fresh[tap]));
        }
        seen.trace = std::make_shared<const Trace>(std::move(whole));
    }
    return {{Stage::Traces, watch.lap()}};
}

Station::Seconds Station::markWords(Batch& batch, const std::stop_token& stop) {
    const SpanKit& kit = brief_->toolkit.span;
    if (!spanHelpers_) {
        spanHelpers_ = loadHelpers(brief_->registry, kit.helpers, options_, stop);
    }
    Stopwatch watch;
    std::map<std::string, std::vector<Trial*>> byPassage;
    for (Trial& trial : batch | std::views::values) {
        byPassage[passageOf(trial)].push_back(&trial);
    }
    const std::vector<std::string> detectors =
        samplingDetectorsOf(brief_->header.detectors, brief_->registry, &Needs::words);
    for (const auto& [passage, trials] : byPassage) {
        std::vector<std::string> answers;
        std::ranges::transform(trials, std::back_inserter(answers),
                               [](const Trial* trial) { return trial->seen->evidence.answer; });
        auto trial = trials.begin();
        for (MarkedWords& words :
             cebag::markWords(*kit.trained, passage, answers, *spanHelpers_, stop)) {
            changeable(**trial).words = std::move(words);
            scoreDraws(**trial++, brief_->header, detectors, brief_->registry);
        }
    }
    return {{Stage::Words, watch.lap()}};
}

Station::Seconds Station::answer(Batch& batch, Model& model, const std::stop_token& stop) {
    Stopwatch watch;
    const TrainedPointer& trained = brief_->toolkit.guide;
    const auto guide = trained ? guideOf(trained, brief_->registry) : nullptr;
    std::vector<Trial*> trials;
    std::vector<Posed> queries;
    for (auto& [trial, query] : pose(batch, model, stop)) {
        trials.push_back(trial);
        queries.emplace_back(std::move(query)).guide = guide;
    }
    const double before = model.workDone(stop).contrastSeconds;
    const std::vector<Result<Evidence>> answers = model.answer(queries, brief_->protocol, {}, stop);
    const double textPass = model.workDone(stop).contrastSeconds - before;
    Seconds seconds{{Stage::Answer, watch.lap() - textPass}, {Stage::TextPass, textPass}};
    for (std::size_t i = 0; i < trials.size(); ++i) {
        Trial& trial = *trials[i];
        if (!answers[i].ok()) {
            trial.failure = answers[i].error().cause();
            continue;
        }
        Evidence evidence = answers[i].value();
        evidence.promptIds = Ids();
        evidence.textPromptIds = Ids();
        trial.seen = std::make_shared<Observation>(std::move(evidence));
        scoreAnswer(trial, brief_->header, brief_->registry);
    }
    return seconds;
}

/// The questions on an image share its perturbed copies, which are most of the cost.
void Station::drawOn(std::span<const std::vector<Trial*>> groups, Stage stage, Model& model,
                     const std::stop_token& stop) {
    const bool perturbed = stage == Stage::PerturbedDraws;
    const bool cool = stage == Stage::CoolDraws;
    const std::string seed = settingIn(brief_->header, setting::seed);
    const std::size_t count =
        cool ? coolDrawCount : std::stoul(settingIn(brief_->header, setting::draws));
    const auto seedFor = [&](const std::string& owner, std::size_t number) {
        return seedOf({seed, owner,
                       std::format("{} {}", cool ? "cool" : std::format("{}", perturbed), number)});
    };
    std::vector<Viewing> viewings;
    for (const std::vector<Trial*>& group : groups) {
        const Trial& first = *group.front();
        Viewing& viewing = viewings.emplace_back(&first);
        for (std::size_t number = 0; perturbed && number < count; ++number) {
            viewing.perturbations.push_back(
                seedFor(joinedItems(first.imageIds) + first.windows, number));
        }
    }
    view(viewings, *brief_, model.info().recipe, options_.threads, stop);

    std::vector<DrawQuery> queries;
    for (std::size_t group = 0; group < groups.size(); ++group) {
        for (const Trial* trial : groups[group]) {
            for (std::size_t number = 0; number < count; ++number) {
                queries
                    .emplace_back(viewings[group].seen[perturbed ? number : 0], trial->question,
                                  cool ? coolSampling : drawSampling, !perturbed, passageOf(*trial))
                    .sampling.seed = seedFor(trial->id, number);
            }
        }
    }
    const std::vector<Result<Draw>> draws = model.draw(queries, brief_->protocol, stop);

    std::span<const Result<Draw>> rest = draws;
    for (Trial* trial : groups | std::views::join) {
        keepDraws(*trial, stage, rest.first(count));
        rest = rest.subspan(count);
    }
}

Station::Seconds Station::draw(Batch& batch, Stage stage, Model& model,
                               const std::stop_token& stop) {
    Stopwatch watch;
    const bool perturbed = stage == Stage::PerturbedDraws;
    std::vector<std::vector<Trial*>> groups;
    std::ranges::copy(byImage(batch) | std::views::values, std::back_inserter(groups));
    // A passage has no pixels to perturb.
    std::erase_if(groups, [&](const std::vector<Trial*>& group) {
        return perturbed && group.front()->imageIds.empty();
    });
    const std::size_t together =
        perturbed ? perturbedTogether(model.info().recipe, brief_->protocol,
                                      std::stoi(settingIn(brief_->header, setting::draws)))
                  : groups.size();
    for (std::size_t first = 0; first < groups.size(); first += together) {
        drawOn(std::span(groups).subspan(first, std::min(together, groups.size() - first)), stage,
               model, stop);
    }
    return {{stage, watch.lap()}};
}

Station::Seconds Station::cluster(Batch& batch, const std::stop_token& stop) {
    std::vector<Observation*> waiting;
    std::vector<AnswerSet> sets;
    for (Trial& trial : batch | std::views::values) {
        if (brief_->toolkit.helpers.nli && isUnclustered(trial)) {
            const Observation& seen = *waiting.emplace_back(&changeable(trial));
            AnswerSet& set = sets.emplace_back(trial.question, std::vector{seen.evidence.answer});
            for (const auto* draws : {&seen.draws, &seen.perturbedDraws}) {
                std::ranges::transform(*draws, std::back_inserter(set.texts), &Draw::text);
            }
        }
    }
    Seconds seconds;
    if (!sets.empty()) {
        Services& helpers = helper(false, stop);
        Stopwatch watch;
        std::vector<std::vector<int>> clusters =
            clustersOf(sets, brief_->protocol.reassignDraws, helpers, stop);
        seconds[Stage::Clusters] = watch.lap();
        for (std::size_t i = 0; i < waiting.size(); ++i) {
            waiting[i]->clusters = std::move(clusters[i]);
        }
    }
    const std::vector<std::string> detectors =
        samplingDetectorsOf(brief_->header.detectors, brief_->registry, &Needs::draws);
    for (Trial& trial : batch | std::views::values) {
        scoreDraws(trial, brief_->header, detectors, brief_->registry);
    }
    return seconds;
}

Station::Seconds Station::measureSignals(Batch& batch, const std::stop_token& stop) {
    std::vector<SignalQuery> queries;
    for (const Trial& trial : batch | std::views::values) {
        queries.push_back(
            {trial.question, trial.seen->evidence.answer, trial.seen->coolDraws, passageOf(trial)});
    }
    Services& helpers = helper(false, stop);
    Stopwatch watch;
    const std::vector<Signals> signals = signalsOf(queries, helpers, stop);
    const std::vector<std::string> detectors =
        samplingDetectorsOf(brief_->header.detectors, brief_->registry, &Needs::signals);
    for (std::size_t i = 0; i < batch.size(); ++i) {
        changeable(batch[i].second).signals = signals[i];
        scoreDraws(batch[i].second, brief_->header, detectors, brief_->registry);
    }
    return {{Stage::Signals, watch.lap()}};
}

Station::Seconds Station::audit(Batch& batch, const std::stop_token& stop) {
    std::vector<AuditQuery> queries;
    for (const Trial& trial : batch | std::views::values) {
        queries.push_back(queryOf(trial, passageOf(trial)));
    }
    Services& helpers = helper(false, stop);
    Stopwatch watch;
    const Audits found = auditsOf(queries, brief_->toolkit.library.get(), helpers, stop);
    const double seconds = watch.lap();
    brief_->toolkit.keepPassages(found.passages);
    const std::vector<std::string> detectors =
        samplingDetectorsOf(brief_->header.detectors, brief_->registry, &Needs::audit);
    for (std::size_t i = 0; i < batch.size(); ++i) {
        Trial& trial = batch[i].second;
        changeable(trial).audit = found.audits[i];
        // A score that came with imported work is not of this audit.
        for (const std::string& name : detectors) {
            trial.scores.erase(name);
        }
        scoreDraws(trial, brief_->header, detectors, brief_->registry);
    }
    return {{Stage::Audit, seconds}};
}

Station::Seconds Station::label(Batch& batch, const std::stop_token& stop) {
    std::vector<Answered> answers;
    for (const Trial& trial : batch | std::views::values) {
        answers.push_back(answeredOf(trial, brief_->toolkit.ownIds, brief_->toolkit.passages));
    }
    Services& helpers = helper(helperOfLabels(brief_->toolkit) != LabellerInfo::Helper::Nli, stop);
    Stopwatch watch;
    const std::vector<Label> labels = brief_->toolkit.grader(answers, helpers, stop);
    for (std::size_t i = 0; i < batch.size(); ++i) {
        batch[i].second.labels[brief_->header.labelling.value_or(Labelling()).title] = labels.at(i);
    }
    return {{Stage::Labels, watch.lap()}};
}

} // namespace cebag
