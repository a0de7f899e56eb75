#include "tests/ui/workbench.h"

#include <QDir>
#include <QXmlStreamReader>

using namespace cebag;
using test::Workbench;

namespace {

constexpr const char* question = "=1+1 <i>Is it red?</i>";

QByteArray contentsOf(const QString& path) {
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

class ExportTest : public QObject {
    Q_OBJECT

    std::unique_ptr<Workbench> bench_;

    /// The file's bytes, once the window says that it is saved.
    QByteArray exported(const QString& name, Qt::KeyboardModifiers modifiers = {}) {
        Workbench::press(Qt::Key_E, modifiers | Qt::ControlModifier);
        bench_->chooseFile(bench_->path(name));
        const bool saved = QTest::qWaitFor(
            [&] { return bench_->text("Status") == "Saved " + name; }, test::patience);
        return saved ? contentsOf(bench_->path(name)) : QByteArray();
    }

private Q_SLOTS:
    void initTestCase() {
        bench_ = std::make_unique<Workbench>(Workbench::withModel(false));
        QImage red(200, 200, QImage::Format_RGB32);
        red.fill(Qt::red);
        red.setText("Comment", "Doe_Jane");
        QDir().mkpath(bench_->path("Doe_Jane"));
        red.save(bench_->path("Doe_Jane/Doe_Jane.png"));
        bench_->drop({bench_->path("Doe_Jane/Doe_Jane.png")});
        QTRY_COMPARE(bench_->text("Question"), "");
        QVERIFY(bench_->waitForModel());
        bench_->type("Question", question);
        bench_->click("Ask");
        QVERIFY(bench_->waitForAnswer());
    }

    void cleanupTestCase() { bench_.reset(); }

    void thePngShowsTheImage() {
        const QImage sheet = QImage::fromData(exported("view.png"), "PNG");
        QCOMPARE_GT(sheet.width(), 2000);
        QCOMPARE(sheet.pixelColor(sheet.width() / 8, sheet.height() / 4), QColor(Qt::red));
    }

    void theSvgKeepsWordsAsText() {
        QXmlStreamReader svg(exported("view.SVG"));
        QVERIFY(svg.readNextStartElement());
        const QString text =
            svg.readElementText(QXmlStreamReader::IncludeChildElements).simplified();
        QVERIFY(!svg.hasError());
        VERIFY_CONTAINS(text, question);
        VERIFY_CONTAINS(text, "not a medical model");
        VERIFY_CONTAINS(text, "CEBaG");
    }

    void thePdfIsOnePage() {
        const QByteArray pdf = exported("view.pdf");
        QVERIFY(pdf.startsWith("%PDF-") && pdf.trimmed().endsWith("%%EOF"));
        QCOMPARE(pdf.count("/Type /Page\n"), 1);
    }

    void theCsvHasARowForEachTokenAndNoFormula() {
        const QByteArray csv = exported("tokens.csv", Qt::ShiftModifier);
        const qsizetype tokens =
            std::ssize(bench_->page().sheet().value_or(ui::CaseSheet()).evidence.tokens);
        QCOMPARE(csv.count('\n'), tokens + 1);
        QCOMPARE(csv.count(QByteArray("'") + question), tokens);
    }

    void noFileNamesThePatient() {
        const QByteArray all = exported("a.svg") + exported("a.png") + exported("a.pdf") +
                               exported("a.csv", Qt::ShiftModifier) +
                               contentsOf(bench_->path("settings.ini"));
        QVERIFY(all.contains("Is it red?"));
        QVERIFY(!all.contains("Doe_Jane"));
    }

    void anUnknownEndingWritesNothing() {
        Workbench::press(Qt::Key_E, Qt::ControlModifier);
        bench_->chooseFile(bench_->path("view.docx"));
        VERIFY_CONTAINS(bench_->waitForMessage(), ".png, .svg or .pdf");
        QVERIFY(!QFile::exists(bench_->path("view.docx")));
    }
};

} // namespace

QTEST_MAIN(ExportTest)
#include "export_test.moc"
