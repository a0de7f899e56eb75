#pragma once

#include "core/extension/model_family.h"

namespace cebag {

/// A family of chat models without vision, which serve as judges.
class TextFamily : public ModelFamily {
public:
    bool sees() const final { return false; }

    /// What the checkpoint's template puts in the system turn of a chat that has none of its own.
    virtual std::string defaultSystem(const std::filesystem::path& folder) const = 0;
};

} // namespace cebag
