#include "app/startup.h"
#include "core/domain/bytes.h"
#include "core/domain/states.h"
#include "core/risk/assessment.h"
#include "core/risk/bases.h"
#include "tests/support/support.h"

#include <nlohmann/json.hpp>

#include <bit>
#include <format>
#include <random>

using namespace cebag;
using nlohmann::json;

namespace {

constexpr std::size_t width = 24;
constexpr int casesPerImage = 3;

struct Recipe {
    unsigned seed = 1;
    int images = 80;
    /// Otherwise an image's label is random, and nothing foretells it.
    bool planted = true;
    float imageShift = 0;
};

/// The cases of an image are alike in every respect, as they are in a real run. A planted label
/// shows only in the last state of the second layer.
Run madeUp(const Recipe& recipe) {
    std::mt19937 random(recipe.seed);
    // By hand, since the standard distributions differ between libraries.
    const auto noise = [&] { return static_cast<float>(random() % 2001) / 1000 - 1; };
    Run run{{.dataset = "Made up",
             .model = "nobody/model",
             .groupedBy = "image",
             .settings = {{"weights", "abc"},
                          {"precision", "float32"},
                          {"threads", "2"},
                          {"instruction", "Say:"}},
             .labelling = Labelling{"match", "match"}}};
    std::vector<std::string> scores = basis::cheapScores();
    scores.insert(scores.end(), {"disagreement", "cluster_entropy", "ungrounded"});
    run.header.detectors = scores;
    for (int image = 0; image < recipe.images; ++image) {
        std::vector<float> look(11 * width + scores.size());
        std::ranges::generate(look, noise);
        const bool imageIsWrong = random() % 2 == 0;
        for (int number = 0; number < casesPerImage; ++number) {
            const bool wrong = recipe.planted ? random() % 2 == 0 : imageIsWrong;
            States states{{1, 2}, width};
            for (std::size_t i = 0; i < 11 * width; ++i) {
                const bool telling = recipe.planted && wrong && i / width == poolingCount + 1;
                const float value =
                    look[i] + (i < 10 * width ? noise() : recipe.imageShift) + (telling ? 0.8F : 0);
                states.numbers.push_back(
                    static_cast<std::uint16_t>(std::bit_cast<std::uint32_t>(value) >> 16U));
            }
            Trial trial{.id = std::format("{}-{}", image, number),
                        .position = static_cast<int>(run.trials.size()),
                        .group = std::format("group-{}", image),
                        .question = std::format("Is finding f{} of kind k{}?", image, random() % 5),
                        .reference = "yes",
                        .seen = std::make_shared<const Observation>(Evidence{
                            .answer = "Yes", .states = std::make_shared<const States>(states)}),
                        .labels = {{"match", Label::scored(wrong ? 0 : 1)}}};
            for (std::size_t i = 0; i < scores.size(); ++i) {
                trial.scores[scores[i]] = {3 + look[11 * width + i] + noise()};
            }
            run.trials.push_back(std::move(trial));
        }
    }
    return run;
}

std::map<std::string, double> aucsOf(const Run& run) {
    std::map<std::string, double> aucs;
    for (const auto& learnt : builtInPlugins().learntDetectors) {
        std::vector<Forecast> scored;
        for (const std::optional<double> score : outOfFold(run, *learnt, {})) {
            scored.push_back(
                {score.value_or(NAN), run.trials[scored.size()].labels.at("match").score < 1});
        }
        aucs[learnt->info().name] = aurocOf(scored).value_or(NAN);
    }
    return aucs;
}

std::map<std::string, double> meanAucsOnRandomLabels(unsigned seeds, bool byRow) {
    std::map<std::string, double> means;
    for (unsigned seed = 0; seed < seeds; ++seed) {
        Run run = madeUp({.seed = seed, .planted = false});
        for (Trial& trial : run.trials) {
            trial.group = byRow ? "" : trial.group;
        }
        for (const auto& [name, auc] : aucsOf(run)) {
            means[name] += auc / seeds;
        }
    }
    return means;
}

Assessment fitted(Run run, const FitOptions& options = {}) {
    return fitRisk(std::make_shared<const Run>(std::move(run)), options, builtInPlugins());
}

QString refusalOf(const std::function<void(Trial&)>& spoil, const FitOptions& options = {}) {
    Run run = madeUp({});
    std::ranges::for_each(run.trials, spoil);
    return test::errorOf([&] { fitted(run, options); });
}

std::vector<double> risksBy(const RiskModel& model, const Run& run) {
    std::vector<double> risks;
    std::ranges::transform(run.trials, std::back_inserter(risks), [&](const Trial& trial) {
        return readingOf(model, trial).advice.risk.value_or(-1);
    });
    return risks;
}

class RiskModelTest : public QObject {
    Q_OBJECT

    Assessment fit_;
    RiskModel model_;

private Q_SLOTS:
    void initTestCase() {
        fit_ = fitted(madeUp({}));
        model_ = *fit_.model;
    }

    void randomLabelsAreNotLearntUnlessFoldsSplitImages() {
        const std::map<std::string, double> honest = meanAucsOnRandomLabels(20, false);
        QCOMPARE(honest.size(), 5U);
        for (const auto& [name, auc] : honest) {
            QVERIFY2(auc > 0.45 && auc < 0.55, std::format("{} {}", name, auc).c_str());
        }
        const std::map<std::string, double> leaking = meanAucsOnRandomLabels(3, true);
        for (const char* name : {"probe", "fused", "question_only"}) {
            QCOMPARE_GT(leaking.at(name), 0.8);
        }
    }

    void aSignalInTheStatesIsFoundByTheProbeAndNotByTheControl() {
        const std::map<std::string, double> aucs = aucsOf(madeUp({}));
        QCOMPARE_GT(aucs.at("probe"), 0.9);
        QCOMPARE_GT(aucs.at("fused"), 0.9);
        QCOMPARE_LT(aucs.at("question_only"), 0.62);
    }

    void byDefaultNoAnswerIsGivenThatIsMoreLikelyWrongThanRight() {
        const Assessment generous = fitted(madeUp({}), {.coverage = 0.8});
        QCOMPARE_GT(generous.model->threshold, 0.9);
        QVERIFY(generous.notes.empty());

        QCOMPARE(model_.threshold, 0.5);
        VERIFY_CONTAINS(QString::fromStdString(fit_.notes.at(0)), "so it abstains above 0.5");
        QCOMPARE_GT(fit_.metrics(model_.threshold).selectiveAccuracy.value_or(0), 0.85);
    }

    void neitherOrderNorThreadsChangeABit() {
        Run run = madeUp({});
        std::ranges::reverse(run.trials);
        QVERIFY(fileOf(*fitted(run, {.folds = {1}}).model) == fileOf(model_));
    }

    void tooLittleToLearnFromIsRefusedByName() {
        VERIFY_CONTAINS(
            refusalOf([](Trial& trial) { trial.failure = trial.position < 37 ? "" : "Failed."; }),
            "37 answers are labelled. A fit needs at least 63 more");
        VERIFY_CONTAINS(refusalOf([](Trial& trial) { trial.review = false; }),
                        "at least 20 more, among them 20 hallucinated");
        VERIFY_CONTAINS(
            refusalOf([](Trial& trial) { trial.group = std::to_string(trial.position % 4); }),
            "from 16 further images");
        const FitOptions four{basis::fourSignal};
        VERIFY_CONTAINS(refusalOf([](Trial& trial) { trial.scores["disagreement"] = {0.1}; }, four),
                        "Disagreement is constant");
        VERIFY_CONTAINS(refusalOf([](Trial& trial) { trial.scores.erase("ungrounded"); }, four),
                        "ungrounded, which has no scores");
        VERIFY_CONTAINS(
            refusalOf(
                [](Trial& trial) { trial.scores.erase(trial.position < 40 ? "ungrounded" : ""); },
                four),
            "40 of 240 labelled answers lack a signal, most often ungrounded");
        VERIFY_CONTAINS(
            refusalOf([](Trial& trial) { trial.seen = std::make_shared<Observation>(); },
                      {basis::fused}),
            "hidden states");
    }

    void aModelOfNoiseSaysSoAndKeepsToTheBaseRate() const {
        const Assessment noise = fitted(madeUp({.planted = false}));
        QCOMPARE(fit_.notes.size(), 1U); // On its threshold.
        QCOMPARE(noise.notes.size(), 2U);
        VERIFY_CONTAINS(QString::fromStdString(noise.notes.front()), "so it abstains above 0.5");
        QCOMPARE(noise.notes.back(), "On these cases it is not shown to do better than chance.");
        QCOMPARE_LT(noise.metrics(1).brier.value_or(1), 0.29);
    }

    void aSavedModelGivesTheSameRisks() {
        const test::Scratch scratch;
        const Run other = madeUp({.seed = 2, .images = 10});
        for (const auto& model : {fit_.model, fitted(madeUp({}), {basis::fourSignal}).model}) {
            saveRiskModel(*model, scratch / "risk");
            const RiskModel read = readRiskModel(scratch / "risk");
            QCOMPARE(risksBy(read, other), risksBy(*model, other));
            QVERIFY(fileOf(read) == fileOf(*model));
            QCOMPARE_LT(std::ranges::count(risksBy(read, other), -1), 5);
        }
    }

    void aModelOfTheFirstFormatStillKnowsWrongAnswers() {
        const auto stored = std::make_shared<const RiskModel>(
            readRiskModel(QFINDTESTDATA("format-1.cebag-risk").toStdString()));
        const auto run = std::make_shared<const Run>(madeUp({.seed = 2}));
        QCOMPARE_GT(applyRisk(stored, run, {}).metrics(1).auroc.value_or(0), 0.8);
    }

    void itsOwnTrainingCasesAreJudgedAsIfItHadNotSeenThem() {
        const Assessment noise = fitted(madeUp({.planted = false}));
        const Assessment again = applyRisk(noise.model, noise.run, {});
        const auto byStates =
            again.forecasts([](const AssessedCase& each) { return each.reading.signals[0]; });
        QCOMPARE_LT(metricsOf(byStates, 0).auroc.value_or(1), 0.7);
    }

    void anotherModelOrProtocolIsRefused() {
        const auto refusal = [this](const std::string& setting, const std::string& value) {
            RunHeader header = fit_.run->header;
            header.model = "renamed";
            header.settings[setting] = value;
            return test::errorOf([&] { requireSameModel(model_, header); });
        };
        QCOMPARE(refusal("threads", "8"), "");
        QCOMPARE(refusal("precision", "bfloat16"), "");
        VERIFY_CONTAINS(refusal("precision", "int8"), "'int8' here");
        VERIFY_CONTAINS(refusal("instruction", "Tell:"), "'Say:' when it was fitted, 'Tell:' here");
        VERIFY_CONTAINS(refusal("weights", "def"), "by nobody/model, and these are by renamed");
        VERIFY_CONTAINS(refusal("weights", ""), "these are by renamed");
    }

    void aCaseUnlikeItsTrainingDataGetsNoProbability() {
        const auto reason = [this](const Trial& trial) {
            const Advice advice = readingOf(model_, trial).advice;
            return advice.risk || !advice.abstains(1) ? ""
                                                      : QString::fromStdString(describe(advice));
        };
        const Trial usual = fit_.run->trials[0];
        QCOMPARE(reason(usual), "");
        VERIFY_CONTAINS(reason(madeUp({.images = 1, .imageShift = 2}).trials[0]),
                        "Its image is unlike");
        Trial odd = usual;
        odd.scores["cebag"] = {40};
        VERIFY_CONTAINS(reason(odd), "Its CEBaG is 40");
        odd.scores["cebag"] = {std::nullopt, "The answer is empty."};
        VERIFY_CONTAINS(reason(odd), "The answer is empty.");
        odd = usual;
        odd.givenAnswer = "Yes";
        VERIFY_CONTAINS(reason(odd), "was given to it");
    }

    void aRiskIsNeverWordedAsCertain() {
        QCOMPARE(describe(Advice{0.68, {0.611, 0.772}}),
                 "About 7 in 10 answers like this were wrong (95% interval 61% to 78%).");
        QVERIFY(describe(Advice{0.0, {0, 0.1}}).starts_with("Fewer than 1 in 20"));
        QVERIFY(describe(Advice{1.0, {0.9, 1}}).starts_with("More than 19 in 20"));
    }

    void aNewerOrForeignFileIsRefusedAndLeftAlone() {
        const test::Scratch scratch;
        for (const auto& [bytes, words] : {std::pair(R"({"cebag_risk": 2})", "newer CEBaG"),
                                           {R"({"cebag_risk": 1})", "damaged"},
                                           {"[1]", "not a risk model"},
                                           {"id,label", "risk fit"}}) {
            test::writeFile(scratch / "file", bytes);
            VERIFY_CONTAINS(test::errorOf([&] { readRiskModel(scratch / "file"); }), words);
            VERIFY_CONTAINS(test::errorOf([&] { saveRiskModel(model_, scratch / "file"); }),
                            "left alone");
            QCOMPARE(readFile(scratch / "file", 100), bytes);
        }
    }

    void aDamagedFileIsRefusedOrStillGivesProbabilities() {
        const test::Scratch scratch;
        const json flat = json::parse(fileOf(model_)).flatten();
        const std::vector<json> junk{nullptr, -1, 0, 1e300, "", "AAAA", "AAAAAAAAAAAAAAAA"};
        int refused = 0;
        for (unsigned seed = 0; seed < 100; ++seed) {
            std::mt19937 random(seed);
            json damaged = flat;
            *std::next(damaged.begin(), static_cast<long>(random() % flat.size())) =
                junk[random() % junk.size()];
            test::writeFile(scratch / "file", damaged.unflatten().dump());
            const Result<RiskModel> read = attempt([&] { return readRiskModel(scratch / "file"); });
            refused += read.ok() ? 0 : 1;
            const double risk = read.ok() ? readingOf(read.value(), fit_.run->trials[0]).risk : 0;
            QVERIFY(risk >= 0 && risk <= 1);
        }
        QCOMPARE_GT(refused, 40);
    }
};

const test::Suite<RiskModelTest> riskModelTest;

} // namespace

#include "risk_model_test.moc"
