#include "core/stats/cebag.h"
#include "tests/support/support.h"

#include <cmath>
#include <limits>

using namespace cebag;

namespace {

Evidence evidenceOf(const std::vector<float>& withImage, const std::vector<float>& without) {
    Evidence evidence{.answer = "Yes"};
    for (std::size_t i = 0; i < withImage.size(); ++i) {
        evidence.tokens.push_back({.logp = withImage[i], .logpText = without.at(i)});
    }
    return evidence;
}

Evidence workedExample() {
    return evidenceOf({-0.1F, -2, -0.3F, -0.05F}, {-0.2F, -5, -0.1F, -0.05F});
}

bool agrees(double value, double expected) {
    return std::abs(value - expected) < 1e-7;
}

QString refusalOf(const Evidence& evidence) {
    return test::errorOf([&] { cebagOf(evidence).value(); });
}

class CebagScoreTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void matchesTheWorkedExample() {
        const Cebag terms = cebagOf(workedExample()).value();
        QCOMPARE(terms.length, 4);
        QVERIFY(agrees(terms.mean, -0.6125));
        QVERIFY(agrees(terms.gain, 2.9));
        QVERIFY(agrees(terms.evidence, 0.725));
        QVERIFY(agrees(terms.sigma, 0.80651643));
        QVERIFY(agrees(terms.score, 1.39124084));
    }

    void onlyTheGainKeepsItsSign() {
        const Cebag supported = cebagOf(evidenceOf({-1, -3}, {-2, -4})).value();
        const Cebag contradicted = cebagOf(evidenceOf({-1, -3}, {0, -2})).value();
        QCOMPARE(supported.gain, 2.0);
        QCOMPARE(contradicted.gain, -2.0);
        QCOMPARE(supported.score, 2.0);
        QCOMPARE(contradicted.score, 2.0);
    }

    void oppositeShiftsCancel() {
        const Cebag terms = cebagOf(evidenceOf({-1, -5}, {-4, -2})).value();
        QCOMPARE(terms.evidence, 0.0);
        QCOMPARE(terms.score, 2.0);
    }

    void equalProbabilitiesHaveNoSpread() {
        const std::vector unsure(200, -17.3F);
        QCOMPARE(cebagOf(evidenceOf(unsure, std::vector(200, -1.0F))).value().score, 0.0);
    }

    void unscoredTokensDoNotCount() {
        Evidence evidence = workedExample();
        evidence.tokens.insert(evidence.tokens.begin() + 1, {.logp = -9, .scored = false});
        evidence.tokens.push_back({.logp = std::nanf(""), .stop = true, .scored = false});
        QCOMPARE(cebagOf(evidence).value().length, 4);
        QCOMPARE(cebagOf(evidence).value().score, cebagOf(workedExample()).value().score);
    }

    void oneWordNeedsItsStopToken() {
        Evidence evidence = evidenceOf({-1, 0}, {-1, 0});
        evidence.tokens.back().stop = true;
        QCOMPARE(cebagOf(evidence).value().score, 0.5);
        evidence.tokens.back().scored = false;
        VERIFY_CONTAINS(refusalOf(evidence), "too short to score");
        evidence.tokens.clear();
        VERIFY_CONTAINS(refusalOf(evidence), "too short to score");
    }

    void anEmptyAnswerHasNoScore() {
        Evidence evidence = workedExample();
        evidence.answer.clear();
        VERIFY_CONTAINS(refusalOf(evidence), "empty");
    }

    void nonFiniteInputHasNoScore() {
        constexpr float infinity = std::numeric_limits<float>::infinity();
        for (const float bad : {infinity, -infinity, std::nanf("")}) {
            for (const Evidence& evidence :
                 {evidenceOf({-1, bad}, {-1, -2}), evidenceOf({-1, -2}, {bad, -2}),
                  evidenceOf({-1, -1}, {-1, bad}), evidenceOf({bad, bad}, {bad, bad})}) {
                VERIFY_CONTAINS(refusalOf(evidence), "not a finite number");
            }
        }
    }
};

const test::Suite<CebagScoreTest> cebagScoreTest;

} // namespace

#include "cebag_score_test.moc"
