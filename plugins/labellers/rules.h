#pragma once

#include "core/clinical/question.h"

namespace cebag::labellers {

using namespace clinical;

/// What the rules make of an answer, against one reference.
struct Ruling {
    /// What an NLI model could still change.
    enum class Open {
        Nothing,
        Wording, ///< The answer may say the reference in other words.
        Gist,    ///< It has enough of a reference of general knowledge, unless it contradicts it.
        Yes,     ///< The reference is yes, and the answer may imply it.
        No
    };

    double score = 0;
    std::string note;
    Open open = Open::Nothing;
    bool clinical = false; ///< The wording that is open is medical.
};

/// Takes time in proportion to the answer's length.
Ruling rulingOf(const Question& question, const Reading& reference, const Reading& answer);

} // namespace cebag::labellers
