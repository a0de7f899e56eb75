#pragma once

#include "core/hub/cache.h"
#include "core/hub/http.h"

#include <cstdint>
#include <functional>

namespace cebag::hub {

/// Brings the file's content from `url` into its blob, continuing any partial one. The caller holds
/// the file's lock. `onBytes` is told how much of the file is on disk. Throws Transient once the
/// retries are spent. The partial blob survives every failure but a wrong hash.
void fetchBlob(Client& client, const QUrl& url, const Snapshot& snapshot, const RepoFile& file,
               const std::function<void(std::uintmax_t)>& onBytes);

} // namespace cebag::hub
