#pragma once

#include "core/audit/audit.h"
#include "core/audit/export.h"
#include "core/domain/run.h"
#include "core/experiment/consulting.h"
#include "core/experiment/workshop.h"
#include "core/inference/helpers.h"
#include "core/inference/model.h"

/// The audit, with its models and its library.
namespace cebag {

inline constexpr const char* auditDetector = "audit";
inline constexpr const char* noLibrary = "none";

/// Audits answers one by one, outside any run. Its models are loaded when they are first wanted,
/// and kept. Use it on one thread.
class Auditor {
public:
    /// Needs only the sentence model to open and search a library.
    Auditor(Registry registry, HelperSources helpers, engine::Options options);

    /// Brings its index up to date, and uses it from now on. With an empty path, it uses none.
    void openLibrary(const std::filesystem::path& path, const Workshop& workshop);
    const std::shared_ptr<const Library>& library() const { return library_; }

    /// From now on, audits have their words marked by spanDetectorAt() the file; with nothing, not.
    void useSpanDetector(const std::optional<std::string>& file, const Workshop& workshop);

    std::vector<Library::Hit> search(std::string_view text, const std::stop_token& stop);
    /// Adds the texts that its grounds name to `passages`.
    AuditedAnswer audit(const AuditQuery& query, Passages& passages, const std::stop_token& stop);
    /// The question, with its evidence in place of any image, for a model to answer again.
    Query grounded(const AuditQuery& query, const std::stop_token& stop);

private:
    Services& services(const std::stop_token& stop);

    Registry registry_;
    HelperSources helpers_;
    engine::Options options_;
    std::unique_ptr<Services> services_;
    std::shared_ptr<const Library> library_;
    std::optional<std::string> spanFile_;
    TrainedPointer span_;
    std::unique_ptr<Services> spanHelpers_;
};

/// The audit's two models, as folders or hub ids; the usual one for an empty name. Throws an Error
/// if one is missing or is of another kind.
HelperSources auditHelpersOf(const std::string& nli, const std::string& embedder,
                             const Workshop& workshop);

/// The same protocol, but telling the model to keep to the evidence.
Protocol keepingToEvidence(Protocol protocol);

/// Of a trial that has an answer. `report` is the text of its passage.
AuditQuery queryOf(const Trial& trial, std::string report);

/// A trial that has not been audited gets the action Review, with why.
AuditedAnswer auditedOf(const Trial& trial);

/// The texts that these name, as far as this machine has them.
Passages passagesOf(std::span<const AuditedAnswer> answers, const ImageIndex& index);

} // namespace cebag
