#include "tests/engine/model_copy.h"
#include "tests/engine/tiny_models.h"
#include "tests/support/support.h"

#include <random>
#include <stdexcept>

using namespace cebag;
using namespace cebag::test;
using engine::Precision;

namespace {

/// The prompt, sharing all up to the end of its last view.
Prompt sharingViews(Prompt prompt, const Decoder& decoder) {
    prompt.shared = prompt.views.back().position + decoder.tokensPerView();
    return prompt;
}

/// The same pixels at another address, as when an image is opened twice.
Prompt reopened(Prompt prompt) {
    for (PlacedView& view : prompt.views) {
        view.pixels = std::make_shared<Bitmap>(*view.pixels);
    }
    return prompt;
}

class EngineBatchTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aBatchMatchesItsSequencesAlone() {
        for (const char* model : {"smolvlm", "gemma3"}) {
            const auto decoder = loadTiny(model);
            std::vector<Sequence> batch;
            for (const TinyCase& each : tinyCases(model)) {
                const int limit = 3 + static_cast<int>(batch.size());
                batch.push_back({each.prompt, idsOf(each.given)});
                batch.push_back({each.prompt, Ids()});
                batch.push_back({each.prompt, Generate{limit}});
                batch.push_back({each.prompt, Generate{limit, {}, {.temperature = 1, .seed = 7}}});
                batch.back().prompt.shared = each.prompt.ids.size() - 1;
            }
            const std::vector<Result<Pass>> together = decoder->run(batch, {}, {});
            QCOMPARE(together.size(), batch.size());
            for (std::size_t i = 0; i < batch.size(); ++i) {
                const Pass alone = runAlone(*loadTiny(model), batch[i]);
                QCOMPARE_LT(distance(together[i].value().tokens, alone.tokens), float32Tolerance);
                QCOMPARE(together[i].value().stop, alone.stop);
            }
        }
    }

    /// Whatever joins, waits or fills a step, each gets what it would get alone.
    void contrastsAndRepeatsMatchPlainSequences() {
        std::mt19937 random(5); // NOLINT(bugprone-random-generator-seed)
        for (const char* model : {"smolvlm", "gemma3"}) {
            const std::vector<TinyCase> cases = tinyCases(model);
            const auto plain = loadTiny(model);
            const auto anyPrompt = [&] {
                Prompt prompt = cases[random() % cases.size()].prompt;
                prompt.shared = random() % 2 == 0 ? 0 : prompt.ids.size() - 2;
                prompt.repeated = random() % 3 == 0;
                prompt.ids.back() = static_cast<TokenId>(random() % 90);
                return prompt;
            };
            for (const std::size_t bytes : {0, 1, 100'000}) {
                std::vector<Sequence> batch;
                for (int count = 0; count < 24; ++count) {
                    const int limit = 1 + static_cast<int>(random() % 40);
                    batch.push_back({anyPrompt(),
                                     Generate{limit, {3, 14, 15, 65}, {1, 1, 0, random()}},
                                     anyPrompt()});
                    if (count % 4 == 0) {
                        batch.back().answer = Ids(random() % 9, 7);
                    }
                }
                ModelSpec spec = tinySpec(model);
                spec.batchBytes = bytes;
                const auto passes = load(spec, tinyFolder(model))->run(batch, {}, {});
                for (std::size_t i = 0; i < batch.size(); ++i) {
                    const Pass& pass = passes[i].value();
                    for (const auto& [prompt, tokens] :
                         {std::pair(batch[i].prompt, pass.tokens),
                          {batch[i].contrast.value_or(Prompt()), pass.contrast}}) {
                        const Pass alone =
                            runAlone(*plain, {{prompt.ids, prompt.views}, idsOf(pass.tokens)});
                        QCOMPARE_LT(distance(tokens, alone.tokens), float32Tolerance);
                    }
                }
            }
        }
    }

    void aRepeatedPromptIsRunOnce() {
        const auto decoder = loadTiny("gemma3");
        Prompt prompt = tinyCases("gemma3").front().prompt;
        prompt.repeated = true;
        decoder->run(std::vector<Sequence>(10, {prompt, Generate{1}}), {}, {});
        QCOMPARE(decoder->workDone().positions, prompt.ids.size() - 1 + 10);
    }

    void aContrastThatFailsFailsItsSequence() {
        const Prompt sound = tinyCases("smolvlm").front().prompt;
        const Prompt foreign = tinyCases("smolvlm-tied").front().prompt;
        const std::vector<Sequence> batch{{sound, Generate{4}, foreign},
                                          {sound, Ids(11, 1), Prompt{Ids(150, 1)}},
                                          {sound, Generate{4}, sound}};
        const auto passes = loadTiny("smolvlm")->run(batch, {}, {});
        VERIFY_CONTAINS(errorOf([&] { passes[0].value(); }), "26 x 26 pixels");
        VERIFY_CONTAINS(errorOf([&] { passes[1].value(); }), "161 tokens");
        QCOMPARE(passes[2].value().contrast.size(), 4U);
    }

    void anEmptyBatchIsNoWork() {
        const auto decoder = loadTiny("smolvlm");
        QVERIFY(decoder->run({}, {}, {}).empty());
        QCOMPARE(decoder->workDone().positions, 0U);
    }

    void aCacheHitGivesTheBitsOfAMiss() {
        for (const Precision precision : {Precision::Float32, Precision::Bfloat16}) {
            const auto decoder = loadTiny("gemma3", precision);
            const std::vector<TinyCase> cases = tinyCases("gemma3");
            const Prompt prompt = sharingViews(cases[0].prompt, *decoder);
            const Pass miss = runAlone(*decoder, {prompt, Generate{8}});
            const WorkDone cold = decoder->workDone();

            runAlone(*decoder, {prompt, idsOf(cases[0].given)});
            runAlone(*decoder, {sharingViews(cases[1].prompt, *decoder), Generate{3}});
            const WorkDone before = decoder->workDone();
            QVERIFY(runAlone(*decoder, {reopened(prompt), Generate{8}}).tokens == miss.tokens);
            QCOMPARE(decoder->workDone().views, before.views);
            QCOMPARE(decoder->workDone().positions - before.positions,
                     cold.positions - prompt.shared);
        }
    }

    void anImageIsEncodedOnceUnderDifferentPrefixes() {
        const auto decoder = loadTiny("smolvlm");
        const Prompt unshared = tinyCases("smolvlm").front().prompt;
        const Prompt shared = sharingViews(reopened(unshared), *decoder);
        Prompt reworded = shared;
        reworded.ids.front() ^= 1;
        const std::vector<Sequence> batch{
            {unshared, Generate{1}}, {shared, Generate{1}}, {reworded, Generate{1}}};
        const std::vector<Result<Pass>> passes = decoder->run(batch, {}, {});
        QCOMPARE(decoder->workDone().views, 1U);
        QCOMPARE_GT(distance(passes[1].value().tokens, passes[2].value().tokens), float32Tolerance);
    }

    void oneOtherPixelIsAnotherImage() {
        const auto decoder = loadTiny("smolvlm");
        Prompt prompt = sharingViews(tinyCases("smolvlm").front().prompt, *decoder);
        const Pass first = runAlone(*decoder, {prompt, Generate{2}});
        Bitmap edited = *prompt.views.front().pixels;
        edited.pixels.back() ^= 0x80U;
        prompt.views.front().pixels = std::make_shared<Bitmap>(edited);
        QVERIFY(runAlone(*decoder, {prompt, Generate{2}}).tokens != first.tokens);
        QCOMPARE(decoder->workDone().views, 2U);
    }

    void anEmptyAnswerReadiesThePrefix() {
        const auto decoder = loadTiny("smolvlm");
        const Prompt prompt = sharingViews(tinyCases("smolvlm").front().prompt, *decoder);
        QVERIFY(runAlone(*decoder, {prompt, Ids()}).tokens.empty());
        QCOMPARE(decoder->workDone().positions, prompt.shared);
        runAlone(*decoder, {prompt, Generate{1}});
        QCOMPARE(decoder->workDone().positions, prompt.ids.size());
        QCOMPARE(decoder->workDone().views, 1U);
    }

    void aNonFiniteLogitFailsItsSequenceAlone() {
        // No case uses this token except under a view, whose features take its place.
        constexpr TokenId poisoned = 95;
        const ModelCopy model;
        StoredTensors tensors = model.tensors();
        std::string& table = tensors.at("model.text_model.embed_tokens.weight").bytes;
        table.replace(table.size() - 4, 4, 4, '\xff');
        model.store(tensors);

        const TinyCase sound = tinyCases("smolvlm").front();
        const Prompt broken{{1, poisoned, 2}};
        const std::vector<Sequence> batch{{broken, Generate{4}},
                                          {sound.prompt, Generate{8}},
                                          {Prompt{{1, 2}}, Ids{3, poisoned, 4}},
                                          {sound.prompt, idsOf(sound.given)}};
        if (!portable()) {
            const auto passes =
                load(specIn(model.path()), model.path(), Precision::Int8)->run(batch, {}, {});
            QVERIFY(!passes[0].ok() && passes[1].ok() && !passes[2].ok() && passes[3].ok());
        }
        for (const Precision precision : {Precision::Float32, Precision::Bfloat16}) {
            const auto passes =
                load(specIn(model.path()), model.path(), precision)->run(batch, {}, {});
            VERIFY_CONTAINS(errorOf([&] { passes[0].value(); }), "not a finite number");
            VERIFY_CONTAINS(errorOf([&] { passes[2].value(); }), "not a finite number");
            QCOMPARE(idsOf(passes[1].value().tokens), idsOf(sound.greedy));
            QCOMPARE_LT(distance(passes[3].value().tokens, sound.given),
                        precision == Precision::Float32
                            ? float32Tolerance
                            : 2 * distance(sound.givenInBfloat16, sound.given));
        }
    }

    void whatDoesNotFitIsRefusedAloneWithBothNumbers() {
        QCOMPARE(tinySpec("smolvlm").text.context, 160);
        const std::vector<Sequence> batch{{Prompt{Ids(173, 1)}, Generate{1}},
                                          {Prompt{Ids(160, 1)}, Generate{1}},
                                          {Prompt{Ids(150, 1)}, Ids(11, 1)},
                                          {Prompt{Ids(150, 1)}, Ids(10, 1)}};
        const auto passes = loadTiny("smolvlm")->run(batch, {}, {});
        VERIFY_CONTAINS(errorOf([&] { passes[0].value(); }),
                        "173 tokens, but the model's context holds 160");
        QVERIFY(!passes[1].ok());
        VERIFY_CONTAINS(errorOf([&] { passes[2].value(); }),
                        "161 tokens, but the model's context holds 160");
        QCOMPARE(passes[3].value().tokens.size(), 10U);
    }

    void aTokenOrAViewOfAnotherModelIsRefused() {
        const auto decoder = loadTiny("smolvlm");
        const auto refusal = [&](const Sequence& sequence) {
            return errorOf([&] { runAlone(*decoder, sequence); });
        };
        VERIFY_CONTAINS(refusal({Prompt{{1, 96}}, Generate{1}}), "beyond the model's 96");
        VERIFY_CONTAINS(refusal({Prompt{{1}}, Ids{-1}}), "beyond the model's 96");
        VERIFY_CONTAINS(refusal({tinyCases("smolvlm-tied").front().prompt, Generate{1}}),
                        "26 x 26 pixels, but its vision tower takes 24 x 24");
    }

    void aSplitInsideAViewBreaksTheContract() {
        const auto decoder = loadTiny("smolvlm");
        Prompt prompt = sharingViews(tinyCases("smolvlm").front().prompt, *decoder);
        --prompt.shared;
        QVERIFY_THROWS_EXCEPTION(std::invalid_argument, runAlone(*decoder, {prompt, Generate{1}}));
    }

    void aStopEndsTheRunAndLeavesTheDecoderSound() {
        const auto decoder = loadTiny("smolvlm");
        const TinyCase first = tinyCases("smolvlm").front();
        const std::vector<Sequence> batch{{sharingViews(first.prompt, *decoder), Generate{8}}};

        std::stop_source stop;
        int tokens = 0;
        const OnToken stopAtTheThird = [&](std::size_t, const Token&) {
            if (++tokens == 3) {
                stop.request_stop();
            }
        };
        QVERIFY_THROWS_EXCEPTION(Cancelled, decoder->run(batch, stopAtTheThird, stop.get_token()));
        QCOMPARE(tokens, 3);
        QCOMPARE_LT(distance(runAlone(*decoder, batch[0]).tokens, first.greedy), float32Tolerance);
    }

    void aStoppedViewOrPrefixIsNotKept() {
        const auto decoder = loadTiny("smolvlm");
        const TinyCase first = tinyCases("smolvlm").front();
        const std::vector<Sequence> batch{{sharingViews(first.prompt, *decoder), Generate{8}}};
        std::stop_source stop; // NOLINT(misc-const-correctness): const only in some libraries
        stop.request_stop();

        QVERIFY_THROWS_EXCEPTION(Cancelled, decoder->run(batch, {}, stop.get_token()));
        QCOMPARE(decoder->workDone().views, 0U);
        // With the view known, the next run is stopped inside its prefix.
        runAlone(*decoder, {first.prompt, Ids()});
        QVERIFY_THROWS_EXCEPTION(Cancelled, decoder->run(batch, {}, stop.get_token()));
        QCOMPARE_LT(distance(runAlone(*decoder, batch[0]).tokens, first.greedy), float32Tolerance);
    }
};

const test::Suite<EngineBatchTest> engineBatchTest;

} // namespace

#include "engine_batch_test.moc"
