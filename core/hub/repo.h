#pragma once

#include "core/hub/hub.h"

#include <string>

namespace cebag::hub {

struct Repo {
    std::string id;
    Kind kind = Kind::Model;

    /// For messages. With an "s", it also names the kind in addresses and in the cache.
    std::string noun() const { return kind == Kind::Model ? "model" : "dataset"; }
    /// Its page, after the hub's address and a slash.
    std::string page() const { return kind == Kind::Model ? id : "datasets/" + id; }
};

} // namespace cebag::hub
