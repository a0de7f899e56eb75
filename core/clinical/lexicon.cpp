#include "core/clinical/lexicon.h"

#include <QFile>

#include <algorithm>
#include <map>
#include <stdexcept>

namespace cebag::clinical {

namespace {

using Phrases = std::unordered_map<std::string, std::vector<Sense>>;

struct Entry {
    QStringList head;
    QStringList items;
};

/// An entry is "head words = item, item", and goes on over indented lines.
std::vector<Entry> entriesOf(const char* name) {
    QFile file(QStringLiteral(":/lexicon/%1.txt").arg(name));
    if (!file.open(QIODevice::ReadOnly | QIODevice::Text)) {
        throw std::logic_error("The lexicon was not linked.");
    }
    std::vector<Entry> entries;
    for (const QString& line : QString::fromUtf8(file.readAll()).replace("\n ", " ").split('\n')) {
        if (!line.isEmpty() && !line.startsWith('#')) {
            entries.push_back({line.section('=', 0, 0).split(' ', Qt::SkipEmptyParts),
                               line.section('=', 1).simplified().split(", ", Qt::SkipEmptyParts)});
        }
    }
    return entries;
}

std::string stemsOf(const QString& phrase) {
    std::string stems;
    for (const Word& word : wordsOf(phrase.toStdString())) {
        stems += (stems.empty() ? "" : " ") + word.stem;
    }
    return stems;
}

/// Every start of a phrase is there too, with no senses, so that a search knows when to give up.
void add(Phrases& phrases, const std::string& stems, const std::vector<Sense>& senses) {
    if (std::vector<Sense>& known = phrases[stems]; known.empty()) {
        known = senses;
    }
    for (auto at = stems.find(' '); at != std::string::npos; at = stems.find(' ', at + 1)) {
        phrases.try_emplace(stems.substr(0, at));
    }
}

Phrase longest(const Phrases& phrases, std::span<const Word> words) {
    Phrase best;
    std::string stems;
    for (std::size_t i = 0; i < words.size(); ++i) {
        stems += (i == 0 ? "" : " ") + words[i].stem;
        const auto found = phrases.find(stems);
        if (found == phrases.end()) {
            break;
        }
        if (!found->second.empty()) {
            best = {i + 1, found->second};
        }
    }
    return best;
}

struct Lexicon {
    Phrases phrases;
    Phrases units;
    std::unordered_map<std::string, Concept> concepts;

    Lexicon() {
        for (const char* name : {"grammar", "synonyms", "chinese"}) {
            std::ranges::for_each(entriesOf(name), [&](const Entry& entry) { addSynonyms(entry); });
        }
        for (const auto& [head, items] : entriesOf("units")) {
            for (const QString& item : items) {
                add(units, stemsOf(item), {{head[0].toStdString()}, {head[1].toStdString()}});
            }
        }
        for (const auto& [head, items] : entriesOf("kinds")) {
            const std::string broader = keyOf(head[0]);
            concepts.try_emplace(broader);
            for (const QString& item : items) {
                Concept& meaning = concepts[keyOf(item)];
                if (broader == "@clinical") {
                    meaning.clinical = true;
                } else {
                    meaning.broader.insert(broader);
                }
            }
        }
        int set = 0;
        for (const Entry& entry : entriesOf("opposites")) {
            for (const QString& item : entry.items) {
                concepts[keyOf(item)].poles.emplace(set, keyOf(item));
            }
            ++set;
        }
        for (auto& [key, meaning] : concepts) {
            inherit(meaning);
        }
    }

    /// Several words make one term, which is then a phrase too.
    std::string keyOf(const QString& name) {
        if (name.startsWith('@')) {
            return name.toStdString();
        }
        std::string stems = stemsOf(name);
        if (stems.find(' ') != std::string::npos) {
            add(phrases, stems, {{stems}});
        }
        return name.startsWith('*') ? "*" + stems : stems;
    }

    void addSynonyms(const Entry& entry) {
        std::vector<Sense> senses;
        senses.reserve(entry.head.size());
        for (const QString& name : entry.head) {
            const bool optional = name.startsWith('~');
            senses.push_back({keyOf(name.mid(optional ? 1 : 0)), optional});
        }
        for (const QString& item : entry.items) {
            const std::string stems = stemsOf(item);
            if (senses.empty()) {
                add(phrases, stems, {{stems, true}});
            } else {
                add(phrases, stems, senses);
            }
        }
    }

    void inherit(Concept& meaning) {
        std::vector<std::string> pending(meaning.broader.begin(), meaning.broader.end());
        while (!pending.empty()) {
            const Concept& parent = concepts.at(pending.back());
            pending.pop_back();
            meaning.clinical = meaning.clinical || parent.clinical;
            meaning.poles.insert(parent.poles.begin(), parent.poles.end());
            for (const std::string& key : parent.broader) {
                if (meaning.broader.insert(key).second) {
                    pending.push_back(key);
                }
            }
        }
    }
};

const Lexicon& lexicon() {
    static const Lexicon loaded;
    return loaded;
}

} // namespace

Phrase phraseAt(std::span<const Word> words) {
    return longest(lexicon().phrases, words);
}

Phrase unitAt(std::span<const Word> words) {
    return longest(lexicon().units, words);
}

const Concept& conceptOf(const std::string& key) {
    const auto& concepts = lexicon().concepts;
    auto found = concepts.find(key);
    constexpr std::size_t longestEnding = 10;
    for (std::size_t at = std::max(key.size(), longestEnding + 2) - longestEnding;
         found == concepts.end() && at < key.size(); ++at) {
        found = concepts.find("*" + key.substr(at));
    }
    static const Concept unknown;
    return found == concepts.end() ? unknown : found->second;
}

} // namespace cebag::clinical
