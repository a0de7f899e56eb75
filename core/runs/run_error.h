#pragma once

#include "core/domain/error.h"

namespace cebag {

/// A failure of a run's own file. It names no other, so it is fit for a log.
class RunError : public Error {
public:
    using Error::Error;
};

} // namespace cebag
