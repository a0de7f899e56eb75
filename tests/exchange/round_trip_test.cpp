#include "core/exchange/evidence_table.h"
#include "core/exchange/imported_labeller.h"
#include "core/experiment/scoring.h"
#include "core/files/zip_writer.h"
#include "core/report/csv_tables.h"
#include "plugins/detectors/detectors.h"
#include "tests/exchange/importing.h"
#include "tests/labellers/scripted.h"

using namespace cebag;
using namespace cebag::test;
namespace fs = std::filesystem;
using Names = std::vector<std::string>;

namespace {

const Registry& registry() {
    static const Registry plugins = [] {
        Registry all;
        for (const auto& family : {detectors::cebagAndItsTerms(), detectors::tokenBaselines(),
                                   detectors::samplingBaselines()}) {
            all.detectors.insert(all.detectors.end(), family.begin(), family.end());
        }
        all.learntDetectors = {detectors::tuned()};
        return all;
    }();
    return plugins;
}

Run scored(Run run) {
    for (Trial& trial : run.trials) {
        // Or they would be kept, as an import's own.
        for (const auto& detector : registry().detectors) {
            trial.scores.erase(detector->info().name);
        }
        scoreAnswer(trial, run.header, registry());
        scoreDraws(trial, run.header, samplingDetectorsOf(run.header.detectors, registry()),
                   registry());
    }
    return run;
}

Run pythonsRun() {
    Run run = importRuns({reference("exchange/answers.json")}, {}).runs.at(0).run;
    run.header.settings["precision"] = "float32";
    for (const DetectorInfo& info : registry().detectorInfos()) {
        run.header.detectors.push_back(info.name);
    }
    return scored(std::move(run));
}

/// With all that an import of Python's table cannot have.
Run fullRun() {
    Run run = pythonsRun();
    run.header.dataset = "VQA-RAD";
    run.header.model = "lab/tiny";
    run.header.published["cebag"] = {0.679, {}};
    run.header.detectors.emplace_back("prediction");
    for (Trial& trial : run.trials) {
        const int i = trial.position;
        trial.id = "-q" + trial.id;
        trial.image = "synpic" + std::to_string(i) + ".jpg";
        trial.type = i % 2 == 0 ? "Plane" : "";
        trial.scores["prediction"] = {4000 + i % 9};
        trial.review = i % 4 == 0 ? std::optional(i % 8 == 0) : std::nullopt;
        for (auto& [title, label] : trial.labels) {
            label.score += label.hallucinated == true ? 0.25 * (i % 3) : 0;
        }
        Observation seen = *trial.seen;
        seen.evidence.stop = i % 7 == 0 ? StopReason::TokenLimit : StopReason::StopToken;
        seen.evidence.tokens.back().id = 200'000 + i;
        seen.evidence.tokens.back().stop = true;
        trial.seen = std::make_shared<const Observation>(seen);
    }
    run.trials[3] = {.id = "broken", .position = 3, .group = "alone", .failure = "'No pixels."};
    return run;
}

std::shared_ptr<const Report> reportOn(const Run& run) {
    return std::make_shared<const Report>(
        reportOf(std::make_shared<const Run>(run), registry(), {.resamples = 40}));
}

std::vector<NamedBytes> exportOf(const Run& run, const OwnIds& ownIds = {}) {
    const std::array reports{reportOn(run)};
    std::vector<NamedBytes> files{{"cases.csv", casesCsv(*reports[0], ownIds)},
                                  {"evidence.parquet", evidenceParquet(run)},
                                  {"summary.csv", summaryCsv(withPrefixes(reports))}};
    for (const LazyFile& file : authorsTables(withPrefixes(reports))) {
        files.push_back({file.name, file.bytes()});
    }
    return files;
}

void save(const fs::path& folder, const std::vector<NamedBytes>& files) {
    for (const NamedBytes& file : files) {
        writeFile(folder / file.name, file.bytes);
    }
}

std::vector<Label> labelled(const std::string& table, const std::vector<Answered>& answers) {
    const Scratch scratch;
    writeFile(scratch / "labels.csv", table);
    test::Scripted services;
    return labellers::imported()->grader(scratch / "labels.csv")(answers, services, {});
}

class RoundTripTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    /// exchange_check.py goes on from here.
    void evidenceIsTheSameBytesEachTime() {
        const std::vector<NamedBytes> files = exportOf(pythonsRun());
        QVERIFY(files[1].bytes == evidenceParquet(pythonsRun()));
        save(reference("exchange/export"), files);
    }

    void anExportComesBackWhole() {
        const Run run = fullRun();
        const OwnIds ownIds{{"-q1", "=MRN 1"}};
        const std::vector<NamedBytes> files = exportOf(run, ownIds);
        const Scratch scratch;
        save(scratch / "out", files);
        writeFile(scratch / "out.zip", zipOf(files));
        for (const char* name : {"out", "out.zip"}) {
            QVERIFY(looksLikeResults(scratch / name));
            const Imported imported = importRuns({scratch / name}, {});
            QCOMPARE(imported.runs.size(), 1U);
            const ImportedRun& back = imported.runs[0];
            QVERIFY(back.run.header == run.header && back.ownIds == ownIds);
            for (std::size_t i = 0; i < run.trials.size(); ++i) {
                QCOMPARE(shown(back.run.trials.at(i)), shown(run.trials[i]));
            }
            const std::vector<NamedBytes> again = exportOf(back.run, back.ownIds);
            for (std::size_t i = 0; i < files.size(); ++i) {
                QVERIFY2(again.at(i).bytes == files[i].bytes, files[i].name.c_str());
            }
        }
    }

    void eachOfOurTablesOpensAlone() {
        Run run = fullRun();
        const Scratch scratch;
        save(scratch.path(), exportOf(run));
        const Run cases = importRuns({scratch / "cases.csv"}, {}).runs.at(0).run;
        QCOMPARE(casesCsv(*reportOn(cases)), casesCsv(*reportOn(run)));
        QCOMPARE(cases.header.groupedBy, "patient");

        run.header.detectors.pop_back();
        const Run evidence = scored(importRuns({scratch / "evidence.parquet"}, {}).runs.at(0).run);
        QCOMPARE(casesCsv(*reportOn(evidence)), casesCsv(*reportOn(run)));

        const std::string prefix = prefixOf(run.header);
        const Run theirs = importRuns({scratch / (prefix + "_hallscore.csv"),
                                       scratch / ("lambda_analysis/" + prefix + "_persample.csv"),
                                       scratch / "all_results_cebg_pp.csv"},
                                      {})
                               .runs.at(0)
                               .run;
        QCOMPARE(labelsOf(theirs), labelsOf(run).erase(3, 1));
        QCOMPARE(theirs.header.published.at("radflag").auc.value_or(0),
                 reportOn(fullRun())->find("radflag")->auc.value_or(Estimate()).value);
    }

    void scoresJoinByOurIdOrTheUsers() {
        ImportedRun imported = importCsv("id,answer\nMRN1,a\nMRN2,b\nMRN3,c").runs.at(0);
        Run& run = imported.run;
        const Scratch scratch;
        const auto join = [&](const std::string& text) {
            writeFile(scratch / "s.csv", text);
            return notesOf(joinScores(run, imported.ownIds, scratch / "s.csv", {}, {"cebag"}));
        };
        VERIFY_CONTAINS(errorOf([&] { join("id,mine\nx,0.5"); }), "No row of");
        VERIFY_CONTAINS(errorOf([&] { join("mine\n0.5"); }), "no id column");
        VERIFY_CONTAINS(errorOf([&] { join("id,CEBaG\nMRN1,0.5"); }), "program's own");
        QVERIFY(run.header.detectors.empty() && run.trials[0].scores.empty());
        const QString notes = join("id,mine,cebag,age\nMRN9,9,1,50\nMRN2,0.2,1,61\n" +
                                   run.trials[0].id + ",0.1,1,43");
        QCOMPARE(run.header.detectors, Names({"mine"}));
        QCOMPARE(scoreOf(run.trials[0], "mine"), 0.1);
        QCOMPARE(scoreOf(run.trials[1], "mine"), 0.2);
        QVERIFY(run.trials[2].scores.at("mine") == Score({}, "The table has no row for it."));
        VERIFY_CONTAINS(notes, "('MRN9'): in the table, but left out");
        VERIFY_CONTAINS(join("id,answer,mine\nMRN1,other,0.7\nMRN2,b,0.8"), "replaced");
        QVERIFY(!run.trials[0].scores.at("mine").value && scoreOf(run.trials[1], "mine") == 0.8);
    }

    void theImportLabellerLabelsOnlyTheSameAnswer() {
        const std::vector<Answered> answers{{"a", "", 0, "Where?", {}, "left"},
                                            {"b", "MRN2", 1, "What?", {}, "None"},
                                            {"c", "", 2, "How?", {}, "so"}};
        const std::vector<Label> byId =
            labelled("id,answer,correct\nMRN2,None,0\na,right,1", answers);
        QVERIFY(byId ==
                std::vector({Label::none("Its row in the table has another answer."),
                             Label::scored(0), Label::none("The table has no row for it.")}));
        const std::vector<Label> green =
            labelled("img_idx,question,ref_answer,gen_answer,green_score\n2,Why?,Why? x,Why? so,1\n"
                     "1,what?,what? x,what? None,0.5\n0,Where?,Where? x,Where? left,",
                     answers);
        QVERIFY(green ==
                std::vector({Label::none("The file gives it no label."), Label::scored(0.5),
                             Label::none("Its row in the table has another question.")}));
        VERIFY_CONTAINS(errorOf([&] { labelled("id,mine\na,0.5", answers); }), "has no labels");
    }
};

const test::Suite<RoundTripTest> roundTripTest;

} // namespace

#include "round_trip_test.moc"
