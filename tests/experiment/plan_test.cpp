#include "core/experiment/clustering.h"
#include "core/experiment/grid.h"
#include "core/experiment/plan.h"
#include "core/identity/groups.h"
#include "tests/support/support.h"

#include <random>
#include <set>

using namespace cebag;

namespace {

/// Its verdicts are arbitrary but fixed, so they are neither symmetric nor transitive.
class ArbitraryNli : public Services {
public:
    static Entailment of(const TextPair& pair) {
        const std::size_t pick = std::hash<std::string>()(pair.premise + '>' + pair.hypothesis) % 5;
        return {pick < 2 ? 1.F : 0.F, pick == 2 || pick == 3 ? 1.F : 0.F, pick == 4 ? 1.F : 0.F};
    }

    std::vector<Result<Entailment>> entail(std::span<const TextPair> pairs,
                                           const std::stop_token& /*stop*/) override {
        std::vector<Result<Entailment>> verdicts;
        for (const TextPair& pair : pairs) {
            repeats += asked.insert(pair).second ? 0 : 1;
            verdicts.push_back(pair.hypothesis.ends_with("long")
                                   ? Result<Entailment>(Error("Too long.", ""))
                                   : of(pair));
        }
        return verdicts;
    }
    std::vector<Result<Surprises>> read(std::span<const Continuation> /*texts*/,
                                        const std::stop_token& /*stop*/) override {
        throw std::logic_error("Nothing here reads.");
    }

    std::vector<Result<Reply>> chat(std::span<const Chat> /*chats*/,
                                    const std::stop_token& /*stop*/) override {
        return {};
    }
    std::vector<Result<Embedding>> embed(std::span<const std::string> /*texts*/,
                                         const std::stop_token& /*stop*/) override {
        return {};
    }

    std::set<TextPair> asked;
    int repeats = 0;
};

/// The definition, word for word.
std::vector<int> clustersByTheBook(const AnswerSet& set, bool reassign) {
    std::vector clusters(set.texts.size(), -1);
    int next = 0;
    for (std::size_t i = 0; i < clusters.size(); ++i) {
        if (clusters[i] >= 0 || set.texts[i].empty()) {
            continue;
        }
        clusters[i] = next++;
        for (std::size_t j = i + 1; j < clusters.size(); ++j) {
            const std::string one = set.question + ' ' + set.texts[i];
            const std::string other = set.question + ' ' + set.texts[j];
            const Entailment forth = ArbitraryNli::of({one, other});
            const Entailment back = ArbitraryNli::of({other, one});
            if (!set.texts[j].empty() && (reassign || clusters[j] < 0) &&
                forth.contradiction + back.contradiction == 0 &&
                forth.entailment + back.entailment > 0) {
                clusters[j] = clusters[i];
            }
        }
    }
    return clusters;
}

class PlanTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void clustersFollowTheDefinitionAndAskNothingTwice() {
        std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
        std::vector<AnswerSet> sets(60);
        for (AnswerSet& set : sets) {
            set.question = "Q" + std::to_string(random() % 20);
            std::generate_n(std::back_inserter(set.texts), 1 + random() % 21,
                            [&] { return std::string(random() % 9, 'a'); });
        }
        for (const bool reassign : {false, true}) {
            ArbitraryNli nli;
            const std::vector<std::vector<int>> found = clustersOf(sets, reassign, nli, {});
            for (std::size_t i = 0; i < sets.size(); ++i) {
                QCOMPARE(found[i], clustersByTheBook(sets[i], reassign));
            }
            QCOMPARE(nli.repeats, 0);
        }
    }

    void aPairThatFailsLeavesItsOwnSetWithoutClusters() {
        ArbitraryNli nli;
        const std::vector<AnswerSet> sets{{"Q", {"a", "long", "b"}}, {"Q", {"a", "b"}}};
        const std::vector<std::vector<int>> found = clustersOf(sets, false, nli, {});
        QVERIFY(found[0].empty());
        QCOMPARE(found[1], clustersByTheBook(sets[1], false));
    }

    void blocksGrowOnlyWhereSeveralRemain() {
        constexpr BlockSize largest{128, 24};
        for (const std::size_t count : {1, 100, 255, 256, 600, 5000}) {
            std::vector<Trial> trials(count);
            for (std::size_t i = 0; i < count; ++i) {
                trials[i] = {.id = std::to_string(i), .imageIds = {std::to_string(i / 8)}};
            }
            assignBlocks(trials, largest);
            std::map<int, std::size_t> sizes;
            for (const Trial& trial : trials) {
                QCOMPARE_LE(++sizes[trial.block], largest.cases);
            }
            QCOMPARE_GE(sizes.size(), std::min<std::size_t>(4, count / BlockSize().cases));
            QCOMPARE(sizes[0] > BlockSize().cases, count >= 256);
        }
    }

    void blocksAndGroupsAreBoundedAndIgnoreOrder() {
        std::mt19937 random(2); // NOLINT(bugprone-random-generator-seed)
        std::vector<Trial> trials(600);
        for (std::size_t i = 0; i < trials.size(); ++i) {
            trials[i].id = std::to_string(i);
            trials[i].imageIds = {std::to_string(i < 80 ? 0 : random() % 150)};
        }
        const auto planned = [](std::vector<Trial> some) {
            std::vector<std::vector<std::string>> links;
            links.reserve(some.size());
            for (const Trial& trial : some) {
                links.push_back({trial.imageIds[0], "patient" + trial.imageIds[0].substr(0, 2)});
            }
            assignBlocks(some);
            assignGroups(some, links);
            std::map<std::string, std::pair<int, std::string>> places;
            for (const Trial& trial : some) {
                places[trial.id] = {trial.block, trial.group};
            }
            return places;
        };
        const auto places = planned(trials);
        std::ranges::shuffle(trials, random);
        QVERIFY(planned(trials) == places);

        std::map<int, std::multiset<std::string>> blocks;
        std::set<std::pair<std::string, std::string>> patientsWithGroups;
        std::set<std::string> patients;
        std::set<std::string> groups;
        for (const Trial& trial : trials) {
            const auto& [block, group] = places.at(trial.id);
            blocks[block].insert(trial.imageIds[0]);
            patientsWithGroups.emplace(*patients.insert(trial.imageIds[0].substr(0, 2)).first,
                                       group);
            groups.insert(group);
        }
        QCOMPARE(patientsWithGroups.size(), patients.size());
        QCOMPARE(groups.size(), patients.size());
        QCOMPARE(blocks.rbegin()->first + 1, std::ssize(blocks));
        for (const auto& [block, images] : blocks) {
            QCOMPARE_LE(images.size(), BlockSize().cases);
            QCOMPARE_LE(std::set(images.begin(), images.end()).size(), BlockSize().images);
        }
    }

    void aSavedGridReadsBack() {
        Grid grid{
            {"a/b", "c/d"},
            {{"/data/t.csv", {"train", Mode::Open, "zh"}, {{"question", "Q"}}, "S", "/i", 5, "N"}}};
        grid.common.protocol = *findProtocol("vase");
        grid.common.protocol.system.clear();
        grid.common.protocol.tiles = true;
        grid.common.options = {engine::Precision::Float32, "cpu", 3};
        grid.common.methods = {{"se", "cebag"}, "judge", "/f", "e/f", "g/h", 4, 0};
        const test::Scratch scratch;
        test::writeFile(scratch / "grid.json", gridFileOf(grid));
        const Grid read = readGrid(scratch / "grid.json", {});
        QVERIFY(read.common.protocol == grid.common.protocol &&
                read.common.options == grid.common.options);
        QCOMPARE(read.common.methods.seed, 0);
        QCOMPARE(read.datasets.at(0).selection.mode, Mode::Open);
        QCOMPARE(gridFileOf(read), gridFileOf(grid));
        QCOMPARE(read.experiments().at(1).model, "c/d");
    }

    void aFaultInAGridIsNamed_data() {
        QTest::addColumn<QString>("keys");
        QTest::newRow("no key 'detector'") << R"("datasets": ["d"], "detector": ["se"])";
        QTest::newRow("no key 'splits'") << R"("datasets": [{"path": "d", "splits": "test"}])";
        QTest::newRow("'draws' has a value") << R"("datasets": ["d"], "draws": 2.5)";
        QTest::newRow("'mode' is not") << R"("datasets": [{"path": "d", "mode": "both"}])";
        QTest::newRow("no precision 'float16'") << R"("datasets": ["d"], "precision": "float16")";
        QTest::newRow("'datasets' is missing") << R"("seed": 1)";
    }
    void aFaultInAGridIsNamed() {
        QFETCH(const QString, keys);
        const test::Scratch scratch;
        test::writeFile(scratch / "grid.json", R"({"models": ["m"], )" + keys.toStdString() + "}");
        VERIFY_CONTAINS(test::errorOf([&] { readGrid(scratch / "grid.json", {}); }),
                        QTest::currentDataTag());
    }
};

const test::Suite<PlanTest> planTest;

} // namespace

#include "plan_test.moc"
