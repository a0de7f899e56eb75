#include "core/risk/token_labels.h"
#include "core/spans/context.h"
#include "core/spans/corpus.h"
#include "core/tables/span_cell.h"
#include "tests/support/support.h"

#include <cmath>
#include <numeric>

using namespace cebag;

namespace {

/// "Left 肺 mass", after a thought, with the character in two tokens.
Trial answeredTrial(int number, std::optional<bool> wrong) {
    Observation seen{{.answer = "Left 肺 mass"}};
    seen.evidence.tokens.push_back({.text = "Hmm", .scored = false});
    for (const char* text : {" Left", " ", "", "肺", " mass"}) {
        seen.evidence.tokens.push_back({.text = text});
    }
    seen.evidence.tokens.push_back({.text = "<end>", .stop = true});
    seen.trace =
        std::make_shared<const Trace>(Trace{{Tap::Roles, {6, 1, std::vector<std::uint16_t>(6)}}});
    return {.id = std::to_string(number),
            .seen = std::make_shared<const Observation>(seen),
            .labels = {{"l", {wrong}}}};
}

std::string spelt(const TokenSpecimen& specimen) {
    std::string text;
    for (const float label : specimen.example.labels) {
        text += std::isnan(label) ? "?" : std::to_string(static_cast<int>(label));
    }
    return specimen.teaches ? text : "-";
}

std::vector<std::string> lessonsIn(const Run& run) {
    std::vector<std::string> all;
    std::ranges::transform(syllabusOf(run, {Tap::Roles}).specimens, std::back_inserter(all), spelt);
    return all;
}

class TokenLabelsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void tokensTakeTheBestLabelsThatThereAre() {
        Run run{{.labelling = Labelling{"l", "l"}},
                {answeredTrial(0, false), answeredTrial(1, true), answeredTrial(2, true),
                 answeredTrial(3, true), answeredTrial(4, true), answeredTrial(5, std::nullopt)}};
        const DetectorInfo detector{.name = "d", .needs = {.taps = {Tap::Roles}}};
        run.trials[1].labels["l"].spans = {{5, 8}};
        using Texts = std::vector<std::string>;
        QCOMPARE(lessonsIn(run), (Texts{"000000", "111111", "111111", "111111", "111111", "-"}));
        const Fitting first = run.header.fittings["d"] = syllabusOf(run, {Tap::Roles}).fitting;
        QVERIFY(first.labels.find("answer labels only") != std::string::npos);
        QVERIFY(!lacksFitting(run, detector));

        run.trials[2].labels["l"].spans = {{5, 8}};
        run.trials[2].claimReviews = {{{0, 4}, true}, {{9, 13}, false}};
        changeable(run.trials[3]).audit.emplace().claims = {
            {.span = {0, 4}, .verdict = ClaimVerdict::Supported},
            {.span = {5, 8}, .verdict = ClaimVerdict::NotFound},
            {.span = {9, 13}, .verdict = ClaimVerdict::Contradicted}};
        QCOMPARE(lessonsIn(run), (Texts{"000000", "00110?", "1???0?", "0???1?", "-", "-"}));
        QVERIFY(lacksFitting(run, detector));
        QVERIFY(syllabusOf(run, {Tap::Roles, Tap::Shift}).specimens.empty());
    }

    void spansAreReadAsPeopleWriteThem() {
        const std::string text = "𝛼 is 5 µg, not 50.";
        for (const char* cell :
             {"[[5, 9], [15, 17]]", "5-9 | 15-17", " 5 - 9; 15-17 ",
              R"([{"start": 5, "end": 9, "text": "5 µg"}, {"end": 17, "start": 15}])"}) {
            const std::vector<TextSpan> found = spansIn(cell, text);
            QCOMPARE(found.size(), 2U);
            QCOMPARE(found[0].in(text), "5 µg");
            QCOMPARE(found[1].in(text), "50");
        }
        QVERIFY(spansIn("", text).empty() && spansIn("[]", text).empty());
        for (const auto& [cell, cause] :
             {std::pair("1", "cannot be read"),
              {"[5, 9]", "cannot be read"},
              {"[[-1, 2]]", "cannot be read"},
              {"none", "cannot be read"},
              {"9-5", "does not lie"},
              {"5-19", "does not lie"},
              {R"([{"start": 6, "end": 10, "text": "5 µg"}])", "other words"}}) {
            VERIFY_CONTAINS(test::errorOf([&] { spansIn(cell, text); }), cause);
        }
        VERIFY_CONTAINS(test::errorOf([&] {
                            spansIn(std::string(100'000, '[') + std::string(100'000, ']'), text);
                        }),
                        "cannot be read");
    }

    void aWordIsWrongIfOneSpanCoversMostOfIt() {
        const std::vector<float> labels = wordLabelsOf(
            spans::LabelledAnswer{0, "abcd abcd\u00A0µµc abcd", {{0, 2}, {2, 4}, {6, 15}}});
        QCOMPARE(labels, (std::vector<float>{0, 1, 1, 0}));
    }

    void aPassageHasTheSentencesThatCoverTheClaim() {
        const spans::Context context("The scan is of the chest. There is no effusion. The heart is "
                                     "enlarged.\nOutdoorSeating: false");
        QCOMPARE(context.passageFor(spans::stemsOf("An enlarged heart, with effusions."), 70),
                 "There is no effusion.\nThe heart is enlarged.");
        QCOMPARE(context.passageFor(spans::stemsOf("An enlarged heart, with effusions."), 5),
                 "The heart is enlarged.");
        QVERIFY(context.isDenied("effus") && context.isDenied("seati") &&
                !context.isDenied("heart"));
    }

    /// The counts are those of the same rule in Python.
    void ragTruthIsReadWhole() {
        NEED_DATA("ragtruth");
        const spans::Corpus corpus = spans::readCorpus(test::data("ragtruth"), {});
        std::vector<float> labels;
        std::size_t answers = 0;
        for (const spans::Source& source : corpus.sources) {
            for (const spans::LabelledAnswer& answer : source.answers) {
                std::ranges::copy(wordLabelsOf(answer), std::back_inserter(labels));
                ++answers;
            }
        }
        QCOMPARE(corpus.sources.size(), 495U);
        QCOMPARE(answers, 2965U);
        QCOMPARE(labels.size(), 377500U);
        QCOMPARE(std::ranges::count(labels, 1.F), 17195);
    }
};

const test::Suite<TokenLabelsTest> tokenLabelsTest;

} // namespace

#include "token_labels_test.moc"
