#include "tests/report/made_up_run.h"

#include "core/stats/cebag.h"
#include "plugins/detectors/detectors.h"

#include <cmath>
#include <format>
#include <random>

namespace cebag::test {

namespace {

constexpr int blockCases = 8;
constexpr const char* labeller = "auto (nli-deberta-v3-base)";

Trial madeUpTrial(int position, int images, std::mt19937& random) {
    std::exponential_distribution<float> surprise;
    std::normal_distribution normal;
    const bool wrong = random() % 5 < 2;
    Trial trial{.id = std::format("case{}", position),
                .position = position,
                .block = position / blockCases,
                .image = std::format("image{}", random() % images),
                .question = std::format("What does finding {} show?", position),
                .reference = "an effusion",
                .closed = random() % 2 == 0,
                .type = std::format("type {}", random() % 11)};
    trial.group = trial.image;
    const double credit = wrong ? static_cast<double>(random() % 4) / 4 : 1;
    trial.labels[labeller] = Label::scored(credit);

    Evidence evidence{.answer = wrong ? "A mass" : "An effusion", .stop = StopReason::StopToken};
    evidence.tokens.resize(2 + static_cast<std::size_t>(4 * surprise(random)));
    for (AnswerToken& token : evidence.tokens) {
        const float logp = -surprise(random) * static_cast<float>(1.7 - credit);
        token = {
            .text = "a", .logp = logp, .logpText = logp - surprise(random) * (wrong ? 1.3F : 1)};
    }
    evidence.tokens.back().stop = true;
    const Cebag terms = cebagOf(evidence).value();
    const auto noisy = [&](double signal) { return signal * (1 - credit) + normal(random); };
    trial.scores = {{"cebag", {terms.score}},     {"sigma_only", {terms.sigma}},
                    {"e_only", {terms.evidence}}, {"avg_prob", {noisy(0.9)}},
                    {"max_prob", {noisy(0.7)}},   {"avg_ent", {noisy(0.8)}},
                    {"max_ent", {noisy(0.5)}},    {"length", {terms.length}},
                    {"se", {noisy(0.4)}},         {"vase", {noisy(0.6)}}};
    trial.scores["radflag"] = {std::round(std::clamp(3 + 2 * noisy(0.4), 0.0, 10.0)) / 10};
    trial.seen = std::make_shared<const Observation>(std::move(evidence));
    return trial;
}

} // namespace

Registry detectorPlugins() {
    Registry registry{.learntDetectors = {detectors::tuned()}};
    for (const detectors::Detectors& kind :
         {detectors::cebagAndItsTerms(), detectors::tokenBaselines(),
          detectors::samplingBaselines()}) {
        registry.detectors.insert(registry.detectors.end(), kind.begin(), kind.end());
    }
    return registry;
}

Run madeUpRun(int cases, unsigned seed) {
    Run run{{.dataset = "Made-up data",
             .mode = "all",
             .model = "nobody/Random-500M-Instruct",
             .caveat = "not a medical model",
             .protocol = "default",
             .groupedBy = "image",
             .settings = {{"draws", "10"}, {"precision", "bfloat16"}},
             .labelling = Labelling{"auto", labeller}}};
    for (const DetectorInfo& info : detectorPlugins().detectorInfos()) {
        run.header.detectors.push_back(info.name);
    }
    std::mt19937 random(seed);
    for (int i = 0; i < cases; ++i) {
        run.trials.push_back(madeUpTrial(i, cases / 3 + 1, random));
        for (const auto& [stage, seconds] : {std::pair(Stage::Answer, 0.5),
                                             {Stage::TextPass, 0.125},
                                             {Stage::Draws, 2},
                                             {Stage::PerturbedDraws, 4},
                                             {Stage::Clusters, 1}}) {
            run.seconds[stage][i / blockCases] += seconds;
        }
    }
    return run;
}

void makeAwkward(Run& run) {
    run.header.dataset = "50% & more";
    run.header.model = "<b>x</b>_\\y";
    for (std::size_t i = 0; i < awkwardTexts.size(); ++i) {
        Observation seen = *run.trials.at(i).seen;
        seen.evidence.answer = awkwardTexts.at(i);
        run.trials[i].seen = std::make_shared<const Observation>(seen);
    }
    const auto names = std::span(awkwardTexts).subspan(3, 5);
    run.header.detectors.insert(run.header.detectors.end(), names.begin(), names.end());
    for (Trial& trial : run.trials) {
        trial.type =
            awkwardTexts.at(static_cast<std::size_t>(trial.position) % awkwardTexts.size());
        for (const std::string name : names) {
            trial.scores[name] = {std::sin(static_cast<double>(name.size()) * trial.position)};
        }
    }
    run.header.published["cebag"] = {0.679, 0.5};
    run.trials[0].review = true;
    run.trials[1].review = false;
    Trial& last = run.trials.back();
    last = {.id = last.id, .position = last.position, .failure = "The image is damaged."};
}

} // namespace cebag::test
