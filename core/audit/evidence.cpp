#include "core/audit/evidence.h"

#include "core/audit/conflicts.h"
#include "core/audit/pattern.h"
#include "core/audit/statements.h"
#include "core/audit/summary.h"
#include "core/text/sentences.h"

#include <algorithm>
#include <numeric>

namespace cebag::audit {

namespace {

std::vector<Exhibit::Sentence> cut(const std::string& text, std::size_t offset) {
    // What a study set out to find is neither a finding nor its denial.
    static const Pattern request(
        R"((?:^|[,:;]\s)(?:rule\sout|r/o|query|(?:evaluate|assess)\sfor)\s
        | (?:^|:\s|\bwe\s(?:aimed|sought|proposed)\s|\b(?:aim|purpose|objective)s?\sof\s[^,]*\s(?:was|is|were)\s)
          to\s(?:determine|investigate|explore|assess|evaluate|identify|compare|examine|test|study)\b)");
    std::vector<Exhibit::Sentence> sentences;
    for (const Statement& statement : statementsIn(text)) {
        if (request.occursIn(statement.wordsOf(statement.span, text))) {
            continue;
        }
        std::vector<Statement> forms = denialsIn(text, statement);
        forms.push_back(statement);
        for (const Statement& form : forms) {
            const std::string words = form.wordsOf(form.span, text);
            sentences.push_back({statement.span.shifted(offset), words, clinical::readingOf(words),
                                 form.span != statement.span});
        }
    }
    return sentences;
}

} // namespace

Exhibit::Exhibit(std::string_view report) : stored(report), sentences(cut(unwrapped(report), 0)) {}

Exhibit::Exhibit(const Library::Passage& passage)
    : stored(storedFormOf(passage)),
      title(passage.title),
      subject(clinical::readingOf(title)),
      inLibrary(true),
      sentences(cut(passage.text, stored.size() - passage.text.size())) {}

std::string Exhibit::around(std::size_t sentence) const {
    constexpr std::size_t reach = 250;
    const TextSpan& own = sentences[sentence].span;
    std::size_t first = sentence;
    std::size_t last = sentence;
    while (first > 0 && own.start - sentences[first - 1].span.start <= reach) {
        --first;
    }
    while (last + 1 < sentences.size() && sentences[last + 1].span.end - own.end <= reach) {
        ++last;
    }
    while (sentences[first].isPart) {
        ++first;
    }
    return sentences[first].words +
           unwrapped(TextSpan{sentences[first].span.end, sentences[last].span.end}.in(stored));
}

float similarityOf(const Embedding& one, const Embedding& other) {
    return std::inner_product(one.begin(), one.end(), other.begin(), 0.0F);
}

void wantSentences(const Exhibit& exhibit, Embeddings& embeddings) {
    for (const Exhibit::Sentence& sentence : exhibit.sentences) {
        embeddings.want(retrievedBy(titled(exhibit.title, sentence.words)));
    }
}

std::vector<Lead> leadsFor(const clinical::Reading& claim, const Embedding& meaning,
                           std::span<const ExhibitPointer> exhibits, const Embeddings& embeddings) {
    constexpr std::size_t kept = 3;
    constexpr double least = 0.3;
    std::vector<Lead> all;
    for (const ExhibitPointer& exhibit : exhibits) {
        for (std::size_t number = 0; number < exhibit->sentences.size(); ++number) {
            Lead& lead = all.emplace_back(exhibit, number);
            lead.similarity =
                similarityOf(meaning, embeddings[retrievedBy(lead.premise())].value());
            lead.relevance =
                lead.similarity + shareOf(claim, lead.sentence().reading, exhibit->subject) / 2;
        }
    }
    std::ranges::stable_sort(all, std::greater(), &Lead::relevance);
    std::vector<Lead> leads;
    for (const Lead& lead : all) {
        // Passages overlap, so a sentence may come twice.
        if (leads.size() < kept && lead.relevance >= least &&
            std::ranges::count(leads, lead.premise(), &Lead::premise) == 0) {
            leads.push_back(lead);
        }
    }
    return leads;
}

} // namespace cebag::audit
