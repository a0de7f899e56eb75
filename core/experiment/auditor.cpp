#include "core/experiment/auditor.h"

#include "core/audit/summary.h"
#include "core/experiment/settings.h"
#include "core/experiment/toolkit.h"

#include <format>

namespace cebag {

Auditor::Auditor(Registry registry, HelperSources helpers, engine::Options options)
    : registry_(std::move(registry)), helpers_(std::move(helpers)), options_(std::move(options)) {}

Services& Auditor::services(const std::stop_token& stop) {
    if (!services_) {
        services_ = loadHelpers(registry_, helpers_, options_, stop);
    }
    return *services_;
}

void Auditor::openLibrary(const std::filesystem::path& path, const Workshop& workshop) {
    std::shared_ptr<const Library> earlier = std::exchange(library_, nullptr);
    if (path.empty() || !helpers_.embedder) {
        return;
    }
    library_ = cebag::openLibrary(path, {workshop.index.madeFolder(),
                                         weightsDigestOf(*helpers_.embedder, workshop),
                                         [&]() -> Services& { return services(workshop.stop); },
                                         workshop.onIndexed, workshop.stop, std::move(earlier)});
    if (workshop.onSkipped) {
        std::ranges::for_each(library_->skipped, workshop.onSkipped);
    }
}

void Auditor::useSpanDetector(const std::optional<std::string>& file, const Workshop& workshop) {
    if (file == spanFile_) {
        return;
    }
    const auto trained = file ? std::make_shared<const Trained>(spanDetectorAt(*file)) : nullptr;
    spanHelpers_ = trained ? loadHelpers(registry_, spanKitOf(trained, workshop).helpers, options_,
                                         workshop.stop)
                           : nullptr;
    span_ = trained;
    spanFile_ = file;
}

std::vector<Library::Hit> Auditor::search(std::string_view text, const std::stop_token& stop) {
    return searchFor(text, *library_, services(stop), stop);
}

AuditedAnswer Auditor::audit(const AuditQuery& query, Passages& passages,
                             const std::stop_token& stop) {
    Audits found = auditsOf({&query, 1}, library_.get(), services(stop), stop);
    AuditedAnswer audited{
        .question = query.question, .answer = query.answer, .audit = found.audits.front()};
    if (span_) {
        // The report, and those of the library's passages that the claims led to.
        std::string context = query.report;
        for (const Claim& claim : audited.audit.claims) {
            const std::optional<Quote> quote = quoteOf(claim, found.passages);
            if (quote && context.find(quote->sentence) == std::string::npos) {
                context +=
                    '\n' + quote->title + '\n' + quote->before + quote->sentence + quote->after;
            }
        }
        audited.words = markWords(*span_, context, {&query.answer, 1}, *spanHelpers_, stop).front();
    }
    passages.merge(found.passages);
    return audited;
}

Query Auditor::grounded(const AuditQuery& query, const std::stop_token& stop) {
    checkWording(query.question, std::nullopt);
    return {.question = query.question,
            .passage = evidenceFor(query, library_.get(), services(stop), stop)};
}

HelperSources auditHelpersOf(const std::string& nli, const std::string& embedder,
                             const Workshop& workshop) {
    HelperSources helpers{.nli = findHelper(nli.empty() ? usualNliModel : nli,
                                            "The audit needs an NLI model.", workshop),
                          .embedder = findHelper(embedder.empty() ? usualEmbedder : embedder,
                                                 "The audit needs a sentence model.", workshop)};
    checkHelpers(workshop.registry, helpers);
    return helpers;
}

Protocol keepingToEvidence(Protocol protocol) {
    protocol.instruction = "Answer in one or two whole sentences, from this text only.";
    return protocol;
}

AuditQuery queryOf(const Trial& trial, std::string report) {
    if (report.empty() && !trial.passageId.empty()) {
        throw Error(std::format("The evidence of case {} is not on this machine.", trial.id),
                    "Open its table again.");
    }
    const Evidence& evidence = trial.seen->evidence;
    return {trial.question, evidence.answer, std::move(report),
            !trial.imageIds.empty() || !trial.image.empty(), evidence.tokens};
}

AuditedAnswer auditedOf(const Trial& trial) {
    const Audit none{.reason = trial.failure.empty() ? "It has not been audited." : trial.failure};
    return {trial.id,
            trial.question,
            trial.seen ? trial.seen->evidence.answer : "",
            trial.seen ? trial.seen->audit.value_or(none) : none,
            trial.review,
            trial.claimReviews,
            trial.seen ? trial.seen->words : std::nullopt};
}

Passages passagesOf(std::span<const AuditedAnswer> answers, const ImageIndex& index) {
    std::set<std::string> ids;
    for (const AuditedAnswer& one : answers) {
        for (const Claim& claim : one.audit.claims) {
            ids.insert(claim.ground.value_or(Ground()).passageId);
        }
    }
    return index.passages(ids);
}

} // namespace cebag
