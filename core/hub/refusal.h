#pragma once

#include "core/hub/http.h"

#include <string>

namespace cebag::hub {

/// Throws what an unsuccessful answer about `repo` means for the user: a Transient if it
/// is worth asking again, otherwise an Error.
[[noreturn]] void throwRefusal(const Response& response, const Settings& settings,
                               const Repo& repo);

} // namespace cebag::hub
