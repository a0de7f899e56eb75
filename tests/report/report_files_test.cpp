#include "core/domain/bytes.h"
#include "core/exchange/import.h"
#include "core/files/file.h"
#include "core/report/latex.h"
#include "core/tables/table.h"
#include "tests/report/made_up_run.h"
#include "tests/support/support.h"
#include "ui/figures/plot_chart.h"
#include "ui/figures/report_files.h"
#include "ui/figures/theme.h"

#include <QAbstractAxis>
#include <QChart>
#include <QGraphicsLayout>
#include <QGraphicsScene>
#include <QImage>
#include <QLegendMarker>
#include <QRegularExpression>
#include <QTextDocument>

using namespace cebag;
using namespace cebag::ui;
namespace fs = std::filesystem;

namespace {

std::shared_ptr<const Report> sharedReportOn(const Run& run) {
    return std::make_shared<const Report>(
        reportOf(std::make_shared<const Run>(run), test::detectorPlugins(), {.resamples = 50}));
}

Run awkwardRun() {
    Run run = test::madeUpRun(80);
    test::makeAwkward(run);
    return run;
}

void exportTo(const fs::path& path, const Run& run,
              const ExportOptions& options = {.formats = {}}) {
    saveExport(path, prepared(exportFilesOf({sharedReportOn(run)}, options)), {});
}

QString joined(const std::vector<std::string>& cells) {
    QStringList list;
    for (const std::string& cell : cells) {
        list += QString::fromStdString(cell);
    }
    return list.join(',');
}

bool isWhite(const QImage& part) {
    QImage white = part;
    white.fill(Qt::white);
    return part == white;
}

class ReportFilesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void casesReadBackUnchanged() {
        Run run = awkwardRun();
        run.header.detectors = {"cebag", "label"};
        const test::Scratch scratch;
        exportTo(scratch / "a.ZIP", run);
        const Table cases = readTables(fileAt(scratch / "a.ZIP/cases.csv")).front();
        QCOMPARE(joined(cases.headers),
                 "id,image,question,reference,answer,label,label_score,cebag,label_2,group,closed,"
                 "type,stop_reason,failure,labeller,labeller_label,review,cebag_format");
        for (std::size_t i = 0; i < test::awkwardTexts.size(); ++i) {
            QCOMPARE(cases.rows[i][4], test::awkwardTexts.at(i));
        }
        QCOMPARE(joined(cases.rows.back().cells),
                 "case79,,,,,,,,,,,,,The image is damaged.,auto (nli-deberta-v3-base),,,1");

        exportTo(scratch / "b", run, {.formats = {}, .ownIds = {{{"case0", "Smith 7"}}}});
        std::vector<fs::path> naming;
        for (const auto& entry : fs::recursive_directory_iterator(scratch / "b")) {
            if (entry.is_regular_file() &&
                readFile(entry, 1 << 24).find("Smith 7") != std::string::npos) {
                naming.push_back(entry.path().filename());
            }
        }
        QCOMPARE(naming, std::vector<fs::path>{"cases.csv"});
    }

    void anImportGivesTheSameFigures() {
        const Run run = awkwardRun();
        const auto before = sharedReportOn(run);
        const test::Scratch scratch;
        exportTo(scratch / "a.zip", run);
        exportTo(scratch.path(), run);
        for (const char* name : {"a.zip", "cases.csv"}) {
            const auto after = sharedReportOn(importRuns({scratch / name}, {}).runs.at(0).run);
            QCOMPARE(after->labeller, before->labeller);
            for (const DetectorReport& detector : before->detectors) {
                const DetectorReport* again = after->find(detector.name);
                QVERIFY2(again && again->auc && again->auc == detector.auc &&
                             again->aug == detector.aug,
                         (name + (": " + detector.name)).c_str());
            }
        }
    }

    void onlyGreenGetsGreensTable() {
        Run run = test::madeUpRun(20);
        const test::Scratch scratch;
        const fs::path table = scratch / (prefixOf(run.header) + "_green.csv");
        exportTo(scratch.path(), run);
        QVERIFY(!fs::exists(table));

        run.header.labelling = Labelling{"green", "green"};
        run.trials[0].labels["green"] = Label::scored(
            0.5, "[Clinically Significant Errors]:\n(a) False: 1. x\n(b) Missed: 2. y; z\n"
                 "[Clinically Insignificant Errors]:\n(c) Place: 4. w\n[Matched Findings]:\n3. u");
        run.trials[0].review = false;
        run.trials[1].labels["green"] = Label::none("Unreadable.");
        exportTo(scratch.path(), run);
        const std::vector<Row> rows = readTables(File(table)).front().rows;
        VERIFY_CONTAINS(joined(rows[0].cells), "show?,What does finding 0 show? an effusion,");
        VERIFY_CONTAINS(joined(rows[0].cells), ",0.5,1,2,0,0,0,0,3,green,1");
        VERIFY_CONTAINS(joined(rows[1].cells), "Unreadable.,,,,,,,,,green,1");
    }

    void aFailureLosesNothing() {
        const test::Scratch scratch;
        const std::vector<PreparedFile> files{
            {"cases.csv", [] { return "new"; }},
            {"b", []() -> std::string { throw Error("It failed.", "Retry."); }}};
        for (const char* name : {"cases.csv", "old.zip", "notes.txt"}) {
            test::writeFile(scratch / name, "old");
        }
        const auto first = std::span(files).first(1);
        const std::stop_source stopped;
        stopped.request_stop();
        for (const fs::path& target : {scratch.path(), scratch / "old.zip", scratch / "new.zip"}) {
            VERIFY_CONTAINS(test::errorOf([&] { saveExport(target, files, {}); }), "It failed.");
            QVERIFY_THROWS_EXCEPTION(Cancelled, saveExport(target, first, stopped.get_token()));
        }
        VERIFY_CONTAINS(test::errorOf([&] { saveExport(scratch / "notes.txt", first, {}); }),
                        "notes.txt");
        QCOMPARE(readFile(scratch / "cases.csv", 9) + readFile(scratch / "old.zip", 9), "oldold");
        saveExport(scratch.path(), first, {});
        QCOMPARE(readFile(scratch / "cases.csv", 9) + readFile(scratch / "notes.txt", 9), "newold");
        QCOMPARE(std::distance(fs::directory_iterator(scratch.path()), {}), 3);
    }

    void figuresHaveTheirSizeAndNothingRunsOffThem() {
        Run run = awkwardRun();
        run.header.model = std::string(90, 'm');
        const auto report = sharedReportOn(run);
        for (const QSizeF& size : {QSizeF(85, 60), {85, 120}, {40, 40}, {180, 70}}) {
            for (const PlotKind kind : plotKinds()) {
                const QImage image = QImage::fromData(
                    encode(plotFigure(plotOf(*report, kind), size), FigureFormat::Png, 254));
                QCOMPARE(image.size(), (10 * size).toSize());
                QCOMPARE(image.dotsPerMeterX(), 10'000);
                const auto [width, height] = std::pair(image.width(), image.height());
                QVERIFY(!isWhite(image));
                QVERIFY(isWhite(image.copy(0, 0, width, 1)) &&
                        isWhite(image.copy(0, 0, 1, height)));
                QVERIFY(isWhite(image.copy(0, height - 1, width, 1)));
                QVERIFY(isWhite(image.copy(width - 1, 0, 1, height)));
            }
        }
        VERIFY_CONTAINS(test::errorOf([&] { exportFilesOf({report}, {.millimetres = {0, 60}}); }),
                        "Choose sides");
    }

    void noLabelRunsOffItsChart() {
        const auto report = sharedReportOn(test::madeUpRun(80));
        for (const PlotKind kind : plotKinds()) {
            QGraphicsScene scene;
            QChart* chart = plotChart(plotOf(*report, kind), paletteOf(Theme::Light), {}).release();
            scene.addItem(chart);
            chart->resize(400, 260);
            chart->layout()->activate();
            int labels = 0;
            for (QGraphicsItem* item : scene.items()) {
                if (const auto* text = qgraphicsitem_cast<QGraphicsTextItem*>(item);
                    text && text->isVisible()) {
                    const double pad = text->document()->documentMargin() + 1;
                    QVERIFY2(chart->geometry().contains(
                                 text->sceneBoundingRect().adjusted(pad, pad, -pad, -pad)),
                             qPrintable(text->toPlainText()));
                    ++labels;
                }
            }
            QVERIFY(labels > 6);
        }
    }

    void noAxisTitleIsCutShort() {
        const auto report = sharedReportOn(test::madeUpRun(80));
        for (const PlotKind kind : plotKinds()) {
            const Plot plot = plotOf(*report, kind);
            for (const QSizeF& size : {QSizeF(85, 50), {85, 65}, {85, 120}}) {
                const QString svg = QString(encode(plotFigure(plot, size), FigureFormat::Svg))
                                        .remove(QRegularExpression("<[^>]*>\\n?"));
                VERIFY_CONTAINS(svg, QString::fromStdString(plot.x.title));
                VERIFY_CONTAINS(svg, QString::fromStdString(plot.y.title));
            }
        }
    }

    void thinAndOddRunsStillExport() {
        std::vector<Run> runs{test::madeUpRun(0), test::madeUpRun(1), test::madeUpRun(3)};
        for (const double scale : {0.0, 1e-320, 1e17, 1.7e308}) {
            for (Trial& trial : runs.emplace_back(test::madeUpRun(12)).trials) {
                trial.scores["cebag"] = {scale * (trial.position % 3 - 1)};
            }
        }
        for (const Run& run : runs) {
            const test::Scratch scratch;
            exportTo(scratch.path(), run, {.formats = {FigureFormat::Svg}});
            for (const char* name : {"distribution.svg", "roc.svg", "summary.csv", "table.tex"}) {
                const auto text = QString::fromStdString(readFile(scratch / name, 1 << 24));
                VERIFY_CONTAINS(text, "nli-");
                QVERIFY2(!text.contains(QRegularExpression(R"(\b(nan|inf)\b)")), name);
            }
        }
    }

    void namesStayText() {
        Plot plot = plotOf(*sharedReportOn(awkwardRun()), PlotKind::Distribution, {"<b>x</b>"});
        plot.series.front().title = "<i>y";
        const auto chart = plotChart(plot, paletteOf(Theme::Dark), {});
        QCOMPARE(chart->axes(Qt::Horizontal).front()->titleText(), "&lt;b&gt;x&lt;/b&gt;");
        QCOMPARE(chart->legend()->markers().front()->label(), "&lt;i&gt;y");
        QCOMPARE(latexText("50% & a_b\n\\σ é"), R"(50\% \& a\_b \textbackslash{}$\sigma$ \'{e})");
    }

    void everyDetectorHasItsOwnPen() {
        for (const Theme theme : {Theme::Light, Theme::Dark}) {
            QList<QPen> pens;
            for (const DetectorInfo& info : test::detectorPlugins().detectorInfos()) {
                const QPen pen = penOf(info.name, paletteOf(theme));
                QVERIFY(!pens.contains(pen));
                QVERIFY(pens.isEmpty() || pens.front().widthF() > 2 * pen.widthF());
                pens += pen;
            }
        }
    }
};

const test::Suite<ReportFilesTest, QApplication> reportFilesTest;

} // namespace

#include "report_files_test.moc"
