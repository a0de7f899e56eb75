#include "core/runs/answered.h"

#include "core/tables/table.h"

namespace cebag {

Answered answeredOf(const Trial& trial, const OwnIds& ownIds, const Passages& passages) {
    const auto own = ownIds.find(trial.id);
    return {trial.id,
            own == ownIds.end() ? "" : own->second,
            trial.position,
            trial.question,
            itemsOf(trial.reference.value_or("")),
            trial.seen ? trial.seen->evidence.answer : "",
            passages.contains(trial.passageId) ? passages.at(trial.passageId) : ""};
}

} // namespace cebag
