#include "app/startup.h"
#include "core/inference/model.h"
#include "tests/support/models.h"
#include "tests/support/support.h"

#include <QRegularExpression>

#include <algorithm>

using namespace cebag;

namespace {

Images flatImage(std::uint8_t grey) {
    return {std::make_shared<const Image>(Image{8, 8, 1, std::vector<std::uint8_t>(64, grey)})};
}

std::vector<float> numbersOf(const Evidence& evidence) {
    std::vector<float> numbers;
    for (const AnswerToken& token : evidence.tokens) {
        numbers.insert(numbers.end(), {token.logp, token.logpText, token.entropy});
    }
    return numbers;
}

/// On real weights.
class ModelTest : public QObject {
    Q_OBJECT

    Model model_{builtInPlugins(), test::smallModelSource(), {}, {}, {}};
    Images image_ = flatImage(0);
    Protocol protocol_ = [] {
        Protocol brief = protocols().front();
        brief.maxNewTokens = 12;
        return brief;
    }();

    Evidence ask(const Query& query) { return model_.ask(query, protocol_, {}, {}); }

private Q_SLOTS:
    void anImageIsEncodedOnceHoweverManyQuestionsFollow() {
        const Images image = flatImage(10);
        const std::size_t before = model_.workDone().views;
        model_.prepare(image, protocol_, {});
        QCOMPARE(model_.workDone().views, before + 1);

        const std::size_t positions = model_.workDone().positions;
        const Evidence evidence = ask({image, "What colour is it?"});
        // Both passes together cost less than the image's slots alone would.
        QCOMPARE_LT(model_.workDone().positions - positions, 64U);
        ask({image, "Is it normal?", "Yes."});
        QCOMPARE(model_.workDone().views, before + 1);
        QVERIFY(!evidence.answer.empty());
    }

    void preparingChangesNoNumber() {
        const Query query{flatImage(200), "What colour is it?"};
        model_.prepare(query.images, protocol_, {});
        Model fresh(builtInPlugins(), test::smallModelSource(), {}, {}, {});
        QCOMPARE(numbersOf(ask(query)), numbersOf(fresh.ask(query, protocol_, {}, {})));
    }

    void theStreamedTokensAreThoseOfTheResult() {
        Evidence streamed;
        const auto onToken = [&](const AnswerToken& token) { streamed.tokens.push_back(token); };
        const Evidence evidence =
            model_.ask({image_, "What colour is it?"}, protocol_, onToken, {});
        QCOMPARE(evidence.stop, StopReason::StopToken);
        QVERIFY(evidence.tokens.back().stop);
        QVERIFY(
            std::ranges::equal(streamed.tokens, evidence.tokens, [](const auto& a, const auto& b) {
                return a.id == b.id && a.text == b.text && a.logp == b.logp;
            }));
    }

    void aGivenAnswersScoreDoesNotMoveWithTemperature() {
        const Query query{image_, "Is it normal?", "No, there is a mass."};
        Protocol hot = protocol_;
        hot.sampling = {.temperature = 2, .topP = 0.3, .topK = 2, .seed = 5};
        QCOMPARE(numbersOf(model_.ask(query, hot, {}, {})), numbersOf(ask(query)));
    }

    void aCharacterSplitOverTokensIsKeptWhole() {
        const std::string answer = "3 µm “nodule” in 左肺 🫁";
        const Evidence evidence = ask({image_, "What is there?", answer});
        QCOMPARE(evidence.answer, answer);
        QVERIFY(std::ranges::count(evidence.tokens, "", &AnswerToken::text) >= 2);
        for (const AnswerToken& token : evidence.tokens) {
            QVERIFY(QByteArrayView(token.text).isValidUtf8());
        }
    }

    void anAnswerCutAtTheLimitSaysSo() {
        Protocol cut = protocol_;
        cut.maxNewTokens = 1;
        const Evidence evidence = model_.ask({image_, "Describe the image."}, cut, {}, {});
        QCOMPARE(evidence.stop, StopReason::TokenLimit);
        QCOMPARE(evidence.tokens.size(), 1U);
    }

    void theVaseProtocolRecordsTheStopTokenButDoesNotScoreIt() {
        const Query query{image_, "Is it normal?", "Yes"};
        const Evidence vase = model_.ask(query, *findProtocol("vase"), {}, {});
        QVERIFY(vase.tokens.back().stop && !vase.tokens.back().scored);
        QVERIFY(ask(query).tokens.back().scored);
    }

    void aPromptPastTheContextIsRefusedWithBothNumbers() {
        const std::string question = QString(" lung").repeated(9000).toStdString();
        const QString error = test::errorOf([&] { ask({image_, question}); });
        VERIFY_CONTAINS(error, QRegularExpression("9,?\\d{3}"));
        VERIFY_CONTAINS(error, QRegularExpression("8,?192"));
    }

    void blankWordsAreRefused() {
        VERIFY_CONTAINS(test::errorOf([&] { ask({image_, " \t\n\u00a0"}); }), "question is empty");
        VERIFY_CONTAINS(test::errorOf([&] { ask({image_, "Why?", " "}); }),
                        "answer to score is empty");
    }

    void aCancelledAnswerLeavesNoTrace() {
        const Query query{image_, "Describe the image."};
        const Evidence whole = ask(query);
        std::stop_source stop;
        int tokens = 0;
        const auto stopAtOnce = [&](const AnswerToken&) {
            ++tokens;
            stop.request_stop();
        };
        QVERIFY_THROWS_EXCEPTION(Cancelled,
                                 model_.ask(query, protocol_, stopAtOnce, stop.get_token()));
        QCOMPARE(tokens, 1);
        QCOMPARE(numbersOf(ask(query)), numbersOf(whole));
    }
};

const test::Suite<ModelTest> modelTest;

} // namespace

#include "model_test.moc"
