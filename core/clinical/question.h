#pragma once

#include "core/clinical/reading.h"

namespace cebag::clinical {

/// A question, and what kind of answer it calls for.
struct Question {
    explicit Question(std::string_view text);

    Reading reading;
    std::vector<Term> options; ///< Those that it offers with "or".
    bool closed = false;       ///< It asks for yes or no, unless it has options.
    bool counts = false;       ///< It asks how many.
    bool dates = false;        ///< It asks when.
    bool clinical = false;     ///< It may be about an image or about medicine.
    bool imaging = false;      ///< It asks what kind of image this is.
    bool numbered = false;     ///< It speaks of a grade, a stage or the like.

    bool offers(const Term& term) const;
    /// Whether it already says this, so that an answer need not.
    bool supplies(const Term& term) const;
};

enum class Stance {
    Yes,
    No,
    Both,
    Unclear, ///< It speaks of the matter, in words that the rules cannot weigh.
    Silent
};

/// Whether a text answers yes or no, with those words or without.
Stance stanceOf(const Reading& text, const Question& question);

/// The statement that "yes" would make: "There is a mass." for "Is there a mass?". Its grammar is
/// only as good as an NLI model needs.
std::string statementOf(std::string_view question);

} // namespace cebag::clinical
