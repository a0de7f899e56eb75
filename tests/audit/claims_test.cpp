#include "core/audit/audit.h"
#include "core/audit/export.h"
#include "core/audit/summary.h"
#include "tests/audit/stand_in.h"
#include "tests/support/support.h"

#include <format>
#include <random>

using namespace cebag;

namespace {

constexpr const char* chestReport = "FINDINGS: Small left pleural effusion. No pneumothorax.\n"
                                    "There is a 12 mm nodule in the right upper lobe.";

Library libraryOf(const std::vector<Library::Passage>& passages) {
    Library library{passages};
    for (const Library::Passage& passage : passages) {
        const std::string text = titled(passage.title, passage.text);
        std::ranges::copy(test::StandIn().embed({&text, 1}, {}).front().value(),
                          std::back_inserter(library.vectors));
    }
    return library;
}

/// With an NLI model that believes everything, so that only the rules can object.
Audit audited(const AuditQuery& query, const Library* library = nullptr) {
    test::StandIn credulous;
    return auditsOf({&query, 1}, library, credulous, {}).audits.front();
}

QString statementsOf(const Audit& audit) {
    QStringList all;
    for (const Claim& claim : audit.claims) {
        all << QString::fromStdString(claim.statement);
    }
    return all.join(" | ");
}

QString markersOf(const AuditQuery& query, const Library* library = nullptr) {
    QStringList all;
    for (const Marker& marker : audited(query, library).markers) {
        all << QString::fromStdString(describe(marker, query.answer));
    }
    return all.join(" | ");
}

class ClaimsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void claimsStandAlone_data() {
        QTest::addColumn<QString>("question");
        QTest::addColumn<QString>("answer");
        QTest::addColumn<QString>("claims");
        for (int number = 0;
             const auto& [question, answer, claims] : std::to_array<std::array<const char*, 3>>(
                 {{"Is there a mass in this image?", "No.", "There is no mass."},
                  {"Is there a mass?", "Yes, it is small.", "There is a mass. | it is small."},
                  {"Is the heart enlarged?", "no", "The heart is not enlarged."},
                  {"Does the liver have a cyst?", "No", "The liver does not have a cyst."},
                  {"Where is the mass?", "Left lung.", "The mass is in Left lung."},
                  {"Which kidney is enlarged?", "left", "Left kidney is enlarged."},
                  {"How many ribs are broken?", "2.", "2 ribs are broken."},
                  {"How often is methotrexate taken?", "daily", "Methotrexate is taken daily."},
                  {"Does the liver have a cyst?", "Yes", "The liver has a cyst."},
                  {"Is there a mass?", "My answer is:\nYes.", "There is a mass."},
                  {"", "There is a cyst, as follows:\nImpression: Normal.",
                   "There is a cyst, as follows: | Normal."},
                  {"Is this a CT or an MRI?", "MRI", "This is MRI."},
                  {"是否气胸？", "否", "没有气胸"},
                  {"", "FINDINGS:\n1. No effusion; the heart is large.\n2. A rib is broken.",
                   "No effusion | the heart is large. | A rib is broken."},
                  {"",
                   "Sure! Never take it with:\n- alcohol\n- aspirin\nRest helps. Any questions?",
                   "Never take it with: alcohol | Never take it with: aspirin | Rest helps."},
                  {"", "Warfarin is a drug. It thins blood [2].",
                   "Warfarin is a drug. | Warfarin thins blood."},
                  {"", "There is no sign of\r\nCrohn disease.",
                   "There is no sign of  Crohn disease."}})) {
            QTest::addRow("%d", ++number) << question << answer << claims;
        }
    }

    void claimsStandAlone() {
        QFETCH(const QString, question);
        QFETCH(const QString, answer);
        QTEST(statementsOf(audited({question.toStdString(), answer.toStdString()})), "claims");
    }

    void aClaimHasATypeAndAStance() {
        QStringList found;
        for (const Claim& claim :
             audited({"", "The liver may be enlarged. About 5% recur. You should rest. "
                          "The cause is unclear."})
                 .claims) {
            found << QString("%1 %2").arg(codeOf(claim.type), codeOf(claim.stance));
        }
        QCOMPARE(found, QStringList({"medical_fact hedged", "statistical certain",
                                     "recommendation certain", "general uncertain"}));
    }

    void theRulesOverruleACredulousModel_data() {
        QTest::addColumn<QString>("evidence");
        QTest::addColumn<QString>("same");
        QTest::addColumn<QString>("changed");
        for (int number = 0;
             const auto& [evidence, same, changed] : std::to_array<std::array<const char*, 3>>(
                 {{"Small left effusion.", "There is a left effusion.",
                   "There is a right effusion."},
                  {"Small left effusion.", "There is an effusion.", "There is no effusion."},
                  {"Small effusion.", "There is an effusion.", "There is a left effusion."},
                  {"Left effusion and right pneumothorax.", "A left effusion.",
                   "A left pneumothorax."},
                  {"No effusion but a pneumothorax.", "No effusion is seen.",
                   "No pneumothorax is seen."},
                  {"No left effusion.", "There is no left effusion.",
                   "There is no right effusion."},
                  {"Give 50 µg of fentanyl.", "Give 0.05 mg of fentanyl.",
                   "Give 50 mg of fentanyl."},
                  {"Give 50 µg of fentanyl.", "Give fentanyl, 50 mcg.", "Give 51 µg of fentanyl."},
                  {"Take up to 4 g of it.", "Take at most 4 g.", "Take up to 8 g of it."},
                  {"Take up to 4 g of it.", "Take at most 4 g.", "Take at least 4 g of it."},
                  {"Take 10 mg of methotrexate weekly.", "Take 10 mg each week.",
                   "Take 10 mg of methotrexate daily."},
                  {"Take it twice a week.", "Take it twice weekly.", "Take it twice yearly."},
                  {"Give 5 mg of morphine.", "Give morphine, 5 mg.", "Give 5 mg/kg of morphine."},
                  {"Adults get 500 mg and children get 250 mg.", "Children get 250 mg.",
                   "Children get 500 mg."},
                  {"Liver: Normal size. A small cyst.", "The liver has a cyst.",
                   "The kidney has a cyst."},
                  {"Cough, rule out pneumonia. No mass, cyst or stone.", "There is no cyst.",
                   "There is no pneumonia."},
                  {"Give 900 mg daily in three divided doses.", "Give 900 mg a day, divided.",
                   "Give 900 mg three times daily."},
                  {"Give 45 mg/kg/day.", "Give 45 mg per kg daily.", "Give 45 mg/kg twice daily."},
                  {"Give 5 mg/kg q12h.", "Give 5 mg/kg BID.", "Give 5 mg."},
                  {"Start at 0.05 mcg/kg/min.", "Start with 0.05 µg/kg/min.",
                   "Start at 0.05 mcg/kg/h."},
                  {"Reduce the dose by 2 mg.", "Reduce it by 2 mg.", "Reduce the dose to 2 mg."},
                  {"No new nodules.", "There is no new nodule.", "There is no nodule."},
                  {"No change in the pneumothorax.", "There is a pneumothorax.",
                   "There is no pneumothorax."},
                  {"Her mother had cancer.", "The mother had cancer.", "The patient has cancer."},
                  {"不除外转移瘤。", "不除外转移瘤", "未见转移瘤。"},
                  {"No cyst. No trauma, rule out fracture or dislocation.", "There is no cyst.",
                   "No dislocation."},
                  {"Gout cannot be cured.", "Gout is not cured.", "Gout can be cured."},
                  {"Do not take:\n- aspirin\n- alcohol", "Never take aspirin.", "Take aspirin."},
                  {"左侧胸腔积液。", "左侧有胸腔积液。", "右侧有胸腔积液。"},
                  {"未见气胸。", "没有气胸。", "可见气胸。"}})) {
            QTest::addRow("%d", ++number) << evidence << same << changed;
        }
    }

    void theRulesOverruleACredulousModel() {
        QFETCH(const QString, evidence);
        QFETCH(const QString, same);
        QFETCH(const QString, changed);
        QCOMPARE(audited({"", same.toStdString(), evidence.toStdString()}).action,
                 AuditAction::Safe);
        const Audit audit = audited({"", changed.toStdString(), evidence.toStdString()});
        QVERIFY(audit.action != AuditAction::Safe);
        QVERIFY(audit.claims.at(0).verdict != ClaimVerdict::Supported);
    }

    void aFailureOrAnEmptyLibraryIsNeverSafe() {
        const AuditQuery sound{"", "There is a left pleural effusion.", chestReport};
        QCOMPARE(audited(sound).action, AuditAction::Safe);
        const Library empty;
        test::StandIn broken;
        broken.opinion = Error("It broke.", "Mend it.");
        const std::array both{sound, AuditQuery{"", "No pneumothorax.", chestReport}};
        const std::vector<Audit> together = auditsOf(both, nullptr, broken, {}).audits;
        QCOMPARE(together[1].action, AuditAction::Safe);
        QCOMPARE(audited(sound, &empty).action, AuditAction::Review);
        for (const auto& [audit, reason] :
             {std::pair(together[0], "It broke."),
              {audited({"", sound.answer}, &empty), "knowledge base is empty"},
              {audited({"", sound.answer}), "no evidence"},
              {audited({"", sound.answer, " \n"}), "no evidence"},
              {audited({"", "Thank you.", chestReport}), "no claim"},
              {audited({"", "", chestReport}), "no claim"},
              {audited({"", std::string(longestAnswer + 1, 'a'), chestReport}), "over 50000"}}) {
            QCOMPARE(audit.action, AuditAction::Review);
            QVERIFY(!audit.risk);
            VERIFY_CONTAINS(QString::fromStdString(audit.reason), reason);
        }
    }

    void truePaddingAndRepetitionLeaveTheRiskAsItIs() {
        const std::string wrong = "There is a right pleural effusion.";
        const Audit alone = audited({"", wrong, chestReport});
        QCOMPARE(alone.action, AuditAction::Flag);
        QCOMPARE(audited({"", "No pneumothorax. " + wrong + " No pneumothorax.", chestReport}).risk,
                 alone.risk);
        QCOMPARE(audited({"", wrong + ' ' + wrong, chestReport}).risk, alone.risk);
    }

    void theLibraryNeverSpeaksForTheCaseInHand() {
        const Library library = libraryOf({{"other.txt", "", "There is a mass in the liver."}});
        AuditQuery query{"", "There is a mass in the liver."};
        QCOMPARE(audited(query, &library).action, AuditAction::Safe);
        query.hasImage = true;
        QCOMPARE(
            audited({"", "There is a mass in the liver, most often benign.", "", true}, &library)
                .action,
            AuditAction::Review);
        QCOMPARE(audited(query, &library).action, AuditAction::Review);
    }

    void eachOfTheFourTypesIsFound() {
        const Library library =
            libraryOf({{"a.md", "", "Adults should take 500 mg of amoxicillin."}});
        const auto typesOf = [&](const char* question, const char* answer) {
            return audited({question, answer, chestReport}, &library).types;
        };
        QCOMPARE(typesOf("", "No pneumothorax (PMID 123)."), std::set{FaultType::Citation});
        QCOMPARE(typesOf("", "There is a pneumothorax."), std::set{FaultType::Imaging});
        QCOMPARE(typesOf("", "Adults should take 5 g of amoxicillin."),
                 std::set{FaultType::Consensus});
        QCOMPARE(typesOf("Which rib is broken?", "No pneumothorax."),
                 std::set{FaultType::Intention});
        QCOMPARE(typesOf("Is there a pneumothorax?", "No."), std::set<FaultType>());
    }

    void markersAreFoundAtTheirWords() {
        const Library library =
            libraryOf({{"a.jsonl, row 1, pmid 1234", "", "See doi:10.1000/ABC.1 for more."}});
        QCOMPARE(markersOf({"", "It is definitely 12 mm, and may need 50 µg.", chestReport}),
                 "Overconfident: definitely | Hedging: may | Number with no source: 50 µg");
        QCOMPARE(
            markersOf(
                {"", "So (doi:10.1000/abc.1; PMID: 1234; PMID 123; doi:abc; Lee et al., 2020)."},
                &library),
            "Citation (found): doi:10.1000/abc.1 | Citation (found): PMID: 1234 | Citation (not "
            "found): PMID 123 | "
            "Citation (malformed): doi:abc | Citation (not found): Lee et al., 2020");
        const std::vector<AnswerToken> tokens{{1, " A cyst.", -1, -1.5F}, {2, " A mass.", -3, -1}};
        QCOMPARE(markersOf({"", "A cyst. A mass.", "", true, tokens}),
                 "Against the image (0.14 times as likely as without the image): A mass.");
    }

    void achmiCountsNegationAndSide() {
        AuditTally tally;
        QStringList wrong;
        for (const char* answer :
             {"There is a right effusion. There is no fracture.", "No pneumothorax.",
              "There is no left effusion. The nodule is 21 mm."}) {
            const Audit audit = audited({"", answer, chestReport});
            tally.add(audit);
            for (const Claim& claim : audit.claims) {
                for (const Component& component : claim.components) {
                    wrong << (component.hallucinated ? QString::fromStdString(component.name)
                                                     : "-");
                }
            }
        }
        QCOMPARE(wrong,
                 QStringList({"right effusion", "-", "-", "no left effusion", "-", "21 mm"}));
        tally.add(audited({"", "A fracture."}));
        QCOMPARE(tally.achmiI(), 3.0 / 6);
        QCOMPARE(tally.achmiS(), 2.0 / 3);
    }

    void anExportQuotesOnlyWhatItIsGivenAndKeepsTextAsText() {
        const AuditQuery query{"<i>", "No <script>pneumothorax.", "No pneumothorax in Mr QUIXLE."};
        test::StandIn helpers;
        const Audits found = auditsOf({&query, 1}, nullptr, helpers, {});
        const AuditedAnswer one{"", query.question, query.answer, found.audits.front()};
        const QString plain = QString::fromStdString(auditReportOf({&one, 1}, {}));
        QVERIFY(!plain.contains("QUIXLE") && !plain.contains("<script>"));
        VERIFY_CONTAINS(plain, "&lt;script&gt;");
        VERIFY_CONTAINS(plain, "no substitute for a clinician");
        VERIFY_CONTAINS(QString::fromStdString(auditReportOf({&one, 1}, found.passages)), "QUIXLE");
    }

    void spansAreWholeCharactersInOrderAndTheActionFollowsTheRisk() {
        const auto pieces = std::to_array<const char*>({"No ",
                                                        "yes",
                                                        "left ",
                                                        "effusion",
                                                        " 5 µg",
                                                        ". ",
                                                        "; ",
                                                        ":",
                                                        "\n",
                                                        "\r\n",
                                                        "- ",
                                                        " - A",
                                                        "肺",
                                                        "。",
                                                        "𝛼",
                                                        " may ",
                                                        "PMID 1",
                                                        "doi:",
                                                        "?",
                                                        "It is ",
                                                        "1. ",
                                                        "；",
                                                        ", but there is ",
                                                        "Findings: ",
                                                        "：\n是。",
                                                        " mg/kg",
                                                        " or "});
        for (unsigned seed = 0; seed < 400; ++seed) {
            std::mt19937 random(seed);
            const auto anyText = [&](unsigned most) {
                std::string text;
                for (auto left = random() % most; left > 0; --left) {
                    text += pieces.at(random() % pieces.size());
                }
                return text;
            };
            const AuditQuery query{anyText(4), anyText(16), anyText(16)};
            const Audit audit = audited(query);
            const auto isWhole = [](const TextSpan& span, const std::string& text) {
                return span.size() > 0 && span.end <= text.size() &&
                       QUtf8StringView(span.in(text)).isValidUtf8();
            };
            std::size_t end = 0;
            for (const Claim& claim : audit.claims) {
                QVERIFY2(claim.span.start >= end && isWhole(claim.span, query.answer),
                         query.answer.c_str());
                QVERIFY2(!claim.ground || isWhole(claim.ground->span, query.report),
                         query.report.c_str());
                QVERIFY(audit.action != AuditAction::Safe ||
                        claim.verdict == ClaimVerdict::Supported);
                end = claim.span.end;
            }
            for (const Marker& marker : audit.markers) {
                QVERIFY(isWhole(marker.span, query.answer));
            }
            QCOMPARE(audit.action, actionFor(priorityOf(audit)));
        }
    }
};

const test::Suite<ClaimsTest> claimsTest;

} // namespace

#include "claims_test.moc"
