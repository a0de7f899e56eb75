#pragma once

#include "core/domain/image_source.h"

#include <string>
#include <vector>

namespace cebag {

/// One cell, which itemsOf() takes apart again.
std::string joinedItems(const std::vector<std::string>& items);

/// An item for each image; empty if they all have their own windows.
std::string windowsOf(const Sources& images);

} // namespace cebag
