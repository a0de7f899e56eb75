#pragma once

#include <string>
#include <string_view>

namespace cebag::audit {

/// What yes or no to a question asserts: "There is no mass." for no to "Is there a mass?".
std::string assertionOf(std::string_view question, bool yes);

/// What a few words assert as its answer: "The mass is in the left lung." for "left lung" to
/// "Where is the mass?". The grammar of both is only as good as an NLI model needs.
std::string assertionOf(std::string_view question, std::string_view words);

} // namespace cebag::audit
