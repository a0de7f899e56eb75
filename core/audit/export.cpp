#include "core/audit/export.h"

#include "core/audit/summary.h"
#include "core/text/unicode.h"

#include <QString>

#include <algorithm>
#include <format>

namespace cebag {

namespace {

std::string escaped(std::string_view text) {
    return QString::fromUtf8(text).toHtmlEscaped().replace('\n', "<br>").toStdString();
}

std::string paragraph(std::string_view name, std::string_view text) {
    return text.empty() ? "" : std::format("<p><b>{}:</b> {}</p>\n", name, escaped(text));
}

std::string tallyHtml(const AuditTally& tally) {
    std::string html;
    for (const auto& [name, value] : tally.lines()) {
        html += std::format("{}<b>{}:</b> {}", html.empty() ? "" : "<br>", name, escaped(value));
    }
    return "<p>" + html + "</p>\n";
}

std::string evidenceHtml(const Claim& claim, const Passages& passages) {
    if (!claim.ground) {
        return {};
    }
    const std::string lead = leadOf(claim);
    if (const std::optional<Quote> quote = quoteOf(claim, passages)) {
        return std::format("{}“{}”<br><i>{}</i>", lead, escaped(quote->sentence),
                           escaped(quote->source));
    }
    if (claim.verdict == ClaimVerdict::NotFound) {
        return {};
    }
    return std::format("<i>{}, not quoted</i>",
                       claim.ground->inLibrary ? "The library" : "The case's report");
}

std::string answerHtml(const AuditedAnswer& one, const Passages& passages) {
    const Audit& audit = one.audit;
    std::string html = std::format("<h2>{}{}</h2>\n", one.id.empty() ? "" : escaped(one.id) + ": ",
                                   headlineOf(audit)) +
                       paragraph("Question", one.question) + paragraph("Answer", one.answer) +
                       paragraph("Doubtful words", describeWords(one)) +
                       paragraph("Disclaimer", disclaimerOf(audit));
    if (one.review) {
        html += paragraph("Reviewer", *one.review ? "hallucinated" : "correct");
    }
    html += R"(<table border="1" cellspacing="0" cellpadding="4" width="100%">)"
            R"(<tr><th width="38%">Claim</th><th width="20%">Verdict</th><th>Evidence</th></tr>)";
    for (const Claim& claim : audit.claims) {
        const auto review = one.claimReviews.find(claim.span);
        std::string verdict = signOf(claim.verdict) + ' ' + verdictOf(claim);
        if (review != one.claimReviews.end()) {
            verdict += review->second ? "<br>Reviewer: wrong" : "<br>Reviewer: right";
        }
        html += std::format("\n<tr><td>{}</td><td>{}</td><td>{}</td></tr>",
                            escaped(claim.statement), verdict, evidenceHtml(claim, passages));
    }
    AuditTally tally;
    tally.add(audit);
    return html + "</table>\n" + tallyHtml(tally);
}

} // namespace

std::string describeWords(const AuditedAnswer& one) {
    if (!one.words || !one.words->failure.empty()) {
        return one.words ? "Not marked. " + one.words->failure : "";
    }
    std::string list;
    for (const WordMark& stretch : doubtfulStretchesOf(one.words->words)) {
        list += std::format("{}“{}”", list.empty() ? "" : ", ", stretch.span.in(one.answer));
    }
    return list.empty() ? "None, which does not show that the text is right." : list;
}

double priorityOf(const Audit& audit) {
    return audit.risk.value_or(reviewRisk);
}

std::string auditReportOf(std::span<const AuditedAnswer> answers, const Passages& passages) {
    AuditTally tally;
    std::vector<const AuditedAnswer*> ordered;
    for (const AuditedAnswer& one : answers) {
        tally.add(one.audit);
        ordered.push_back(&one);
    }
    std::ranges::stable_sort(ordered, std::greater(),
                             [](const AuditedAnswer* one) { return priorityOf(one->audit); });
    std::string html =
        R"(<!DOCTYPE html><html><head><meta charset="utf-8"><title>Claim audit</title>
<style>body { font-family: sans-serif } table { border-collapse: collapse } th { text-align: left }</style>
</head><body><h1>Claim audit</h1>
)" + (answers.size() > 1 ? tallyHtml(tally) : "");
    for (const AuditedAnswer* one : ordered) {
        html += answerHtml(*one, passages);
    }
    return html + "</body></html>\n";
}

} // namespace cebag
