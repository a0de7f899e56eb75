#pragma once

#include "core/clinical/reading.h"
#include "core/domain/batched.h"
#include "core/library/library.h"

#include <memory>

namespace cebag::audit {

/// The case's report, or one passage of the library, cut into sentences.
struct Exhibit {
    explicit Exhibit(std::string_view report);
    explicit Exhibit(const Library::Passage& passage);

    /// What an NLI model should read for a part of it: that part, after what it is about.
    std::string premiseOf(TextSpan part) const;
    /// The sentence with as many of its neighbours as make a passage.
    TextSpan around(std::size_t sentence) const;

    std::string stored; ///< What the private index keeps, and spans count in.
    std::string text;   ///< The same, with wrapped lines joined.
    std::string title;
    bool inLibrary = false;
    std::vector<TextSpan> sentences;
    std::vector<clinical::Reading> readings; ///< Of each, without the title.
};

using ExhibitPointer = std::shared_ptr<const Exhibit>;

/// A sentence that may bear on a claim.
struct Lead {
    ExhibitPointer exhibit;
    std::size_t sentence = 0;
    float similarity = 0;
    double relevance = 0; ///< That, with the share of the claim's terms that it has.

    TextSpan span() const { return exhibit->sentences[sentence]; }
    std::string premise() const { return exhibit->premiseOf(span()); }
};

float similarityOf(const Embedding& one, const Embedding& other);

void wantSentences(const Exhibit& exhibit, Embeddings& embeddings);

/// The few most relevant sentences of them all, the best first.
std::vector<Lead> leadsFor(const clinical::Reading& claim, const Embedding& meaning,
                           std::span<const ExhibitPointer> exhibits, const Embeddings& embeddings);

} // namespace cebag::audit
