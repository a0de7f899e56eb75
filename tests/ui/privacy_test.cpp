#include "tests/app/program.h"
#include "tests/ui/workbench.h"

#include <QAbstractItemView>
#include <QComboBox>
#include <QDirIterator>
#include <QRegularExpression>
#include <QScopeGuard>
#include <QSettings>

using namespace cebag;
using test::Workbench;

namespace {

/// Those that oracle/patient_references.py put in every tag and path.
QStringList identifiers() {
    return {"QUIXLE", "7365421", "19370621", "1937-06-21"};
}

/// With what is packed inside it: images in an SVG, streams in a PDF, and compressed PNG text.
/// A PDF's words are glyph numbers, but it is painted from the same figure as the SVG.
QByteArray unpacked(const QByteArray& bytes) {
    QByteArray all = bytes;
    const QString text = QString::fromLatin1(bytes);
    for (const auto& match : QRegularExpression("base64,([^\"]+)").globalMatch(text)) {
        all += unpacked(QByteArray::fromBase64(match.captured(1).toLatin1()));
    }
    for (const auto& match : QRegularExpression("\nstream\n|zTXt[^\\0]*\\0\\0").globalMatch(text)) {
        all += qUncompress(QByteArray("\0\x10\0\0", 4) + bytes.mid(match.capturedEnd()));
    }
    return all;
}

bool holdsAnIdentifier(const QByteArray& bytes) {
    // Dropping the zeros finds UTF-16 too.
    const QString text = QString::fromLatin1(unpacked(bytes)).remove(QChar(0));
    return std::ranges::any_of(identifiers(), [&](const QString& each) {
        return text.contains(each, Qt::CaseInsensitive);
    });
}

QStringList filesWithAnIdentifier(const QStringList& folders) {
    QStringList found;
    for (const QString& folder : folders) {
        for (QDirIterator walk(folder, QDir::Files | QDir::Hidden, QDirIterator::Subdirectories);
             walk.hasNext();) {
            QFile file(walk.next());
            if (!file.open(QIODevice::ReadOnly) ||
                holdsAnIdentifier(file.readAll() + walk.fileName().toUtf8())) {
                found << walk.fileInfo().dir().dirName();
            }
        }
    }
    found.removeDuplicates();
    return found;
}

QString textIn(const QAbstractItemModel& model, const QModelIndex& parent = {}) {
    QString text;
    for (int row = 0; row < model.rowCount(parent); ++row) {
        for (int column = 0; column < model.columnCount(parent); ++column) {
            const QModelIndex cell = model.index(row, column, parent);
            text += cell.data().toString() + cell.data(Qt::ToolTipRole).toString() + '\n';
        }
        text += textIn(model, model.index(row, 0, parent));
    }
    return text;
}

QByteArray textOnScreen() {
    QString text;
    for (const QWidget* widget : QApplication::allWidgets()) {
        if (!widget->isVisible()) {
            continue;
        }
        text += widget->property("text").toString() + widget->windowTitle() + widget->toolTip() +
                widget->accessibleDescription();
        if (const auto* view = qobject_cast<const QAbstractItemView*>(widget)) {
            text += textIn(*view->model());
        } else if (const auto* box = qobject_cast<const QComboBox*>(widget)) {
            text += textIn(*box->model());
        }
    }
    return text.toUtf8();
}

QByteArray& logged() {
    static QByteArray messages;
    return messages;
}

class PrivacyTest : public QObject {
    Q_OBJECT

    QVariantMap preferences_ = Workbench::withModel(false);
    test::Scratch home_;
    test::Scratch inputs_;

    QString home() const { return QString::fromStdString(home_.path().string()); }

private Q_SLOTS:
    void initTestCase() {
        for (const char* variable : {"HOME", "TMPDIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME",
                                     "XDG_CACHE_HOME", "XDG_STATE_HOME"}) {
            qputenv(variable, home().toUtf8());
        }
        // Qt has read this one's variable already.
        QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, home());
    }

    void theSearchItselfFindsAnIdentifier() {
        QVERIFY(holdsAnIdentifier("\nstream\n" + qCompress("a Quixle b").mid(4)));
        QVERIFY(holdsAnIdentifier("base64," + QByteArray("7365421").toBase64()));
        QCOMPARE(filesWithAnIdentifier({test::patient("QUIXLE")}), QStringList("QUIXLE"));
    }

    void noFileThatTheWindowWritesHoldsOneBarThePrivateIndex() {
        const QtMessageHandler usual =
            qInstallMessageHandler([](QtMsgType, const QMessageLogContext&,
                                      const QString& message) { logged() += message.toUtf8(); });
        const auto restore = qScopeGuard([usual] { qInstallMessageHandler(usual); });
        // Its own folder, with the exports, is under the temporary one.
        const Workbench bench(preferences_);
        QVERIFY(bench.waitForModel());
        Workbench::press(Qt::Key_O, Qt::ControlModifier);
        bench.chooseFile(test::patient("QUIXLE/QUIXLE-other"));
        QVERIFY(bench.waitFor("Studies"));
        QTest::qWait(1); // The dialog saves its settings as it is deleted.
        QVERIFY(QFile::exists(home() + "/QtProject.conf"));
        QCOMPARE(filesWithAnIdentifier({home()}), QStringList());

        bench.open({test::patient("QUIXLE.zip")});
        bench.click("Dismiss");
        bench.click("Ask along the series");
        bench.type("Question", "Is it bright?");
        bench.click("Ask each");
        QTRY_VERIFY_WITH_TIMEOUT(bench.text("Progress along the series").startsWith("6 of 6"),
                                 test::patience);
        for (const char* name : {"view.png", "view.svg", "view.pdf"}) {
            QVERIFY(!bench.exported(name, Qt::Key_E).isEmpty());
        }
        QVERIFY(!bench.exported("tokens.csv", Qt::Key_E, Qt::ShiftModifier).isEmpty());

        test::writeFile(inputs_ / "QUIXLE.csv", "id,image,question\nQUIXLE," +
                                                    test::patient("QUIXLE/QUIXLE0").toStdString() +
                                                    ",Why?\n");
        bench.open({QString::fromStdString((inputs_ / "QUIXLE.csv").string())});
        QVERIFY(!bench.ask("Why?").tokens.empty());
        QVERIFY(!bench.exported("row.svg", Qt::Key_E).isEmpty());
        QVERIFY(!bench.ask("How?").tokens.empty());

        // A private set in a public one's layout.
        std::filesystem::create_directories(inputs_ / "slake/imgs");
        std::filesystem::copy_file(test::patient("series/QUIXLE0").toStdString(),
                                   inputs_ / "slake/imgs/QUIXLE.dcm");
        test::writeFile(inputs_ / "slake/test.json",
                        R"([{"qid": 7365421, "img_name": "QUIXLE.dcm", "question": "Why?",
                                                         "answer": "No", "q_lang": "en", "answer_type": "OPEN"}])");
        bench.open({QString::fromStdString((inputs_ / "slake").string())});
        QVERIFY(!bench.ask("Why?").tokens.empty());
        QVERIFY(!bench.exported("layout.svg", Qt::Key_E).isEmpty());
        QCOMPARE(bench.exported("questions.csv", Qt::Key_S).count("img-"), 7);

        // That set's run, which is kept in the window's own folder, and its export.
        bench.trigger("New benchmark…");
        bench.find<QComboBox>("Labeller")->setCurrentText("match");
        bench.click("Run");
        bench.activate();
        QTRY_VERIFY_WITH_TIMEOUT(bench.text("Counts").contains("1 case from 1 patient"),
                                 test::patience);
        bench.click("Export…");
        bench.find<QComboBox>("Into")->setCurrentText("A folder");
        bench.click("Save");
        QVERIFY(QDir().mkdir(bench.path("export")));
        bench.chooseFile(bench.path("export"));
        QTRY_VERIFY_WITH_TIMEOUT(bench.text("Status").startsWith("Exported"), test::patience);
        QCOMPARE(QDir(bench.path("runs")).entryList(QDir::Files).size(), 1);
        QTest::qWait(1);

        QVERIFY(!holdsAnIdentifier(logged()));
        QCOMPARE(filesWithAnIdentifier({home()}), QStringList("index"));
    }

    void theCommandLineWritesNoneEither() {
        const QStringList variables{"HOME=" + home(), "TMPDIR=" + home()};
        const QString zip = test::patient("QUIXLE.zip");
        const QString slice = zip + "/QUIXLE/QUIXLE0";
        QCOMPARE(test::runProgram({"study", zip}, variables).status, 0);
        QCOMPARE(test::runProgram(
                     {"render", slice, "--out", home() + "/a.png", "--stored", home() + "/a.raw"},
                     variables)
                     .status,
                 0);
        const test::Finished asked =
            test::runProgram({"ask", "--json", "--model", preferences_["model/name"].toString(),
                              "--image", slice, "--question", "Why?", "--max-new-tokens=2"},
                             variables);
        QCOMPARE(asked.status, 0);
        QVERIFY(!holdsAnIdentifier((asked.out + asked.errors).toUtf8()));
        QCOMPARE(filesWithAnIdentifier({home()}), QStringList());
    }

    void oneSwitchHidesThemAllOverTheScreen() {
        const Workbench bench(preferences_);
        QVERIFY(bench.waitForModel());
        const auto hiddenBySwitch = [&] {
            const bool before = holdsAnIdentifier(textOnScreen());
            bench.click("Hide identifiers");
            const bool hidden = !holdsAnIdentifier(textOnScreen());
            bench.click("Hide identifiers");
            return before && hidden;
        };
        bench.open({test::patient("QUIXLE")});
        QVERIFY(bench.waitForImage());
        VERIFY_CONTAINS(bench.view().accessibleDescription(), "QUIXLE");
        bench.click("Tags");
        QTRY_VERIFY(textOnScreen().contains("Patient Name") ||
                    textOnScreen().contains("Patient's Name"));
        QVERIFY(hiddenBySwitch());
        bench.activate();

        test::writeFile(inputs_ / "QUIXLE.png", "\x89PNG\r\n\x1a\n and no more");
        test::writeFile(
            inputs_ / "QUIXLE.tsv",
            "id\timage\tquestion\nQUIXLE\tQUIXLE.png\tWhy?\nQUIXLE2\tQUIXLE.jpg\tHow?\n");
        bench.open({QString::fromStdString((inputs_ / "QUIXLE.tsv").string())});
        bench.click("Ask");
        QTRY_VERIFY_WITH_TIMEOUT(bench.messages().contains("QUIXLE.png") &&
                                     !bench.view().message().isEmpty(),
                                 test::patience);
        QVERIFY(hiddenBySwitch());

        bench.click("Hide identifiers");
        bench.open({QString::fromStdString((inputs_ / "QUIXLE.tsv").string())});
        bench.click("Details…");
        QTRY_VERIFY(!bench.view().message().isEmpty());
        QVERIFY(!holdsAnIdentifier(textOnScreen()));
        bench.click("Close");
        bench.open({test::patient("QUIXLE/QUIXLE.txt")});
        QVERIFY(!bench.messages().isEmpty() && !holdsAnIdentifier(textOnScreen()));
    }
};

const test::Suite<PrivacyTest, QApplication> privacyTest;

} // namespace

#include "privacy_test.moc"
