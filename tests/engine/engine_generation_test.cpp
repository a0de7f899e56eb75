#include "tests/engine/tiny_models.h"
#include "tests/support/support.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <set>

using namespace cebag;
using namespace cebag::test;

namespace {

class EngineGenerationTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase() {
        decoder_ = loadTiny("smolvlm");
        case_ = tinyCases("smolvlm").front();
    }

    void aDrawReportsWhatScoringGivesAtAnyTemperature() {
        std::set<Ids> answers;
        for (const Sampling& sampling : std::vector<Sampling>{{},
                                                              {.temperature = 0.7, .topP = 0.9},
                                                              {.temperature = 2, .topK = 5},
                                                              {.temperature = 10}}) {
            const Pass drawn = generate({20, {}, sampling});
            const Pass scored = runAlone(*decoder_, {case_.prompt, idsOf(drawn.tokens)});
            QCOMPARE_LT(distance(drawn.tokens, scored.tokens), float32Tolerance);
            QCOMPARE(scored.stop, StopReason::Given);
            answers.insert(idsOf(drawn.tokens));
        }
        QCOMPARE(answers.size(), 4U);
    }

    void aFixedAnswerKeepsItsScoreAtAnyTemperature() {
        const Pass greedy = generate({8});
        for (const Sampling& forced :
             std::vector<Sampling>{{.temperature = 5, .topK = 1},
                                   {.temperature = 0.5, .topP = 1e-9},
                                   {.temperature = std::numeric_limits<double>::denorm_min()}}) {
            QVERIFY(generate({8, {}, forced}).tokens == greedy.tokens);
        }
    }

    void aDrawDependsOnItsSeed() {
        const Pass first = generate({20, {}, {.temperature = 1, .seed = 1}});
        QVERIFY(generate({20, {}, {.temperature = 1, .seed = 2}}).tokens != first.tokens);
        QVERIFY(generate({20, {}, {.temperature = 1, .seed = 1}}).tokens == first.tokens);
    }

    void drawsFollowTemperatureThenTopKThenTopP() {
        constexpr int draws = 1000;
        const Sampling sampling{.temperature = 2, .topP = 0.8, .topK = 8};
        const Prompt prompt{{3}};
        std::vector<Sequence> batch;
        batch.reserve(draws);
        for (TokenId id = 0; id < 96; ++id) {
            batch.push_back({prompt, Ids{id}});
        }
        std::multimap<double, TokenId, std::greater<>> weights;
        for (const Result<Pass>& pass : decoder_->run(batch, {}, {})) {
            const Token token = pass.value().tokens.front();
            weights.emplace(std::exp(token.logp / sampling.temperature), token.id);
        }
        weights.erase(std::next(weights.begin(), sampling.topK), weights.end());
        double total = 0;
        for (const auto& [weight, id] : weights) {
            total += weight;
        }
        std::map<TokenId, double> nucleus;
        double kept = 0;
        for (auto next = weights.begin(); kept < sampling.topP * total; ++next) {
            nucleus[next->second] = next->first;
            kept += next->first;
        }
        QVERIFY(nucleus.size() > 1 && nucleus.size() < weights.size());

        batch.clear();
        for (Sampling seeded = sampling; seeded.seed < draws; ++seeded.seed) {
            batch.push_back({prompt, Generate{1, {}, seeded}});
        }
        std::map<TokenId, int> counts;
        for (const Result<Pass>& pass : decoder_->run(batch, {}, {})) {
            ++counts[pass.value().tokens.front().id];
        }
        QCOMPARE(counts.size(), nucleus.size());
        for (const auto& [id, weight] : nucleus) {
            const double share = weight / kept;
            QCOMPARE_LT(std::abs(counts[id] - draws * share),
                        4 * std::sqrt(draws * share * (1 - share)));
        }
    }

    void anyOfTheStopIdsEndsTheAnswerAndIsKept() {
        const Ids greedy = idsOf(case_.greedy);
        const auto stop = std::ranges::find_if(greedy, [&](TokenId id) { return id != greedy[0]; });
        const Ids expected(greedy.begin(), stop + 1);
        for (const int limit : {8, static_cast<int>(expected.size())}) {
            const Pass pass = generate({limit, {95, *stop}});
            QCOMPARE(idsOf(pass.tokens), expected);
            QCOMPARE(nameOf(pass.stop), "stop_token");
        }
    }

    void theTokenLimitIsRecorded() {
        const Pass pass = generate({5, {95}});
        QCOMPARE(pass.tokens.size(), 5U);
        QCOMPARE(nameOf(pass.stop), "max_new_tokens");
    }

    void aFullContextIsRecorded() {
        const auto context = static_cast<std::size_t>(tinySpec("smolvlm").text.context);
        const Pass pass = runAlone(
            *decoder_, {Prompt{Ids(context - 3, 1)}, Generate{std::numeric_limits<int>::max()}});
        QCOMPARE(pass.tokens.size(), 3U);
        QCOMPARE(nameOf(pass.stop), "context_full");
    }

    void onlyGeneratedTokensAreStreamedEachWithItsSequence() {
        const std::vector<Sequence> batch{
            {Prompt{{1, 2}}, Generate{2}}, {case_.prompt, Ids{4, 5}}, {case_.prompt, Generate{6}}};
        std::vector<std::vector<Token>> streamed(batch.size());
        const auto passes = decoder_->run(
            batch,
            [&](std::size_t index, const Token& token) { streamed.at(index).push_back(token); },
            {});
        QVERIFY(streamed[0] == passes[0].value().tokens);
        QVERIFY(streamed[1].empty());
        QVERIFY(streamed[2] == passes[2].value().tokens);
    }

private:
    Pass generate(const Generate& how) { return runAlone(*decoder_, {case_.prompt, how}); }

    std::unique_ptr<Decoder> decoder_;
    TinyCase case_;
};

const test::Suite<EngineGenerationTest> engineGenerationTest;

} // namespace

#include "engine_generation_test.moc"
