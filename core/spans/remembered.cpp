#include "core/spans/remembered.h"

#include "core/identity/ids.h"

namespace cebag::spans {

namespace {

using Numbers = std::vector<float>;

std::string keyOf(const TextPair& pair, const Remembered::Fingerprints& models) {
    return digestOf(std::vector<std::string>{"entail", models.nli, pair.premise, pair.hypothesis});
}

std::string keyOf(const Continuation& text, const Remembered::Fingerprints& models) {
    return digestOf(std::vector<std::string>{"read", models.reader, text.lead, text.text});
}

Numbers numbersOf(const Entailment& verdict) {
    return {verdict.entailment, verdict.neutral, verdict.contradiction};
}

/// Offsets and ranks are far below 2^24, so a float holds them exactly.
Numbers numbersOf(const Surprises& surprises) {
    Numbers numbers;
    for (const Surprise& token : surprises) {
        numbers.insert(numbers.end(), {static_cast<float>(token.span.end), token.logp,
                                       token.entropy, static_cast<float>(token.rank)});
    }
    return numbers;
}

/// Empty unless they fit the input.
std::optional<Entailment> outputIn(const Numbers& numbers, const TextPair& /*pair*/) {
    return numbers.size() == 3 ? std::optional<Entailment>({numbers[0], numbers[1], numbers[2]})
                               : std::nullopt;
}

std::optional<Surprises> outputIn(const Numbers& numbers, const Continuation& text) {
    Surprises surprises;
    std::size_t end = 0;
    for (std::size_t at = 0; at + 4 <= numbers.size(); at += 4) {
        const std::size_t start = std::exchange(end, static_cast<std::size_t>(numbers[at]));
        if (end < start) {
            return std::nullopt;
        }
        surprises.push_back(
            {{start, end}, numbers[at + 1], numbers[at + 2], static_cast<int>(numbers[at + 3])});
    }
    return end == text.text.size() ? std::optional(surprises) : std::nullopt;
}

} // namespace

Remembered::Remembered(const std::filesystem::path& file, Fingerprints fingerprints,
                       std::function<Services&()> load)
    : database_(file, true, {"store of features", "Delete it, and it is made again."}),
      fingerprints_(std::move(fingerprints)),
      load_(std::move(load)) {
    database_.script("CREATE TABLE IF NOT EXISTS outputs (input TEXT PRIMARY KEY, numbers BLOB)");
}

template <typename Output, typename Input, typename Ask>
std::vector<Result<Output>> Remembered::recall(std::span<const Input> inputs, const Ask& ask) {
    std::vector<Result<Output>> outputs(inputs.size(), Output());
    std::vector<Input> unknown;
    std::vector<std::size_t> places;
    for (std::size_t at = 0; at < inputs.size(); ++at) {
        Numbers numbers;
        database_.forEach(
            "SELECT numbers FROM outputs WHERE input = ?",
            [&](Database::Row row) { row.into(numbers); }, keyOf(inputs[at], fingerprints_));
        if (std::optional<Output> known = outputIn(numbers, inputs[at])) {
            outputs[at] = std::move(*known);
        } else {
            unknown.push_back(inputs[at]);
            places.push_back(at);
        }
    }
    if (unknown.empty()) {
        return outputs;
    }
    const std::vector<Result<Output>> fresh = ask(unknown);
    database_.transact("BEGIN IMMEDIATE", [&] {
        for (std::size_t at = 0; at < fresh.size(); ++at) {
            outputs[places[at]] = fresh[at];
            if (fresh[at].ok()) {
                const Numbers numbers = numbersOf(fresh[at].value());
                database_.run("REPLACE INTO outputs VALUES (?, ?)",
                              keyOf(unknown[at], fingerprints_), std::as_bytes(std::span(numbers)));
            }
        }
    });
    return outputs;
}

std::vector<Result<Entailment>> Remembered::entail(std::span<const TextPair> pairs,
                                                   const std::stop_token& stop) {
    return recall<Entailment>(pairs, [&](const auto& rest) { return load_().entail(rest, stop); });
}

std::vector<Result<Surprises>> Remembered::read(std::span<const Continuation> texts,
                                                const std::stop_token& stop) {
    return recall<Surprises>(texts, [&](const auto& rest) { return load_().read(rest, stop); });
}

} // namespace cebag::spans
