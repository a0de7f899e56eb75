#pragma once

#include "core/domain/error.h"

#include <QFuture>
#include <QThreadPool>
#include <QtConcurrentRun>

#include <utility>

namespace cebag::ui {

/// Runs `work` on a pool, then `done` with its Result on the thread of `context`, unless that has
/// been destroyed. `work` may outlive the context, so it must own what it uses.
template <typename Work, typename Done>
void inBackground(QObject* context, Work work, Done done,
                  QThreadPool* pool = QThreadPool::globalInstance()) {
    QtConcurrent::run(pool, [work = std::move(work)] {
        return attempt(work);
    }).then(context, std::move(done));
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
