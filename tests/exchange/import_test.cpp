#include "core/identity/ids.h"
#include "tests/exchange/importing.h"

#include <nlohmann/json.hpp>

#include <format>
#include <numeric>
#include <random>
#include <set>

using namespace cebag;
using namespace cebag::test;
using Names = std::vector<std::string>;

namespace {

Run runOfCsv(const std::string& text, const ImportOptions& options = {}) {
    return importCsv(text, options).runs.at(0).run;
}

QString refusal(const std::string& text, const ImportOptions& options = {}) {
    return errorOf([&] { importCsv(text, options); });
}

std::string choice(int index, const std::string& text, const std::string& logp,
                   const std::string& finish = "stop") {
    return std::format(
        R"({{"index": {}, "message": {{"content": "{}"}}, "finish_reason": "{}", "logprobs": )"
        R"({{"content": [{{"token": "a", "logprob": -0.5, "top_logprobs": [{{"logprob": -0.5}}]}},)"
        R"( {{"token": " b", "logprob": {}}}]}}}})",
        index, text, finish, logp);
}

class ImportTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void everyFormatGivesWhatPythonWrote() {
        const nlohmann::json rows = referenceJson("exchange/answers.json");
        const Run first = importRuns({reference("exchange/answers.json")}, {}).runs.at(0).run;
        QCOMPARE(first.trials.size(), rows.size());
        for (std::size_t i = 0; i < rows.size(); ++i) {
            QCOMPARE(first.trials[i].seen->evidence.answer, rows[i]["answer"].get<std::string>());
            QCOMPARE(first.trials[i].seen->evidence.tokens.back().logp,
                     rows[i]["logp"].back().get<float>());
        }
        for (const std::string format : {"csv", "jsonl", "parquet"}) {
            const Run run =
                importRuns({reference("exchange/answers." + format)}, {}).runs.at(0).run;
            QVERIFY(run.header == first.header);
            QCOMPARE(labelsOf(run), labelsOf(first));
            for (std::size_t i = 0; i < rows.size(); ++i) {
                QCOMPARE(shown(run.trials.at(i)), shown(first.trials[i]));
            }
        }
        const Run book = importRuns({reference("exchange/answers.xlsx")}, {}).runs.at(0).run;
        QCOMPARE(book.trials.at(0).seen->evidence.answer, "NA");
        QCOMPARE(labelsOf(book), "0");
        QCOMPARE(scoreOf(book.trials[0], "Risk"), -0.25);
    }

    void readsRecordedAnswers() {
        NEED_DATA("recorded");
        const Run run = importRuns({data("recorded/qwen2-vl-2b-vqa-rad.jsonl")}, {}).runs.at(0).run;
        QCOMPARE(run.trials.size(), 451U);
        QCOMPARE(std::ranges::count(run.trials, false, &Trial::closed), 200);
        QCOMPARE(run.trials[0].id, "0");
        QCOMPARE(run.trials[0].reference, "yes");
        QCOMPARE(run.trials[0].seen->evidence.answer, "no");
        QCOMPARE(run.header.dataset, "Imported answers");
        QVERIFY(run.header.imported && run.header.detectors.empty() && !run.header.labelling);
    }

    void answerIsTheReferenceOnlyBesideAPrediction() {
        QCOMPARE(runOfCsv("answer,prediction\nliver,spleen").trials[0].reference, "liver");
        QCOMPARE(runOfCsv("question,answer\nWhat?,spleen").trials[0].seen->evidence.answer,
                 "spleen");
        const std::string three = "reference,answer,prediction\na,b,c";
        VERIFY_CONTAINS(refusal(three), "the answer could be any of 'answer' and 'prediction'");
        QCOMPARE(runOfCsv(three, {{{"answer", "Prediction"}}}).trials[0].seen->evidence.answer,
                 "c");
        VERIFY_CONTAINS(refusal(three, {{{"answer", "said"}}}), "no column 'said'");
        VERIFY_CONTAINS(refusal("id,question\n1,What?"), "neither answers nor scores");
    }

    void labelsAreNeverGuessed() {
        QCOMPARE(
            labelsOf(runOfCsv("answer,label\na,1\nb,0.0\nc,TRUE\nd,Correct\ne,hallucinated\nf,")),
            "10101-");
        QCOMPARE(labelsOf(runOfCsv("answer,correct\na,1\nb,false\nc,Yes\nd,correct")), "0100");
        QCOMPARE(labelsOf(runOfCsv("answer;label_score\na;1\nb;0,5\nc;NA")), "01-");
        QCOMPARE(labelsOf(runOfCsv("answer,label,correct\na,1,1\nb,1,0")), "-1");
        const Imported unsure = importCsv("answer,label\na,1\nb,unsure");
        QCOMPARE(labelsOf(unsure.runs[0].run), "1-");
        VERIFY_CONTAINS(notesOf(unsure.notes), "('row 3'): left unlabelled");
        for (const std::string cells : {"1\nb,2", "1\nb,-1", "1\nb,yes", "\nb,left"}) {
            VERIFY_CONTAINS(refusal("answer,label\na," + cells), "In row 3");
        }
        VERIFY_CONTAINS(refusal("answer,label_score\na,4"), "score is 4");
    }

    void onlyScoresBecomeDetectors() {
        const std::string text =
            ",answer,PatientAge,MRN,Aufnahme,nr2,frame,weight_kg,Datum,mine,CEBaG,words,entropy\n"
            "0,a,61.5,4711,20240201,1,3,70.5,45323.5,0.5,1.5,7,0.1\n"
            "1,b,35.2,4712,20240202,2,9,80.1,45324.5,error,2.5,3,0.2\n"
            "2,c,47.0,4790,20240203,3,4,66.6,45325.5,-2e-3,inf,3,0.3\n";
        const Imported imported = importCsv(text);
        const Run& run = imported.runs[0].run;
        QCOMPARE(run.header.detectors, Names({"mine", "cebag", "words", "entropy"}));
        QCOMPARE(scoreOf(run.trials[2], "mine"), -0.002);
        QVERIFY(!run.trials[1].scores.at("mine").value && !run.trials[2].scores.at("cebag").value);
        VERIFY_CONTAINS(notesOf(imported.notes), "suspect: 'mine', 'CEBaG', 'words' and 'entropy'");
        VERIFY_CONTAINS(notesOf(imported.notes), "left out: 'column 1', 'PatientAge', 'Aufnahme'");
        QCOMPARE(runOfCsv(text, {.scores = {"frame"}}).header.detectors, Names({"frame"}));
        const Run alone = runOfCsv("id,label,se\n1,1,0.5");
        QVERIFY(!alone.trials[0].seen && scoreOf(alone.trials[0], "se") == 0.5);
    }

    void badNumbersNeverReachAScore() {
        for (const std::string logp :
             {"[-1, 0.2]", "[-1, -9999]", "[-1, NaN]", "[-1, -Infinity]", R"([-1, "x"])"}) {
            const Imported imported = importFiles(
                {{"a.jsonl",
                  std::format(R"({{"answer": "a", "entropy": [1, 2], "logp": {}}})", logp)}});
            const auto& tokens = imported.runs[0].run.trials[0].seen->evidence.tokens;
            QVERIFY(std::isnan(tokens.at(0).logp) && std::isnan(tokens.at(1).logp));
            QCOMPARE(tokens[1].entropy, 2);
            VERIFY_CONTAINS(notesOf(imported.notes), "logp is not used");
        }
        const Imported uneven = importCsv("answer,logp,logp_text,draws,draw_mean_logp\n"
                                          "a,-1 | -2,-1,x | y,-1\nb,-1 | -2,[-3 -4],x | y,-1 | 2");
        const std::vector<Trial>& trials = uneven.runs[0].run.trials;
        QVERIFY(trials[0].seen->evidence.tokens.empty() && !trials[0].seen->draws.at(0).meanLogp);
        QCOMPARE(trials[1].seen->evidence.tokens.at(1).logpText, -4);
        QVERIFY(trials[1].seen->draws.at(0).meanLogp == -1 &&
                !trials[1].seen->draws.at(1).meanLogp);
        VERIFY_CONTAINS(notesOf(uneven.notes), "differ in length");
    }

    void badRowsFailAlone() {
        const Run run = runOfCsv("id,answer,error\n1,a,\n2,QUIXLE,b,c\n3,x,/QUIXLE/1.dcm is gone");
        QCOMPARE(run.trials.size(), 3U);
        QVERIFY(run.trials[0].seen && !run.trials[1].seen && !run.trials[2].seen);
        VERIFY_CONTAINS(shown(run.trials[1]), "It has 4 cells");
        QVERIFY(!run.trials[2].failure.empty());
        QVERIFY(!(shown(run.trials[1]) + shown(run.trials[2])).contains("QUIXLE"));
        QCOMPARE(labelsOf(runOfCsv("id,question,answer,label\n1,Q?,,1\nTotal,,,1")), "1-");
        VERIFY_CONTAINS(refusal("id,answer\n7,a\n7.0,b"), "rows 2 and 3 have the same id, '7'");
    }

    void idsAreKeptOnlyIfTheyAreHarmless() {
        QCOMPARE(runOfCsv("id,answer\n119,a\n2,b").trials[0].id, "119");
        QCOMPARE(runOfCsv("id,answer\ncase-0123456789abcdef,a").trials[0].id,
                 "case-0123456789abcdef");
        QCOMPARE(runOfCsv("id,answer\nMRN7,a", {.keepIds = true}).trials[0].id, "MRN7");
        for (const auto& [text, own] :
             {std::pair("id,answer\n120,a\n2,b", "120"), std::pair("answer\na", "2")}) {
            const ImportedRun imported = importCsv(text).runs.at(0);
            QVERIFY(isCaseId(imported.run.trials[0].id));
            QCOMPARE(imported.ownIds.at(imported.run.trials[0].id), own);
        }
    }

    void idsAndGroupsHoldNoIdentifierAndIgnoreRowOrder() {
        std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
        for (const std::string first : {"id", "remark"}) {
            Names rows;
            rows.reserve(60);
            // Patients 0 and 1 share an image, and so on, which makes 10 groups.
            for (int i = 0; i < 60; ++i) {
                rows.push_back(std::format("QUIXLE{},QUIXLE-{},C:\\QUIXLE\\{}.png,Q{}?,a{},0.{}\n",
                                           i, i % 20, i < 20 ? i / 2 : i, random() % 3,
                                           random() % 2, i));
            }
            std::set<QString> before;
            for (int order = 0; order < 3; ++order) {
                std::ranges::shuffle(rows, random);
                const Run run = runOfCsv(std::accumulate(
                    rows.begin(), rows.end(), first + ",patient,image,question,answer,mine\n"));
                std::set<QString> cases;
                std::set<std::string> ids;
                std::set<std::string> groups;
                for (const Trial& trial : run.trials) {
                    QVERIFY(!shown(trial).contains("QUIXLE"));
                    cases.insert(shown(trial) + QString::number(scoreOf(trial, "mine")));
                    ids.insert(trial.id);
                    groups.insert(trial.group);
                }
                QCOMPARE(ids.size(), 60U);
                QCOMPARE(groups.size(), 10U);
                QCOMPARE(run.header.groupedBy, "patient");
                QVERIFY(order == 0 || cases == before);
                before = cases;
            }
        }
    }

    void readsChatAndLegacyCompletions() {
        const Imported imported = importFiles(
            {{"a.jsonl",
              R"({"id": "chatcmpl-1", "created": 1700000000, "model": "lab/vlm", "question": "Where?", )"
              R"("answer": "liver", "label": 1, "choices": [)" +
                  choice(1, "draw", "-1.5") + ", " + choice(0, "one\u2028two", "-2", "length") +
                  ", " + choice(2, "odd", "-9999.0") + "]}\n" +
                  R"({"id": "cmpl-2", "request": {"prompt": "How?"}, "metadata": {"label": "0"}, "choices": )"
                  R"([{"text": "so", "logprobs": {"tokens": ["so"], "token_logprobs": [-0.25]}}]})"
                  "\n"
                  R"({"id": "chatcmpl-3", "choices": [{"message": {"content": null, "refusal": "No."}}]})"
                  "\n"
                  R"({"id": "chatcmpl-4", "choices")"}});
        const Run& run = imported.runs.at(0).run;
        QCOMPARE(run.header.model, "lab/vlm");
        QVERIFY(run.header.detectors.empty());
        QCOMPARE(labelsOf(run), "10--");
        const Observation& seen = *run.trials[0].seen;
        QCOMPARE(run.trials[0].reference, "liver");
        QCOMPARE(seen.evidence.answer, "one\u2028two");
        QCOMPARE(seen.evidence.stop, StopReason::TokenLimit);
        const AnswerToken& token = seen.evidence.tokens.at(1);
        QVERIFY(token.text == " b" && token.logp == -2 && std::isnan(token.entropy) &&
                std::isnan(token.logpText));
        QVERIFY(seen.draws.at(0).text == "draw" && seen.draws[0].meanLogp == -1 &&
                !seen.draws.at(1).meanLogp);
        QCOMPARE(run.trials[1].question, "How?");
        QCOMPARE(run.trials[1].seen->evidence.tokens.at(0).logp, -0.25);
        VERIFY_CONTAINS(shown(run.trials[2]), "gave no answer");
        VERIFY_CONTAINS(shown(run.trials[3]), "not valid JSON");
    }

    void joinsABatchToItsRequestsAndReferencesById() {
        const auto reply = [](const std::string& id) {
            return std::format(
                R"({{"id": "batch_req_{0}", "custom_id": "{0}", "error": null, "response": )"
                R"({{"status_code": 200, "body": {{"choices": [{1}]}}}}}})"
                "\n",
                id, choice(0, "to " + id, "-1"));
        };
        const auto request = [](const std::string& id, const std::string& image) {
            return std::format(
                R"({{"custom_id": "{0}", "body": {{"messages": [{{"role": "system", "content": "S"}}, )"
                R"({{"role": "user", "content": [{{"type": "text", "text": "Q{0}?"}}, )"
                R"({{"image_url": {{"url": "{1}"}}}}]}}]}}}})"
                "\n",
                id, image);
        };
        Files files{
            {"in.jsonl", request("c", "1") + request("b", "2") + request("a", "2")},
            {"truth.csv", "id,answer\nb,B\nz,Z\na,A"},
            {"out.jsonl",
             reply("a") + reply("b") +
                 R"({"custom_id": "c", "response": {"status_code": 429, "body": {"error": {"message": "QUIXLE"}}}})"}};
        const Imported imported = importFiles(files);
        const std::vector<Trial>& trials = imported.runs.at(0).run.trials;
        QCOMPARE(trials.size(), 3U);
        QVERIFY(trials[1].question == "Qb?" && trials[1].reference == "B" &&
                trials[1].seen->evidence.answer == "to b");
        QVERIFY(trials[0].group == trials[1].group && trials[1].group != trials[2].group);
        QCOMPARE(trials[2].failure, "The request failed with status 429.");
        VERIFY_CONTAINS(notesOf(imported.notes), "('z'): left out");
        VERIFY_CONTAINS(notesOf(imported.notes), "'QUIXLE'");
        files.emplace_back("retry.jsonl", reply("c"));
        QCOMPARE(importFiles(files).runs[0].run.trials.at(2).failure, "");
        files[1].second = "question,reference\nQa?,A";
        VERIFY_CONTAINS(errorOf([&] { importFiles(files); }), "truth.csv has no id column");
    }

    void joinsTheAuthorsFilesByKey() {
        const nlohmann::json expected = referenceJson("exchange/authors.json");
        for (const std::string name : {"cebag_results.zip", "results"}) {
            const Imported imported = importRuns({reference("exchange/" + name)}, {});
            QCOMPARE(imported.runs.size(), 2U);
            QCOMPARE(prefixOf(imported.runs[0].run.header), "slake_all_llava_med");
            const RunHeader& header = imported.runs[1].run.header;
            QCOMPARE(titleOf(header), "VQA-RAD, open · medgemma");
            QCOMPARE(header.labelling.value_or(Labelling()).title, "green (imported)");
            QCOMPARE(header.published.size(), 2U);
            QCOMPARE(header.published.at("cebag").auc.value_or(0), 0.679);
            QVERIFY(header.published.at("avg_prob") == Published(0.6, 0.4));
            for (std::size_t i = 0; i < 24; ++i) {
                const Run& run = imported.runs[i / 12].run;
                const Trial& trial = run.trials.at(i % 12);
                const nlohmann::json& wanted = expected[i / 12][i % 12];
                QCOMPARE(trial.id, std::to_string(i % 12));
                QCOMPARE(trial.seen->evidence.answer, wanted["answer"].get<std::string>());
                QVERIFY(labelOf(run.header, trial) ==
                        Label::scored(wanted["label_score"], "[Explanation]:\nText."));
                QCOMPARE(trial.scores.size(), wanted["scores"].size());
                for (const auto& [detector, score] : wanted["scores"].items()) {
                    QCOMPARE(scoreOf(trial, detector), score.get<double>());
                }
            }
        }
        VERIFY_CONTAINS(errorOf([] {
                            importRuns({reference("exchange/results/all_results_cebg_pp.csv")}, {});
                        }),
                        "has no cases");
    }

    void aGainIsUsedOnlyIfItsMeaningIsClear() {
        const Files files{
            {"QUIXLE_open_m_persample.csv", "img_idx,sigma,gain,count\n9000,0.5,-3,4"}};
        const Imported unclear = importFiles(files);
        QCOMPARE(unclear.runs[0].run.header.detectors, Names({"sigma_only"}));
        QCOMPARE(unclear.runs[0].run.header.dataset, "Imported answers");
        QCOMPARE(unclear.runs[0].run.trials[0].id, "9000");
        VERIFY_CONTAINS(notesOf(unclear.notes), "--columns e_only=gain");
        QCOMPARE(scoreOf(importFiles(files, {{{"e_only", "gain"}}}).runs[0].run.trials[0], "cebag"),
                 2.0);
        QCOMPARE(
            scoreOf(importFiles(files, {{{"length", "count"}}}).runs[0].run.trials[0], "cebag"),
            0.875);
    }

    void publishedFiguresComeInAnyLayout() {
        for (const std::string table :
             {"setting,method,metric,value\nslake_open_m,VASE,AUC,62.5\nslake_all_m,VASE,AUC,1",
              "Dataset;Model;Mode;AUC_VASE;AUC_VASE_low\nSLAKE;M;open;0,625;0,1",
              "method,metric,slake_open_m,slake_open_m2\nVASE,AUROC,62.5%,3%",
              "prefix,metric,VASE\nm/SLAKE/open,auc,62.5"}) {
            const Imported imported =
                importFiles({{"slake_open_m_hallscore (1).csv", "img_idx,VASE\n0,1"},
                             {"all_results.csv", table}});
            QVERIFY2(imported.runs.at(0).run.header.published.at("vase") == Published(0.625),
                     table.c_str());
        }
    }

    void tellsResultsFromDatasets() {
        const Scratch scratch;
        const Files files{{"data/q.csv", "id,image,question,answer,age\n1,a.png,Q?,A,3"},
                          {"data/old/slake_open_m_hallscore.csv", "img_idx,VASE\n0,1"},
                          {"quiz.jsonl", R"({"question": "Q?", "choices": [{"text": "A"}]})"},
                          {"chat.jsonl", R"({"choices": [)" + choice(0, "a", "-1") + "]}"},
                          {"scores.csv", "id,mine\n1,0.5"}};
        for (const auto& [name, bytes] : files) {
            writeFile(scratch / name, bytes);
        }
        for (const auto& path :
             {scratch / "data/old", scratch / "chat.jsonl", scratch / files[1].first,
              reference("exchange/cebag_results.zip")}) {
            QVERIFY2(looksLikeResults(path) && !holdsOnlyScores(path), path.c_str());
        }
        for (const char* name : {"data", "data/q.csv", "quiz.jsonl", "gone.zip"}) {
            QVERIFY2(!looksLikeResults(scratch / name) && !holdsOnlyScores(scratch / name), name);
        }
        QVERIFY(holdsOnlyScores(scratch / "scores.csv"));
    }
};

const test::Suite<ImportTest> importTest;

} // namespace

#include "import_test.moc"
