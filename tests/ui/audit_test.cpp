#include "core/runs/run_file.h"
#include "tests/support/models.h"
#include "tests/ui/workbench.h"
#include "ui/audit/audit_page.h"

#include <QAbstractItemModelTester>
#include <QClipboard>
#include <QDirIterator>
#include <QListWidget>
#include <QTabBar>
#include <QTableView>
#include <QTextBlock>
#include <QTextEdit>

using namespace cebag;
using test::patience;
using test::Workbench;

namespace {

/// By their folders, since the bench's cache is empty.
QVariantMap withAuditModels(QVariantMap preferences = {}) {
    for (const auto& [key, id] : {std::pair("audit/nli", "cross-encoder/nli-deberta-v3-small"),
                                  {"audit/embedder", usualEmbedder}}) {
        preferences[key] = QString::fromStdString(
            locateModel(id, hub::Settings::fromEnvironment()).folder.string());
    }
    return preferences;
}

void openAuditPage(const Workbench& bench) {
    bench.click("Cancel");
    bench.activate();
    bench.trigger("Audit");
}

/// The stretches of the text that have this kind of line under them.
QStringList underlined(const Workbench& bench, QTextCharFormat::UnderlineStyle style) {
    QStringList parts;
    const QTextDocument* text = bench.find<QTextEdit>("Audited text")->document();
    for (QTextBlock block = text->begin(); block.isValid(); block = block.next()) {
        for (const QTextLayout::FormatRange& range : block.textFormats()) {
            if (range.format.underlineStyle() == style) {
                parts << block.text().mid(range.start, range.length);
            }
        }
    }
    return parts;
}

QString cardsOf(const Workbench& bench) {
    QString all;
    const auto* list = bench.find<QListWidget>("Claims");
    for (int row = 0; row < list->count(); ++row) {
        all += list->item(row)->data(Qt::AccessibleTextRole).toString() + '\n';
    }
    return all;
}

class AuditTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aPastedTextIsUnderlinedAtItsCharactersAndExportedAsItWasSeen() {
        const Workbench bench(withAuditModels());
        openAuditPage(bench);
        bench.trigger("Use a folder…");
        bench.chooseFile(QString::fromStdString(test::reference("audit/pdfs").string()));
        QTRY_VERIFY_WITH_TIMEOUT(bench.find("Skipped files"), patience);
        QCOMPARE(bench.text("Skipped files"), "Skipped: 4");
        bench.type(
            "Answer or draft report",
            "𝛼 <b>is</b> a letter.\n右侧胸腔积液。未见气胸。Fentanyl is given in doses of 500 µg.");
        bench.type("The case's report", "左侧胸腔积液，QUIXLE。未见气胸。");
        Workbench::press(Qt::Key_Return, Qt::ControlModifier);
        QVERIFY(bench.waitFor("Audited text"));
        VERIFY_CONTAINS(bench.text("Action"), "Flag");
        QCOMPARE(underlined(bench, QTextCharFormat::DashUnderline),
                 QStringList{"𝛼 <b>is</b> a letter."});
        QCOMPARE(underlined(bench, QTextCharFormat::SingleUnderline), QStringList{"未见气胸。"});
        QCOMPARE(underlined(bench, QTextCharFormat::WaveUnderline),
                 QStringList({"右侧胸腔积液。", "Fentanyl is given in doses of ", "500 µg", "."}));
        for (const char* part : {"<b>is</b>", "QUIXLE", "guideline.pdf, page 1"}) {
            VERIFY_CONTAINS(cardsOf(bench), part);
        }
        bench.click("Copy with disclaimer");
        VERIFY_CONTAINS(QApplication::clipboard()->text(), "no substitute");

        bench.click("Export the report…");
        QTRY_VERIFY(bench.find("Save")->isEnabled());
        bench.find<QTextEdit>("Report")->append("Seen by me.");
        bench.click("Save");
        const QString saved = bench.savedAs("audit.html");
        VERIFY_CONTAINS(saved, "Seen by me.");
        QVERIFY(!saved.contains("QUIXLE") && !saved.contains("guideline.pdf"));
        bench.click("Export the report…");
        QTRY_VERIFY(bench.find("Save")->isEnabled());
        bench.click("Save");
        QVERIFY(bench.savedAs("audit.pdf").startsWith("%PDF"));

        bench.trigger("Hide identifiers");
        QVERIFY(!cardsOf(bench).contains("QUIXLE") && !cardsOf(bench).contains("guideline"));
        QVERIFY(!bench.find("The case's report") &&
                !bench.text("State of the library").contains("pdfs"));
    }

    void missingModelsAreFetchedOnlyWithLeave() {
        Workbench bench;
        openAuditPage(bench);
        bench.type("Answer or draft report", "No effusion.");
        bench.click("Audit (Ctrl+Enter)");
        VERIFY_CONTAINS(bench.text("Downloads"), "nli-deberta-v3-base will be downloaded");
        bench.click("Cancel");
        QVERIFY(bench.hub().requests().empty());
    }

    void anAnswerFromInspectIsHeldAgainstItsOwnStudysReport() {
        const Workbench bench(withAuditModels(Workbench::withModel(false)));
        QVERIFY(bench.waitForModel());
        bench.open({QString::fromStdString(test::reference("audit/study").string())});
        QVERIFY(bench.waitForImage());
        QVERIFY(!bench.ask("Where is the pleural effusion?").answer.empty());
        bench.trigger("Audit this answer");
        QVERIFY(bench.waitFor("Audited text"));
        VERIFY_CONTAINS(bench.text("The case's report"), "left pleural");
        QVERIFY(!bench.text("The case's report").contains("right pleural"));
        bench.click("Answer again");
        QVERIFY(bench.waitFor("Which answer"));
        QCOMPARE(bench.find<QTabBar>("Which answer")->currentIndex(), 1);
    }

    void aRunIsQueuedByRiskAndReviewsReachItsFile() {
        const Workbench bench(withAuditModels());
        openAuditPage(bench);
        test::writeFile(bench.path("answers.csv").toStdString(),
                        "question,answer,evidence\nIs there a mass?,No,No mass.\n"
                        "Is there a cyst?,Yes,No cyst.\nIs there a stone?,Yes,\n");
        bench.trigger("Open runs or results…");
        bench.chooseFile(bench.path("answers.csv"));
        QTRY_VERIFY(!bench.find("What to audit"));
        bench.trigger("Audit");
        bench.find<QTabBar>("What to audit")->setCurrentIndex(1);
        QTRY_VERIFY(bench.find("Audit the run")->isEnabled());
        QAbstractItemModel* queue = bench.find<QTableView>("Review queue")->model();
        const QAbstractItemModelTester tester(queue);
        bench.click("Audit the run");
        QTRY_COMPARE_WITH_TIMEOUT(queue->rowCount(), 3, patience);
        for (int row = 0; const char* action : {"Flag", "Review", "No concern found"}) {
            QCOMPARE(queue->index(row++, 1).data(), action);
        }
        bench.find("Review queue")->setFocus();
        for (const Qt::Key key : {Qt::Key_W, Qt::Key_Down, Qt::Key_X, Qt::Key_C}) {
            Workbench::press(key);
        }
        VERIFY_CONTAINS(bench.text("The run's audit"), "3 of 3");
        const std::filesystem::path file =
            QDirIterator(bench.path("runs"), {"*.cebag"}).nextFileInfo().filesystemFilePath();
        QTRY_COMPARE(readRun(file).trials[0].review, false);
        const std::vector<Trial> trials = readRun(file).trials;
        QVERIFY(trials[1].review == true && trials[2].review == true);
        QVERIFY(trials[1].claimReviews == (std::map<TextSpan, bool>{{{0, 3}, true}}));
    }
};

const test::Suite<AuditTest, QApplication> auditTest;

} // namespace

#include "audit_test.moc"
