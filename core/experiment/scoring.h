#pragma once

#include "core/domain/run.h"
#include "core/extension/registry.h"

namespace cebag {

/// What the named detectors need between them. Outside columns need nothing.
Needs needsOf(const std::vector<std::string>& detectors, const Registry& registry);

/// Both lists and those that every run has, the plugins first and in their order.
std::vector<std::string> joinedDetectors(const std::vector<std::string>& first,
                                         const std::vector<std::string>& second,
                                         const Registry& registry);

/// By every detector that needs no helper, shown or not, since they cost nothing. These two leave
/// alone a score that came with imported work.
void scoreAnswer(Trial& trial, const RunHeader& header, const Registry& registry);
/// By these of the detectors that sample.
void scoreDraws(Trial& trial, const RunHeader& header, const std::vector<std::string>& detectors,
                const Registry& registry);

/// Those of them that take further answers, other than learnt ones. With a `need`, those that
/// have it instead.
std::vector<std::string> samplingDetectorsOf(const std::vector<std::string>& detectors,
                                             const Registry& registry, bool Needs::* need = {});

bool isUnanswered(const Trial& trial);
/// Whether it has draws that have not been compared.
bool isUnclustered(const Trial& trial);

/// Whether scoreDraws() has yet to give the trial a score by one of them, or a reason for none.
bool lacksDrawScores(const Trial& trial, const RunHeader& header,
                     const std::vector<std::string>& drawDetectors);

/// Whether it has an answer, or will have one, that has not been audited.
bool lacksAudit(const Trial& trial, const RunHeader& header);

/// Whether the run's labeller has yet to see a trial that has an answer, or will have one.
bool lacksLabel(const Trial& trial, const RunHeader& header);

/// Makes it the one in use. True if the labels under its title, if any, are of other rules or
/// weights and must go.
bool switchLabelling(RunHeader& header, const Labelling& labelling);

} // namespace cebag
