#include "core/domain/paper.h"
#include "core/report/comparison.h"
#include "core/report/csv_tables.h"
#include "core/report/methods.h"
#include "core/report/published.h"
#include "core/report/wording.h"
#include "tests/report/made_up_run.h"
#include "tests/support/support.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <random>
#include <set>

using namespace cebag;
using test::madeUpRun;

namespace {

Report reportOn(const Run& run, const ReportOptions& options = {.resamples = 200}) {
    return reportOf(std::make_shared<const Run>(run), test::detectorPlugins(), options);
}

QString q(const std::string& text) {
    return QString::fromStdString(text);
}

double aucOf(const Report& report, const std::string& detector) {
    return report.find(detector)->auc.value_or(Estimate{-1}).value;
}

Label& labelIn(Trial& trial) {
    return trial.labels.begin()->second;
}

/// Every figure of its tables and plots, to the last bit.
QString figuresOf(const Report& report) {
    const std::array settings{Setting{std::make_shared<const Report>(report), "a"}};
    std::string all = summaryCsv(settings) + strataCsv(settings) + casesCsv(report);
    for (const PlotKind kind : plotKinds()) {
        for (const PlotSeries& series : plotOf(report, kind).series) {
            for (const PlotPoint& point : series.points) {
                all += std::format("{} {}\n", point.x, point.y);
            }
        }
    }
    return q(all);
}

class ReportTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void orderAndThreadsChangeNoBit() {
        Run run = madeUpRun(300);
        const QString before = figuresOf(reportOn(run, {.resamples = 100, .threads = 1}));
        std::mt19937 random(2); // NOLINT(bugprone-random-generator-seed)
        for (const int threads : {2, 5}) {
            std::ranges::shuffle(run.trials, random);
            QCOMPARE(figuresOf(reportOn(run, {100, threads})), before);
        }
    }

    void eachCaseIsCountedOnce() {
        Run run = madeUpRun(100);
        run.trials[0] = {.id = "waiting"};
        run.trials[1].scores.erase("vase");
        run.trials[2].labels.clear();
        run.trials[3] = {.id = "broken", .failure = "Damaged."};
        labelIn(run.trials[4]) = Label::none("No reference.");
        run.trials[5].scores["se"] = {std::nullopt, "No draws."};
        run.trials[6].scores.erase("length");
        run.trials[7].seen = std::make_shared<const Observation>(
            Evidence{.answer = "one two three", .stop = StopReason::TokenLimit});
        const Report report = reportOn(run);
        VERIFY_CONTAINS(
            q(describe(report.counts, "image")),
            "and 1 cut short; besides them, 3 pending, 1 failed, 1 unlabelled and 2 not "
            "scored by every detector.");
        QCOMPARE(report.counts.compared, 93);
        QCOMPARE(report.find("cebag")->ranking.cases().size(), 93);
        QCOMPARE(report.strata.back().name, "3–4 words");
        QCOMPARE(report.strata.back().trials, std::vector<std::size_t>{7});
    }

    void aMissingDetectorTakesNoCaseAway() {
        Run run = madeUpRun(60);
        for (Trial& trial : run.trials) {
            trial.scores["e_only"] = {std::nullopt, trial.position < 9 ? "Rare." : "Usual."};
        }
        const Report report = reportOn(run);
        QCOMPARE(report.counts.compared, 60);
        QCOMPARE(report.find("e_only")->missing, "Usual.");
        VERIFY_CONTAINS(q(report.find("cebag_tuned")->missing), "e_only");
        QVERIFY(!report.find("e_only")->auc && !report.find("e_only")->aug && !report.oracle);
        QCOMPARE(std::ranges::count(detectorTable(report).notes, "E only: Usual."), 1);
        VERIFY_CONTAINS(q(plotOf(report, PlotKind::Roc, {"e_only"}).empty), "Usual.");
    }

    void aGroupsLabelsNeverReachItsOwnScores() {
        const Run run = madeUpRun(60);
        const auto before = reportOn(run, {0}).find("cebag_tuned")->scores;
        bool othersMoved = false;
        for (const Trial& chosen : std::span(run.trials).first(10)) {
            Run changed = run;
            for (Trial& trial : changed.trials) {
                if (trial.group == chosen.group) {
                    trial.review = labelIn(trial).hallucinated == false;
                }
            }
            const auto after = reportOn(changed, {0}).find("cebag_tuned")->scores;
            for (std::size_t i = 0; i < after.size(); ++i) {
                QVERIFY(after[i] && (run.trials[i].group != chosen.group || after[i] == before[i]));
            }
            othersMoved = othersMoved || after != before;
        }
        QVERIFY(othersMoved);
    }

    void importedScoresAreNotLearntAgain() {
        Run run = madeUpRun(60);
        run.header.imported = true;
        for (Trial& trial : run.trials) {
            trial.scores["cebag_tuned"] = {-labelIn(trial).score};
            trial.seen = nullptr;
        }
        const Report report = reportOn(run);
        QCOMPARE(aucOf(report, "cebag_tuned"), 1.0);
        const QString methods = q(methodsOf(report, "1"));
        VERIFY_CONTAINS(methods, "answered elsewhere");
        QVERIFY(!methods.contains("out of fold") && !methods.contains("Our own choices"));
    }

    void reviewsAloneCanLabel() {
        Run run = madeUpRun(30);
        run.header.labelling.reset();
        VERIFY_CONTAINS(q(reportOn(run).undefined), "No case has a label");
        run.trials[0].review = true;
        VERIFY_CONTAINS(q(reportOn(run).undefined), "Every compared answer is hallucinated");
        run.trials[1].review = false;
        const Report report = reportOn(run);
        QCOMPARE(report.labeller, "review only, 2 reviewed");
        QCOMPARE(report.counts.unlabelled, 28);
        QVERIFY(aucOf(report, "cebag") >= 0);
        QVERIFY(!report.find("cebag")->auc.value_or(Estimate()).interval);
    }

    void countsTheReviewersAgreement() {
        Run run = madeUpRun(20);
        for (std::size_t i = 0; i < 11; ++i) {
            labelIn(run.trials[i]) = i == 10 ? Label::none("") : Label::scored(i < 5 ? 0 : 1);
            run.trials[i].review = i < 4;
        }
        QCOMPARE(describe(reportOn(run).agreement),
                 "11 answers reviewed; the labeller agrees on 9 of the 10 that it labelled "
                 "(Cohen's κ 0.80).");
    }

    void aDetectorPaysForWhatItNeeds() {
        Run run = madeUpRun(20);
        run.seconds[Stage::Draws].erase(0);
        run.seconds.erase(Stage::TextPass);
        const Report report = reportOn(run);
        QCOMPARE(report.find("length")->secondsPerCase, 0.5);
        QCOMPARE(report.find("se")->secondsPerCase, 3.5);
        QCOMPARE(report.find("vase")->secondsPerCase, 7.5);
        QVERIFY(!report.find("cebag")->secondsPerCase);
    }

    void freeTextTypesAreCapped() {
        Run run = madeUpRun(100);
        for (Trial& trial : run.trials) {
            trial.type = trial.position < 30 ? "usual" : trial.id;
        }
        std::vector<Stratum> types = reportOn(run).strata;
        std::erase_if(types, [](const Stratum& one) { return one.by != "Question type"; });
        QCOMPARE(types.size(), 12);
        QCOMPARE(types.front().name, "usual");
        QCOMPARE(types.back().name, "60 other types");
        QCOMPARE(types.back().trials.size(), 60);
    }

    void pointsStandForTheirCases() {
        const Report report = reportOn(madeUpRun(2000), {0});
        const auto wrong = static_cast<double>(report.counts.hallucinated);
        for (const std::string name : {"cebag", "radflag"}) {
            const PlotSeries roc = plotOf(report, PlotKind::Roc, {name}).series.front();
            QVERIFY(roc.points.size() < 300);
            double area = 0;
            for (std::size_t i = 1; i < roc.points.size(); ++i) {
                const PlotPoint& point = roc.points[i];
                area += (point.x - roc.points[i - 1].x) * (point.y + roc.points[i - 1].y) / 2;
                const Confusion cells =
                    confusionOf(report, *report.find(name), point.scores.value_or(Interval()).low);
                QCOMPARE(static_cast<double>(cells.caught.size()) / wrong, point.y);
                QCOMPARE(trialsAt(report, roc, point).size(),
                         cells.caught.size() + cells.falseAlarms.size());
            }
            QVERIFY(std::abs(area - aucOf(report, name)) < 0.001);

            std::multiset<std::size_t> binned;
            for (const PlotSeries& bars : plotOf(report, PlotKind::Distribution, {name}).series) {
                for (const PlotPoint& bar : bars.points) {
                    const std::vector<std::size_t> trials = trialsAt(report, bars, bar);
                    binned.insert(trials.begin(), trials.end());
                }
            }
            QVERIFY(std::ranges::equal(binned, report.compared));
        }
    }

    void binaryLabelsGiveAFlatSensitivity() {
        Run run = madeUpRun(80);
        for (Trial& trial : run.trials) {
            labelIn(trial).score = std::floor(labelIn(trial).score);
        }
        const Report report = reportOn(run);
        const PlotSeries line = plotOf(report, PlotKind::ThresholdSensitivity).series.front();
        QCOMPARE(std::ranges::count(line.points, aucOf(report, "cebag"), &PlotPoint::y), 10);
    }

    void settingsHaveMeansAndWins() {
        std::vector<std::shared_ptr<Report>> reports;
        for (const double sign : {1, 1, -1}) {
            Run run = madeUpRun(40);
            run.header.detectors = {"up", "down"};
            for (Trial& trial : run.trials) {
                trial.scores = {{"up", {-sign * labelIn(trial).score}},
                                {"down", {sign * labelIn(trial).score}}};
            }
            run.header.published["up"] = {0.25};
            reports.push_back(std::make_shared<Report>(reportOn(run)));
        }
        const std::vector<std::shared_ptr<const Report>> shown(reports.begin(), reports.end());
        const TextTable table = settingsTable(shown, Metric::Auc);
        QCOMPARE(table.rows[0][2].text, "1.000 (0.250)");
        QCOMPARE(table.rows[3][2].text + ' ' + table.rows[3][3].text, "0.667 0.333");
        QCOMPARE(table.rows[4][2].text + ' ' + table.rows[4][3].text, "2 1");
        QVERIFY(table.rows[3][2].best && !table.rows[3][3].best);
        reports.back()->labeller = "match";
        QCOMPARE(settingsTable(shown, Metric::Auc).rows[2][1].text, "match");
    }

    void runsAreComparedInPairs() {
        const Run first = madeUpRun(120);
        Run second = first;
        second.trials[0].question = "Another question";
        second.trials.pop_back();
        std::ranges::reverse(second.trials);
        for (Trial& trial : second.trials) {
            trial.scores["se"] = {-labelIn(trial).score};
        }
        const Comparison comparison = compare(reportOn(first), reportOn(second));
        QCOMPARE(comparison.pairs.size(), 118);
        QCOMPARE(comparison.pairs.front().second, 117);
        VERIFY_CONTAINS(q(comparison.summary), "in the first only: 0");
        const auto& rows = comparison.table.rows;
        QCOMPARE(rows[0][4].text, "0.000 [0.000, 0.000]");
        QCOMPARE(rows[1][4].text, "0.000 [0.000, 0.000]");
        QCOMPARE(rows[10][3].text, "1.000 [1.000, 1.000]");
        QVERIFY(rows[10][4].text.starts_with('+'));
    }

    void aShardSaysThatItIsAPart() {
        Run run = madeUpRun(60);
        run.header.shard = {1, 3};
        const Report report = reportOn(run);
        for (const std::string& text : {methodsOf(report, ""), detectorTable(report).caption,
                                        plotOf(report, PlotKind::Roc).caption}) {
            for (const char* part : {"a part", "1/3", "not a medical model", "nli-deberta"}) {
                VERIFY_CONTAINS(q(text), part);
            }
        }
    }

    void onlyThePapersOwnSettingsStandBesideItsMeans() {
        std::vector<std::shared_ptr<const Report>> reports;
        double sum = 0;
        const auto add = [&](const char* model, const paper::Part& part,
                             const std::function<void(RunHeader&)>& edit) {
            Run run = madeUpRun(40, static_cast<unsigned>(reports.size()));
            RunHeader& header = run.header;
            header.model = model;
            header.dataset = part.dataset;
            header.mode = part.mode;
            header.protocol = paper::protocol;
            header.labelling = {paper::labeller, header.labelling.value_or(Labelling()).title,
                                paper::judge};
            header.settings = {{"NLI model", paper::nli}, {"draws", "10"}};
            edit(header);
            reports.push_back(std::make_shared<const Report>(reportOn(run, {.resamples = 0})));
        };
        add(paper::huatuo, paper::parts[0],
            [](RunHeader& header) { header.protocol += ", edited"; });
        add(paper::huatuo, paper::parts[0], [](RunHeader& header) { header.model += " + lora"; });
        add(paper::huatuo, paper::parts[0], [](RunHeader& header) { header.mode = "closed"; });
        add(paper::huatuo, paper::parts[0], [](RunHeader& header) { header.dataset += " train"; });
        QVERIFY(publishedMeans(reports).empty());

        for (const char* model : paper::models) {
            for (const paper::Part& part : paper::parts) {
                QVERIFY(reports.size() == 4 || !publishedMeans(reports).front().comparable);
                add(model, part, [](RunHeader&) {});
                sum += aucOf(*reports.back(), "cebag");
            }
        }
        const std::vector<PublishedMean> means = publishedMeans(reports);
        QCOMPARE(means.front().ours.value_or(0), sum / 16);
        QCOMPARE(publishedTable(means).rows.front().back().text,
                 decimal(sum / 16 - 0.679, 3, true));
        VERIFY_CONTAINS(q(publishedCsv(means)), ",16,0.596,0,1\r\n");

        reports.pop_back();
        add(paper::huatuo, paper::parts.back(),
            [](RunHeader& header) { header.settings["draws"] = "2"; });
        QVERIFY(publishedMeans(reports).front().comparable &&
                !publishedMeans(reports).back().comparable);

        reports.pop_back();
        add(paper::huatuo, paper::parts.back(),
            [](RunHeader& header) { header.dataset += " (first 40)"; });
        QCOMPARE(publishedMeans(reports).front().settings, 16U);
        QCOMPARE(publishedTable(publishedMeans(reports)).rows.front().back().text, "–");
    }

    void aStopRequestEndsIt() {
        const std::stop_source source;
        source.request_stop();
        QVERIFY_THROWS_EXCEPTION(Cancelled, reportOn(madeUpRun(50), {.stop = source.get_token()}));
    }
};

const test::Suite<ReportTest> reportTest;

} // namespace

#include "report_test.moc"
