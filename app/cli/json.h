#pragma once

#include <nlohmann/json.hpp>

#include <optional>

namespace cebag::cli {

/// Keys are printed in the order in which they were set.
using Json = nlohmann::ordered_json;

template <typename T>
Json orNull(const std::optional<T>& value) {
    return value ? Json(*value) : Json();
}

} // namespace cebag::cli
