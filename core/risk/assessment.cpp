#include "core/risk/assessment.h"

#include <algorithm>
#include <format>

namespace cebag {

std::vector<Forecast>
Assessment::forecasts(const std::function<double(const AssessedCase&)>& of) const {
    std::vector<std::size_t> trials;
    std::vector<Forecast> all;
    for (const AssessedCase& each : cases) {
        if (each.wrong && !each.reading.signals.empty()) {
            trials.push_back(each.trial);
            all.push_back({of(each), *each.wrong});
        }
    }
    const std::vector<std::uint32_t> groups = groupNumbers(*run, trials);
    for (std::size_t i = 0; i < all.size(); ++i) {
        all[i].group = groups[trials[i]];
    }
    return all;
}

std::vector<Forecast> Assessment::risks() const {
    return forecasts([](const AssessedCase& each) { return each.reading.risk; });
}

RiskMetrics Assessment::metrics(double threshold) const {
    RiskMetrics all = metricsOf(risks(), threshold);
    const RiskMetrics flags =
        metricsOf(forecasts([](const AssessedCase& each) { return sigmoid(each.reading.logit); }),
                  model->flagAt);
    all.accuracy = flags.accuracy;
    all.precision = flags.precision;
    all.recall = flags.recall;
    all.f1 = flags.f1;
    return all;
}

void Assessment::conclude(const std::stop_token& stop) {
    std::ranges::sort(cases, {},
                      [&](const AssessedCase& each) { return run->trials[each.trial].position; });
    std::vector<RankedCase> ranked;
    for (const auto& [risk, wrong, group] : risks()) {
        ranked.push_back({risk, wrong, 0, group});
    }
    const Ranking ranking(std::move(ranked));
    constexpr int resamples = 2000;
    auroc = estimateOf(bootstrap(std::array{Statistic{&ranking}}, {resamples, 0, stop}).front());
    if (auroc && auroc->interval.value_or(Interval{auroc->value, auroc->value}).low <= 0.5) {
        notes.emplace_back("On these cases it is not shown to do better than chance.");
    }
}

Assessment applyRisk(const std::shared_ptr<const RiskModel>& model,
                     const std::shared_ptr<const Run>& run, const std::stop_token& stop) {
    const RunHeader& header = run->header;
    requireSameModel(*model, header);
    for (const std::string& name : model->inputs) {
        if (!anyIn(storedScores(*run, name))) {
            throw Error(
                std::format("The risk model takes the signal '{}', and no case here has it.", name),
                "Add that detector to the run, or that column to the table.");
        }
    }
    Assessment assessment{run, model};
    std::size_t unscored = 0;
    std::size_t unlike = 0;
    for (std::size_t i = 0; i < run->trials.size(); ++i) {
        throwIfStopped(stop);
        const Trial& trial = run->trials[i];
        const Reading& reading =
            assessment.cases
                .emplace_back(i, readingOf(*model, trial),
                              labelOf(header, trial).value_or(Label()).hallucinated)
                .reading;
        (reading.signals.empty() ? unscored : unlike) += reading.advice.risk ? 0 : 1;
    }
    if (unscored == run->trials.size()) {
        throw Error("The risk model can score no case here. " +
                        (unscored > 0 ? assessment.cases.front().reading.advice.reason : ""),
                    "Apply it to a run that was made here by the same model.");
    }
    std::vector<std::string>& notes = assessment.notes;
    if (const std::string cases = settingIn(header, setting::cases);
        !cases.empty() && cases == model->origin.casesDigest) {
        notes.emplace_back("These are the cases that it was fitted on, so the figures flatter it.");
    }
    if (unlike > 0) {
        notes.push_back(std::format("{} of {} cases are unlike those that it learnt from. They get "
                                    "no probability, but count in the figures, which show what "
                                    "trusting it would do.",
                                    unlike, run->trials.size()));
    }
    if (unscored > 0) {
        notes.push_back(
            std::format("{} of {} cases cannot be scored.", unscored, run->trials.size()));
    }
    if (header.labelling && !model->origin.labeller.starts_with(header.labelling->title)) {
        notes.push_back(std::format("These labels are from {}, and it learnt from {}.",
                                    header.labelling->title, model->origin.labeller));
    }
    assessment.conclude(stop);
    return assessment;
}

} // namespace cebag
