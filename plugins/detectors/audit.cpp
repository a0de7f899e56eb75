#include "plugins/detectors/detectors.h"
#include "plugins/detectors/formula.h"

namespace cebag::detectors {

Detectors claimAudit() {
    return {formula({"audit",
                     "Claim audit",
                     "The risk from holding each claim against the case's report and your library.",
                     {.audit = true}},
                    [](const Observation& seen) {
                        if (seen.audit && seen.audit->risk) {
                            return *seen.audit->risk;
                        }
                        throw Error(seen.audit ? seen.audit->reason : "It has not been audited.",
                                    "This case has no such score.");
                    })};
}

} // namespace cebag::detectors
