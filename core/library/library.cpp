#include "core/library/library.h"

#include "core/text/unicode.h"

#include <Eigen/Core>

#include <algorithm>
#include <format>
#include <numeric>

namespace cebag {

std::vector<Library::Hit> Library::search(const Embedding& query, std::size_t count) const {
    if (vectors.size() != passages.size() * query.size()) {
        throw Error("The library was indexed with another sentence model.", "Open it again.");
    }
    const Eigen::VectorXf similarities =
        Eigen::MatrixXf::Map(vectors.data(), std::ssize(query), std::ssize(passages)).transpose() *
        Eigen::VectorXf::Map(query.data(), std::ssize(query));
    std::vector<Eigen::Index> heap(passages.size());
    std::iota(heap.begin(), heap.end(), 0);
    const auto rank = [&](Eigen::Index at) { return std::pair(similarities[at], -at); };
    std::ranges::make_heap(heap, {}, rank);
    std::vector<Hit> hits;
    for (; hits.size() < count && !heap.empty(); heap.pop_back()) {
        std::ranges::pop_heap(heap, {}, rank);
        const Passage& passage = passages[static_cast<std::size_t>(heap.back())];
        if (std::ranges::none_of(hits, [&](const Hit& hit) {
                return hit.passage->text == passage.text && hit.passage->title == passage.title;
            })) {
            hits.push_back({&passage, similarities[heap.back()]});
        }
    }
    return hits;
}

bool Library::mentions(std::span<const std::string> words) const {
    return std::ranges::any_of(passages, [&](const Passage& passage) {
        return std::ranges::all_of(words, [&](const std::string& word) {
            return hasWord(passage.text, word) || hasWord(passage.source, word) ||
                   hasWord(passage.title, word);
        });
    });
}

std::string titled(std::string_view title, std::string_view text) {
    return std::format("{}{}{}", title, title.empty() ? "" : ": ", text);
}

std::string retrievedBy(std::string_view text) {
    // Its context holds 512 tokens, and no byte makes more than one.
    constexpr std::size_t alwaysFits = 510;
    return std::string(startOf(text, alwaysFits));
}

std::vector<Library::Hit> searchFor(std::string_view text, const Library& library,
                                    Services& services, const std::stop_token& stop) {
    const std::string query = retrievedBy(text);
    return library.search(services.embed({&query, 1}, stop).front().value(), passagesRetrieved);
}

std::string describe(const Library& library) {
    const auto some = [](std::size_t count, const char* noun) {
        return std::format("{} {}{}", count, noun, count == 1 ? "" : "s");
    };
    return some(library.files, "file") + ", " + some(library.passages.size(), "passage");
}

} // namespace cebag
