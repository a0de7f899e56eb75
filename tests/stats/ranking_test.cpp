#include "core/stats/bootstrap.h"
#include "core/stats/lambda.h"
#include "tests/support/support.h"

#include <nlohmann/json.hpp>

#include <cmath>
#include <numbers>
#include <random>

using namespace cebag;
using nlohmann::json;

namespace {

constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

bool agreesWithin(std::optional<double> value, double expected, double tolerance = 1e-12) {
    return std::abs(value.value_or(unknown) - expected) < tolerance;
}

Ranking rankingOf(const json& cases, const char* column = "score") {
    std::vector<RankedCase> ranked(cases[column].size());
    for (std::size_t i = 0; i < ranked.size(); ++i) {
        ranked[i] = {cases[column][i], cases["label"][i], cases["credit"][i], cases["group"][i]};
    }
    return Ranking(ranked);
}

std::optional<Interval> intervalOf(const Resampled& statistic) {
    return estimateOf(statistic).value_or(Estimate()).interval;
}

std::optional<Interval> aucInterval(const std::vector<RankedCase>& cases, int resamples = 2000) {
    const Ranking ranking(cases);
    return intervalOf(bootstrap(std::array{Statistic{&ranking}}, {resamples, 1}).front());
}

/// One case to a group, of which the first so many are hallucinated.
std::vector<RankedCase> singles(std::uint32_t count, std::uint32_t hallucinated) {
    std::vector<RankedCase> cases(count);
    for (std::uint32_t i = 0; i < count; ++i) {
        cases[i] = {std::sin(i), i < hallucinated, 0, i};
    }
    return cases;
}

class RankingTest : public QObject {
    Q_OBJECT

    const json references_ = test::referenceJson("stats/cases.json");

private Q_SLOTS:
    void metricsEqualScikitLearns() {
        QCOMPARE(references_["metrics"].size(), 6);
        for (const json& cases : references_["metrics"]) {
            const Ranking ranking = rankingOf(cases);
            QVERIFY(agreesWithin(ranking.measure(Metric::Auc), cases["auc"]));
            QVERIFY(agreesWithin(ranking.aucBelow(1), cases["auc"]));
            QVERIFY(agreesWithin(ranking.averagePrecision(), cases["ap"]));
            QVERIFY(agreesWithin(ranking.measure(Metric::Aug), cases["aug"]));
            std::array<std::array<std::size_t, 2>, 2> counts{};
            for (const RankedCase& one : ranking.cases()) {
                ++counts[one.hallucinated]
                        [one.score >= std::min(0.5, ranking.cases().back().score)];
            }
            QVERIFY(agreesWithin(cohensKappa(counts), cases["kappa"]));
        }
    }

    void weightsEqualRepeatedRows() {
        for (const json& cases : references_["metrics"]) {
            const auto weights = cases["weights"].get<std::vector<GroupWeights>>();
            const auto aucs = rankingOf(cases).measure(Metric::Auc, weights);
            const auto augs = rankingOf(cases).measure(Metric::Aug, weights);
            for (std::size_t i = 0; i < resampleBatch; ++i) {
                QVERIFY(agreesWithin(aucs[i], cases["weighted_auc"][i]));
                QVERIFY(agreesWithin(augs[i], cases["weighted_aug"][i]));
            }
        }
    }

    void augMatchesTheWorkedExample() {
        const Ranking example({{3, true, 0.5}, {1, false, 1}, {4, true, 0}, {2, false, 1}});
        QVERIFY(agreesWithin(example.measure(Metric::Aug), 0.71145833, 1e-8));
        const Ranking perfect(std::vector<RankedCase>(100, {0, false, 1}));
        QVERIFY(agreesWithin(perfect.measure(Metric::Aug), 0.995));
    }

    void whatIsUndefinedIsEmpty() {
        QVERIFY(!Ranking(singles(20, 0)).measure(Metric::Auc));
        QVERIFY(!Ranking(singles(20, 20)).measure(Metric::Auc));
        QVERIFY(!Ranking(singles(20, 0)).averagePrecision());
        QVERIFY(!Ranking().measure(Metric::Aug));
        QVERIFY(!cohensKappa({{{9, 0}, {0, 0}}}));
        VERIFY_CONTAINS(test::errorOf([] { Ranking({{unknown}}).cases(); }), "not a number");
    }

    void intervalsAgreeWithNumpy() {
        const json& cases = references_["bootstrap"];
        const Ranking first = rankingOf(cases);
        const Ranking other = rankingOf(cases, "other");
        std::vector<Resampled> results = bootstrap(
            std::array<Statistic, 3>{{{&first}, {&first, Metric::Aug}, {&other}}}, {20'000});
        results[2] = differenceOf(results[2], results[0]);
        for (std::size_t i = 0; i < results.size(); ++i) {
            const auto [low, high] = cases["intervals"][i].get<std::array<double, 2>>();
            const Interval ours = intervalOf(results[i]).value_or(Interval());
            // Three standard errors of numpy's own percentiles.
            QVERIFY(agreesWithin(ours.low, low, 0.035 * (high - low)));
            QVERIFY(agreesWithin(ours.high, high, 0.035 * (high - low)));
            qInfo("%.4f to %.4f; numpy has %.4f to %.4f", ours.low, ours.high, low, high);
        }
        const json& exact = references_["percentiles"];
        const Interval ours = intervalOf({0, exact["values"]}).value_or(Interval());
        QVERIFY(agreesWithin(ours.low, exact["interval"][0]) &&
                agreesWithin(ours.high, exact["interval"][1]));
    }

    void intervalsCoverTheTruthOnlyByGroup() {
        std::mt19937_64 random(1); // NOLINT(bugprone-random-generator-seed)
        std::normal_distribution normal;
        const double truth = std::erfc(-0.5) / 2; // Of unit normals whose means are 1 apart.
        constexpr int studies = 500;
        std::array<int, 2> covered{};
        for (int study = 0; study < studies; ++study) {
            // The four questions on an image share its difficulty, and half their scores' variance.
            std::vector<RankedCase> cases(400);
            double difficulty = 0;
            double shared = 0;
            for (std::uint32_t i = 0; i < cases.size(); ++i) {
                difficulty = i % 4 == 0 ? normal(random) : difficulty;
                shared = i % 4 == 0 ? normal(random) : shared;
                const bool wrong = 2 * difficulty + normal(random) > 0.5;
                cases[i] = {wrong + (shared + normal(random)) / std::numbers::sqrt2, wrong, 0,
                            i / 4};
            }
            for (int& count : covered) {
                const Interval interval = aucInterval(cases, 800).value_or(Interval());
                count += interval.low <= truth && truth <= interval.high;
                for (std::uint32_t i = 0; i < cases.size(); ++i) {
                    cases[i].group = i;
                }
            }
        }
        qInfo("Of %d intervals, %d cover by group and %d by case", studies, covered[0], covered[1]);
        QVERIFY(covered[0] > 0.92 * studies && covered[0] < 0.975 * studies);
        QVERIFY(covered[1] < 0.9 * studies);
    }

    void tooLittleGivesNoInterval() {
        QVERIFY(aucInterval(singles(10, 5)));
        QVERIFY(!aucInterval(singles(9, 5)));
        QVERIFY(aucInterval(singles(200, 5)));
        QVERIFY(!aucInterval(singles(200, 3)));
        QVERIFY(!aucInterval(singles(200, 50), 0));
    }

    void aStopRequestEndsIt() {
        const Ranking ranking(singles(50, 20));
        const std::stop_source source;
        source.request_stop();
        QVERIFY_THROWS_EXCEPTION(
            Cancelled, bootstrap(std::array{Statistic{&ranking}}, {2000, 3, source.get_token()}));
    }

    void findsTheBestLambda() {
        const json& cases = references_["lambda"];
        const auto sigma = cases["sigma"].get<std::vector<double>>();
        const auto evidence = cases["evidence"].get<std::vector<double>>();
        const auto labels = cases["label"].get<std::vector<bool>>();
        QVERIFY(std::ranges::equal(
            lambdaAucs(sigma, evidence, labels), cases["aucs"].get<std::vector<double>>(),
            [](double ours, double theirs) { return agreesWithin(ours, theirs); }));
        QCOMPARE(bestLambda(sigma, evidence, labels), cases["best"].get<double>());
        QCOMPARE(bestLambda(sigma, std::vector(sigma.size(), 0.0), labels), 1.0);
        // Every lambda below -0.5 ranks these two rightly.
        QCOMPARE(bestLambda(std::array{2.0, 1.0}, std::array{1.0, 0.0}, {false, true}), -0.75);
        VERIFY_CONTAINS(
            test::errorOf([&] { bestLambda(sigma, evidence, std::vector(sigma.size(), true)); }),
            "both right and hallucinated");
    }
};

const test::Suite<RankingTest> rankingTest;

} // namespace

#include "ranking_test.moc"
