#include "core/experiment/runner.h"

#include "core/experiment/clustering.h"
#include "core/experiment/plan.h"
#include "core/experiment/scoring.h"
#include "core/experiment/settings.h"
#include "core/experiment/stopwatch.h"
#include "core/identity/ids.h"
#include "core/runs/answered.h"
#include "core/runs/image_cells.h"

#include <algorithm>
#include <cmath>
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

std::string RunProgress::describe() const {
    std::string text = std::format("Case {} of {}", done, total);
    if (casesPerSecond > 0 && done < total) {
        text += casesPerSecond >= 1 ? std::format(", {:.1f} a second", casesPerSecond)
                                    : std::format(", {:.1f} s each", 1 / casesPerSecond);
        const std::chrono::seconds left(
            std::llround(static_cast<double>(total - done) / casesPerSecond));
        text += left < std::chrono::hours(1) ? std::format(", {:%M:%S} left", left)
                                             : std::format(", {:%T} left", left);
    }
    return text;
}

Runner::Runner(std::shared_ptr<RunFile> file, Toolkit toolkit, ImagesById images,
               engine::Options options, const Workshop& workshop)
    : file_(std::move(file)),
      registry_(workshop.registry),
      toolkit_(std::move(toolkit)),
      sources_(std::move(images)),
      options_(std::move(options)),
      header_(file_->header()),
      protocol_(protocolOf(header_)),
      drawDetectors_(drawDetectorsOf(header_.detectors, registry_)) {
    file_->inspect([this](const Run& run) {
        for (std::size_t index = 0; index < run.trials.size(); ++index) {
            blocks_[run.trials[index].block].push_back(index);
        }
        progress_.total = run.trials.size();
        for (auto& [block, trials] : blocks_) {
            std::ranges::sort(trials, {}, [&](std::size_t index) { return run.trials[index].id; });
            listTasks(run, block);
            progress_.done += tasks_.empty() || tasks_.back().block != block ? trials.size() : 0;
        }
    });
    doneAtStart_ = progress_.done;
}

void Runner::listTasks(const Run& run, int block) {
    const auto any = [&](const auto& holds) {
        return std::ranges::any_of(blocks_.at(block),
                                   [&](std::size_t index) { return holds(run.trials[index]); });
    };
    const auto passed = [&](Stage stage) {
        return run.seconds.contains(stage) && run.seconds.at(stage).contains(block);
    };
    const bool unanswered = !header_.imported && any(isUnanswered);
    const bool unscored =
        any([&](const Trial& trial) { return lacksDrawScores(trial, header_, drawDetectors_); });
    const bool mayDraw = !header_.imported && unscored;
    const bool clean = mayDraw && !passed(Stage::Draws);
    const bool perturbed = mayDraw && needsOf(header_.detectors, registry_).perturbedDraws &&
                           !passed(Stage::PerturbedDraws);
    const bool withModel = !sources_.empty();
    if (unanswered && !withModel) {
        return;
    }
    const bool drawn = withModel || (!clean && !perturbed);
    const bool unclustered =
        !toolkit_.nliWeights.empty() && !passed(Stage::Clusters) && any(isUnclustered);
    const bool unlabelled =
        toolkit_.grader && any([&](const Trial& trial) { return lacksLabel(trial, header_); });
    for (const auto& [stage, wanted] : {std::pair(Stage::Answer, unanswered),
                                        {Stage::Labels, unlabelled},
                                        {Stage::Draws, withModel && clean},
                                        {Stage::PerturbedDraws, withModel && perturbed},
                                        {Stage::Clusters, drawn && (unscored || unclustered)}}) {
        if (wanted) {
            tasks_.push_back({block, stage});
        }
    }
}

bool Runner::needsModel() const {
    return !done() && tasks_.front().stage != Stage::Clusters &&
           tasks_.front().stage != Stage::Labels;
}

RunProgress Runner::progress() const {
    return progress_;
}

void Runner::step(Model* model, const std::stop_token& stop) {
    const Task task = tasks_.front();
    Batch batch;
    file_->inspect([&](const Run& run) {
        for (const std::size_t index : blocks_.at(task.block)) {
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
    for (const auto& [stage, taken] : seconds) {
        change.seconds[stage][task.block] = taken;
        busySeconds_ += taken;
    }
    file_->commit(change);

    tasks_.pop_front();
    if (done() || tasks_.front().block != task.block) {
        progress_.done += blocks_.at(task.block).size();
        progress_.casesPerSecond =
            busySeconds_ > 0 ? static_cast<double>(progress_.done - doneAtStart_) / busySeconds_
                             : 0;
    }
}

std::vector<Query> Runner::queriesOf(const Batch& batch) {
    std::map<Source, std::shared_ptr<const Image>> decoded;
    std::vector<Query> queries;
    for (const Trial& trial : batch | std::views::values) {
        Query& query = queries.emplace_back(Images(), trial.question, trial.givenAnswer);
        std::string look;
        // They could all be read when the plan was made, so a failure now stops the run: the case
        // is not at fault, and will be answered when its disc is back.
        for (const Source& source : sources_.at(trial.id)) {
            auto& image = decoded[source];
            query.images.push_back(image = image ? image : images_.get(source));
            look += lookOf(*image);
        }
        if (look != trial.look) {
            throw Error(std::format("{} has the pixels of case {}, but is shown through another "
                                    "window than when the run began.",
                                    sources_.at(trial.id).front()->name, trial.id),
                        "Start the benchmark again from its dataset, which resumes it.");
        }
    }
    return queries;
}

Services& Runner::services(const std::stop_token& stop) {
    if (!services_) {
        services_ = loadHelpers(registry_, toolkit_.helpers, options_, stop);
    }
    return *services_;
}

Runner::Seconds Runner::answer(Batch& batch, Model& model, const std::stop_token& stop) {
    Stopwatch watch;
    const std::vector<Query> queries = queriesOf(batch);
    std::vector<Result<Evidence>> answers = model.answer(queries, protocol_, {}, stop);
    Seconds seconds{{Stage::Answer, watch.lap()}};
    model.addTextPass(queries, answers, protocol_, stop);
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
        scoreAnswer(trial, header_, registry_);
    }
    return seconds;
}

Runner::Seconds Runner::draw(Batch& batch, Stage stage, Model& model, const std::stop_token& stop) {
    Stopwatch watch;
    const bool perturbed = stage == Stage::PerturbedDraws;
    const std::vector<Query> queries = queriesOf(batch);
    const std::string seed = settingIn(header_, setting::seed);
    const int count = std::stoi(settingIn(header_, setting::draws));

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
        model.draw(std::vector(values.begin(), values.end()), protocol_, stop);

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

Runner::Seconds Runner::cluster(Batch& batch, const std::stop_token& stop) {
    std::vector<Observation*> waiting;
    std::vector<AnswerSet> sets;
    for (Trial& trial : batch | std::views::values) {
        if (toolkit_.helpers.nli && isUnclustered(trial)) {
            const Observation& seen = *waiting.emplace_back(&changeable(trial));
            AnswerSet& set = sets.emplace_back(trial.question, std::vector{seen.evidence.answer});
            for (const auto* draws : {&seen.draws, &seen.perturbedDraws}) {
                std::ranges::transform(*draws, std::back_inserter(set.texts), &Draw::text);
            }
        }
    }
    Seconds seconds;
    if (!sets.empty()) {
        Services& helpers = services(stop);
        Stopwatch watch;
        std::vector<std::vector<int>> clusters =
            clustersOf(sets, protocol_.reassignDraws, helpers, stop);
        seconds[Stage::Clusters] = watch.lap();
        for (std::size_t i = 0; i < waiting.size(); ++i) {
            waiting[i]->clusters = std::move(clusters[i]);
        }
    }
    for (Trial& trial : batch | std::views::values) {
        scoreDraws(trial, header_, registry_);
    }
    return seconds;
}

Runner::Seconds Runner::label(Batch& batch, const std::stop_token& stop) {
    std::vector<Answered> answers;
    for (const Trial& trial : batch | std::views::values) {
        answers.push_back(answeredOf(trial, toolkit_.ownIds));
    }
    Services& helpers = services(stop);
    Stopwatch watch;
    const std::vector<Label> labels = toolkit_.grader(answers, helpers, stop);
    for (std::size_t i = 0; i < batch.size(); ++i) {
        batch[i].second.labels[header_.labelling.value_or(Labelling()).title] = labels.at(i);
    }
    return {{Stage::Labels, watch.lap()}};
}

} // namespace cebag
