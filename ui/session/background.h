#pragma once

#include "core/domain/error.h"

#include <QFuture>
#include <QThreadPool>
#include <QtConcurrentRun>

#include <functional>
#include <utility>

namespace cebag::ui {

/// Runs `work` on a pool, then `done` with its Result on the thread of `context`, unless that has
/// been destroyed. `work` may outlive the context, so it must own what it uses. `done` is
/// never called before this returns, nor before anything that `work` has delivered.
template <typename Work, typename Done>
void inBackground(QObject* context, Work work, Done done,
                  QThreadPool* pool = QThreadPool::globalInstance()) {
    QtConcurrent::run(pool, [work = std::move(work)] {
        return attempt(work);
    }).then(context, [context, done = std::move(done)](Result<decltype(work())> result) {
        // Qt would call it here and now if the work had already finished.
        QMetaObject::invokeMethod(
            context, [done, result = std::move(result)] { done(result); }, Qt::QueuedConnection);
    });
}

/// Lets go of something large on another thread, since freeing it may take a while.
template <typename T>
void dropInBackground(T large) {
    QThreadPool::globalInstance()->start([large = std::move(large)] {});
}

/// From any thread: calls `action` on the thread of `context`, unless `stop` is requested by then.
inline void deliver(QObject* context, const std::stop_token& stop, std::function<void()> action) {
    QMetaObject::invokeMethod(
        context,
        [stop, action = std::move(action)] {
            if (!stop.stop_requested()) {
                action();
            }
        },
        Qt::QueuedConnection);
}

/// Numbers the requests of one kind, so that an earlier one's result can be dropped.
class Latest {
public:
    int next() { return ++number_; }
    bool is(int number) const { return number == number_; }

private:
    int number_ = 0;
};

} // namespace cebag::ui
