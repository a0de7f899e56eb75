#include "core/experiment/station.h"

#include "core/experiment/clustering.h"
#include "core/experiment/plan.h"
#include "core/experiment/scoring.h"
#include "core/experiment/settings.h"
#include "core/experiment/stopwatch.h"
#include "core/identity/ids.h"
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

/// Observations are shared with reports in progress, so a change is made to a copy.
Observation& changeable(Trial& trial) {
    const auto copy = std::make_shared<Observation>(*trial.seen);
    trial.seen = copy;
    return *copy;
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
        trial = found.at(index);
    }};
    std::ranges::copy(found | std::views::keys, std::back_inserter(change.trials));
    double total = 0;
    for (const auto& [stage, taken] : seconds) {
        change.seconds[stage][task.block] = taken;
        total += taken;
    }
    brief_->file->commit(change);
    return total;
}

std::vector<Query> Station::queriesOf(const Batch& batch) {
    std::map<Source, std::shared_ptr<const Image>> decoded;
    std::vector<Query> queries;
    for (const Trial& trial : batch | std::views::values) {
        Query& query = queries.emplace_back(Images(), trial.question, trial.givenAnswer);
        std::string look;
        // They could all be read when the plan was made, so a failure now stops the run: the case
        // is not at fault, and will be answered when its disc is back.
        for (const Source& source : brief_->sources.at(trial.id)) {
            auto& image = decoded[source];
            query.images.push_back(image = image ? image : images_.get(source));
            look += lookOf(*image);
        }
        if (look != trial.look) {
            throw Error(std::format("{} has the pixels of case {}, but is shown through another "
                                    "window than when the run began.",
                                    brief_->sources.at(trial.id).front()->name, trial.id),
                        "Start the benchmark again from its dataset, which resumes it.");
        }
    }
    return queries;
}

Services& Station::helper(bool judge, const std::stop_token& stop) {
    std::unique_ptr<Services>& services = judge ? judge_ : nli_;
    if (!services) {
        HelperSources sources = brief_->toolkit.helpers;
        (judge ? sources.nli : sources.judge).reset();
        services = loadHelpers(brief_->registry, sources, options_, stop);
    }
    return *services;
}

Station::Seconds Station::answer(Batch& batch, Model& model, const std::stop_token& stop) {
    Stopwatch watch;
    const std::vector<Query> queries = queriesOf(batch);
    std::vector<Result<Evidence>> answers = model.answer(queries, brief_->protocol, {}, stop);
    Seconds seconds{{Stage::Answer, watch.lap()}};
    model.addTextPass(queries, answers, brief_->protocol, stop);
    seconds[Stage::TextPass] = watch.lap();
    for (std::size_t i = 0; i < batch.size(); ++i) {
        Trial& trial = batch[i].second;
        if (!answers[i].ok()) {
            trial.failure = answers[i].error().cause();
            continue;
        }
        const Evidence& evidence = answers[i].value();
        trial.seen = std::make_shared<Observation>(
            Evidence{.answer = evidence.answer, .stop = evidence.stop, .tokens = evidence.tokens});
        scoreAnswer(trial, brief_->header, brief_->registry);
    }
    return seconds;
}

Station::Seconds Station::draw(Batch& batch, Stage stage, Model& model,
                               const std::stop_token& stop) {
    Stopwatch watch;
    const bool perturbed = stage == Stage::PerturbedDraws;
    const std::vector<Query> queries = queriesOf(batch);
    const std::string seed = settingIn(brief_->header, setting::seed);
    const int count = std::stoi(settingIn(brief_->header, setting::draws));

    // By image and then by number: the questions on an image share its perturbed copies, which
    // are most of the cost.
    std::map<std::tuple<std::string, int, std::size_t>, DrawQuery> ordered;
    for (std::size_t i = 0; i < batch.size(); ++i) {
        const Trial& trial = batch[i].second;
        const std::string image = joinedItems(trial.imageIds) + trial.windows;
        for (int number = 0; number < count; ++number) {
            const std::string which = std::format("{} {}", perturbed, number);
            DrawQuery& wanted = ordered[{image, number, i}] = {&queries[i], drawSampling};
            wanted.sampling.seed = seedOf({seed, trial.id, which});
            if (perturbed) {
                wanted.perturbation = seedOf({seed, image, which});
            }
        }
    }
    const auto values = ordered | std::views::values;
    const std::vector<Result<Draw>> draws =
        model.draw(std::vector(values.begin(), values.end()), brief_->protocol, stop);

    std::vector<std::vector<Draw>> kept(batch.size());
    auto drawn = draws.begin();
    for (const auto& [image, number, i] : ordered | std::views::keys) {
        if (drawn->ok()) {
            kept[i].push_back(drawn->value());
        }
        ++drawn;
    }
    for (std::size_t i = 0; i < batch.size(); ++i) {
        // With only some of its draws, a case would be scored on other terms than the rest.
        if (std::ssize(kept[i]) == count) {
            Observation& seen = changeable(batch[i].second);
            (perturbed ? seen.perturbedDraws : seen.draws) = std::move(kept[i]);
            seen.clusters.clear();
        }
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
    for (Trial& trial : batch | std::views::values) {
        scoreDraws(trial, brief_->header, brief_->registry);
    }
    return seconds;
}

Station::Seconds Station::label(Batch& batch, const std::stop_token& stop) {
    std::vector<Answered> answers;
    for (const Trial& trial : batch | std::views::values) {
        answers.push_back(answeredOf(trial, brief_->toolkit.ownIds));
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
