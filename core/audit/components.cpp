#include "core/audit/components.h"

#include "core/audit/conflicts.h"

#include <algorithm>

namespace cebag::audit {

namespace {

struct Mentioned {
    const clinical::Term* term = nullptr;
    const clinical::Term* side = nullptr;

    /// "No fracture of the skull" does not deny the skull.
    bool denied() const { return term->negated && !term->isAnatomy() && !term->quantity; }
};

bool isComponent(const clinical::Term& term) {
    if (term.quantity) {
        return !term.quantity->dimension.empty();
    }
    const auto isKind = [&](const char* kind) { return term.meaning->broader.contains(kind); };
    return term.isAnatomy() ||
           std::ranges::any_of(std::array{"abnormal", "devic", "surgery", "microb"}, isKind);
}

std::vector<Mentioned> mentionsIn(const clinical::Reading& reading) {
    std::vector<Mentioned> mentions;
    for (const clinical::Clause clause : reading.clauses()) {
        const auto side = std::ranges::find_if(clause, isSide);
        for (const clinical::Term& term : clause) {
            if (isComponent(term)) {
                mentions.push_back(
                    {&term, side == clause.end() || term.quantity ? nullptr : &*side});
            }
        }
    }
    return mentions;
}

bool isAsserted(const Mentioned& said, std::span<const ExhibitPointer> exhibits) {
    const auto asserts = [&](const Mentioned& own) {
        const bool sameSide = said.side == nullptr ||
                              (own.side != nullptr &&
                               (own.side->key == said.side->key || own.side->key == "bilateral"));
        return agrees(*own.term, *said.term) && !own.denied() && sameSide;
    };
    return std::ranges::any_of(exhibits, [&](const ExhibitPointer& exhibit) {
        return std::ranges::any_of(exhibit->sentences, [&](const Exhibit::Sentence& sentence) {
            return std::ranges::any_of(mentionsIn(sentence.reading), asserts);
        });
    });
}

} // namespace

std::vector<Component> componentsOf(const clinical::Reading& claim, ClaimVerdict verdict,
                                    std::span<const ExhibitPointer> exhibits) {
    const bool doubtful =
        verdict == ClaimVerdict::NotFound || verdict == ClaimVerdict::Contradicted;
    std::vector<Component> components;
    for (const Mentioned& said : mentionsIn(claim)) {
        // "RUL" is its own side.
        const bool sided = said.side != nullptr && said.side->shown != said.term->shown;
        const std::string name =
            (said.denied() ? "no " : "") + (sided ? said.side->shown + ' ' : "") + said.term->shown;
        if (std::ranges::count(components, name, &Component::name) == 0) {
            components.push_back({name, doubtful && isAsserted(said, exhibits) == said.denied()});
        }
    }
    return components;
}

} // namespace cebag::audit
