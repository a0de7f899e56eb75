#include "core/inference/worker.h"
#include "tests/support/support.h"

#include <future>
#include <latch>

using namespace cebag;

namespace {

void finish(Worker& worker) {
    std::promise<void> done;
    worker.post([&](auto&, const auto&) { done.set_value(); });
    done.get_future().wait();
}

class WorkerTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void jobsRunInOrderOnOneLastingThread() {
        // A new thread may be given an old one's id, but never its thread-local values.
        static thread_local int jobsOnThisThread = 0;
        std::vector<int> counts;
        Worker worker;
        for (int round = 0; round < 3; ++round) {
            worker.post([&](auto&, const auto&) { counts.push_back(++jobsOnThisThread); });
            worker.post([&](auto&, const auto&) { counts.push_back(-++jobsOnThisThread); });
            finish(worker);
        }
        QCOMPARE(counts, std::vector({1, -2, 3, -4, 5, -6}));
        QCOMPARE(jobsOnThisThread, 0);
    }

    void aJobStoppedBeforeItsTurnIsSkipped() {
        std::latch go(1);
        bool ran = false;
        Worker worker;
        worker.post([&](auto&, const auto&) { go.wait(); });
        worker.post([&](auto&, const auto&) { ran = true; }).request_stop();
        go.count_down();
        finish(worker);
        QVERIFY(!ran);
    }

    void closingStopsTheRunningJobAndDropsTheRest() {
        std::latch started(1);
        bool ran = false;
        {
            Worker worker;
            worker.post([&](auto&, const std::stop_token& stop) {
                started.count_down();
                while (!stop.stop_requested()) {
                    std::this_thread::yield();
                }
            });
            worker.post([&](auto&, const auto&) { ran = true; });
            started.wait();
        }
        QVERIFY(!ran);
    }
};

const test::Suite<WorkerTest> workerTest;

} // namespace

#include "worker_test.moc"
