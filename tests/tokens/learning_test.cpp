#include "app/startup.h"
#include "core/stats/ranking.h"
#include "core/training/token_folds.h"
#include "core/training/word_marks.h"
#include "plugins/detectors/smoothing.h"
#include "tests/support/support.h"

#include <bit>
#include <deque>
#include <random>

using namespace cebag;

namespace {

enum class Signal { InRows, InEdges, None };

/// Answers of six tokens, in pairs that are much alike. A hallucinated one has two wrong
/// tokens. With no signal, each group has one label, so a fold that leaked would do well.
struct MadeUp {
    static constexpr std::size_t length = 6;

    explicit MadeUp(Signal signal, std::size_t count = 200) {
        syllabus.byToken = true;
        for (std::uint32_t number = 0; number < count; ++number) {
            const std::uint32_t group = number / 2;
            const bool wrong = std::mt19937(signal == Signal::None ? group : number)() % 2 == 1;
            std::vector<float> labels(length);
            std::fill_n(labels.begin() + number % 4, 2, wrong ? 1.F : 0.F);
            noise.seed(signal == Signal::None ? 1000 + group : 1000 + number);
            traces.push_back(traceOf(signal, labels, wrong));
            syllabus.specimens.push_back(
                {number,
                 {{&traces.back(), std::vector<Token>(length)}, labels, wrong, group},
                 true});
        }
    }

    HalfArray arrayOf(std::size_t rows, std::size_t columns,
                      const std::function<float(std::size_t, std::size_t)>& lift) {
        HalfArray array{rows, columns};
        for (std::size_t at = 0; at < rows * columns; ++at) {
            const float value =
                static_cast<float>(noise() % 1000) / 1000 + lift(at / columns, at % columns);
            array.numbers.push_back(
                static_cast<std::uint16_t>(std::bit_cast<std::uint32_t>(value) >> 16U));
        }
        return array;
    }

    Trace traceOf(Signal signal, const std::vector<float>& labels, bool wrong) {
        const float inRows = signal == Signal::InRows ? 1 : 0;
        const float inEdges = signal == Signal::InEdges ? 300 : 0;
        const HalfArray rows = arrayOf(length, 24, [&](std::size_t row, std::size_t column) {
            return column < 4 ? inRows * labels[row] : 0.F;
        });
        // In one layer, a hallucinated answer's states spread further.
        const HalfArray spectra = arrayOf(length, 5, [&](std::size_t row, std::size_t layer) {
            return row == 0 ? 30.F : inRows * (layer == 3 && wrong ? 9.F : 0.F);
        });
        // A wrong token looks at the first patch, and a right one as much at the last.
        const HalfArray edges =
            arrayOf(length, patchCount + 3 + length, [&](std::size_t row, std::size_t to) {
                return to == (labels[row] > 0 ? 0 : patchCount - 1) ? inEdges : 0.F;
            });
        const auto marked = [](std::size_t row, std::size_t column) {
            return row == 0 && column < 8 ? 3.F : 0.F;
        };
        return {{Tap::Shift, rows},
                {Tap::Roles, rows},
                {Tap::Routing, rows},
                {Tap::Nodes, rows},
                {Tap::Spectra, spectra},
                {Tap::Patches, arrayOf(patchCount, nodeWidth, marked)},
                {Tap::Words, arrayOf(3, nodeWidth, marked)},
                {Tap::Edges, edges}};
    }

    /// Of the answers, and of any tokens.
    std::pair<double, std::optional<double>> aucsOf(const std::string& detector) const {
        std::vector<RankedCase> answers;
        std::vector<RankedCase> tokens;
        auto specimen = syllabus.specimens.begin();
        for (const Marks& marks :
             marksOutOfFold(syllabus, *builtInPlugins().findTokenDetector(detector), {1})) {
            const TokenDetector::Example& example = specimen++->example;
            answers.push_back({marks.score, example.hallucinated});
            for (std::size_t at = 0; at < marks.tokens.size(); ++at) {
                tokens.push_back({marks.tokens[at], example.labels[at] > 0});
            }
        }
        return {Ranking(answers).measure(Metric::Auc).value_or(0),
                Ranking(tokens).measure(Metric::Auc)};
    }

    std::mt19937 noise{0}; // NOLINT(bugprone-random-generator-seed): a test repeats
    std::deque<Trace> traces;
    Syllabus syllabus;
};

void addEachDetector() {
    QTest::addColumn<bool>("marksTokens");
    for (const auto& detector : builtInPlugins().tokenDetectors) {
        QTest::newRow(detector->info().name.c_str()) << (detector->info().name != "d_score");
    }
}

class LearningTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void eachFindsAPlantedSignal_data() { addEachDetector(); }
    void eachFindsAPlantedSignal() {
        QFETCH(const bool, marksTokens);
        const auto [ofAnswers, ofTokens] = MadeUp(Signal::InRows).aucsOf(QTest::currentDataTag());
        QCOMPARE_GT(ofAnswers, 0.9);
        QCOMPARE(ofTokens.has_value(), marksTokens);
        QCOMPARE_GT(ofTokens.value_or(1), 0.9);
    }

    void noneLearnsRandomLabels_data() { addEachDetector(); }
    void noneLearnsRandomLabels() {
        // Its standard error over 100 groups is 0.058.
        QCOMPARE_LT(std::abs(MadeUp(Signal::None).aucsOf(QTest::currentDataTag()).first - 0.5),
                    0.17);
    }

    void onlyTheGraphSeesWhereATokenLooks() {
        const MadeUp data(Signal::InEdges);
        QCOMPARE_GT(data.aucsOf("uniprobe_stream").second.value_or(0), 0.9);
        QCOMPARE_LT(data.aucsOf("inner_expert").second.value_or(1), 0.6);
    }

    void threadsChangeNothingAndAStopEndsIt() {
        const MadeUp data(Signal::InRows, 60);
        const auto detector = builtInPlugins().findTokenDetector("uniprobe");
        const std::vector<Marks> alone = marksOutOfFold(data.syllabus, *detector, {1});
        QVERIFY(std::ranges::equal(marksOutOfFold(data.syllabus, *detector, {3}), alone, {},
                                   &Marks::tokens, &Marks::tokens));
        std::stop_source stop;
        QVERIFY_THROWS_EXCEPTION(Cancelled,
                                 marksOutOfFold(data.syllabus, *detector, {2, stop.get_token()},
                                                [&](double) { stop.request_stop(); }));
        VERIFY_CONTAINS(
            test::errorOf([&] { fitOnAll(MadeUp(Signal::InRows, 8).syllabus, *detector, {}); }),
            "takes 5 of each");
    }

    void aStreamingMarkIgnoresLaterTokens() {
        const MadeUp data(Signal::InRows, 60);
        Trace changed = data.traces.front();
        for (const Tap tap : {Tap::Nodes, Tap::Edges}) {
            changed[tap].numbers.back() =
                changed[tap].numbers[(MadeUp::length - 1) * changed[tap].columns] = 0x4200;
        }
        // Attention never goes to a later token.
        Trace whole = data.traces.front();
        for (Trace* trace : {&whole, &changed}) {
            HalfArray& edges = (*trace)[Tap::Edges];
            for (std::size_t row = 1; row < edges.rows; ++row) {
                edges.numbers[row * edges.columns - 1] = 0;
            }
        }
        const std::vector<Token> tokens(MadeUp::length);
        for (const auto& [name, same] : {std::pair("uniprobe_stream", true), {"uniprobe", false}}) {
            const auto detector = builtInPlugins().findTokenDetector(name);
            const auto marks =
                detector->mark(fitOnAll(data.syllabus, *detector, {}),
                               std::array{Traced{&whole, tokens}, Traced{&changed, tokens}});
            QCOMPARE(marks[0].tokens[4] == marks[1].tokens[4], same);
            QVERIFY(marks[0].tokens[5] != marks[1].tokens[5]);
        }
    }

    void smoothingSumsOverEveryPathOfTheChain() {
        const std::vector marks{0.3F, -2.F, 4.F, -0.5F, 1.F};
        const std::vector<float> ours = detectors::smoothed(marks, 0.93);
        for (std::size_t at = 0; at < marks.size(); ++at) {
            std::array<double, 2> mass{};
            for (unsigned path = 0; path < 32; ++path) {
                double weight = 1;
                for (std::size_t step = 0; step < marks.size(); ++step) {
                    weight *= (path >> step) % 2 == 1 ? std::exp(marks[step]) : 1;
                    weight *=
                        step == 0 || (path >> step) % 2 == (path >> (step - 1)) % 2 ? 0.93 : 0.07;
                }
                mass.at((path >> at) % 2) += weight;
            }
            QCOMPARE_LT(std::abs(ours[at] - std::log(mass[1] / mass[0])), 1e-5);
        }
    }

    void aFileComesBackWholeOrIsRefusedByName() {
        const test::Scratch scratch;
        const MadeUp data(Signal::InRows, 60);
        const auto detector = builtInPlugins().findTokenDetector("cortex");
        const Trained trained{"cortex",  "m",       {{"weights", "1"}},
                              "左",      {"img-1"}, 60,
                              "Labels.", 0.75,      fitOnAll(data.syllabus, *detector, {})};
        saveTrained(trained, scratch / "f");
        QVERIFY(readTrained(scratch / "f").learnt == trained.learnt);
        const std::string bytes = fileOf(readTrained(scratch / "f"));
        QCOMPARE(bytes, fileOf(trained));
        for (const auto& [from, to, cause] :
             {std::array{R"("cebag_detector": 1)", R"("cebag_detector": 2)", "has format 2"},
              {R"("columns": 24,)", R"("columns": 25,)", "is damaged"},
              {R"("cebag_detector")", R"("other")", "not a trained detector"}}) {
            const std::string spoilt =
                QString::fromStdString(bytes).replace(from, to).toStdString();
            test::writeFile(scratch / "spoilt", spoilt);
            VERIFY_CONTAINS(test::errorOf([&] { readTrained(scratch / "spoilt"); }), cause);
            VERIFY_CONTAINS(test::errorOf([&] { saveTrained(trained, scratch / "spoilt"); }),
                            "left alone");
        }
        const std::array answers{static_cast<const Traced&>(data.syllabus.specimens[0].example)};
        for (const auto& other : builtInPlugins().tokenDetectors) {
            if (other->info().name != "cortex") {
                VERIFY_CONTAINS(test::errorOf([&] { other->mark(trained.learnt, answers); }),
                                "does not fit");
            }
        }
    }

    void theBuiltInSpanDetectorFitsTodaysFeatures() {
        QVERIFY(featureSetOf(builtInSpanDetector()) == spans::FeatureSet::Extended);
    }
};

const test::Suite<LearningTest> learningTest;

} // namespace

#include "learning_test.moc"
