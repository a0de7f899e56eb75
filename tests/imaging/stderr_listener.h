#pragma once

#include <QTemporaryFile>

#include <unistd.h>

namespace cebag::test {

/// Listens to what the C libraries write to stderr.
class StderrListener {
public:
    StderrListener() = default;
    ~StderrListener() { close(real_); }
    StderrListener(const StderrListener&) = delete;
    StderrListener& operator=(const StderrListener&) = delete;

    bool start() {
        return noise_.open() && noise_.resize(0) &&
               dup2(noise_.handle(), STDERR_FILENO) == STDERR_FILENO;
    }

    /// The start of what was written.
    QByteArray stop() {
        dup2(real_, STDERR_FILENO);
        noise_.seek(0);
        return noise_.read(200);
    }

private:
    QTemporaryFile noise_;
    int real_ = dup(STDERR_FILENO);
};

} // namespace cebag::test
