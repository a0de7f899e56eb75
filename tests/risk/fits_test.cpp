#include "core/exchange/forecast_table.h"
#include "core/learn/kernel_ridge.h"
#include "core/learn/stack.h"
#include "core/learn/term_index.h"
#include "core/stats/calibration.h"
#include "tests/support/support.h"

#include <nlohmann/json.hpp>

#include <random>
#include <set>

using namespace cebag;
using nlohmann::json;
using Kind = Calibrator::Kind;

namespace {

template <typename Numbers>
bool agree(const Numbers& ours, const json& theirs, double tolerance) {
    return std::ranges::equal(ours, theirs.get<std::vector<double>>(),
                              [&](double a, double b) { return std::abs(a - b) < tolerance; });
}

std::vector<LearntDetector::Example> examplesIn(const json& cases) {
    std::vector<LearntDetector::Example> examples;
    examples.reserve(cases["y"].size());
    for (std::uint32_t i = 0; i < cases["y"].size(); ++i) {
        examples.push_back({{cases["x"][i]}, cases["y"][i], i});
    }
    return examples;
}

/// The authors' per-case figures.
std::vector<Forecast> theirs(const std::string& part, const char* column = "calibrated_risk") {
    return readForecasts(test::data("risk/" + part + "_scores.csv"), column, "label").risks;
}

QString figures(std::initializer_list<std::optional<double>> values) {
    QStringList all;
    for (const std::optional<double> value : values) {
        all << QString::number(value.value_or(-1), 'f', 4);
    }
    return all.join(' ');
}

class FitsTest : public QObject {
    Q_OBJECT

    const json references_ = test::referenceJson("risk/cases.json");

private Q_SLOTS:
    void theRegressionIsScikitLearns() {
        QCOMPARE(references_["logistic"].size(), 3U);
        for (const json& fit : references_["logistic"]) {
            std::vector<LogisticCase> cases;
            for (const LearntDetector::Example& example : examplesIn(fit)) {
                cases.push_back({example.inputs, example.hallucinated});
            }
            const Logistic ours = fitLogistic(cases, {fit["c"], fit["balanced"]});
            QVERIFY(agree(ours.weights, fit["weights"], 1e-6));
            QVERIFY(agree(std::array{ours.intercept}, json::array({fit["intercept"]}), 1e-6));
        }
    }

    void theStrengthAndClassWeightsAreThoseOfASearchInScikitLearn() {
        const json& cases = references_["selection"];
        const std::vector<LearntDetector::Example> all = examplesIn(cases);
        const std::size_t training = cases["training"];
        const learn::Fitted fitted = learn::fitRegression(
            std::span(all).first(training), std::span(all).subspan(training), {"a", "b", "c", "d"});
        std::vector<double> logits;
        std::ranges::transform(fitted.validation, std::back_inserter(logits), &Forecast::value);
        QVERIFY(agree(logits, cases["logits"], 1e-6));
    }

    void theCalibratorsAreScikitLearns() {
        QCOMPARE(references_["calibrators"].size(), 2U);
        for (const json& cases : references_["calibrators"]) {
            std::vector<Forecast> logits(cases["z"].size());
            for (std::size_t i = 0; i < logits.size(); ++i) {
                logits[i] = {cases["z"][i], cases["y"][i]};
            }
            for (const Kind kind : Calibrator::kinds) {
                const Calibrator fitted = fitCalibrator(kind, logits);
                std::vector<double> risks = cases["asked"];
                std::ranges::transform(risks, risks.begin(),
                                       [&](double z) { return fitted.risk(z); });
                QVERIFY2(agree(risks, cases[nameOf(kind)], 1e-6),
                         std::string(nameOf(kind)).c_str());
            }
        }
    }

    void leavingOutAGroupEqualsFittingWithoutIt() {
        const json& cases = references_["ridge"];
        const std::vector<float> similarities = cases["similarities"];
        const std::vector<float> targets = cases["targets"];
        const learn::Index count = std::ssize(targets);
        const learn::Ridge ridge =
            learn::fitRidge(learn::Matrix::Map(similarities.data(), count, count), 0.3F,
                            learn::Vector::Map(targets.data(), count),
                            cases["groups"].get<std::vector<std::uint32_t>>());
        QVERIFY(agree(ridge.weights, cases["weights"], 1e-3));
        QVERIFY(agree(ridge.heldOut, cases["held_out"], 1e-3));
    }

    void cosinesAreThoseOfTfIdf() {
        std::vector<learn::Terms> texts;
        for (const json& text : references_["terms"]["texts"]) {
            texts.push_back(learn::wordsOf(text.get<std::string>()));
        }
        const auto index = learn::TermIndex::fromJson(learn::TermIndex(texts).toJson());
        for (std::size_t i = 0; i < texts.size(); ++i) {
            QVERIFY(agree(index.cosines(texts[i]), references_["terms"]["cosines"][i], 1e-6));
        }
    }

    void thePapersThresholdsAndPlattFitFollowFromItsValidationCases() {
        NEED_DATA("risk");
        const std::vector<Forecast> logits = theirs("phantom_val", "raw_logit");
        const Calibrator platt = fitCalibrator(Kind::Platt, logits);
        QCOMPARE(figures({platt.slope, platt.offset}), "1.4564 0.5818");
        QCOMPARE(QString::number(f1Threshold(Calibrator().risks(logits)), 'f', 6), "0.269108");
        QCOMPARE(QString::number(abstentionThreshold(theirs("phantom_val"), 0.8), 'f', 5),
                 "0.51317");
        QCOMPARE(QString::number(abstentionThreshold(theirs("wikiqa_val"), 0.8), 'f', 7),
                 "0.3108108");
    }

    void thePapersTableIsReproduced() {
        NEED_DATA("risk");
        const double phantom = abstentionThreshold(theirs("phantom_val"), 0.8);
        const double wikiQa = abstentionThreshold(theirs("wikiqa_val"), 0.8);
        const auto calibrated = [](const char* part, double threshold) {
            const RiskMetrics all = metricsOf(theirs(part), threshold);
            return figures({all.ece, all.brier, all.coverage, all.selectiveAccuracy});
        };
        const auto flagged = [](Forecasts risks, double threshold) {
            const RiskMetrics all = metricsOf(risks, threshold);
            return figures({all.auroc, all.auprc, all.accuracy, all.precision, all.recall, all.f1});
        };
        QCOMPARE(flagged(Calibrator().risks(theirs("phantom_test", "raw_logit")),
                         f1Threshold(Calibrator().risks(theirs("phantom_val", "raw_logit")))),
                 "0.7730 0.6451 0.7591 0.6095 0.6667 0.6368");
        QCOMPARE(flagged(theirs("phantom_to_wikiqa"), 0.5),
                 "0.3996 0.2020 0.7554 0.2736 0.1074 0.1543");
        QCOMPARE(flagged(theirs("wikiqa_to_phantom"), 0.5),
                 "0.4294 0.2943 0.7049 0.6000 0.0399 0.0748");
        QCOMPARE(calibrated("phantom_test", phantom), "0.0734 0.1652 0.8185 0.7863");
        QCOMPARE(calibrated("wikiqa_test", wikiQa), "0.0725 0.1656 0.9643 0.7566");
        QCOMPARE(calibrated("phantom_to_wikiqa", phantom), "0.1561 0.1985 0.9231 0.7967");
        QCOMPARE(calibrated("wikiqa_to_phantom", wikiQa), "0.1659 0.2495 0.8510 0.7081");
    }

    void theBandHoldsTheTruthThoughCasesShareImages() {
        constexpr int studies = 40;
        int held = 0;
        double widths = 0;
        for (int seed = 0; seed < studies; ++seed) {
            std::mt19937 random(static_cast<unsigned>(seed));
            std::normal_distribution normal;
            std::vector<Forecast> logits;
            for (std::uint32_t image = 0; image < 100; ++image) {
                const double logit = 1.5 * normal(random);
                logits.insert(logits.end(), 3,
                              {logit, std::bernoulli_distribution(sigmoid(logit))(random), image});
            }
            const RiskBand band = bandOf(logits);
            for (const double logit : {-1.5, 0.0, 1.5}) {
                held +=
                    band.low.at(logit) <= sigmoid(logit) && sigmoid(logit) <= band.high.at(logit);
                widths += band.high.at(logit) - band.low.at(logit);
            }
        }
        QCOMPARE_GE(held, 0.93 * 3 * studies);
        QCOMPARE_LT(widths, 0.5 * 3 * studies);
    }

    void aSplitKeepsGroupsWholeAndNearTheirShares() {
        for (unsigned seed = 0; seed < 50; ++seed) {
            std::mt19937 random(seed);
            std::vector<LearntDetector::Example> examples(400);
            for (LearntDetector::Example& example : examples) {
                example = {{}, random() % 4 == 0, static_cast<std::uint32_t>(random() % 100)};
            }
            const std::array shares{0.7, 0.15, 0.15};
            std::map<std::uint32_t, std::set<std::size_t>> partsOfGroups;
            std::size_t part = 0;
            for (const auto& members : learn::splitOf(examples, shares)) {
                QCOMPARE_LT(std::abs(static_cast<double>(members.size()) / 400 - shares.at(part++)),
                            0.03);
                for (const LearntDetector::Example& member : members) {
                    partsOfGroups[member.group].insert(part);
                    QCOMPARE(partsOfGroups[member.group].size(), 1U);
                }
            }
        }
    }
};

const test::Suite<FitsTest> fitsTest;

} // namespace

#include "fits_test.moc"
