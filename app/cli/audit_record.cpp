#include "app/cli/audit_record.h"

#include "app/cli/terminal.h"
#include "core/text/unicode.h"

#include <format>
#include <iostream>

namespace cebag::cli {

namespace {

Json placeOf(const TextSpan& span, std::string_view text) {
    const std::size_t start = characterCountOf(text.substr(0, span.start));
    return {{"text", span.in(text)},
            {"start", start},
            {"end", start + characterCountOf(span.in(text))}};
}

Json groundOf(const Claim& claim, const Passages& passages) {
    if (!claim.ground) {
        return {};
    }
    Json ground{{"from", claim.ground->inLibrary ? "library" : "report"},
                {"id", claim.ground->passageId},
                {"similarity", claim.ground->similarity}};
    if (const std::optional<Quote> quote = quoteOf(claim, passages)) {
        ground.update(
            {{"source", quote->source}, {"title", quote->title}, {"text", quote->sentence}});
        if (!claim.ground->inLibrary) {
            ground.update(placeOf(claim.ground->span, passages.at(claim.ground->passageId)));
        }
    }
    return ground;
}

Json claimOf(const Claim& claim, const AuditedAnswer& one, const Passages& passages) {
    Json components = Json::array();
    for (const Component& component : claim.components) {
        components.push_back({{"name", component.name}, {"hallucinated", component.hallucinated}});
    }
    const auto review = one.claimReviews.find(claim.span);
    Json json = placeOf(claim.span, one.answer);
    json.update(
        {{"statement", claim.statement},
         {"type", codeOf(claim.type)},
         {"stance", codeOf(claim.stance)},
         {"verdict", codeOf(claim.verdict)},
         {"conflict", claim.conflict == Conflict::None ? Json() : Json(codeOf(claim.conflict))},
         {"risk", orNull(claim.risk)},
         {"entailment", claim.entailment},
         {"contradiction", claim.contradiction},
         {"centrality", claim.centrality},
         {"retrieval_scores", claim.retrievalScores},
         {"passage", groundOf(claim, passages)},
         {"components", components},
         {"reviewed_wrong", review == one.claimReviews.end() ? Json() : Json(review->second)}});
    return json;
}

} // namespace

Json recordOf(const AuditedAnswer& one, const Passages& passages) {
    const Audit& audit = one.audit;
    Json record = one.id.empty() ? Json::object() : Json{{"id", one.id}};
    for (const char* list : {"extracted_claims", "verified_claims", "unverified_claims",
                             "hallucination_markers", "hallucination_types"}) {
        record[list] = Json::array();
    }
    for (const Claim& claim : audit.claims) {
        const Json json = claimOf(claim, one, passages);
        record["extracted_claims"].push_back(json);
        record[claim.verdict == ClaimVerdict::Supported ? "verified_claims" : "unverified_claims"]
            .push_back(json);
    }
    for (const Marker& marker : audit.markers) {
        Json json{{"kind", codeOf(marker.kind)}, {"note", marker.note}};
        json.update(placeOf(marker.span, one.answer));
        record["hallucination_markers"].push_back(json);
    }
    for (const FaultType type : audit.types) {
        record["hallucination_types"].push_back(codeOf(type));
    }
    if (one.words) {
        record["words"] = Json::array();
        for (const auto& [span, mark] : one.words->words) {
            record["words"].emplace_back(placeOf(span, one.answer))["mark"] = mark;
        }
        record["words_unmarked"] = one.words->failure.empty() ? Json() : Json(one.words->failure);
    }
    AuditTally tally;
    tally.add(audit);
    record.update({{"hallucination_risk_score", orNull(audit.risk)},
                   {"recommended_action", codeOf(audit.action)},
                   {"reason", audit.reason},
                   {"achmi_i", orNull(tally.achmiI())},
                   {"reviewed_hallucinated", orNull(one.review)},
                   {"disclaimer", disclaimerOf(audit)}});
    return record;
}

Json jsonOf(const AuditTally& tally) {
    const auto byCode = [](const auto& counts) {
        Json json = Json::object();
        for (const auto& [kind, count] : counts) {
            json[codeOf(kind)] = count;
        }
        return json;
    };
    return {{"answers", tally.answers},         {"actions", byCode(tally.actions)},
            {"claims", byCode(tally.verdicts)}, {"types", byCode(tally.types)},
            {"markers", byCode(tally.markers)}, {"achmi_i", orNull(tally.achmiI())},
            {"achmi_s", orNull(tally.achmiS())}};
}

void printAudit(const AuditedAnswer& one, const Passages& passages) {
    const Audit& audit = one.audit;
    for (const Claim& claim : audit.claims) {
        std::cout << std::format("{} {}\n  {}\n", signOf(claim.verdict), printable(claim.statement),
                                 verdictOf(claim));
        if (const std::optional<Quote> quote = quoteOf(claim, passages)) {
            std::cout << std::format("  {}“{}” ({})\n", leadOf(claim), printable(quote->sentence),
                                     printable(quote->source));
        }
    }
    for (const Marker& marker : audit.markers) {
        std::cout << "! " << printable(describe(marker, one.answer)) << '\n';
    }
    std::cout << '\n';
    printField("Action", headlineOf(audit) + ". " + audit.reason);
    if (one.words) {
        printField("Doubtful", describeWords(one));
    }
    AuditTally tally;
    tally.add(audit);
    printTally(tally);
}

void printTally(const AuditTally& tally) {
    for (const auto& [name, value] : tally.lines()) {
        printField(name, value);
    }
}

} // namespace cebag::cli
