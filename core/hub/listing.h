#pragma once

#include "core/hub/http.h"
#include "core/hub/selection.h"

#include <chrono>
#include <string>
#include <vector>

namespace cebag::hub {

/// Every file of a repository's main revision. The commit and the hashes are safe to use as file
/// names.
struct Listing {
    std::string commit;
    std::vector<RepoFile> files;
};

/// One try. Throws Transient if another may succeed.
Listing fetchListing(Client& client, std::chrono::milliseconds timeout);

} // namespace cebag::hub
