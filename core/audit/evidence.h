#pragma once

#include "core/clinical/reading.h"
#include "core/domain/batched.h"
#include "core/domain/text_span.h"
#include "core/library/library.h"

#include <memory>

namespace cebag::audit {

/// The case's report, or one passage of the library, cut into sentences.
struct Exhibit {
    struct Sentence {
        TextSpan span;
        std::string words; ///< With the lead-in of any list that it is an item of.
        clinical::Reading reading;
        bool isPart = false; ///< It is one denial of a list. The whole sentence follows those.
    };

    explicit Exhibit(std::string_view report);
    explicit Exhibit(const Library::Passage& passage);

    /// The sentence with as many of its neighbours as make a passage.
    std::string around(std::size_t sentence) const;

    std::string stored; ///< What the private index keeps, and spans count in.
    std::string title;
    clinical::Reading subject; ///< Of the title.
    bool inLibrary = false;
    std::vector<Sentence> sentences;
};

using ExhibitPointer = std::shared_ptr<const Exhibit>;

/// A sentence that may bear on a claim.
struct Lead {
    ExhibitPointer exhibit;
    std::size_t number = 0;
    float similarity = 0;
    double relevance = 0; ///< That, with the share of the claim's terms that it has.

    const Exhibit::Sentence& sentence() const { return exhibit->sentences[number]; }
    std::string premise() const { return titled(exhibit->title, sentence().words); }
};

float similarityOf(const Embedding& one, const Embedding& other);

void wantSentences(const Exhibit& exhibit, Embeddings& embeddings);

/// The few most relevant sentences of them all, the best first; none that is far from the claim.
std::vector<Lead> leadsFor(const clinical::Reading& claim, const Embedding& meaning,
                           std::span<const ExhibitPointer> exhibits, const Embeddings& embeddings);

} // namespace cebag::audit
