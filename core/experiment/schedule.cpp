#include "core/experiment/schedule.h"

#include "core/experiment/scoring.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <format>

namespace cebag {

namespace {

/// Whose turn it is, when the models take turns.
enum Turn : std::size_t { Answerer, Nli, Judge };

bool takesModel(Stage stage) {
    return stage != Stage::Clusters && stage != Stage::Signals && stage != Stage::Audit &&
           stage != Stage::Words && stage != Stage::Labels;
}

std::size_t turnOf(Stage stage, const Toolkit& toolkit) {
    if (stage != Stage::Labels) {
        return takesModel(stage) ? Answerer : Nli;
    }
    const LabellerInfo::Helper helper = helperOfLabels(toolkit);
    if (helper == LabellerInfo::Helper::None) {
        return Answerer;
    }
    return helper == LabellerInfo::Helper::Nli ? Nli : Judge;
}

/// What the run's detectors ask for.
struct Wants {
    explicit Wants(const Brief& brief)
        : needs(needsOf(brief.header.detectors, brief.registry)),
          ofDraws(samplingDetectorsOf(brief.header.detectors, brief.registry, &Needs::draws)),
          ofSignals(samplingDetectorsOf(brief.header.detectors, brief.registry, &Needs::signals)),
          ofWords(samplingDetectorsOf(brief.header.detectors, brief.registry, &Needs::words)) {
        // Neither can be had without what makes it.
        if (brief.sources.empty()) {
            needs.taps.clear();
        }
        if (!brief.toolkit.span.trained) {
            ofWords.clear();
        }
    }

    Needs needs;
    std::vector<std::string> ofDraws;
    std::vector<std::string> ofSignals;
    std::vector<std::string> ofWords;
};

void listTasks(std::vector<Task>& tasks, const Brief& brief, const Run& run, int block,
               const std::vector<std::size_t>& trials, const Wants& wants) {
    const auto any = [&](const auto& holds) {
        return std::ranges::any_of(trials,
                                   [&](std::size_t index) { return holds(run.trials[index]); });
    };
    const auto anyLacks = [&](const auto& lacks) {
        return any([&](const Trial& trial) { return lacks(trial, brief.header); });
    };
    const auto passed = [&](Stage stage) {
        return run.seconds.contains(stage) && run.seconds.at(stage).contains(block);
    };
    const bool unanswered = !brief.header.imported && any(isUnanswered);
    const auto lacksScores = [&](const std::vector<std::string>& detectors) {
        return any(
            [&](const Trial& trial) { return lacksDrawScores(trial, brief.header, detectors); });
    };
    const bool unscored = lacksScores(wants.ofDraws);
    const bool mayDraw = !brief.header.imported && unscored;
    const bool clean = mayDraw && !passed(Stage::Draws);
    const bool perturbed = mayDraw && wants.needs.perturbedDraws && !passed(Stage::PerturbedDraws);
    const bool withModel = !brief.sources.empty();
    if (unanswered && !withModel) {
        return;
    }
    const bool drawn = withModel || (!clean && !perturbed);
    const bool unclustered =
        !brief.toolkit.nliWeights.empty() && !passed(Stage::Clusters) && any(isUnclustered);
    const bool unlabelled = brief.toolkit.grader && anyLacks(lacksLabel);
    const bool unsignalled = !brief.header.imported && lacksScores(wants.ofSignals);
    const bool untraced =
        any([&](const Trial& trial) { return !tapsLackedBy(trial, wants.needs.taps).empty(); });
    const bool unaudited = !brief.toolkit.auditSettings.empty() && anyLacks(lacksAudit);
    const bool cool = unsignalled && !passed(Stage::CoolDraws);
    for (const auto& [stage, wanted] : {std::pair(Stage::Answer, unanswered),
                                        {Stage::Traces, untraced},
                                        {Stage::Labels, unlabelled},
                                        {Stage::Draws, withModel && clean},
                                        {Stage::PerturbedDraws, withModel && perturbed},
                                        {Stage::Clusters, drawn && (unscored || unclustered)},
                                        {Stage::CoolDraws, withModel && cool},
                                        {Stage::Signals, unsignalled && (withModel || !cool)},
                                        {Stage::Audit, unaudited},
                                        {Stage::Words, lacksScores(wants.ofWords)}}) {
        if (wanted) {
            tasks.push_back({block, stage, trials});
        }
    }
}

} // namespace

std::string RunProgress::describe() const {
    if (!fitting.empty()) {
        return "Training " + fitting;
    }
    std::string text =
        std::format("{} {} of {}", turn.empty() ? "Case" : turn + " case", done, total);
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

Schedule::Schedule(const Brief& brief, bool inTurns, std::size_t devices)
    : inTurns_(inTurns), devices_(devices) {
    const Wants wants(brief);
    brief.file->inspect([&](const Run& run) {
        std::map<int, std::vector<std::size_t>> blocks;
        for (std::size_t index = 0; index < run.trials.size(); ++index) {
            blocks[run.trials[index].block].push_back(index);
        }
        cases_ = run.trials.size();
        for (auto& [block, trials] : blocks) {
            std::ranges::sort(trials, {}, [&](std::size_t index) { return run.trials[index].id; });
            listTasks(tasks_, brief, run, block, trials, wants);
        }
    });
    for (Task& task : tasks_) {
        task.turn = inTurns ? turnOf(task.stage, brief.toolkit) : 0;
    }
    std::ranges::stable_sort(tasks_, {}, &Task::turn);
}

bool Schedule::done() const {
    const std::scoped_lock lock(mutex_);
    return tasks_.empty();
}

bool Schedule::needsModel() const {
    const std::scoped_lock lock(mutex_);
    return std::ranges::any_of(tasks_, takesModel, &Task::stage);
}

std::optional<Task> Schedule::firstFree() {
    const auto found =
        std::ranges::find_if(tasks_, [&](const Task& task) { return !busy_.contains(task.block); });
    if (found == tasks_.end()) {
        return std::nullopt;
    }
    busy_.insert(found->block);
    return *found;
}

std::optional<Task> Schedule::claim() {
    const std::scoped_lock lock(mutex_);
    return firstFree();
}

std::optional<Task> Schedule::await(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    std::optional<Task> task = firstFree();
    if (!task) {
        const std::size_t before = ended_;
        changed_.wait(lock, stop, [&] { return ended_ != before || tasks_.empty(); });
    }
    return task;
}

void Schedule::end(const Task& task, std::optional<double> seconds) {
    const std::scoped_lock lock(mutex_);
    busy_.erase(task.block);
    ++ended_;
    changed_.notify_all();
    if (!seconds) {
        return;
    }
    tasks_.erase(std::ranges::find(tasks_, task.block, &Task::block));
    Tally& tally = tallies_[task.turn];
    tally.seconds += *seconds;
    const auto next = std::ranges::find(tasks_, task.block, &Task::block);
    if (next == tasks_.end() || next->turn != task.turn) {
        tally.cases += task.trials.size();
        tally.casesPerSecond =
            tally.seconds > 0 ? static_cast<double>(tally.cases * devices_) / tally.seconds : 0;
    }
}

RunProgress Schedule::progress() const {
    static constexpr std::array names{"Answering", "Comparing", "Judging"};
    const std::scoped_lock lock(mutex_);
    RunProgress progress{cases_, cases_};
    if (tasks_.empty()) {
        return progress;
    }
    const std::size_t turn = tasks_.front().turn;
    std::set<int> waiting;
    for (const Task& task : tasks_) {
        if (task.turn == turn && waiting.insert(task.block).second) {
            progress.done -= task.trials.size();
        }
    }
    progress.casesPerSecond = tallies_.contains(turn) ? tallies_.at(turn).casesPerSecond : 0;
    progress.turn = inTurns_ ? names.at(turn) : "";
    return progress;
}

} // namespace cebag
