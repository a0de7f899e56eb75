#include "tests/ui/workbench.h"

#include <QFile>
#include <QRegularExpression>
#include <QXmlStreamReader>

using namespace cebag;
using test::Workbench;

namespace {

constexpr const char* question = "=1+1 <i>Is it red?</i>";

class ExportTest : public QObject {
    Q_OBJECT

    std::unique_ptr<Workbench> bench_;

    QByteArray exported(const QString& name, Qt::KeyboardModifiers modifiers = {}) {
        return bench_->exported(name, Qt::Key_E, modifiers);
    }

private Q_SLOTS:
    void initTestCase() {
        bench_ = std::make_unique<Workbench>(Workbench::withModel(false));
        QImage red(200, 200, QImage::Format_RGB32);
        red.fill(Qt::red);
        red.save(bench_->path("red.png"));
        bench_->open({bench_->path("red.png")});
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
        const qsizetype tokens = std::ssize(bench_->sheet().evidence.tokens);
        QCOMPARE(csv.count('\n'), tokens + 1);
        QCOMPARE(csv.count(QByteArray("'") + question), tokens);
    }

    void aMaskOverwritesThePixelsThemselves() {
        Workbench::press(Qt::Key_E, Qt::ControlModifier);
        QVERIFY(bench_->waitFor("Image to export"));
        const QRect canvas = bench_->find("Image to export")->rect();
        bench_->drag("Image to export", canvas.center(), canvas.topLeft() + QPoint(1, 1));
        bench_->click("Export with this image");
        const QString svg = bench_->savedAs("masked.svg");
        const QString embedded = QRegularExpression("base64,([^\"]+)").match(svg).captured(1);
        const QImage image = QImage::fromData(QByteArray::fromBase64(embedded.toLatin1()));
        QCOMPARE(svg.count("<image"), 1);
        QCOMPARE(image.pixelColor(image.width() / 4, image.height() / 4), QColor(Qt::black));
        QCOMPARE(image.pixelColor(image.width() * 3 / 4, image.height() / 4), QColor(Qt::red));
    }

    void theImageCanBeLeftOut() {
        Workbench::press(Qt::Key_E, Qt::ControlModifier);
        QVERIFY(bench_->waitFor("Image to export"));
        bench_->click("Leave the image out");
        const QByteArray svg = bench_->savedAs("words.svg");
        QVERIFY(svg.contains("CEBaG") && !svg.contains("<image"));
    }

    void anUnknownEndingWritesNothing() {
        exported("view.docx");
        VERIFY_CONTAINS(bench_->messages(), ".png, .svg or .pdf");
        QVERIFY(!QFile::exists(bench_->path("view.docx")));
    }
};

const test::Suite<ExportTest, QApplication> exportTest;

} // namespace

#include "export_test.moc"
