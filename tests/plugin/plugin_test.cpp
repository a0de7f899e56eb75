#include "app/outside_plugins.h"
#include "core/domain/bytes.h"
#include "core/extension/plugin.h"
#include "core/runs/run_file.h"
#include "tests/app/program.h"
#include "tests/ui/workbench.h"
#include "ui/benchmark/benchmark_page.h"

#include <QCheckBox>
#include <QComboBox>

using namespace cebag;

namespace {

QString standIn(const std::string& name) {
    return QString::fromStdString(test::reference("checkpoints/" + name).string());
}

QString writeCases(const test::Scratch& scratch) {
    test::writeFile(scratch / "cases.csv", "image,question,reference\n" +
                                               standIn("wide.tif").toStdString() + ",Which?,a\n");
    return QString::fromStdString((scratch / "cases.csv").string());
}

class PluginTest : public QObject {
    Q_OBJECT

    QByteArray folder_ = qgetenv("CEBAG_PLUGINS");

private Q_SLOTS:
    void init() { qputenv("CEBAG_PLUGINS", folder_); }

    void itsDetectorRunsInTheWindowAndOnTheCommandLine() {
        NEED_DATA("checkpoints");
        const test::Scratch scratch;
        const test::Workbench bench({{"model/name", standIn("llava-med-hf")},
                                     {"protocol/max_new_tokens", 5},
                                     {"view/answer_on_opening", false}},
                                    withOutsidePlugins(builtInPlugins()));
        bench.open({writeCases(scratch)});
        QVERIFY(bench.waitForModel());
        bench.trigger("New benchmark…");
        QVERIFY(bench.find<QCheckBox>("Worst shift")->isChecked());
        bench.find<QComboBox>("Labeller")->setCurrentText("none");
        bench.click("Run");
        const ui::BenchmarkPage& page = *bench.window().findChild<ui::BenchmarkPage*>();
        QTRY_VERIFY(page.current() && page.current()->report &&
                    page.current()->report->counts.pending == 0);
        const Trial trial = page.current()->report->run->trials.front();
        double worst = -1e9;
        for (const AnswerToken& token : trial.seen->evidence.tokens) {
            worst = std::max(worst, static_cast<double>(token.logpText) - token.logp);
        }
        QCOMPARE(trial.scores.at("worst_shift").value, worst);

        const auto program =
            test::runProgram({"evaluate", "--model", standIn("llava-med-hf"), "--dataset",
                              writeCases(scratch), "--labeller", "none", "--max-new-tokens", "5",
                              "--detectors", "worst_shift", "--out", bench.path("run")},
                             {"CEBAG_PLUGINS=" + folder_});
        QCOMPARE(program.status, 0);
        QCOMPARE(
            readRun(bench.path("run").toStdString()).trials.front().scores.at("worst_shift").value,
            worst);
    }

    void itsErrorsCrossIntoTheProgram() {
        const Registry plugins = withOutsidePlugins(builtInPlugins());
        VERIFY_CONTAINS(test::errorOf([&] { plugins.detectors.back()->score({}); }),
                        "no token to score");
    }

    void oneThatCannotBeUsedIsNamedAndSkipped() {
        const test::Scratch scratch;
        const std::string good =
            readFile(folder_.toStdString() + "/libworst_shift.so", 100'000'000);
        const std::string_view version = CEBAG_PLUGIN_IID;
        std::string newer = good;
        for (std::size_t at = 0; (at = newer.find(version, at)) != std::string::npos;) {
            newer[at + version.size() - 1] = '9';
        }
        test::writeFile(scratch / "a.so", good);
        test::writeFile(scratch / "b.so", good);
        test::writeFile(scratch / "c.so", newer);
        test::writeFile(scratch / "d.so", "text");
        test::writeFile(scratch / "notes.txt", "text");
        qputenv("CEBAG_PLUGINS", scratch.path().string());

        const Registry plugins = withOutsidePlugins(builtInPlugins());
        QCOMPARE(plugins.detectors.size(), builtInPlugins().detectors.size() + 1);
        const QStringList causes{"", "'worst_shift' is in use", "PluginFactory/9",
                                 "not a Qt plugin"};
        QCOMPARE(std::ssize(plugins.outside), causes.size());
        for (qsizetype i = 0; i < causes.size(); ++i) {
            VERIFY_CONTAINS(QString::fromStdString(plugins.outside[i].refusal), causes[i]);
        }
        VERIFY_CONTAINS(test::Workbench({}, plugins).messages(), "d.so was skipped");
        const auto program = test::runProgram(
            {"doctor"}, {"CEBAG_PLUGINS=" + qEnvironmentVariable("CEBAG_PLUGINS")});
        QCOMPARE(program.status, 0);
        VERIFY_CONTAINS(program.errors, "d.so was skipped");
    }
};

const test::Suite<PluginTest, QApplication> pluginTest;

} // namespace

#include "plugin_test.moc"
