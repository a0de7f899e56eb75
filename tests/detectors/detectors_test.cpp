#include "app/startup.h"
#include "core/experiment/scoring.h"
#include "tests/support/support.h"

#include <cmath>

using namespace cebag;

namespace {

double scoreOf(const std::string& name, const Observation& seen) {
    for (const auto& detector : builtInPlugins().detectors) {
        if (detector->info().name == name) {
            return detector->score(seen);
        }
    }
    return NAN;
}

QString refusalOf(const std::string& name, const Observation& seen) {
    return test::errorOf([&] { scoreOf(name, seen); });
}

/// The method's own example.
Observation example() {
    return {{.answer = "Left lung",
             .tokens = {{.logp = -0.1F, .logpText = -0.2F, .entropy = 0.5F},
                        {.logp = -2.F, .logpText = -5.F, .entropy = 3.F},
                        {.logp = -0.3F, .logpText = -0.1F, .entropy = 0.25F},
                        {.logp = -0.05F, .logpText = -0.05F, .entropy = 0.25F}}},
            {{"a", -0.1}, {"b", -0.5}, {"c", -1}, {"d", -0.2}},
            {{"e", std::log(0.25)}, {"f", std::log(0.25)}, {"g", std::log(0.5)}},
            {0, 0, 0, 1, 2, 0, 2, 3}};
}

class DetectorsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void eachGivesItsWorkedExample_data() {
        QTest::addColumn<double>("expected");
        QTest::newRow("cebag") << 1.39124084;
        QTest::newRow("sigma_only") << 0.80651643;
        QTest::newRow("e_only") << 0.725;
        QTest::newRow("avg_prob") << 0.6125;
        QTest::newRow("max_prob") << 2.0;
        QTest::newRow("avg_ent") << 1.0;
        QTest::newRow("max_ent") << 3.0;
        QTest::newRow("length") << 4.0;
        QTest::newRow("se") << 0.95818350;
        QTest::newRow("radflag") << 0.5;
        QTest::newRow("vase") << 1.28614453;
    }
    void eachGivesItsWorkedExample() {
        QFETCH(const double, expected);
        QCOMPARE_LT(std::abs(scoreOf(QTest::currentDataTag(), example()) - expected), 3e-8);
    }

    void vaseOfOppositeDraws() {
        const Observation seen{{.answer = "a"}, {{"a", -1}}, {{"b", -1}}, {0, 0, 1}};
        QCOMPARE_LT(std::abs(scoreOf("vase", seen) - 0.19086497), 1e-8);
    }

    void anEmptyDrawIsLeftOut() {
        Observation seen = example();
        seen.draws.push_back({"", -0.01});
        seen.clusters.insert(seen.clusters.begin() + 5, -1);
        for (const char* name : {"se", "radflag", "vase"}) {
            QCOMPARE(scoreOf(name, seen), scoreOf(name, example()));
        }
    }

    void unanimousDrawsTieExactly() {
        const Observation seen{{.answer = "a"},
                               {{"a", -0.3}, {"a", -0.7}, {"a", -0.11}, {"a", -2.9}},
                               {},
                               {0, 0, 0, 0, 0}};
        QVERIFY(scoreOf("se", seen) == 0);
    }

    void aTokenThatIsNotScoredDoesNotCount() {
        Observation seen = example();
        seen.evidence.tokens.push_back({.logp = -9, .entropy = 9, .stop = true, .scored = false});
        for (const char* name : {"cebag", "avg_prob", "max_prob", "avg_ent", "max_ent", "length"}) {
            QCOMPARE(scoreOf(name, seen), scoreOf(name, example()));
        }
    }

    void whatIsMissingIsNamedAndNeverScored() {
        Observation seen = example();
        seen.evidence.tokens[1].logpText = seen.evidence.tokens[2].entropy = NAN;
        seen.perturbedDraws.clear();
        seen.clusters.resize(5);
        seen.draws[0].meanLogp.reset();
        VERIFY_CONTAINS(refusalOf("cebag", seen), "without the image");
        VERIFY_CONTAINS(refusalOf("max_ent", seen), "entropy");
        VERIFY_CONTAINS(refusalOf("se", seen), "mean log-probability");
        QCOMPARE(scoreOf("sigma_only", seen), scoreOf("sigma_only", example()));
        QCOMPARE(scoreOf("radflag", seen), 0.5);
        seen.clusters.clear();
        VERIFY_CONTAINS(refusalOf("radflag", seen), "NLI");

        const Observation textOnly{{.answer = "the left  lung"}};
        VERIFY_CONTAINS(refusalOf("avg_prob", textOnly), "log-probability");
        VERIFY_CONTAINS(refusalOf("vase", textOnly), "drawn");
        QCOMPARE(scoreOf("length", textOnly), 3.0);
    }

    void anEmptyAnswerHasNoScore() {
        const auto seen = std::make_shared<Observation>(example());
        seen->evidence.answer.clear();
        const Registry plugins = builtInPlugins();
        RunHeader header;
        for (const auto& detector : plugins.detectors) {
            header.detectors.push_back(detector->info().name);
        }
        Trial trial{.seen = seen};
        scoreAnswer(trial, header, plugins);
        scoreDraws(trial, header, samplingDetectorsOf(header.detectors, plugins), plugins);
        for (const auto need : {&Needs::audit, &Needs::words}) {
            scoreDraws(trial, header, samplingDetectorsOf(header.detectors, plugins, need),
                       plugins);
        }
        for (const std::string& name : header.detectors) {
            const auto& [value, reason] = trial.scores.at(name);
            QVERIFY(!value);
            VERIFY_CONTAINS(QString::fromStdString(reason), "empty");
        }
    }
};

const test::Suite<DetectorsTest> detectorsTest;

} // namespace

#include "detectors_test.moc"
