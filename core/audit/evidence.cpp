#include "core/audit/evidence.h"

#include "core/audit/conflicts.h"
#include "core/audit/extraction.h"
#include "core/audit/summary.h"
#include "core/library/passages.h"
#include "core/text/sentences.h"

#include <algorithm>
#include <numeric>

namespace cebag::audit {

namespace {

void cut(Exhibit& exhibit, std::size_t start) {
    const std::string_view body = std::string_view(exhibit.text).substr(start);
    for (const TextSpan& found : sentenceSpansOf(body, longestSentence)) {
        // A question, or a heading, asserts nothing.
        const TextSpan sentence = withoutBullet(body, found);
        if (const std::string_view words = sentence.in(body);
            !words.empty() && !words.ends_with('?') && !words.ends_with(':')) {
            exhibit.sentences.push_back(sentence.shifted(start));
            exhibit.readings.push_back(clinical::readingOf(words));
        }
    }
}

} // namespace

Exhibit::Exhibit(std::string_view report) : stored(report), text(unwrapped(report)) {
    cut(*this, 0);
}

Exhibit::Exhibit(const Library::Passage& passage)
    : stored(storedFormOf(passage)), text(stored), title(passage.title), inLibrary(true) {
    cut(*this, text.size() - passage.text.size());
}

std::string Exhibit::premiseOf(TextSpan part) const {
    return titled(title, part.in(text));
}

TextSpan Exhibit::around(std::size_t sentence) const {
    constexpr std::size_t longest = 600;
    std::size_t first = sentence;
    std::size_t last = sentence;
    for (bool grown = true; std::exchange(grown, false);) {
        if (first > 0 && sentences[last].end - sentences[first - 1].start <= longest) {
            --first;
            grown = true;
        }
        if (last + 1 < sentences.size() &&
            sentences[last + 1].end - sentences[first].start <= longest) {
            ++last;
            grown = true;
        }
    }
    return {sentences[first].start, sentences[last].end};
}

float similarityOf(const Embedding& one, const Embedding& other) {
    return std::inner_product(one.begin(), one.end(), other.begin(), 0.0F);
}

void wantSentences(const Exhibit& exhibit, Embeddings& embeddings) {
    for (const TextSpan& sentence : exhibit.sentences) {
        embeddings.want(retrievedBy(exhibit.premiseOf(sentence)));
    }
}

std::vector<Lead> leadsFor(const clinical::Reading& claim, const Embedding& meaning,
                           std::span<const ExhibitPointer> exhibits, const Embeddings& embeddings) {
    constexpr std::size_t kept = 3;
    std::vector<Lead> all;
    for (const ExhibitPointer& exhibit : exhibits) {
        for (std::size_t sentence = 0; sentence < exhibit->sentences.size(); ++sentence) {
            Lead& lead = all.emplace_back(exhibit, sentence);
            lead.similarity =
                similarityOf(meaning, embeddings[retrievedBy(lead.premise())].value());
            lead.relevance = lead.similarity + shareOf(claim, exhibit->readings[sentence]) / 2;
        }
    }
    std::ranges::stable_sort(all, std::greater(), &Lead::relevance);
    std::vector<Lead> leads;
    for (const Lead& lead : all) {
        // Passages overlap.
        if (leads.size() < kept && std::ranges::count(leads, lead.premise(), &Lead::premise) == 0) {
            leads.push_back(lead);
        }
    }
    return leads;
}

} // namespace cebag::audit
