#include "tests/hub/tiny_model.h"

#include <QFile>
#include <QRandomGenerator>
#include <QScopeGuard>

#include <thread>

#ifdef Q_OS_UNIX
#include <sys/file.h>
#include <sys/resource.h>

#include <csignal>
#endif

using namespace cebag;
using namespace cebag::test;
using namespace std::chrono_literals;
namespace fs = std::filesystem;

namespace {

/// Asks for a stop from another thread, a moment after the hub has seen a request for `part`. The
/// waits that it interrupts are endless, so a download that missed it would never return.
void verifyStopsAfter(TinyHub& tiny, const std::string& part) {
    tiny.settings.metadataTimeout = tiny.settings.downloadTimeout = 1h;
    tiny.settings.firstRetryDelay = 1h;
    std::stop_source source;
    const std::jthread user([&](const std::stop_token& over) {
        while (tiny.server.requestCount(part) == 0 && !over.stop_requested()) {
            std::this_thread::sleep_for(1ms);
        }
        std::this_thread::sleep_for(60ms);
        source.request_stop();
    });
    QVERIFY_THROWS_EXCEPTION(Cancelled, tiny.download({}, source.get_token()));
}

class HubResumeTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aCutDownloadSaysHowFarItGotAndContinues() {
        TinyHub tiny;
        tiny.server.cut(weightsName, 100'000);
        const QString error = tiny.error();
        VERIFY_CONTAINS(error, "The download of lab/tiny stopped after 100 kB of 300 kB.");
        VERIFY_CONTAINS(error, "Starting the download again continues from there.");
        QVERIFY(!tiny.isCached());
        QVERIFY(!fs::exists(tiny.repo / "refs/main"));

        tiny.server.heal();
        std::vector<std::uintmax_t> done;
        const fs::path folder = tiny.download({[&](const auto& now) { done.push_back(now.done); }});
        QVERIFY(contents(folder / weightsName) == tinyWeights());
        QCOMPARE(tiny.server.requests(weightsName).back().range, "bytes=100000-");
        QCOMPARE(done.front(), 100'024U);
    }

    void progressEarnsMoreRetries() {
        TinyHub tiny;
        for (std::uintmax_t offset = 1; offset <= 12; ++offset) {
            tiny.server.cut(weightsName, offset * 20'000, 1);
        }
        QVERIFY(tiny.downloadsWeights());
    }

    void randomCutsAlwaysEndInTheRightBytes() {
        QRandomGenerator random(7);
        for (int round = 0; round < 30; ++round) {
            TinyHub tiny;
            if (random.bounded(4) == 0) {
                tiny.server.ignoreRanges();
            }
            const int cuts = random.bounded(1, 12);
            for (int cut = 0; cut < cuts; ++cut) {
                tiny.server.cut(weightsName, random.bounded(300'001), 1);
            }
            tiny.server.cut("config.json", random.bounded(22), random.bounded(3));
            // A run that fails uses up at least six cuts, so the second has too few to fail.
            if (!tiny.error().isEmpty()) {
                QVERIFY(!tiny.isCached());
            }
            QVERIFY2(tiny.downloadsWeights(), qPrintable(QString::number(round)));
            QCOMPARE(contents(tiny.download() / "config.json"), tinyConfig);
        }
    }

    void aSilentConnectionIsRetried() {
        TinyHub tiny;
        tiny.settings.downloadTimeout = 250ms;
        tiny.server.stall(weightsName, 1000, 1);
        QVERIFY(tiny.downloadsWeights());
        QCOMPARE_GE(tiny.server.requestCount(weightsName), 2);
    }

    void startsOverWhenTheRangeIsIgnored() {
        TinyHub tiny;
        writeFile(tiny.partial, "stale");
        tiny.server.ignoreRanges();
        QVERIFY(tiny.downloadsWeights());
        QCOMPARE(tiny.server.requestCount(weightsName), 1);
    }

    void startsOverWhenTheRangeIsRefusedOrWrong() {
        for (const MockHub::Reply& reply :
             {MockHub::Reply{416}, MockHub::Reply{206, {{"Content-Range", "bytes 9-9/10"}}, "x"}}) {
            TinyHub tiny;
            writeFile(tiny.partial, "stale");
            tiny.server.answer(weightsName, reply, 1);
            QVERIFY(tiny.downloadsWeights());
            QCOMPARE(tiny.server.requests(weightsName).back().range, "");
        }
    }

    void givesUpOnAServerThatAlwaysCutsAndIgnoresRanges() {
        TinyHub tiny;
        tiny.server.ignoreRanges();
        tiny.server.cut(weightsName, 1000);
        VERIFY_CONTAINS(tiny.error(), "stopped after 1 kB of 300 kB");
    }

    void aPartialFileThatIsWholeNeedsNoRequest() {
        const TinyHub tiny;
        writeFile(tiny.partial, tinyWeights());
        QVERIFY(tiny.downloadsWeights());
        QCOMPARE(tiny.server.requestCount(weightsName), 0);
    }

    void aPartialFileThatIsTooLongIsDropped() {
        const TinyHub tiny;
        writeFile(tiny.partial, tinyWeights() + "more");
        QVERIFY(tiny.downloadsWeights());
    }

    void aWrongSha256DeletesThePartialFile() {
        const TinyHub tiny;
        writeFile(tiny.partial, "not the start of the weights");
        VERIFY_CONTAINS(tiny.error(), "model.safetensors arrived damaged");
        QVERIFY(!fs::exists(tiny.partial));
        QVERIFY(!tiny.isCached());
        QVERIFY(tiny.downloadsWeights());
    }

    void aWrongGitHashIsAnError() {
        TinyHub tiny;
        tiny.server.answer("config.json", {.body = R"({"model_type": "huge"})"});
        VERIFY_CONTAINS(tiny.error(), "config.json arrived damaged");
        QVERIFY(fs::is_empty(tiny.repo / "blobs"));
    }

    void aSignInPageLeavesThePartialFileAlone() {
        TinyHub tiny;
        writeFile(tiny.partial, tinyWeights().substr(0, 5000));
        tiny.server.answer(weightsName, {.body = "<html>Sign in</html>"});
        VERIFY_CONTAINS(tiny.error(), "sent something other than model.safetensors");
        QCOMPARE(fs::file_size(tiny.partial), 5000U);
    }

    void aStopKeepsThePartialFile() {
        TinyHub tiny;
        tiny.server.stall(weightsName, 100'000, 1);
        std::stop_source source;
        const hub::DownloadHooks hooks{[&](const hub::Progress& progress) {
            if (progress.done > 1000) {
                source.request_stop();
            }
        }};
        QVERIFY_THROWS_EXCEPTION(Cancelled, tiny.download(hooks, source.get_token()));
        QCOMPARE_GT(fs::file_size(tiny.partial), 0U);
        QVERIFY(tiny.downloadsWeights());
    }

    void stopsWhileWaitingForBytes() {
        TinyHub tiny;
        tiny.server.stall(weightsName, 1000);
        verifyStopsAfter(tiny, weightsName);
    }

    void stopsWhileWaitingForAnAnswer() {
        TinyHub tiny;
        tiny.server.goSilent();
        verifyStopsAfter(tiny, "/api/");
    }

    void stopsWhileWaitingToRetry() {
        TinyHub tiny;
        tiny.server.answer(weightsName, {503});
        verifyStopsAfter(tiny, weightsName);
    }

    void stopsWhileWaitingForPythonsLock() {
#ifdef Q_OS_UNIX
        TinyHub tiny;
        const fs::path path =
            tiny.cache / (".locks/models--lab--tiny/" + std::string(weightsHash) + ".lock");
        writeFile(path, "");
        QFile lock(path);
        QVERIFY(lock.open(QIODevice::ReadWrite));
        QCOMPARE(flock(lock.handle(), LOCK_EX), 0);
        verifyStopsAfter(tiny, "tokenizer.json");
        QCOMPARE(tiny.server.requestCount(weightsName), 0);
        lock.close();
        QVERIFY(tiny.downloadsWeights());
#else
        QSKIP("The test takes the lock with flock.");
#endif
    }

    void aFailedWriteIsExplainedAndCanBeResumed() {
#ifdef Q_OS_UNIX
        const TinyHub tiny;
        QString error;
        {
            // A limit on the size of files stands for a full disk.
            rlimit usual{};
            getrlimit(RLIMIT_FSIZE, &usual);
            const auto restore = qScopeGuard([&] { setrlimit(RLIMIT_FSIZE, &usual); });
            const rlimit small{50'000, usual.rlim_max};
            QVERIFY(std::signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
            QCOMPARE(setrlimit(RLIMIT_FSIZE, &small), 0);
            error = tiny.error();
        }
        VERIFY_CONTAINS(error, ".incomplete cannot be written: ");
        VERIFY_CONTAINS(error, "Check that the disk has room");
        QVERIFY(tiny.downloadsWeights());
        QCOMPARE(tiny.server.requests(weightsName).back().range, "bytes=50000-");
#else
        QSKIP("The test makes writes fail with setrlimit.");
#endif
    }
};

const test::Suite<HubResumeTest> hubResumeTest;

} // namespace

#include "hub_resume_test.moc"
