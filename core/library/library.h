#pragma once

#include "core/domain/services.h"

/// The user's knowledge base. Its names and texts may identify a patient.
namespace cebag {

/// As it was when it was opened. Safe to search from any thread.
struct Library {
    struct Passage {
        std::string source; ///< Its file's name within the library, and its page or row.
        std::string title;
        std::string text;
    };

    struct Hit {
        const Passage* passage = nullptr;
        float similarity = 0;
    };

    std::vector<Passage> passages;
    std::vector<float> vectors; ///< An embedding for each, one after another.
    std::string digest;         ///< Changes with any passage.
    std::string stamp;         ///< Changes with its index's name, or any file's name, size or time.
    std::size_t files = 0;     ///< Those that have passages.
    std::size_t filesRead = 0; ///< Those that were new or had changed, at this opening.
    std::vector<Error> skipped; ///< The files that are left out, whole or in part.

    /// The nearest first, and no text twice.
    std::vector<Hit> search(const Embedding& query, std::size_t count) const;

    /// Whether one passage, with its source, has all these words, in any letter case.
    bool mentions(std::span<const std::string> words) const;
};

/// A passage, or a part of one, as the models read it.
std::string titled(std::string_view title, std::string_view text);

/// As much of a text as the sentence model is sure to take, which is enough to find it by.
std::string retrievedBy(std::string_view text);

inline constexpr std::size_t passagesRetrieved = 3;

/// The passages that are nearest to a text.
std::vector<Library::Hit> searchFor(std::string_view text, const Library& library,
                                    Services& services, const std::stop_token& stop);

/// "981 files, 2310 passages".
std::string describe(const Library& library);

} // namespace cebag
