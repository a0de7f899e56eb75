#pragma once

#include "tests/app/program.h"
#include "tests/support/mock_hub.h"
#include "tests/support/support.h"

namespace cebag::test {

/// Runs `cebag` against a mock hub and an empty cache.
struct WithHub {
    MockHub hub;
    Scratch cache;

    Finished run(const QStringList& arguments) const {
        return runProgram(arguments,
                          {QString::fromStdString("HF_ENDPOINT=" + hub.endpoint()),
                           QString::fromStdString("HF_HUB_CACHE=" + cache.path().string())});
    }
};

} // namespace cebag::test
