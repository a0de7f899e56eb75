#include "core/database/database.h"
#include "core/domain/bytes.h"
#include "core/domain/states.h"
#include "core/runs/run_file.h"
#include "tests/support/support.h"

#include <cmath>
#include <format>
#include <random>

using namespace cebag;
namespace fs = std::filesystem;

namespace {

constexpr std::uintmax_t anySize = 1'000'000'000;

/// A run in which every field is used somewhere, with texts that a careless store would change.
Run madeUp(unsigned seed) {
    std::mt19937 random(seed);
    const std::vector<std::string> texts{
        "",      "NULL",    "007", "1e3", "'); DROP TABLE cases; --", std::string("a\0b", 3),
        " µm\n", "\xFF\xFE"};
    const auto text = [&] { return texts[random() % texts.size()]; };
    const auto number = [&] { return -static_cast<double>(random()) / 7e8; };
    const auto maybe = [&]<typename T>(T value) {
        return random() % 3 == 0 ? std::nullopt : std::optional(value);
    };
    Run run{{text(),
             "open",
             text(),
             text(),
             text(),
             text(),
             random() % 2 == 0,
             "image",
             {{"cases", text()}, {text(), text()}},
             text(),
             {1, 3},
             {"se", "cebag", text()},
             maybe(Labelling{"auto", "auto (x)", text(), text()}),
             {{"match", "match", "", text()}},
             {{"se", {maybe(number()), maybe(number())}}}}};
    for (int position = 0; position < 12; ++position) {
        Trial& trial = run.trials.emplace_back(Trial{std::to_string(position),
                                                     2 * position,
                                                     position / 4,
                                                     text(),
                                                     {"img-1", "img-2"},
                                                     text(),
                                                     text(),
                                                     text(),
                                                     text(),
                                                     maybe(text()),
                                                     maybe(random() % 2 == 0),
                                                     text(),
                                                     maybe(text())});
        trial.failure = text();
        trial.review = maybe(random() % 2 == 0);
        trial.scores = {{"cebag", {maybe(number()), text()}}, {text(), {number()}}};
        trial.labels = {{"match", {random() % 2 == 0, -number() / 7, text()}},
                        {text(), Label::none(text())}};
        Observation seen{{text(), static_cast<StopReason>(random() % 4)},
                         {{text(), maybe(number())}, {text(), number()}},
                         {{text(), number()}}};
        seen.clusters = maybe(std::vector{0, -1, 1, 0}).value_or(std::vector<int>());
        for (unsigned left = random() % 4; left > 0; --left) {
            seen.evidence.tokens.push_back({static_cast<TokenId>(random() % 50'000), text(),
                                            static_cast<float>(number()), NAN, 1.5F, left == 1,
                                            left > 2});
        }
        trial.seen = random() % 4 == 0 ? nullptr : std::make_shared<Observation>(seen);
    }
    run.seconds = {{Stage::Answer, {{0, 1.25}, {2, 0}}}, {Stage::Labels, {{1, -number()}}}};
    return run;
}

/// With what format 2 added.
Run madeUpInFull(unsigned seed) {
    Run run = madeUp(seed);
    for (Trial& trial : run.trials) {
        const auto number =
            static_cast<std::uint16_t>(seed * 500 + static_cast<unsigned>(trial.position));
        trial.passageId = trial.position % 3 == 0 ? "" : std::format("text-{}", trial.position);
        if (trial.seen && trial.position % 4 == 0) {
            Observation seen = *trial.seen;
            seen.evidence.states = std::make_shared<const States>(
                std::vector{3, 5}, 2, std::vector<std::uint16_t>(22, number));
            seen.coolDraws = {{"Yes", -0.5, static_cast<double>(-number)}, {""}};
            seen.signals = {0.25, 1.0 / (number + 3), std::nullopt, true, "Too long."};
            trial.seen = std::make_shared<const Observation>(seen);
        }
    }
    run.seconds[Stage::Signals][1] = 2;
    return run;
}

/// With what format 3 added.
Run madeUpAudited(unsigned seed) {
    Run run = madeUpInFull(seed);
    for (Trial& trial : run.trials) {
        const std::size_t number = seed + static_cast<std::size_t>(trial.position);
        if (trial.seen && number % 3 != 0) {
            Claim full{{2, 9 + number},
                       "左 µg'",
                       ClaimType::Statistical,
                       ClaimStance::Hedged,
                       ClaimVerdict::Contradicted,
                       Conflict::Side,
                       std::nullopt,
                       {0.9F, -0.1F},
                       0.1F,
                       0.8F,
                       0.5F,
                       0.75};
            full.ground.emplace(true, "text-1", TextSpan{4, 8}, 0.7F);
            full.components.emplace_back("no mass", true);
            full.components.emplace_back("lung", false);
            Observation seen = *trial.seen;
            Audit& audit = seen.audit.emplace();
            audit.reason = "None.";
            if (number % 2 == 1) {
                audit.claims = {Claim{.span = {0, 1}}, full};
                audit.markers.push_back({MarkerKind::Citation, {3, 4}, "found"});
                audit.types = {FaultType::Imaging, FaultType::Intention};
                audit.risk = 0.75;
                audit.action = AuditAction::Flag;
            }
            trial.seen = std::make_shared<const Observation>(seen);
            trial.claimReviews = {{{0, 1}, false}, {full.span, true}};
        }
    }
    run.seconds[Stage::Audit][0] = 3;
    return run;
}

/// With what format 4 added.
Run madeUpTraced(unsigned seed) {
    Run run = madeUpAudited(seed);
    for (Trial& trial : run.trials) {
        const auto number =
            static_cast<std::uint16_t>(seed + static_cast<unsigned>(trial.position));
        if (trial.seen && number % 4 != 0) {
            Observation& seen = changeable(trial);
            seen.trace = std::make_shared<const Trace>(
                Trace{{Tap::Roles, {2, 2, {1, 2, number, 0xFFFF}}}, {Tap::Edges, {}}});
            seen.words = number % 2 == 0 ? MarkedWords{.failure = "Too long."}
                                         : MarkedWords{{{{0, 2}, -1.5F}, {{3, 4U + number}, 0.1F}}};
            trial.marks["cortex"] = {0.5F, static_cast<float>(-number)};
            trial.labels["match"].spans = {{4, 6}, {0, number}};
        }
    }
    run.header.fittings["cortex"] = {std::to_string(seed), "From 左's labels."};
    run.seconds[Stage::Traces][0] = run.seconds[Stage::Words][1] = 4;
    return run;
}

/// Every bit of it, since a number that is unknown equals nothing.
std::string spelled(const Observation& seen) {
    std::string all = std::format("{} {}", seen.evidence.answer, nameOf(seen.evidence.stop));
    for (const AnswerToken& token : seen.evidence.tokens) {
        all += std::format("|{} {} {} {} {} {} {}", token.id, token.text, token.logp,
                           token.logpText, token.entropy, token.stop, token.scored);
    }
    for (const auto* draws : {&seen.draws, &seen.perturbedDraws, &seen.coolDraws}) {
        all += '/';
        for (const Draw& draw : *draws) {
            all += std::format("|{} {} {}", draw.text, draw.meanLogp.value_or(NAN),
                               draw.logp.value_or(NAN));
        }
    }
    for (const int cluster : seen.clusters) {
        all += std::format("|{}", cluster);
    }
    if (const std::optional<Signals>& signals = seen.signals) {
        all += std::format("/{} {} {} {} {}", signals->disagreement.value_or(NAN),
                           signals->semanticEntropy.value_or(NAN), signals->support.value_or(NAN),
                           signals->hasPassage, signals->failure);
    }
    return all;
}

bool same(const Run& one, const Run& other) {
    const auto fields = [](const Trial& t) {
        return std::tuple(t.id, t.position, t.block, t.image, t.imageIds, t.windows, t.look,
                          t.group, t.question, t.reference, t.closed, t.type, t.givenAnswer,
                          t.failure, t.scores, t.labels, t.review, t.passageId, t.claimReviews,
                          t.seen ? t.seen->audit : std::nullopt, t.marks,
                          t.seen ? t.seen->words : std::nullopt,
                          t.seen && t.seen->trace ? *t.seen->trace : Trace(),
                          t.seen && t.seen->evidence.states ? *t.seen->evidence.states : States(),
                          t.seen ? spelled(*t.seen) : "none");
    };
    return one.header == other.header && one.seconds == other.seconds &&
           std::ranges::equal(one.trials, other.trials, {}, fields, fields);
}

class RunFileTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void anyRunComesBackAsItWasStoredAndAsItWasChanged() {
        for (unsigned seed = 0; seed < 20; ++seed) {
            const test::Scratch scratch;
            RunFile(scratch / "run").create(madeUpTraced(seed));
            QVERIFY(same(readRun(scratch / "run"), madeUpTraced(seed)));

            RunFile file(scratch / "run");
            const Run other = madeUpTraced(seed + 100);
            file.commit(
                {other.header, file.everyTrial(),
                 [&](std::size_t at, Trial& trial) {
                     const Trial& from = other.trials[at];
                     std::tie(trial.seen, trial.failure, trial.scores, trial.labels, trial.review) =
                         std::tie(from.seen, from.failure, from.scores, from.labels, from.review);
                     trial.claimReviews = from.claimReviews;
                     trial.marks = from.marks;
                 },
                 other.seconds});
            QVERIFY(file.header() == other.header);
            QVERIFY(same(readRun(scratch / "run"), file.copy()));
        }
    }

    /// The file is kept as format 1 wrote it, and is never written again.
    void formatOneOpensWhole() {
        QVERIFY(same(readRun(QFINDTESTDATA("format-1.cebag").toStdString()), madeUp(1)));
    }

    void formatTwoOpensWhole() {
        QVERIFY(same(readRun(QFINDTESTDATA("format-2.cebag").toStdString()), madeUpInFull(1)));
    }

    void formatThreeOpensWhole() {
        QVERIFY(same(readRun(QFINDTESTDATA("format-3.cebag").toStdString()), madeUpAudited(1)));
    }

    void formatFourOpensWhole() {
        QVERIFY(same(readRun(QFINDTESTDATA("format-4.cebag").toStdString()), madeUpTraced(1)));
    }

    void formatOneTakesWhatCameLaterAndLosesNothing() {
        const test::Scratch scratch;
        fs::copy_file(QFINDTESTDATA("format-1.cebag").toStdString(), scratch / "run");
        Run later = madeUpTraced(1);
        RunFile file(scratch / "run");
        file.commit({later.header, file.everyTrial(),
                     [&](std::size_t at, Trial& trial) {
                         trial.marks = later.trials[at].marks;
                         trial.labels = later.trials[at].labels;
                         trial.seen = later.trials[at].seen;
                         trial.claimReviews = later.trials[at].claimReviews;
                         later.trials[at].passageId.clear();
                     },
                     later.seconds});
        QVERIFY(same(readRun(scratch / "run"), later));
    }

    void anOutsideColumnMakesWayForALaterDetector() {
        const test::Scratch scratch;
        fs::copy_file(QFINDTESTDATA("format-3.cebag").toStdString(), scratch / "run");
        Database(scratch / "run", false)
            .script("INSERT INTO detectors VALUES ('audit'), ('cortex'), ('cortex_outside');"
                    "INSERT INTO scores VALUES (0, 'audit', 1, ''), (0, 'cortex', 2, ''),"
                    "(0, 'cortex_outside', 3, '')");
        Run expected = madeUpAudited(1);
        for (const auto& [name, value] :
             {std::pair("audit", 1), {"cortex_outside_outside", 2}, {"cortex_outside", 3}}) {
            expected.header.detectors.emplace_back(name);
            expected.trials[0].scores[name] = {value};
        }
        QVERIFY(same(readRun(scratch / "run"), expected));
        RunFile(scratch / "run").review(1, true);
        expected.trials[1].review = true;
        QVERIFY(same(readRun(scratch / "run"), expected));
    }

    void aClosedRunIsOneFile() {
        const test::Scratch scratch;
        RunFile(scratch / "run").create(madeUp(1));
        RunFile(scratch / "run").review(0, true);
        QCOMPARE(std::distance(fs::directory_iterator(scratch.path()), {}), 1);
        QCOMPARE(readRun(scratch / "run").trials[0].review, true);
    }

    void aChangeThatFailsHalfWayLeavesNothing() {
        const test::Scratch scratch;
        RunFile file(scratch / "run");
        file.create(madeUp(1));
        const auto edit = [](std::size_t at, Trial& trial) {
            trial.failure = at < 5 ? "changed" : throw Error("No.", "No.");
        };
        QVERIFY_THROWS_EXCEPTION(Error, file.commit({{}, file.everyTrial(), edit}));
        QVERIFY(same(file.copy(), madeUp(1)) && same(readRun(scratch / "run"), madeUp(1)));
    }

    void aSecondWriterIsRefusedUnderAnyName() {
        const test::Scratch scratch;
        RunFile first(scratch / "run");
        first.create(madeUp(1));
        fs::create_symlink(scratch / "run", scratch / "link");
        VERIFY_CONTAINS(test::errorOf([&] { RunFile(scratch / "link").holdsRun(); }),
                        "Another program");
        first.review(0, false);
    }

    void somebodyElsesFileIsLeftAlone() {
        const test::Scratch scratch;
        RunFile(scratch / "run").create(madeUp(1));
        const std::string database = readFile(scratch / "run", anySize).replace(68, 4, "ELSE");
        for (const std::string& bytes : {std::string("notes"), database}) {
            test::writeFile(scratch / "theirs", bytes);
            VERIFY_CONTAINS(test::errorOf([&] { RunFile(scratch / "theirs").holdsRun(); }),
                            "is not a run");
            QVERIFY(readFile(scratch / "theirs", anySize) == bytes);
        }
        VERIFY_CONTAINS(test::errorOf([&] { RunFile(scratch.path()).holdsRun(); }), "is not a run");
    }

    void aNewerFormatAndACutFileAreRefusedByName() {
        const test::Scratch scratch;
        RunFile(scratch / "run").create(madeUp(1));
        const std::string bytes = readFile(scratch / "run", anySize);
        test::writeFile(scratch / "newer", std::string(bytes).replace(63, 1, "\x05"));
        VERIFY_CONTAINS(test::errorOf([&] { readRun(scratch / "newer"); }), "newer has format 5");
        test::writeFile(scratch / "cut", bytes.substr(0, bytes.size() / 2));
        VERIFY_CONTAINS(test::errorOf([&] { readRun(scratch / "cut"); }), "cut is damaged");
    }
};

const test::Suite<RunFileTest> runFileTest;

} // namespace

#include "run_file_test.moc"
