#include "core/audit/audit.h"

#include "core/audit/assessment.h"
#include "core/audit/citations.h"
#include "core/audit/components.h"
#include "core/audit/conflicts.h"
#include "core/audit/extraction.h"
#include "core/audit/markers.h"
#include "core/audit/pattern.h"
#include "core/audit/verification.h"
#include "core/clinical/question.h"
#include "core/identity/ids.h"
#include "core/text/unicode.h"

#include <algorithm>
#include <format>
#include <list>

namespace cebag::audit {

namespace {

/// Below this a passage is about something else.
constexpr float leastSimilarity = 0.35F;
/// Below this, with no term in common, an answer is about something other than its question.
constexpr float leastRelevance = 0.25F;

/// What no textbook can bear out, and another patient's report must not.
bool describesTheCase(const std::string& statement, const clinical::Reading& reading) {
    static const Pattern pointing(R"(^(?:there\s(?:is|are)|no)\s
        | \b(?:th(?:e|is)\s(?:patient|image|scan|film)|seen|noted|identified|visuali[sz]ed)\b)");
    static const Pattern general(
        R"(\b(?:can\s(?:cause|lead)|usually|often|commonly|typically|people|patients|cure|should)\b)");
    const bool placed = std::ranges::any_of(
        reading.terms, [](const clinical::Term& term) { return isSide(term) || term.isAnatomy(); });
    const bool points = pointing.occursIn(statement);
    return reading.isClinical() &&
           (general.occursIn(statement) ? placed && points : placed || points);
}

/// One answer, on its way through the stages.
class Inquiry {
public:
    Inquiry(const AuditQuery& query, const Library* library)
        : query_(&query), library_(library), question_(query.question) {}

    /// Runs a stage, unless an earlier one has failed.
    void attempt(const auto& stage) {
        try {
            if (failure_.empty()) {
                stage();
            }
        } catch (const Error& error) {
            failure_ = "The audit failed. " + error.cause();
        }
    }

    void extract(Embeddings& embeddings) {
        if (characterCountOf(query_->answer) > longestAnswer ||
            characterCountOf(query_->question) > longestAnswer ||
            characterCountOf(query_->report) > longestReport) {
            throw Error(std::format("The answer or its question has over {} characters, or its "
                                    "report over {}.",
                                    longestAnswer, longestReport),
                        "Audit it in parts.");
        }
        audit_.claims = claimsIn(query_->question, query_->answer);
        markWording(audit_, query_->answer);
        checkCitations(audit_, query_->answer, query_->report, library_);
        for (Claim& claim : audit_.claims) {
            const Matter& matter =
                matters_.emplace_back(&claim, clinical::readingOf(claim.statement));
            claim.centrality = static_cast<float>(shareOf(question_.reading, matter.reading));
        }
        if (auto report = std::make_shared<const Exhibit>(query_->report);
            !report->sentences.empty()) {
            report_ = std::move(report);
        }
        if (audit_.claims.empty()) {
            failure_ = "It makes no claim that can be checked.";
        } else if (!report_ && !hasPassages()) {
            failure_ = library_ != nullptr
                           ? "The knowledge base is empty, and the case has no report."
                           : "There is no evidence: neither a report nor a knowledge base.";
        } else {
            embeddings.want(retrievedBy(query_->question));
            for (const Claim& claim : audit_.claims) {
                embeddings.want(retrievedBy(claim.statement));
            }
        }
    }

    void retrieve(Embeddings& embeddings) {
        const bool ofCase = report_ || query_->hasImage;
        const Embedding asked = embeddings[retrievedBy(query_->question)].value();
        for (Matter& matter : matters_) {
            const Claim& claim = *matter.claim;
            Embedding wanted = embeddings[retrievedBy(claim.statement)].value();
            relevance_ = std::max(relevance_, similarityOf(wanted, asked));
            if (hasPassages() && !(ofCase && describesTheCase(claim.statement, matter.reading))) {
                search(matter, std::move(wanted), asked, embeddings);
            }
        }
        if (report_) {
            wantSentences(*report_, embeddings);
        }
    }

    /// The report comes first, and the library is heard only on what that leaves open.
    void open(bool library, const Embeddings& embeddings) {
        for (Matter& matter : matters_) {
            const Claim& claim = *matter.claim;
            std::optional<Hearing>& hearing = library ? matter.inLibrary : matter.inReport;
            if (library ? !matter.isDecided() : report_ != nullptr) {
                hearing.emplace(claim.statement,
                                leadsFor(matter.reading,
                                         embeddings[retrievedBy(claim.statement)].value(),
                                         library ? std::span<const ExhibitPointer>(matter.passages)
                                                 : std::span<const ExhibitPointer>(&report_, 1),
                                         embeddings));
            }
        }
    }

    void forEachHearing(bool library, const auto& act) {
        for (Matter& matter : matters_) {
            if (std::optional<Hearing>& hearing = library ? matter.inLibrary : matter.inReport) {
                act(*hearing);
            }
        }
    }

    Audit conclude(Passages& passages) && {
        for (Matter& matter : matters_) {
            if (failure_.empty() || matter.isDecided()) {
                record(matter, passages);
            }
            if (report_) {
                matter.passages.push_back(report_);
            }
            Claim& claim = *matter.claim;
            claim.components = componentsOf(matter.reading, claim.verdict, matter.passages);
            if (claim.verdict != ClaimVerdict::Supported) {
                markNumbers(audit_, claim, query_->answer, matter.passages);
            }
            if (claim.verdict == ClaimVerdict::Contradicted && claim.ground &&
                (claim.ground->inLibrary || !claim.components.empty())) {
                audit_.types.insert(claim.ground->inLibrary ? FaultType::Consensus
                                                            : FaultType::Imaging);
            }
        }
        if (query_->hasImage && !matters_.empty()) {
            markAgainstImage(audit_, query_->answer, query_->tokens);
        }
        if (!matters_.empty() && missesTheQuestion()) {
            audit_.types.insert(FaultType::Intention);
        }
        const bool empty = library_ != nullptr && !hasPassages() && report_;
        assess(audit_, empty ? "The knowledge base is empty." : "", failure_);
        return std::move(audit_);
    }

private:
    struct Matter {
        Claim* claim = nullptr;
        clinical::Reading reading;
        std::vector<ExhibitPointer> passages; ///< From the library.
        std::optional<Hearing> inReport;
        std::optional<Hearing> inLibrary;

        bool isDecided() const { return inReport && inReport->verdict != ClaimVerdict::NotFound; }
    };

    bool hasPassages() const { return library_ != nullptr && !library_->passages.empty(); }

    void search(Matter& matter, Embedding wanted, const Embedding& asked, Embeddings& embeddings) {
        // A claim may leave its subject to the question.
        if (!question_.reading.terms.empty()) {
            std::ranges::transform(wanted, asked, wanted.begin(),
                                   [](float own, float other) { return own + other / 2; });
            const float length = std::sqrt(similarityOf(wanted, wanted));
            std::ranges::for_each(wanted, [&](float& number) { number /= length; });
        }
        for (const Library::Hit& hit : library_->search(wanted, passagesRetrieved)) {
            matter.claim->retrievalScores.push_back(hit.similarity);
            if (hit.similarity >= leastSimilarity) {
                wantSentences(
                    *matter.passages.emplace_back(std::make_shared<const Exhibit>(*hit.passage)),
                    embeddings);
            }
        }
    }

    static void record(const Matter& matter, Passages& passages) {
        Claim& claim = *matter.claim;
        claim.verdict = ClaimVerdict::NotFound;
        std::optional<Lead> ground;
        for (const std::optional<Hearing>* heard : {&matter.inReport, &matter.inLibrary}) {
            if (!*heard || !(*heard)->ground) {
                continue;
            }
            const Hearing& hearing = **heard;
            claim.entailment = std::max(claim.entailment, hearing.entailment);
            claim.contradiction = std::max(claim.contradiction, hearing.contradiction);
            if (!ground || hearing.verdict != ClaimVerdict::NotFound ||
                hearing.ground->relevance > ground->relevance) {
                claim.verdict = hearing.verdict;
                claim.conflict = hearing.conflict;
                ground = hearing.ground;
            }
        }
        if (ground) {
            const Exhibit& exhibit = *ground->exhibit;
            claim.ground = {exhibit.inLibrary, passageId(exhibit.stored), ground->sentence().span,
                            ground->similarity};
            passages.emplace(claim.ground->passageId, exhibit.stored);
        }
    }

    bool missesTheQuestion() const {
        if (question_.reading.terms.empty()) {
            return false;
        }
        const clinical::Reading answer = clinical::readingOf(query_->answer);
        if (answer.terms.empty() && (answer.declines || answer.yes || answer.no)) {
            return answer.declines || !question_.closed || !question_.options.empty();
        }
        return failure_.empty() && relevance_ < leastRelevance &&
               shareOf(question_.reading, answer) == 0;
    }

    const AuditQuery* query_;
    const Library* library_;
    clinical::Question question_;
    ExhibitPointer report_;
    Audit audit_;
    std::list<Matter> matters_; ///< One for each claim.
    float relevance_ = -1;      ///< Of the claim that is nearest to the question.
    std::string failure_;
};

} // namespace

} // namespace cebag::audit

namespace cebag {

Audits auditsOf(std::span<const AuditQuery> queries, const Library* library, Services& services,
                const std::stop_token& stop) {
    using audit::Hearing;
    using audit::Inquiry;
    std::list<Inquiry> inquiries;
    for (const AuditQuery& query : queries) {
        inquiries.emplace_back(query, library);
    }
    const auto each = [&](const auto& stage) {
        for (Inquiry& inquiry : inquiries) {
            throwIfStopped(stop);
            inquiry.attempt([&] { stage(inquiry); });
        }
    };
    Embeddings embeddings;
    each([&](Inquiry& one) { one.extract(embeddings); });
    embeddings.fetch(services, stop);
    each([&](Inquiry& one) { one.retrieve(embeddings); });
    embeddings.fetch(services, stop);
    Entailments entailments;
    for (const bool inLibrary : {false, true}) {
        each([&](Inquiry& one) { one.open(inLibrary, embeddings); });
        for (int round = 0; round < 2; ++round) {
            each([&](Inquiry& one) {
                one.forEachHearing(inLibrary, [&](Hearing& hearing) { hearing.want(entailments); });
            });
            entailments.fetch(services, stop);
            each([&](Inquiry& one) {
                one.forEachHearing(inLibrary,
                                   [&](Hearing& hearing) { hearing.weigh(entailments); });
            });
        }
    }
    Audits found;
    for (Inquiry& inquiry : inquiries) {
        throwIfStopped(stop);
        found.audits.push_back(std::move(inquiry).conclude(found.passages));
    }
    return found;
}

std::string evidenceFor(const AuditQuery& query, const Library* library, Services& services,
                        const std::stop_token& stop) {
    std::string evidence = trimmed(query.report);
    if (library != nullptr && !library->passages.empty()) {
        for (const Library::Hit& hit : searchFor(query.question, *library, services, stop)) {
            if (hit.similarity >= audit::leastSimilarity) {
                evidence += "\n\n" + titled(hit.passage->title, hit.passage->text);
            }
        }
    }
    if (evidence.empty()) {
        throw Error("There is no evidence on this question to answer from.",
                    "Give the case's report, or a library that covers the question.");
    }
    return trimmed(evidence);
}

} // namespace cebag
