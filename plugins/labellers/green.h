#pragma once

#include "core/extension/labeller.h"

#include <memory>

namespace cebag::labellers {

/// What identifies a prompt, once it is filled with "REF" and "HYP".
struct PromptPrint {
    int characters = 0;
    std::string sha256;
};

/// green(), for another prompt than GREEN's own.
std::shared_ptr<const Labeller> greenWith(PromptPrint expected);

} // namespace cebag::labellers
