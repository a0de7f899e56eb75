#pragma once

#include <map>
#include <string>

namespace cebag {

/// From our id for a case to what the user's table calls it, which may identify a patient.
using OwnIds = std::map<std::string, std::string>;

/// The texts of cases' passages by Trial::passageId, which are as private.
using Passages = std::map<std::string, std::string>;

} // namespace cebag
