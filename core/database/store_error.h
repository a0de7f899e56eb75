#pragma once

#include "core/domain/error.h"

namespace cebag {

/// A failure of a run's file or of an index. It names no other, so it is fit for a log.
class StoreError : public Error {
public:
    using Error::Error;
};

} // namespace cebag
